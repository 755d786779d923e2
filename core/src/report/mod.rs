//! A whole plan as people read it: regrouped by object, or as the text of a golden file. Neither shows a credential.

mod changes;
mod fields;
mod golden;
mod messages;
mod redaction;

pub use changes::{ObjectChange, SubjectReport, subjects};
pub use fields::FieldChange;
pub(crate) use fields::differing_within;
pub use golden::Golden;
pub(crate) use messages::fit_for_people;
pub(crate) use redaction::each_credential;
pub use redaction::sounds_secret;
