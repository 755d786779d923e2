//! The `reckon` command: it reads files and clusters, asks the core, and prints the answer. It decides nothing itself.

mod commands;
mod error;
mod fleet;
mod input;
mod live;
mod output;
mod threads;

use std::process::ExitCode;

use clap::Parser;
pub use reckon_core::report::sounds_secret;
pub use reckon_input::read_manifests;

use crate::error::Status;

/// Ask what Kubernetes cluster controllers would do, before they do it.
#[derive(Parser)]
#[command(name = "reckon", version = version(), after_help = AFTER_HELP, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

const AFTER_HELP: &str = "\
Examples:
  reckon plan -f dump.yaml
  reckon why --live -A
  echo '{\"value\": 5, \"zoneCount\": 3}' | reckon call worker.distribute

Exit status: 0 done; 1 a check failed or a problem was found; 2 bad input or usage.";

fn version() -> String {
    format!("{} (time zone database {})", reckon_core::api::VERSION, reckon_core::api::time_zone_database())
}

/// Runs the command on the arguments of this process.
pub fn run() -> ExitCode {
    let command = Cli::parse().command;
    output::progress::start();
    let outcome = threads::with_pool(|| command.run());
    output::progress::end();
    let status = match outcome {
        Ok(status) => status,
        Err(error) => {
            output::report(&error);
            Status::BadInput
        }
    };
    ExitCode::from(status as u8)
}
