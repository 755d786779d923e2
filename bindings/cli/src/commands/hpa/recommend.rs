//! `reckon recommend`: an autoscaler for each workload, from its history of usage.

use std::collections::HashSet;

use reckon_core::hpa::{AdviseRequest, Search, TuneRequest, WorkloadUsage, advise, tune};
use reckon_core::kube::Duration;
use reckon_core::plan::Target;
use serde::Serialize;

use super::answer::{Answer, Proposal};
use super::sources::Recorded;
use super::{Shared, Wanted, each, no_workload, object, scales_nothing, summary, warn_once};
use crate::error::{Error, Result, Status};
use crate::input::Manifests;
use crate::output::{self, Format, plain};

/// Recommend an autoscaler for a workload, from its CPU usage
#[derive(clap::Args)]
#[command(
    override_usage = "reckon recommend -f <PATH>... <--prometheus <URL>|--usage <FILE>...> [OPTIONS]",
    after_help = "\
Examples:
  reckon recommend -f deployment.yaml --prometheus http://localhost:9090
  reckon recommend -f deployment.yaml --print-query
  reckon recommend -f deployment.yaml --usage day-*.json --lag 90s --chart usage.svg
  reckon recommend -f deployment.yaml -f hpa.yaml --usage day-*.json --allow-short 30m
  reckon recommend -f deployment.yaml -f hpa.yaml --usage grafana.csv -o yaml > new-hpa.yaml

Exit status: 0 done; 1 there is nothing to apply for some workload; 2 bad input."
)]
pub(crate) struct Recommend {
    #[command(flatten)]
    pub(super) shared: Shared,
    /// The maximum number of replicas [default: the annotation ottoscalr.io/max-pods, else the autoscaler's, else spec.replicas]
    #[arg(long, visible_alias = "max-replicas", value_name = "N", value_parser = clap::value_parser!(i32).range(1..))]
    max: Option<i32>,
    /// Never recommend a minimum below this [default: 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i32).range(1..))]
    min_required: Option<i32>,
    /// How much history to use; the samples must span at least a quarter of it [default: 672h]
    #[arg(long, value_name = "DURATION")]
    window: Option<Duration>,
    /// Find the cheapest autoscaler, by Kubernetes' own rules, that is short of capacity for at most this long
    #[arg(long, value_name = "DURATION")]
    allow_short: Option<Duration>,
    /// Like --allow-short, for the time over the red line; you can give both
    #[arg(long, value_name = "DURATION")]
    allow_over_red_line: Option<Duration>,
    /// Try every minimum and target in Ottoscalr's model, instead of its binary search
    #[arg(long, conflicts_with_all = ["allow_short", "allow_over_red_line"])]
    exact: bool,
    /// Text for people, YAML for the autoscalers to apply, or JSON for all details
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
}

#[derive(Serialize)]
struct Report<'a> {
    workloads: &'a [Answer],
}

