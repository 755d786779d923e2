//! `reckon metrics`: the upgrade controller's gauges, in Prometheus' text format.

use std::io::{self, Write};
use std::path::PathBuf;

use reckon_core::api::Settings;
use reckon_core::upgrade::{self, MetricSample, MetricsRequest};

use crate::error::{Result, Status};
use crate::input::{self, Files, Namespace};
use crate::output::{self, Format, plain};

/// Print the metrics that APPUiO's upgrade controller would export for the given objects
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  reckon metrics -f dump.yaml
  kubectl get upgradejobs,upgradeconfigs,machineconfigpools,nodes -A -o json | reckon metrics -f -")]
pub(crate) struct Metrics {
    #[command(flatten)]
    files: Files,
    /// A YAML or JSON file of controller settings, as for plan
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    #[command(flatten)]
    namespace: Namespace,
    /// Prometheus' text format, or the samples as JSON or YAML
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
}

impl Metrics {
    pub(super) fn run(self) -> Result<Status> {
        let settings: Settings = input::settings(self.settings.as_deref())?;
        let manifests = self.files.load()?;
        let mut request = MetricsRequest::new(manifests.objects.clone());
        (request.settings, request.namespace) = (settings.upgrade, self.namespace.given());
        let metrics = upgrade::metrics(&request).map_err(|error| manifests.explain(error))?;
        if metrics.samples.is_empty() {
            output::warn(&"none of the objects has metrics");
        }
        self.output.print(&metrics, |out| write_gauges(out, &metrics.samples))?;
        Ok(Status::of(&manifests))
    }
}

fn write_gauges(out: &mut dyn Write, samples: &[MetricSample]) -> io::Result<()> {
    for gauge in samples.chunk_by(|a, b| a.name == b.name) {
        writeln!(out, "# TYPE {} gauge", gauge[0].name)?;
        for MetricSample { name, labels, value, .. } in gauge {
            let pairs: Vec<_> = labels.iter().map(|(key, text)| format!("{key}=\"{}\"", escaped(text))).collect();
            let labels = if pairs.is_empty() { String::new() } else { format!("{{{}}}", pairs.join(",")) };
            writeln!(out, "{name}{labels} {value}")?;
        }
    }
    Ok(())
}

/// The format escapes only `\`, `"` and the line feed. Other control characters are spelled out first,
/// since the output may go to a terminal.
fn escaped(text: &str) -> String {
    let lines: Vec<_> = text.split('\n').map(|line| plain(line).replace('\\', r"\\").replace('"', r#"\""#)).collect();
    lines.join(r"\n")
}
