//! `reckon audit`: whether reckon's hashes are those that a seed runs, and which pools will roll.

use std::io::{self, Write};
use std::path::PathBuf;

use reckon_core::api::{ClusterAnswer, InventoryPurpose, InventoryRequest, Settings};
use reckon_core::worker::{self, AuditRequest, AuditVerdict};

use crate::error::{Error, Result, Status};
use crate::fleet::{Clusters, Question};
use crate::input::{self, Manifests, Namespace, Scheme};
use crate::output::gardener::machines;
use crate::output::{BOLD, Format, RED, YELLOW, counted, plain, styled};

/// Check that a Gardener seed's pools use the MachineClasses that reckon computes, and list those that will roll
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  reckon audit --live -A --garden-context garden
  reckon audit -f seed.json --scheme v2
  reckon audit --fleet seeds/

Exit status: 0 every pool matches; 1 a pool will roll or cannot be verified; 2 bad input.")]
pub(crate) struct Audit {
    #[command(flatten)]
    clusters: Clusters,
    /// Show what a Gardener with this hash scheme would roll [default: v2; v1 or legacy for a pool that has no nodeAgentSecretName]
    #[arg(long, value_enum)]
    scheme: Option<Scheme>,
    /// A YAML or JSON file of controller settings, as for plan
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    #[command(flatten)]
    namespace: Namespace,
    #[arg(short, long, value_enum, default_value_t, help = Format::HELP)]
    output: Format,
}

impl Audit {
    pub(crate) fn run(self) -> Result<Status> {
        let settings: Settings = input::settings(self.settings.as_deref())?;
        let mut request = AuditRequest::new(Vec::new());
        (request.settings, request.namespace) = (settings.worker, self.namespace.given());
        request.settings.scheme = self.scheme.map(Into::into).or(request.settings.scheme);
        Ok(self.clusters.answer(&request, self.output)?.into())
    }
}

impl Question for AuditRequest {
    type Answer = worker::Audit;

    fn ask(&self, manifests: &Manifests, _: Option<&str>) -> Result<worker::Audit> {
        let mut request = self.clone();
        request.objects.clone_from(&manifests.objects);
        let mut audit = worker::audit(&request).map_err(|error| manifests.explain(error))?;
        if audit.reproduced == 0 && audit.pools.is_empty() {
            let message = "the input has no worker pool; give a seed's Workers, Clusters and MachineDeployments";
            return Err(Error::NotFound { what: "worker pool".into(), message: message.into() });
        }
        // The core never saw what could not be read.
        audit.passed &= manifests.faults.is_empty();
        Ok(audit)
    }

    fn inventory(&self) -> InventoryRequest {
        let mut request = input::overlaid(InventoryPurpose::Audit, input::or_now(None), self.namespace.clone());
        request.settings.worker.clone_from(&self.settings);
        request
    }

    fn enter(&self, audit: &worker::Audit, entry: &mut ClusterAnswer) {
        entry.audit = Some(audit.clone());
    }

    fn write(&self, out: &mut dyn Write, audit: &worker::Audit, _: &Manifests) -> io::Result<()> {
        write(out, audit)
    }

    fn is_calm(&self, audit: &worker::Audit) -> bool {
        audit.passed
    }
}

fn write(out: &mut dyn Write, audit: &worker::Audit) -> io::Result<()> {
    let size = if audit.rolling > 0 { format!(" ({})", machines(audit.machines, false)) } else { String::new() };
    let (reproduced, rolling, unverified) = (counted(audit.reproduced, "pool"), audit.rolling, audit.unverified);
    let summary = format!("{reproduced} reproduced, {rolling} will roll{size}, {unverified} cannot be verified.");
    writeln!(out, "{}", styled(BOLD, summary))?;
    if audit.other_shoots > 0 {
        writeln!(
            out,
            "Skipped {} whose Worker and Cluster are not in the input.",
            counted(audit.other_shoots, "Shoot")
        )?;
    }
    for pool in &audit.pools {
        let subject = if pool.name.is_empty() {
            pool.namespace.clone()
        } else {
            format!("{}, pool {}", pool.namespace, pool.name)
        };
        let heading = match pool.verdict {
            AuditVerdict::Rolls => {
                styled(RED, format_args!("! {subject} will roll: {}", machines(pool.machines, false)))
            }
            _ => styled(YELLOW, format_args!("? {subject} cannot be verified")),
        };
        writeln!(out, "\n{heading}")?;
        pool.causes.iter().try_for_each(|cause| writeln!(out, "    {}", plain(cause)))?;
    }
    Ok(())
}
