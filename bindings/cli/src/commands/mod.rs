//! One module a command.

mod audit;
mod calendar;
mod call;
mod catalog;
mod check;
mod diff;
mod dump;
mod hpa;
mod metrics;
mod plan;
mod why;

use crate::error::{Result, Status};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Plan(plan::Plan),
    Why(why::Why),
    Diff(diff::Diff),
    Check(check::Check),
    Audit(audit::Audit),
    Calendar(calendar::Calendar),
    Metrics(metrics::Metrics),
    #[command(flatten)]
    Hpa(hpa::Command),
    Dump(dump::Dump),
    Call(call::Call),
    Ops(catalog::Ops),
    Schema(catalog::Schema),
    Completions(catalog::Completions),
}

impl Command {
    pub(crate) fn run(self) -> Result<Status> {
        match self {
            Self::Plan(command) => command.run(),
            Self::Why(command) => command.run(),
            Self::Diff(command) => command.run(),
            Self::Check(command) => command.run(),
            Self::Audit(command) => command.run(),
            Self::Calendar(command) => command.run(),
            Self::Metrics(command) => command.run(),
            Self::Hpa(command) => command.run(),
            Self::Dump(command) => command.run(),
            Self::Call(command) => command.run(),
            Self::Ops(command) => command.run(),
            Self::Schema(command) => command.run(),
            Self::Completions(command) => command.run(),
        }
    }
}
