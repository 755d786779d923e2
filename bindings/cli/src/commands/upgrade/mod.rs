//! The commands of the `upgrade` area.

use crate::error::{Result, Status};

#[derive(clap::Subcommand)]
pub(crate) enum Command {}

impl Command {
    pub(crate) fn run(self) -> Result<Status> {
        match self {}
    }
}
