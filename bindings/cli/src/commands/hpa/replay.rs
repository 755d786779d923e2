//! `reckon replay`: what autoscalers would have done over a history of usage.

use std::io::{self, Write};
use std::path::PathBuf;
use std::rc::Rc;
use std::slice;

use reckon_core::hpa::{self, ReplayRequest, WorkloadUsage};
use reckon_core::kube::{Json, Reference};
use reckon_core::plan::Target;
use serde::Serialize;

use super::chart::Panel;
use super::figures::{self, amount, minutes};
use super::observed::Observed;
use super::sources::{OtherSeries, Sources};
use super::{Shared, Wanted, each, grouped, object, scales_nothing, warn_once};
use crate::error::{Error, Result, Status};
use crate::input::{self, Manifests};
use crate::output::{self, BOLD, Format, plain, styled};

/// Show what a HorizontalPodAutoscaler or a ScaledObject would have done over a history of usage
#[derive(clap::Args)]
#[command(
    override_usage = "reckon replay -f <PATH>... <--prometheus <URL>|--usage <FILE>...> [OPTIONS]",
    after_help = "\
Examples:
  reckon replay -f hpa.yaml -f deployment.yaml --prometheus http://localhost:9090 --period 168h
  reckon replay -f hpa.yaml -f deployment.yaml --usage day-*.json --chart replay.svg
  reckon replay -f hpa.yaml -f deployment.yaml --usage grafana.csv --compare new-hpa.yaml
  reckon replay -f hpa.yaml -f deployment.yaml --usage cpu.json --metric memory=memory.json"
)]
pub(crate) struct Replay {
    #[command(flatten)]
    pub(super) shared: Shared,
    /// Also replay with the autoscalers and workloads in this file, and compare the results; may be repeated
    #[arg(long, value_name = "PATH")]
    compare: Vec<PathBuf>,
    /// A YAML or JSON file of the HPA controller's settings, such as tolerance and downscaleStabilization
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    #[arg(short, long, value_enum, default_value_t, help = Format::HELP)]
    output: Format,
}

/// The manifests of `-f`, perhaps under those of one `--compare`.
#[derive(Clone, Copy)]
struct Scenario<'a> {
    base: &'a Manifests,
    changes: Option<(&'a PathBuf, &'a Manifests)>,
}

struct Job<'a> {
    scenario: Scenario<'a>,
    found: WorkloadUsage,
    others: Rc<OtherSeries>,
    autoscaler: Reference,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Outcome {
    autoscaler: Reference,
    /// The `--compare` that it comes from.
    #[serde(skip_serializing_if = "Option::is_none")]
    compared: Option<String>,
    #[serde(flatten)]
    replay: hpa::Replay,
}

#[derive(Serialize)]
struct Report<'a> {
    replays: &'a [Outcome],
}

impl Replay {
    pub(super) fn run(self) -> Result<Status> {
        let settings: hpa::DecisionSettings = input::settings(self.settings.as_deref())?;
        let prometheus = self.shared.connect(None)?;
        let base = self.shared.manifests()?;
        let others = self.compare.iter().map(|path| input::load(slice::from_ref(path))).collect::<Result<Vec<_>>>()?;
        let compared = self.compare.iter().zip(&others).map(|changes| Scenario { base: &base, changes: Some(changes) });
        let memory = prometheus.is_some() && compared.clone().any(|scenario| scenario.scales_on_memory(&self.shared));
        let (sources, observed) = self.shared.sources(prometheus.as_ref(), &base, Wanted { memory, replicas: true })?;
        let mut jobs = Vec::new();
        for scenario in [Scenario { base: &base, changes: None }].into_iter().chain(compared) {
            jobs.extend(scenario.jobs(&sources, &self.shared)?);
        }
        jobs.sort_by(|a, b| a.found.workload.cmp(&b.found.workload));

        let mut doubts = Vec::new();
        let (mut outcomes, status) =
            each("replaying", &jobs, |job| self.replay(job, &sources, &observed, &settings, &mut doubts));
        if outcomes.is_empty() {
            return Ok(status);
        }
        self.shared.draw(&outcomes.iter().map(Outcome::panel).collect::<Vec<_>>())?;
        outcomes.iter_mut().for_each(|outcome| outcome.replay.timeline = None);
        self.output.print(&Report { replays: &outcomes }, |out| write(out, &outcomes))?;
        let replays = outcomes.iter().map(|outcome| &outcome.replay);
        warn_once(&doubts, replays.flat_map(|it| it.warnings.iter().map(|warning| (&it.workload, &*warning.message))));
        Ok(others.iter().chain([&base]).map(Status::of).fold(status, Status::max))
    }

