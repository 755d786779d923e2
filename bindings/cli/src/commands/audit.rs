//! `reckon audit`: whether reckon's hashes are those that a seed runs, and which pools will roll.

use std::io::{self, Write};
use std::path::PathBuf;

use reckon_core::api::Settings;
use reckon_core::worker::{self, AuditRequest, AuditVerdict};

use crate::error::{Error, Result, Status};
use crate::input::{self, Files, Namespace, Scheme};
use crate::output::gardener::machines;
use crate::output::{BOLD, Format, RED, YELLOW, counted, plain, styled};

/// Check that a seed's pools run the classes that reckon works out, and list those that will roll
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kubectl get workers,clusters,machinedeployments -A -o json | reckon audit -f -
  reckon audit -f seed.json --scheme v2

Exit status: 0 every pool is reproduced; 1 a pool will roll or cannot be verified; 2 bad input.")]
pub(crate) struct Audit {
    #[command(flatten)]
    files: Files,
    /// Ask what a Gardener with this hash scheme would roll [default: v2; v1 or legacy for a pool without a key]
    #[arg(long, value_enum)]
    scheme: Option<Scheme>,
    /// A YAML or JSON file of the controllers' settings, as for plan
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
        let manifests = self.files.load()?;
        let mut request = AuditRequest::new(manifests.objects.clone());
        (request.settings, request.namespace) = (settings.worker, self.namespace.given());
        request.settings.scheme = self.scheme.map(Into::into).or(request.settings.scheme);
        let mut audit = worker::audit(&request).map_err(|error| manifests.explain(error))?;
        if audit.reproduced == 0 && audit.pools.is_empty() {
            return Err(Error::Usage(
                "the input has no pool; give a seed's Workers, Clusters and MachineDeployments".into(),
            ));
        }
        // The core never saw what could not be read.
        audit.passed &= manifests.faults.is_empty();
        self.output.print(&audit, |out| write(out, &audit))?;
        Ok(Status::of(&manifests).max(Status::no_if(!audit.passed)))
    }
}

fn write(out: &mut dyn Write, audit: &worker::Audit) -> io::Result<()> {
    let size = if audit.rolling > 0 { format!(" ({})", machines(audit.machines, false)) } else { String::new() };
    let (reproduced, rolling, unverified) = (counted(audit.reproduced, "pool"), audit.rolling, audit.unverified);
    let summary = format!("{reproduced} reproduced, {rolling} will roll{size}, {unverified} cannot be verified.");
    writeln!(out, "{}", styled(BOLD, summary))?;
    if audit.other_shoots > 0 {
        writeln!(out, "Not looked at, for lack of their seed's objects: {}.", counted(audit.other_shoots, "Shoot"))?;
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
