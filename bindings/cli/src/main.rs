//! The `reckon` command: it reads files, asks the core, and prints the answer. It decides nothing itself.

mod commands;
mod error;
mod input;
mod output;

use std::process::ExitCode;

use clap::Parser;

use crate::error::{Error, Status};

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
  kubectl get workers,clusters,machinedeployments -A -o yaml | reckon plan -f -
  echo '{\"value\": 5, \"zoneCount\": 3}' | reckon call worker.distribute

Exit status: 0 done; 1 the answer is no; 2 bad input or usage.";

fn version() -> String {
    format!("{} (time zone database {})", reckon_core::api::VERSION, reckon_core::api::time_zone_database())
}

fn main() -> ExitCode {
    let status = match Cli::parse().command.run() {
        Ok(status) => status,
        Err(Error::OutputClosed) => Status::Done,
        Err(error) => {
            output::report(&error);
            Status::BadInput
        }
    };
    ExitCode::from(status as u8)
}
