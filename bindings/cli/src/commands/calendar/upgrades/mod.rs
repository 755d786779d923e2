//! APPUiO's upgrade windows.

pub(super) mod ics;
pub(super) mod text;
mod wording;
