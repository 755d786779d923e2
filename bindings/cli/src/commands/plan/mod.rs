//! `reckon plan`: what all controllers would do now.

mod fields;
mod json;
mod text;

use std::io::{self, Write};
use std::path::PathBuf;

use reckon_core::api::{self, ClusterAnswer, FleetVerdict, InventoryPurpose, InventoryRequest, PlanRequest};
use reckon_core::kube::Time;
use reckon_core::plan::{PlanVerdict, WholePlan};

use crate::error::{Result, Status};
use crate::fleet::{self, Clusters, Question};
use crate::input::{self, Manifests, Namespace, Scheme};
use crate::output::{self, Format};
use crate::threads::AllCores;

/// Show what the controllers would do with the given objects
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  reckon plan -f dump.yaml
  reckon plan -f manifests/ --now 2027-01-05T21:00:00Z --exit-code
  reckon plan --fleet dumps/
  reckon plan --live -A
  reckon plan --live -f edited.yaml

Exit status: 0 done; 1 a controller fails, or something changes under --exit-code; 2 bad input.")]
pub(crate) struct Plan {
    #[command(flatten)]
    clusters: Clusters,
    /// The time to plan for, such as 2027-01-05T21:00:00Z [default: now]
    #[arg(long, value_name = "TIME", value_parser = input::time)]
    now: Option<Time>,
    /// A YAML or JSON file of controller settings, under the keys worker, bootstrap, latency, upgrade and hpa
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    /// How Gardener computes the pool hash that triggers a roll [default: v2]
    #[arg(long, value_enum)]
    scheme: Option<Scheme>,
    #[command(flatten)]
    namespace: Namespace,
    #[arg(short, long, value_enum, default_value_t, help = Format::HELP)]
    output: Format,
    /// Also show minor writes (status, finalizers, timestamps), events, and long values in full
    #[arg(short, long)]
    verbose: bool,
    /// Exit with 1 if anything but status, finalizers or timestamps would change
    #[arg(long)]
    exit_code: bool,
}

impl Plan {
    pub(crate) fn run(self) -> Result<Status> {
        let mut request = PlanRequest::new(Vec::new(), input::or_now(self.now));
        (request.settings, request.namespace) = (input::settings(self.settings.as_deref())?, self.namespace.given());
        request.settings.worker.scheme = self.scheme.map(Into::into).or(request.settings.worker.scheme);
        Ok(match self.clusters.answer(&Planning { request, is_verbose: self.verbose }, self.output)? {
            FleetVerdict::Changes => Status::no_if(self.exit_code),
            verdict => verdict.into(),
        })
    }
}

struct Planning {
    /// Without its objects.
    request: PlanRequest,
    is_verbose: bool,
}

impl Question for Planning {
    type Answer = WholePlan;

    fn ask(&self, manifests: &Manifests, cluster: Option<&str>) -> Result<WholePlan> {
        let mut request = self.request.clone();
        request.objects.clone_from(&manifests.objects);
        let plan = api::plan_in_parallel(&request, &AllCores, fleet::counter(cluster, "planning"));
        let mut plan = plan.map_err(|error| manifests.explain(error))?;
        // The core never saw what could not be read.
        if !manifests.faults.is_empty() {
            plan.summary.verdict = PlanVerdict::Invalid;
        }
        Ok(plan)
    }

    fn inventory(&self) -> InventoryRequest {
        let mut request = input::overlaid(InventoryPurpose::Plan, self.request.now, self.request.namespace.clone());
        request.settings.clone_from(&self.request.settings);
        request
    }

    fn enter(&self, plan: &WholePlan, entry: &mut ClusterAnswer) {
        entry.plan = Some(plan.summary);
    }

    fn print_json(&self, plan: WholePlan) -> Result<()> {
        output::print_raw(|out| json::write(out, plan))
    }

    fn write(&self, out: &mut dyn Write, plan: &WholePlan, manifests: &Manifests) -> io::Result<()> {
        text::write(out, plan, manifests, self.is_verbose)
    }

    /// Its row does not say how many objects a controller ran on, which may be none.
    fn is_calm(&self, plan: &WholePlan) -> bool {
        plan.steps.is_empty() && plan.reconciled > 0 && plan.summary.verdict == PlanVerdict::Unchanged
    }
}
