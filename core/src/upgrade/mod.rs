//! APPUiO's upgrade controller for OpenShift.

mod drain;
pub(crate) mod jq;
mod schedule;
mod settings;

pub use drain::*;
pub use schedule::{NextRuns, NextRunsRequest, next_runs, zone_database_release};
pub use settings::Settings;

use crate::kube::Kind;
use crate::plan::{Area, Controller};

impl Area for Settings {
    const CONTROLLERS: &'static [Controller<Self>] = &[drain::CONTROLLER];
    const KINDS: &'static [Kind<'static>] = &[drain::NODE_FORCE_DRAIN, Kind::POD, Kind::DAEMON_SET];
}
