//! The `worker` area.

mod settings;

pub use settings::Settings;

use crate::kube::Kind;
use crate::plan::{Area, Controller};

impl Area for Settings {
    const CONTROLLERS: &'static [Controller<Self>] = &[];
    const KINDS: &'static [Kind<'static>] = &[];
}
