//! `reckon plan`: what all controllers would do now.

mod fields;
mod text;

use std::path::PathBuf;

use reckon_core::api::{self, PlanRequest};
use reckon_core::kube::Time;
use reckon_core::plan::PlanVerdict;

use crate::error::{Result, Status};
use crate::input::{self, Files, Namespace, Scheme};
use crate::output::{self, Format};

/// Show what the controllers would do with some objects
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  reckon plan -f dump.yaml
  reckon plan -f manifests/ --now 2027-01-05T21:00:00Z --exit-code
  kubectl get workers,clusters,machinedeployments,machinesets,machineclasses -A -o json | reckon plan -f -

Exit status: 0 done; 1 a controller fails, or something changes under --exit-code; 2 bad input.")]
pub(crate) struct Plan {
    #[command(flatten)]
    files: Files,
    /// The time to plan for, such as 2027-01-05T21:00:00Z [default: the clock]
    #[arg(long, value_name = "TIME", value_parser = input::time)]
    now: Option<Time>,
    /// A YAML or JSON file of the controllers' settings, keyed by area
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    /// The hash scheme of Gardener's rolling pools [default: v2]
    #[arg(long, value_enum)]
    scheme: Option<Scheme>,
    #[command(flatten)]
    namespace: Namespace,
    #[arg(short, long, value_enum, default_value_t, help = Format::HELP)]
    output: Format,
    /// Also show bookkeeping (finalizers, status, events) and long values whole
    #[arg(short, long)]
    verbose: bool,
    /// Exit with 1 if anything but bookkeeping would change
    #[arg(long)]
    exit_code: bool,
}

impl Plan {
    pub(crate) fn run(self) -> Result<Status> {
        let settings = input::settings(self.settings.as_deref())?;
        let manifests = self.files.load()?;
        let mut request = PlanRequest::new(manifests.objects.clone(), input::or_now(self.now));
        (request.settings, request.namespace) = (settings, self.namespace.given());
        request.settings.worker.scheme = self.scheme.map(Into::into).or(request.settings.worker.scheme);

        let plan = api::plan_with_progress(&request, output::progress::counter("planning"));
        let mut plan = plan.map_err(|error| manifests.explain(error))?;
        // The core never saw what could not be read.
        if !manifests.faults.is_empty() {
            plan.summary.verdict = PlanVerdict::Invalid;
        }
        self.output.print(&plan, |out| text::write(out, &plan, &manifests, self.verbose))?;
        Ok(match plan.summary.verdict {
            PlanVerdict::Unchanged => Status::Done,
            PlanVerdict::Changes => Status::no_if(self.exit_code),
            PlanVerdict::Invalid => Status::BadInput,
            _ => Status::No,
        })
    }
}
