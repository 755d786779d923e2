//! The commands of the `hpa` area, for people with a Prometheus and no operator.

mod answer;
mod chart;
mod exports;
mod figures;
mod observed;
mod prometheus;
mod recommend;
mod replay;
mod sources;
mod summary;

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::PathBuf;

use reckon_core::api::InventoryPurpose;
use reckon_core::hpa::{Exclusion, FindUsageRequest, FoundUsage, Settings, find_usage};
use reckon_core::kube::{Duration, Json, Reference};

use self::observed::Observed;
use self::prometheus::Connection;
use self::sources::Sources;
use crate::error::{Error, Result, Status};
use crate::input::{self, Manifests, Namespace};
use crate::live::Live;
use crate::output;

const WORKLOADS: &str = "Deployment, StatefulSet, Rollout or DeploymentConfig";

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Recommend(Box<recommend::Recommend>),
    Replay(Box<replay::Replay>),
}

impl Command {
    pub(crate) fn run(self) -> Result<Status> {
        match self {
            Self::Recommend(command) if command.shared.print_query.is_some() => command.shared.print_query(),
            Self::Replay(command) if command.shared.print_query.is_some() => command.shared.print_query(),
            Self::Recommend(command) => command.run(),
            Self::Replay(command) => command.run(),
        }
    }
}

/// The flags of both commands.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("source").args(["prometheus", "usage", "print_query"]).required(true).multiple(true))]
struct Shared {
    /// A YAML or JSON file of manifests, a folder of them, or - for standard input; may be repeated. With --live: manifests to treat as applied
    #[arg(short = 'f', long = "filename", value_name = "PATH", num_args = 1..)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    namespace: Namespace,
    /// How long a new pod takes to become ready [default: as measured with --prometheus, else 2m]
    #[arg(long, value_name = "DURATION")]
    lag: Option<Duration>,
    /// The red line: usage above this fraction of capacity counts as a breach [default: 0.75]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    red_line: Option<f64>,
    /// Draw usage, capacity and breaches into this SVG file
    #[arg(long, value_name = "FILE.svg")]
    chart: Option<PathBuf>,
    /// Ignore the usage between two RFC 3339 times, such as an incident, and interpolate across the gap; may be repeated
    #[arg(long, value_name = "FROM/TO", value_parser = exclusion)]
    exclude: Vec<Exclusion>,
    /// Print the PromQL for the workloads' usage, and nothing else
    #[arg(long, value_enum, value_name = "OF", num_args = 0..=1, require_equals = true, default_missing_value = "cpu")]
    print_query: Option<Resource>,
    #[command(flatten)]
    usage: sources::Flags,
    #[command(flatten)]
    remote: prometheus::Remote,
    #[command(flatten)]
    live: Live,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Resource {
    Cpu,
    Memory,
}

/// What to fetch beyond what the manifests call for.
#[derive(Clone, Copy, Default)]
struct Wanted {
    memory: bool,
    replicas: bool,
}

fn exclusion(text: &str) -> Result<Exclusion, &'static str> {
    let times = text.split_once('/').and_then(|(from, to)| from.parse().ok().zip(to.parse().ok()));
    match times.ok_or("must be two times, such as 2027-01-05T20:00:00Z/2027-01-05T21:30:00Z")? {
        (from, to) if from < to => Ok(Exclusion::new(from, to)),
        _ => Err("must end after it starts"),
    }
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| *share > 0.0 && *share <= 1.0).ok_or("must be above 0 and at most 1, such as 0.75")
}

impl Shared {
    /// From the files, or from the cluster with the files laid over it.
    fn manifests(&self) -> Result<Manifests> {
        let given = input::load_if_given(&self.paths)?;
        let request = input::overlaid(InventoryPurpose::Advice, input::or_now(None), self.namespace.given());
        if self.live.is_on(true) {
            self.live.access.read(request, &given)
        } else if self.paths.is_empty() && self.print_query.is_none() {
            Err(Error::Usage("say where the workloads are, with --filename PATH or --live".into()))
        } else {
            input::if_sufficient(given, request, &[])
        }
    }

    fn print_query(&self) -> Result<Status> {
        let manifests = self.manifests()?;
        let found = self.queries(&manifests)?;
        let query = if self.print_query == Some(Resource::Memory) { found.memory_query } else { found.query };
        output::print_raw(|out| writeln!(out, "{query}"))?;
        Ok(Status::of(&manifests))
    }

