//! The commands of the `upgrade` area.

mod calendar;
mod metrics;

use reckon_core::kube::Reference;

use crate::error::{Result, Status};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Calendar(calendar::Calendar),
    Metrics(metrics::Metrics),
}

impl Command {
    pub(crate) fn run(self) -> Result<Status> {
        match self {
            Self::Calendar(command) => command.run(),
            Self::Metrics(command) => command.run(),
        }
    }
}

/// Whether the object is one of APPUiO's, all of which have a namespace.
fn is_appuios(object: &Reference) -> bool {
    object.group() == "managedupgrade.appuio.io"
}
