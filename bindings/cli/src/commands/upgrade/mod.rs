//! The commands of the `upgrade` area.

mod calendar;
mod metrics;

use reckon_core::kube::{Json, Reference};

use crate::error::{Result, Status};
use crate::input::Manifests;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Calendar(calendar::Calendar),
    Metrics(metrics::Metrics),
}

impl Command {
    pub(crate) fn run(self) -> Result<Status> {
        match self {
            Self::Calendar(command) => command.run(),
            Self::Metrics(command) => command.run(),
        }
    }
}

/// A freeze holds only in its own namespace, so one that names none must not end up apart from the rest.
#[derive(clap::Args)]
struct Home {
    /// The namespace of objects that name none
    #[arg(short, long, default_value = "default")]
    namespace: String,
}

impl Home {
    /// The objects, with APPUiO's each in a namespace.
    fn objects(&self, manifests: &Manifests) -> Result<Vec<Json>> {
        let patch = Json::from_value(&serde_json::json!({"metadata": {"namespace": self.namespace}}))?;
        let is_homeless =
            |object: Reference| object.group() == "managedupgrade.appuio.io" && object.namespace.is_empty();
        let housed = |object: &Json| {
            if Reference::of(object).is_ok_and(is_homeless) { object.patched(&patch) } else { object.clone() }
        };
        Ok(manifests.objects.iter().map(housed).collect())
    }
}
