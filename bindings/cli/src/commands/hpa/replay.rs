//! `reckon replay`: what autoscalers would have done over a history of usage.

use std::io::{self, Write};
use std::path::PathBuf;
use std::slice;

use reckon_core::hpa::{self, ReplayRequest, WorkloadUsage};
use reckon_core::kube::{Json, Reference};
use reckon_core::plan::Target;
use serde::Serialize;

use super::chart::Panel;
use super::exports::Exports;
use super::figures::{self, amount};
use super::{Shared, each, object, warn_once};
use crate::error::{Error, Result, Status};
use crate::input::{self, Manifests};
use crate::output::{self, BOLD, Format, plain, styled};

/// Show what a HorizontalPodAutoscaler would have done over a history of CPU usage
#[derive(clap::Args)]
#[command(
    override_usage = "reckon replay -f <PATH>... --usage <FILE>... [OPTIONS]",
    after_help = "\
Examples:
  reckon replay -f hpa.yaml -f deployment.yaml --usage day-*.json --chart replay.svg
  reckon replay -f hpa.yaml -f deployment.yaml --usage grafana.csv --compare new-hpa.yaml"
)]
pub(crate) struct Replay {
    #[command(flatten)]
    pub(super) shared: Shared,
    /// Replay again with the HPAs and workloads of this file in place of the others; may be repeated
    #[arg(long, value_name = "PATH")]
    compare: Vec<PathBuf>,
    /// A YAML or JSON file of the controller's flags, such as tolerance and downscaleStabilization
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
    #[serde(skip)]
    note: Option<String>,
}

#[derive(Serialize)]
struct Report<'a> {
    replays: &'a [Outcome],
}

impl Replay {
    pub(super) fn run(self) -> Result<Status> {
        let settings: hpa::DecisionSettings = input::settings(self.settings.as_deref())?;
        let base = input::load(&self.shared.paths)?;
        let others = self.compare.iter().map(|path| input::load(slice::from_ref(path))).collect::<Result<Vec<_>>>()?;
        let exports = self.shared.usage.load()?;
        let mut jobs = Vec::new();
        for changes in [None].into_iter().chain(self.compare.iter().zip(&others).map(Some)) {
            jobs.extend(Scenario { base: &base, changes }.jobs(&exports, &self.shared)?);
        }
        jobs.sort_by(|a, b| a.found.workload.cmp(&b.found.workload));

        let mut warnings = Vec::new();
        let (mut outcomes, status) =
            each("replaying", &jobs, |job| self.replay(job, &exports, &settings, &mut warnings));
        if outcomes.is_empty() {
            return Ok(status);
        }
        self.shared.draw(&outcomes.iter().map(Outcome::panel).collect::<Vec<_>>())?;
        outcomes.iter_mut().for_each(|outcome| outcome.replay.timeline = None);
        self.output.print(&Report { replays: &outcomes }, |out| write(out, &outcomes))?;
        warn_once(warnings);
        Ok(others.iter().chain([&base]).map(Status::of).fold(status, Status::max))
    }

    fn replay(
        &self,
        job: &Job<'_>,
        exports: &Exports,
        settings: &hpa::DecisionSettings,
        warnings: &mut Vec<String>,
    ) -> Result<Outcome> {
        let Job { scenario, found, autoscaler } = job;
        let (usage, seams) = exports.usage_of(found)?;
        let objects = [autoscaler, &found.workload].into_iter().filter_map(|it| object(scenario.home(it), it));
        let mut request = ReplayRequest::new(Target::from(autoscaler), objects.collect(), usage, self.shared.lag);
        (request.red_line, request.timeline, request.settings) =
            (self.shared.red_line, self.shared.chart.is_some(), settings.clone());
        request.namespace = self.shared.namespace.given();
        let replay = hpa::replay(&request).map_err(|error| scenario.explain(error))?;
        warnings.extend(seams);
        warnings.extend(replay.warnings.iter().map(|warning| format!("{}: {}", found.workload, warning.message)));
        let compared = scenario.changes.map(|(path, _)| path.display().to_string());
        Ok(Outcome { autoscaler: autoscaler.clone(), compared, replay, note: exports.note_on(found) })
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

    /// Of a comparison, only what it changes is replayed.
    fn jobs(self, exports: &Exports, shared: &Shared) -> Result<Vec<Job<'a>>> {
        let mut found =
            exports.find(shared.find(self.objects(shared.namespace.given()))).map_err(|error| self.explain(error))?;
        let is_own = |reference: &Reference| self.changes.is_none() || self.is_changed(reference);
        for usage in &mut found.workloads {
            if usage.autoscalers.iter().any(is_own) || !is_own(&usage.workload) {
                usage.autoscalers.retain(is_own);
            }
        }
        found.workloads.retain(|usage| !usage.autoscalers.is_empty());

        let mut orphans = found.orphans.iter().filter(|orphan| is_own(orphan)).map(|orphan| {
            format!(
                "{orphan} scales no Deployment, StatefulSet or Rollout among the manifests; add its workload with -f"
            )
        });
        if found.workloads.is_empty() {
            let place = self.changes.map_or("-f".into(), |(path, _)| path.display().to_string());
            return Err(Error::at(
                place,
                orphans.next().unwrap_or("there is no HorizontalPodAutoscaler to replay".into()),
            ));
        }
        orphans.for_each(|orphan| output::warn(&orphan));
        let jobs = |found: &WorkloadUsage| {
            let job =
                |autoscaler: &Reference| Job { scenario: self, found: found.clone(), autoscaler: autoscaler.clone() };
            found.autoscalers.iter().map(job).collect::<Vec<_>>()
        };
        let measured = exports.measured(found.workloads)?;
        if self.changes.is_none() {
            exports.warn_of_unclaimed(&found.unclaimed);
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
        let title = format!("{} under HPA {}", self.replay.workload, self.name());
        Panel { title, subtitle: figures::summary(&self.replay), replay: &self.replay }
    }

    fn row(&self) -> [String; 8] {
        let (replay, minutes) = (&self.replay, |count| format!("{} min", amount(count)));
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
        ["HPA", "replicas", "pod-hours", "short", "over red line", "at max", "no samples", "direction changes"];
    for (index, group) in outcomes.chunk_by(|a, b| a.replay.workload == b.replay.workload).enumerate() {
        let (first, gap) = (&group[0], if index == 0 { "" } else { "\n" });
        writeln!(out, "{gap}{}, {}", styled(BOLD, &first.replay.workload), figures::period(&first.replay))?;
        output::write_table(out, "  ", &columns, group.iter().map(Outcome::row))?;
        first.note.iter().try_for_each(|note| writeln!(out, "  {}", plain(note)))?;
    }
    Ok(())
}
