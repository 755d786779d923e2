//! `reckon check`: the admission review, on files.

mod change;
mod report;
mod world;

use std::path::PathBuf;

use reckon_core::admission::{Reviewer, Settings};
use reckon_core::kube::Time;

use crate::error::{Error, Result, Status};
use crate::input::{self, Files, Manifests, Namespace};
use crate::output::{self, Format};
use report::Report;
use world::World;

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
    #[arg(long, value_name = "TIME")]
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
        let old = if self.old.is_empty() { Manifests::default() } else { Manifests::load(&self.old)? };
        let (mut changes, left_over) = change::pair(&old, &new, self.namespace.given())?;
        let home = self.namespace.or_default();
        let world = World::of(changes.iter().chain(left_over.iter().filter(|_| !self.prune)), home);
        changes.extend(left_over.into_iter().filter(|_| self.prune));

        let reviewer = Reviewer::new(&settings, Some(input::or_now(self.now)), |query| world.answer(query))?;
        let mut status = new.status().max(old.status());
        let mut report = Report::new(changes.len());
        for change in output::progress("checking", changes.len()).wrap_iter(changes.iter()) {
            match reviewer.review(&change.admission_request(home)?) {
                Ok(review) => review.findings.into_iter().for_each(|finding| report.add(change, finding)),
                Err(error) => {
                    output::report(&Error::at(change.place(""), error));
                    status = Status::BadInput;
                }
            }
        }
        self.output.print(&report, |out| report.write(out))?;
        Ok(status.max(Status::no_if(!report.allowed)))
    }
}