impl Recommend {
    pub(super) fn run(self) -> Result<Status> {
        let prometheus = self.shared.connect(self.window)?;
        let manifests = self.shared.manifests()?;
        let (sources, observed) = self.shared.sources(prometheus.as_ref(), &manifests, Wanted::default())?;
        let (found, others) =
            sources.find(self.shared.find(manifests.objects.clone())).map_err(|error| manifests.explain(error))?;
        if found.workloads.is_empty() {
            return Err(no_workload());
        }
        // It may be meant for a workload that seems to have none.
        let unscaled: HashSet<_> =
            found.workloads.iter().filter(|it| it.autoscalers.is_empty()).map(|it| &it.workload.namespace).collect();
        let orphans = found.orphans.iter().filter(|orphan| unscaled.contains(&orphan.namespace));
        orphans.for_each(|orphan| output::warn(&scales_nothing(orphan)));
        let measured = sources.cpu.measured(found.workloads)?;
        sources.cpu.warn_of_unclaimed(&found.unclaimed);
        let mut doubts = Vec::new();
        let (mut answers, status) = each("recommending", &measured, |found| {
            let mut recorded = sources.recorded(found, &others)?;
            doubts.append(&mut recorded.doubts);
            let lag = observed.lag(&found.workload, self.shared.lag);
            let mut answer = self.answer(self.request(found, &manifests, recorded, lag), &manifests)?;
            let (notes, warnings) = answer.remarks();
            notes.extend(sources.cpu.note_on(found));
            observed.tell_of_lag(&found.workload, notes, warnings);
            Ok(answer)
        });
        if answers.is_empty() {
            return Ok(status);
        }

        self.shared.draw(&answers.iter().flat_map(|answer| answer.proposal().panels()).collect::<Vec<_>>())?;
        answers.iter_mut().for_each(Answer::drop_timelines);
        let proposals: Vec<_> = answers.iter().map(Answer::proposal).collect();
        match (self.output, proposals.as_slice()) {
            (Format::Text, [only]) => output::print_text(|out| summary::write_one(out, only))?,
            (Format::Text, several) => output::print_text(|out| summary::write_several(out, several))?,
            (Format::Json, _) => output::print_json(&Report { workloads: &answers })?,
            (Format::Yaml, all) => all.iter().try_for_each(print_autoscaler)?,
        }
        let warnings: Vec<_> =
            proposals.iter().flat_map(|it| it.all_warnings().map(|text| (it.workload, text))).collect();
        warn_once(&doubts, warnings.iter().map(|(workload, text)| (*workload, text.as_str())));
        let lacks_one = proposals.iter().any(|proposal| proposal.autoscaler.is_none());
        Ok(status.max(Status::of(&manifests)).max(Status::no_if(lacks_one)))
    }

    fn request(
        &self,
        found: &WorkloadUsage,
        manifests: &Manifests,
        recorded: Recorded,
        lag: Duration,
    ) -> AdviseRequest {
        let shared = &self.shared;
        let named = found.autoscalers.iter().chain([&found.workload]).chain(&found.related);
        let objects = named.filter_map(|it| object(manifests, it)).collect();
        let mut request = AdviseRequest::new(Target::from(&found.workload), objects, recorded.usage, lag);
        (request.kind, request.namespace) = (Some(found.workload.kind.clone()), shared.namespace.given());
        (request.metrics, request.excluded) = (recorded.metrics, shared.exclude.clone());
        (request.max_replicas, request.timeline) = (self.max, shared.chart.is_some());
        let settings = &mut request.settings;
        settings.red_line = shared.red_line.unwrap_or(settings.red_line);
        settings.window = self.window.unwrap_or(settings.window);
        settings.min_required_replicas = self.min_required.unwrap_or(settings.min_required_replicas);
        settings.search = if self.exact { Search::Exact } else { settings.search };
        request
    }

    fn answer(&self, request: AdviseRequest, manifests: &Manifests) -> Result<Answer> {
        let answer = match (self.allow_short, self.allow_over_red_line) {
            (None, None) => advise(&request).map(Answer::Advice),
            (short, over_red_line) => tune(&TuneRequest::new(request, short, over_red_line)).map(Answer::Tuning),
        };
        answer.map_err(|error| match error.path().as_deref() {
            Some("maxReplicas") => Error::at("--max", error.cause()),
            Some("settings.window") => Error::at("--window", error.cause()),
            Some("allowShort") => Error::at("--allow-short", error.cause()),
            Some("allowOverRedLine") => Error::at("--allow-over-red-line", error.cause()),
            _ => manifests.explain(error).into(),
        })
    }
}

/// One YAML document, under comments that say what it does and how it came about.
fn print_autoscaler(proposal: &Proposal<'_>) -> Result<()> {
    let Some(autoscaler) = proposal.autoscaler else {
        return Ok(());
    };
    output::print_raw(|out| {
        writeln!(out, "---")?;
        let mut comments = summary::comparison(proposal).into_iter().chain(proposal.notes.iter().cloned());
        comments.try_for_each(|comment| writeln!(out, "# {}", plain(&comment)))
    })?;
    output::print_yaml(autoscaler)
}
