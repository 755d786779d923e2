//! The `reckon` command: it reads files, asks the core, and prints the answer. It decides nothing itself.
//!
//! It is a library so that `reckon-snapshot` can read manifests, and hide credentials, as the command does.

mod commands;
mod error;
mod input;
mod output;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use reckon_core::kube::Json;

use crate::error::{Error, Status};
use crate::input::Manifests;
pub use crate::output::sounds_secret;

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

/// Runs the command on the arguments of this process.
pub fn run() -> ExitCode {
    let command = Cli::parse().command;
    output::progress::start();
    let outcome = command.run();
    output::progress::end();
    let status = match outcome {
        Ok(status) => status,
        Err(Error::OutputClosed) => Status::Done,
        Err(error) => {
            output::report(&error);
            Status::BadInput
        }
    };
    ExitCode::from(status as u8)
}

/// The Kubernetes objects in files and folders, as `-f` reads them. The error has a line for each fault.
pub fn read_manifests(paths: &[PathBuf]) -> Result<Vec<Json>, String> {
    let mut faults = Vec::new();
    let read = Manifests::read(paths, &mut |fault| faults.push(output::plain(&fault.to_string()).into_owned()));
    match read.and_then(|manifests| manifests.not_empty(paths)) {
        Ok(manifests) if faults.is_empty() => return Ok(manifests.objects),
        Ok(_) => {}
        Err(error) => faults.push(output::plain(&error.to_string()).into_owned()),
    }
    Err(faults.join("\n"))
}
