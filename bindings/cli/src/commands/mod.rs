//! One module a command.

mod call;
mod catalog;
mod check;
mod diff;
mod hpa;
mod plan;
mod upgrade;

use crate::error::{Result, Status};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Plan(plan::Plan),
    Diff(diff::Diff),
    Check(check::Check),
    #[command(flatten)]
    Upgrade(upgrade::Command),
    #[command(flatten)]
    Hpa(hpa::Command),
    Call(call::Call),
    Ops(catalog::Ops),
    Schema(catalog::Schema),
    Completions(catalog::Completions),
}

impl Command {
    pub(crate) fn run(self) -> Result<Status> {
        match self {
            Self::Plan(command) => command.run(),
            Self::Diff(command) => command.run(),
            Self::Check(command) => command.run(),
            Self::Upgrade(command) => command.run(),
            Self::Hpa(command) => command.run(),
            Self::Call(command) => command.run(),
            Self::Ops(command) => command.run(),
            Self::Schema(command) => command.run(),
            Self::Completions(command) => command.run(),
        }
    }
}
