//! The commands of the `hpa` area, for people with a Prometheus and no operator.

mod chart;
mod exports;
mod figures;
mod recommend;
mod replay;

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use reckon_core::hpa::{FindUsageRequest, find_usage};
use reckon_core::kube::{Duration, Json, Reference};

use crate::error::{Error, Result, Status};
use crate::input::{self, Manifests, Namespace};
use crate::output;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Recommend(recommend::Recommend),
    Replay(replay::Replay),
}

impl Command {
    pub(crate) fn run(self) -> Result<Status> {
        match self {
            Self::Recommend(command) if command.shared.print_query => command.shared.print_query(),
            Self::Replay(command) if command.shared.print_query => command.shared.print_query(),
            Self::Recommend(command) => command.run(),
            Self::Replay(command) => command.run(),
        }
    }
}

/// The flags of both commands.
#[derive(clap::Args)]
struct Shared {
    /// A YAML or JSON file of manifests, a folder of them, or - for standard input; may be repeated
    #[arg(short = 'f', long = "filename", value_name = "PATH", num_args = 1.., required_unless_present = "print_query")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    namespace: Namespace,
    /// The time from wanting a pod to having it ready
    #[arg(long, value_name = "DURATION", default_value = "2m")]
    lag: Duration,
    /// The share of capacity above which usage is a breach [default: 0.75]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    red_line: Option<f64>,
    /// Draw usage, capacity and breaches into this SVG file
    #[arg(long, value_name = "FILE.svg")]
    chart: Option<PathBuf>,
    /// Print the PromQL for the workloads' usage, and nothing else
    #[arg(long)]
    print_query: bool,
    #[command(flatten)]
    usage: exports::Flags,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| *share > 0.0 && *share <= 1.0).ok_or("must be above 0 and at most 1, such as 0.75")
}

impl Shared {
    fn print_query(&self) -> Result<Status> {
        let manifests = if self.paths.is_empty() { Manifests::default() } else { input::load(&self.paths)? };
        let found = find_usage(&self.find(manifests.objects.clone()));
        let query = found.map_err(|error| manifests.explain(error))?.query;
        output::print_raw(|out| writeln!(out, "{query}"))?;
        Ok(Status::of(&manifests))
    }

    fn find(&self, objects: Vec<Json>) -> FindUsageRequest {
        let mut request = FindUsageRequest::new(objects);
        request.namespace = self.namespace.given();
        request
    }

    fn draw(&self, panels: &[chart::Panel<'_>]) -> Result<()> {
        let Some(path) = &self.chart else {
            return Ok(());
        };
        fs::write(path, chart::svg(panels)).map_err(|error| Error::at(path.display(), error))
    }
}

fn object(manifests: &Manifests, reference: &Reference) -> Option<Json> {
    manifests.position(reference).map(|position| manifests.objects[position].clone())
}

/// Works through the jobs behind a progress bar. One that fails is reported, and does not stop the others.
fn each<J, T>(doing: &'static str, jobs: &[J], work: impl FnMut(&J) -> Result<T>) -> (Vec<T>, Status) {
    let bar = output::progress(doing, jobs.len());
    let outcomes: Vec<_> = jobs.iter().map(work).inspect(|_| bar.inc(1)).collect();
    let done: Vec<_> = outcomes.into_iter().filter_map(|outcome| outcome.inspect_err(output::report).ok()).collect();
    let status = if done.len() == jobs.len() { Status::Done } else { Status::BadInput };
    (done, status)
}

fn warn_once(warnings: impl IntoIterator<Item = String>) {
    let mut seen = HashSet::new();
    warnings.into_iter().filter(|warning| seen.insert(warning.clone())).for_each(|warning| output::warn(&warning));
}
