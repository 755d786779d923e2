//! `reckon check`: the admission review, on files.

mod report;

use std::path::PathBuf;

use reckon_core::admission::{self, CheckRequest, Settings};
use reckon_core::kube::Time;

use crate::error::{Error, Result, Status};
use crate::input::{self, Files, Manifests, Namespace};
use crate::output::{self, Format};
use report::Report;

/// Run the admission rules on manifests, before they reach a cluster
#[derive(clap::Args)]
#[command(after_help = "\
Each object is reviewed as a creation, or as an update if --old has one of its name. All others are its context.

Examples:
  reckon check -f manifests/
  git show main:shoot.yaml | reckon check -f shoot.yaml --old -

Exit status: 0 allowed, perhaps with warnings; 1 denied; 2 bad input.")]
pub(crate) struct Check {
    #[command(flatten)]
    files: Files,
    /// The objects as they are now: files, folders, or - for standard input
    #[arg(long, value_name = "PATH", num_args = 1..)]
    old: Vec<PathBuf>,
    /// Review the objects that only --old has as deletions
    #[arg(long, requires = "old")]
    prune: bool,
    #[command(flatten)]
    namespace: Namespace,
    /// The time of the review, such as 2027-01-05T21:00:00Z [default: the clock]
    #[arg(long, value_name = "TIME", value_parser = input::time)]
    now: Option<Time>,
    /// A YAML or JSON file with `rules` (rule id to deny, warn or off) and `warnOnly`
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    #[arg(short, long, value_enum, default_value_t, help = Format::HELP)]
    output: Format,
}

impl Check {
    pub(crate) fn run(self) -> Result<Status> {
        let settings: Settings = input::settings(self.settings.as_deref())?;
        settings.check().map_err(|error| Error::at("--settings", error))?;
        let new = self.files.load()?;
        let old = if self.old.is_empty() { Manifests::default() } else { input::load(&self.old)? };
        let mut request = CheckRequest::new(new.objects.clone());
        request.old.clone_from(&old.objects);
        (request.prune, request.namespace) = (self.prune, self.namespace.given());
        (request.now, request.settings) = (Some(input::or_now(self.now)), settings);
        let check = admission::check_with_progress(&request, output::progress::counter("checking"))?;

        let mut status = Status::of(&new).max(Status::of(&old)).max(Status::no_if(!check.allowed));
        let mut report = Report::new(&check, new.faults.len() + old.faults.len());
        for result in &check.results {
            let (source, position) = (if result.deleted { &old } else { &new }, result.position as usize);
            report.add(result, |field| source.place(position, field));
            if let Some(error) = &result.error {
                output::report(&Error::at(source.place(position, ""), error));
                status = Status::BadInput;
            }
        }
        self.output.print(&report, |out| report.write(out))?;
        Ok(status)
    }
}
