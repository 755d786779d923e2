//! What a Shoot's profile offers it. Admission, previews and maintenance all find that here.

mod offer;
mod overlay;
mod resolve;

pub(crate) use offer::{Class, ImageStrategy, Offer, OfferedType, OfferedVersion};
pub(crate) use resolve::{MERGED, PROFILE_FIELD, ProfileName, Profiles};
