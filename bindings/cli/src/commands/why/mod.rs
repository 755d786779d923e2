//! `reckon why`: the cause of what is not well.

mod text;

use std::io::{self, Write};
use std::path::PathBuf;

use reckon_core::api::{
    self, ClusterAnswer, ExplainRequest, ExplainVerdict, Explanations, InventoryPurpose, InventoryRequest,
};
use reckon_core::kube::Time;

use crate::error::{Error, Result, Status};
use crate::fleet::{Clusters, Question};
use crate::input::{self, Manifests, Namespace};
use crate::output::Format;
use crate::threads::AllCores;

/// Explain what is failed, stuck or waiting: the cause, what happens next, and what to do
#[derive(clap::Args)]
#[command(after_help = "\
It explains upgrades, autoscalers, Gardener's Workers, Kubermatic's first workers and latency profiles.
If it needs more objects to answer, it says which.

Examples:
  reckon why -f dump.yaml --now 2027-01-13T07:00:00Z
  reckon why --fleet dumps/
  reckon why --live -A
  reckon why hpa/checkout --live -n shop

Exit status: 0 nothing is failed or stuck; 1 something is; 2 bad input, or more objects are needed.")]
pub(crate) struct Why {
    /// What to explain, such as hpa/checkout or worker/NAMESPACE/NAME [default: everything that is not healthy]
    #[arg(value_name = "KIND/NAME")]
    subject: Option<String>,
    #[command(flatten)]
    clusters: Clusters,
    /// When the objects were read, such as 2027-01-13T07:00:00Z [default: now]
    #[arg(long, value_name = "TIME", value_parser = input::time)]
    now: Option<Time>,
    /// A YAML or JSON file of controller settings, as for plan
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    #[command(flatten)]
    namespace: Namespace,
    #[arg(short, long, value_enum, default_value_t, help = Format::HELP)]
    output: Format,
}

impl Why {
    pub(crate) fn run(mut self) -> Result<Status> {
        let mut request = ExplainRequest::new(Vec::new(), input::or_now(self.now));
        request.subject = self.subject.or_else(|| self.clusters.take_trailing_word());
        (request.settings, request.namespace) = (input::settings(self.settings.as_deref())?, self.namespace.given());
        Ok(self.clusters.answer(&request, self.output)?.into())
    }
}

impl Question for ExplainRequest {
    type Answer = Explanations;

    fn ask(&self, manifests: &Manifests, _: Option<&str>) -> Result<Explanations> {
        let mut request = self.clone();
        request.objects.clone_from(&manifests.objects);
        let mut answer =
            api::explain_in_parallel(&request, &AllCores).map_err(|error| match error.path().as_deref() {
                // The core has one code for every fault of the subject, so only the text tells them apart.
                Some("subject") if error.cause().contains("\" is not among the objects") => {
                    Error::NotFound { what: self.subject.clone().unwrap_or_default(), message: error.cause().into() }
                }
                Some("subject") => Error::Usage(error.cause().into()),
                _ => manifests.explain(error).into(),
            })?;
        // The core never saw what could not be read.
        if !manifests.faults.is_empty() {
            answer.summary.verdict = ExplainVerdict::Invalid;
        }
        Ok(answer)
    }

    fn inventory(&self) -> InventoryRequest {
        let mut request = input::overlaid(InventoryPurpose::Explain, self.now, self.namespace.clone());
        (request.subject, request.settings) = (self.subject.clone(), self.settings.clone());
        request
    }

    fn enter(&self, answer: &Explanations, entry: &mut ClusterAnswer) {
        entry.explain = Some(answer.summary);
    }

    fn write(&self, out: &mut dyn Write, answer: &Explanations, manifests: &Manifests) -> io::Result<()> {
        text::write(out, answer, manifests, self)
    }

    fn is_calm(&self, answer: &Explanations) -> bool {
        answer.explanations.is_empty() && answer.unseen.is_empty() && answer.summary.verdict == ExplainVerdict::Sound
    }
}