    fn replay(
        &self,
        job: &Job<'_>,
        sources: &Sources,
        observed: &Observed,
        settings: &hpa::DecisionSettings,
        doubts: &mut Vec<String>,
    ) -> Result<Outcome> {
        let Job { scenario, found, others, autoscaler } = job;
        let recorded = sources.recorded(found, others)?;
        let named = [autoscaler, &found.workload].into_iter().chain(&found.related);
        let objects = named.filter_map(|it| object(scenario.home(it), it)).collect();
        let lag = observed.lag(&found.workload, self.shared.lag);
        let mut request = ReplayRequest::new(Target::from(autoscaler), objects, recorded.usage, lag);
        (request.kind, request.namespace) = (Some(autoscaler.kind.clone()), self.shared.namespace.given());
        (request.metrics, request.excluded) = (recorded.metrics, self.shared.exclude.clone());
        (request.red_line, request.timeline, request.settings) =
            (self.shared.red_line, self.shared.chart.is_some(), settings.clone());
        // An autoscaler that is only compared never ran.
        if scenario.changes.is_none() {
            match observed.replicas(&found.workload) {
                Ok(counts) => request.actual_replicas = counts,
                Err(doubt) => doubts.push(doubt),
            }
        }
        let mut replay = hpa::replay(&request).map_err(|error| scenario.explain(error))?;
        replay.notes.extend(sources.cpu.note_on(found));
        observed.tell_of_lag(&found.workload, &mut replay.notes, &mut replay.warnings);
        doubts.extend(recorded.doubts);
        let compared = scenario.changes.map(|(path, _)| path.display().to_string());
        Ok(Outcome { autoscaler: autoscaler.clone(), compared, replay })
    }
}

impl<'a> Scenario<'a> {
    fn is_changed(self, reference: &Reference) -> bool {
        self.changes.is_some_and(|(_, changes)| changes.position(reference).is_some())
    }