    fn queries(&self, manifests: &Manifests) -> Result<FoundUsage> {
        let labels = &self.remote.labels;
        let mut repeated = labels.iter().enumerate().filter(|(at, new)| labels[..*at].iter().any(|it| it.0 == new.0));
        if let Some((_, (name, _))) = repeated.next() {
            return Err(Error::at("--prometheus-label", format_args!("{name} is given twice")));
        }
        find_usage(&self.find(manifests.objects.clone())).map_err(|error| match error.path().as_deref() {
            Some("labels") => Error::at("--prometheus-label", error.cause()),
            _ => manifests.explain(error).into(),
        })
    }

    fn connect(&self, window: Option<Duration>) -> Result<Option<Connection>> {
        self.remote.connect(window.unwrap_or(Settings::default().window), self.live.access.timeout())
    }

    /// From Prometheus if there is a connection, and else from the files.
    fn sources(&self, from: Option<&Connection>, manifests: &Manifests, wanted: Wanted) -> Result<(Sources, Observed)> {
        let mut observed = Observed::default();
        let Some(from) = from else {
            return Ok((self.usage.load()?, observed));
        };
        let (request, found) = (self.find(manifests.objects.clone()), self.queries(manifests)?);
        // The query would be for every pod.
        if found.workloads.is_empty() {
            return Err(no_workload());
        }
        let needs_memory = wanted.memory || found.workloads.iter().any(|workload| workload.scales_on_memory);
        let sources = self.usage.fetch(from, &found, needs_memory)?;
        if self.lag.is_none() {
            observed.fetch_lags(from, &request, &found)?;
        }
        if wanted.replicas {
            observed.fetch_replicas(from, &request, &found)?;
        }
        Ok((sources, observed))
    }

    fn find(&self, objects: Vec<Json>) -> FindUsageRequest {
        let mut request = FindUsageRequest::new(objects);
        request.namespace = self.namespace.given();
        request.labels = self.remote.labels.iter().cloned().collect();
        request
    }

    fn draw(&self, panels: &[chart::Panel<'_>]) -> Result<()> {
        let Some(path) = &self.chart else {
            return Ok(());
        };
        fs::write(path, chart::svg(panels)).map_err(|error| Error::at(path.display(), error))
    }
}

fn no_workload() -> Error {
    Error::at("-f", format_args!("there is no {WORKLOADS} among the manifests"))
}

fn scales_nothing(autoscaler: &Reference) -> String {
    format!("{autoscaler} scales no {WORKLOADS} among the manifests; add its workload with -f")
}

fn object(manifests: &Manifests, reference: &Reference) -> Option<Json> {
    manifests.position(reference).map(|position| manifests.objects[position].clone())
}

/// Works through the jobs behind a progress bar. One that fails is reported, and does not stop the others.
fn each<J, T>(doing: &'static str, jobs: &[J], work: impl FnMut(&J) -> Result<T>) -> (Vec<T>, Status) {
    let bar = output::progress(doing, jobs.len());
    let outcomes: Vec<_> = jobs.iter().map(work).inspect(|_| bar.inc(1)).collect();
    // A series that may belong to either of two workloads fails both with the same error.
    let mut reported = HashSet::new();
    let errors = outcomes.iter().filter_map(|outcome| outcome.as_ref().err());
    errors.filter(|error| reported.insert(error.to_string())).for_each(output::report);
    let done: Vec<_> = outcomes.into_iter().flatten().collect();
    let status = if done.len() == jobs.len() { Status::Done } else { Status::BadInput };
    (done, status)
}

/// Each text once, in the order of their first coming, with all that it is said of.
fn grouped<'a, S: PartialEq>(remarks: impl IntoIterator<Item = (S, &'a str)>) -> Vec<(Vec<S>, &'a str)> {
    let (mut groups, mut positions) = (Vec::<(Vec<S>, _)>::new(), HashMap::new());
    for (subject, text) in remarks {
        let position = *positions.entry(text).or_insert(groups.len());
        groups.extend((position == groups.len()).then(|| (Vec::new(), text)));
        if groups[position].0.last() != Some(&subject) {
            groups[position].0.push(subject);
        }
    }
    groups
}

/// `doubts` are about files.
fn warn_once<'a>(doubts: &[String], warnings: impl IntoIterator<Item = (&'a Reference, &'a str)>) {
    grouped(doubts.iter().map(|doubt| ((), doubt.as_str()))).iter().for_each(|(_, doubt)| output::warn(doubt));
    // Each workload is named, since a warning may be all that stands between it and `kubectl apply`.
    for (workloads, warning) in grouped(warnings) {
        let workloads: Vec<_> = workloads.iter().map(ToString::to_string).collect();
        output::warn(&format_args!("{}: {warning}", workloads.join(", ")));
    }
}
