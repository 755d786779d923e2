//! The commands of the `upgrade` area.

mod calendar;
mod metrics;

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