    /// The manifests that an object is taken from.
    fn home(self, reference: &Reference) -> &'a Manifests {
        self.changes.filter(|_| self.is_changed(reference)).map_or(self.base, |(_, changes)| changes)
    }

    fn explain(self, error: reckon_core::Error) -> Error {
        error.object().map_or(self.base, |object| self.home(object)).explain(error).into()
    }

    fn objects(self, namespace: Option<String>) -> Vec<Json> {
        let is_replaced = |mut reference: Reference| {
            if reference.namespace.is_empty() {
                reference.namespace = namespace.clone().unwrap_or_default();
            }
            self.is_changed(&reference)
        };
        let kept = self.base.objects.iter().filter(|object| !Reference::of(object).is_ok_and(is_replaced));
        kept.chain(self.changes.iter().flat_map(|(_, changes)| &changes.objects)).cloned().collect()
    }

    /// A fault in the objects is reported with the jobs.
    fn scales_on_memory(self, shared: &Shared) -> bool {
        let found = hpa::find_usage(&shared.find(self.objects(shared.namespace.given())));
        found.is_ok_and(|found| found.workloads.iter().any(|workload| workload.scales_on_memory))
    }

    /// Of a comparison, only what it changes is replayed.
    fn jobs(self, sources: &Sources, shared: &Shared) -> Result<Vec<Job<'a>>> {
        let (mut found, others) =
            sources.find(shared.find(self.objects(shared.namespace.given()))).map_err(|error| self.explain(error))?;
        let is_own = |reference: &Reference| self.changes.is_none() || self.is_changed(reference);
        for usage in &mut found.workloads {
            if usage.autoscalers.iter().any(is_own) || !usage.related.iter().chain([&usage.workload]).any(is_own) {
                usage.autoscalers.retain(is_own);
            }
        }
        found.workloads.retain(|usage| !usage.autoscalers.is_empty());

        let mut orphans = found.orphans.iter().filter(|orphan| is_own(orphan)).map(scales_nothing);
        if found.workloads.is_empty() {
            let place = self.changes.map_or("-f".into(), |(path, _)| path.display().to_string());
            return Err(Error::at(
                place,
                orphans.next().unwrap_or("there is no HorizontalPodAutoscaler or ScaledObject to replay".into()),
            ));
        }
        orphans.for_each(|orphan| output::warn(&orphan));
        let others = Rc::new(others);
        let jobs = |found: &WorkloadUsage| {
            let job = |autoscaler: &Reference| Job {
                scenario: self,
                found: found.clone(),
                others: others.clone(),
                autoscaler: autoscaler.clone(),
            };
            found.autoscalers.iter().map(job).collect::<Vec<_>>()
        };
        let measured = sources.cpu.measured(found.workloads)?;
        if self.changes.is_none() {
            sources.cpu.warn_of_unclaimed(&found.unclaimed);
        }
        Ok(measured.iter().flat_map(jobs).collect())
    }
}

impl Outcome {
    fn name(&self) -> String {
        let name = &self.autoscaler.name;
        self.compared.as_ref().map_or_else(|| name.clone(), |file| format!("{name} ({file})"))
    }

    fn panel(&self) -> Panel<'_> {
        let title = format!("{} under {} {}", self.replay.workload, figures::kind(&self.autoscaler), self.name());
        Panel { title, subtitle: figures::summary(&self.replay), replay: &self.replay }
    }

    fn row(&self) -> [String; 8] {
        let replay = &self.replay;
        [
            self.name(),
            format!("{} to {}", replay.fewest_replicas, replay.most_replicas),
            amount(replay.pod_hours),
            minutes(replay.minutes_short),
            minutes(replay.minutes_over_red_line),
            minutes(replay.minutes_at_max),
            minutes(replay.minutes_unknown),
            replay.direction_changes.to_string(),
        ]
    }
}

/// A table for each workload, with a row for each autoscaler.
fn write(out: &mut dyn Write, outcomes: &[Outcome]) -> io::Result<()> {
    let columns =
        ["autoscaler", "replicas", "pod-hours", "short", "over red line", "at max", "no samples", "direction changes"];
    for (index, group) in outcomes.chunk_by(|a, b| a.replay.workload == b.replay.workload).enumerate() {
        let (first, gap) = (&group[0], if index == 0 { "" } else { "\n" });
        writeln!(out, "{gap}{}, {}", styled(BOLD, &first.replay.workload), figures::period(&first.replay))?;
        output::write_table(out, "  ", &columns, group.iter().map(Outcome::row))?;
        for (outcome, distance) in group.iter().filter_map(|it| Some((it, it.replay.distance.as_ref()?))) {
            writeln!(
                out,
                "  {} against the actual replica counts: {}",
                plain(&outcome.name()),
                figures::distance(distance)
            )?;
        }
        let notes = grouped(group.iter().flat_map(|outcome| &outcome.replay.notes).map(|note| ((), note.as_str())));
        notes.iter().try_for_each(|(_, note)| writeln!(out, "  {}", plain(note)))?;
    }
    Ok(())
}
