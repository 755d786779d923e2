//! `reckon recommend`: an autoscaler for each workload, from its history of usage.

use std::io::{self, Write};

use reckon_core::hpa::{Advice, AdviseRequest, FallbackReason, Search, Settings, WorkloadUsage, advise};
use reckon_core::kube::Duration;
use reckon_core::plan::Target;
use serde::Serialize;

use super::chart::Panel;
use super::exports::Exports;
use super::figures::{self, amount, real_share};
use super::{Shared, each, object, warn_once};
use crate::error::{Error, Result, Status};
use crate::input::{self, Manifests};
use crate::output::{self, BOLD, DIM, Format, plain, styled};

/// Recommend a HorizontalPodAutoscaler for a workload, from its CPU usage
#[derive(clap::Args)]
#[command(
    override_usage = "reckon recommend -f <PATH>... --usage <FILE>... [OPTIONS]",
    after_help = "\
Examples:
  reckon recommend -f deployment.yaml --print-query
  reckon recommend -f deployment.yaml --usage day-*.json --lag 90s --chart usage.svg
  reckon recommend -f deployment.yaml -f hpa.yaml --usage grafana.csv -o yaml > new-hpa.yaml

Exit status: 0 done; 1 there is only the fallback for some workload; 2 bad input."
)]
pub(crate) struct Recommend {
    #[command(flatten)]
    pub(super) shared: Shared,
    /// The most replicas [default: the annotation ottoscalr.io/max-pods, else the HPA's, else spec.replicas]
    #[arg(long, visible_alias = "max-replicas", value_name = "N", value_parser = clap::value_parser!(i32).range(1..))]
    max: Option<i32>,
    /// Raise a lower minimum to this [default: 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i32).range(1..))]
    min_required: Option<i32>,
    /// How much history counts; the samples must span a quarter of it [default: 672h]
    #[arg(long, value_name = "DURATION")]
    window: Option<Duration>,
    /// Try every minimum and target, in place of Ottoscalr's bisection
    #[arg(long)]
    exact: bool,
    /// Text for people, YAML for the HPAs to apply, or JSON for the whole advice
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
}

#[derive(Serialize)]
struct Report<'a> {
    workloads: &'a [Advice],
}

impl Recommend {
    pub(super) fn run(self) -> Result<Status> {
        let manifests = input::load(&self.shared.paths)?;
        let exports = self.shared.usage.load()?;
        let found =
            exports.find(self.shared.find(manifests.objects.clone())).map_err(|error| manifests.explain(error))?;
        if found.workloads.is_empty() {
            return Err(Error::at("-f", "there is no Deployment, StatefulSet or Rollout among the manifests"));
        }
        let measured = exports.measured(found.workloads)?;
        exports.warn_of_unclaimed(&found.unclaimed);
        let mut doubts = Vec::new();
        let (mut advice, status) =
            each("recommending", &measured, |found| self.advise(found, &manifests, &exports, &mut doubts));
        if advice.is_empty() {
            return Ok(status);
        }

        self.shared.draw(&advice.iter().map(panel).collect::<Vec<_>>())?;
        advice.iter_mut().for_each(|advice| advice.replay.timeline = None);
        match (self.output, advice.as_slice()) {
            (Format::Text, [only]) => output::print_text(|out| write_one(out, only))?,
            (Format::Text, several) => output::print_text(|out| write_several(out, several))?,
            (Format::Json, workloads) => output::print_json(&Report { workloads })?,
            (Format::Yaml, all) => all.iter().try_for_each(print_autoscaler)?,
        }
        warn_once(doubts.into_iter().chain(advice.iter().flat_map(warnings)));
        let fell_back = advice.iter().any(|advice| advice.recommendation.fallback.is_some());
        Ok(status.max(Status::of(&manifests)).max(Status::no_if(fell_back)))
    }

    fn advise(
        &self,
        found: &WorkloadUsage,
        manifests: &Manifests,
        exports: &Exports,
        doubts: &mut Vec<String>,
    ) -> Result<Advice> {
        let (usage, seams) = exports.usage_of(found)?;
        doubts.extend(seams);
        let objects = found.autoscalers.iter().chain([&found.workload]).filter_map(|it| object(manifests, it));
        let mut request = AdviseRequest::new(Target::from(&found.workload), objects.collect(), usage, self.shared.lag);
        (request.max_replicas, request.timeline, request.settings) =
            (self.max, self.shared.chart.is_some(), self.settings());
        request.namespace = self.shared.namespace.given();
        let mut advice = advise(&request).map_err(|error| match error.path().as_deref() {
            Some("maxReplicas") => Error::at("--max", error.cause()),
            Some("settings.window") => Error::at("--window", error.cause()),
            _ => manifests.explain(error).into(),
        })?;
        advice.notes.extend(exports.note_on(found));
        Ok(advice)
    }

    fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        settings.red_line = self.shared.red_line.unwrap_or(settings.red_line);
        settings.window = self.window.unwrap_or(settings.window);
        settings.min_required_replicas = self.min_required.unwrap_or(settings.min_required_replicas);
        settings.search = if self.exact { Search::Exact } else { settings.search };
        settings
    }
}

fn panel(advice: &Advice) -> Panel<'_> {
    let Advice { workload, min, max, target, replay, .. } = advice;
    let title = format!("{workload}: {min} to {max} replicas, target {target}%{}", fallback_mark(advice));
    Panel { title, subtitle: figures::summary(replay), replay }
}

fn fallback_mark(advice: &Advice) -> &'static str {
    if advice.recommendation.fallback.is_some() { " (fallback)" } else { "" }
}

fn warnings(advice: &Advice) -> impl Iterator<Item = String> {
    let fallback = advice.recommendation.fallback.as_ref().map(|fallback| {
        let remedy = match fallback.reason {
            FallbackReason::LowCoverage => "; give more history, or a shorter --window",
            FallbackReason::MaxTooLow | FallbackReason::NoSavings => "; try a higher --max",
            _ => "",
        };
        format!("only the fallback, with no HPA to apply: {}{remedy}", fallback.message)
    });
    let others = advice.warnings.iter().map(|warning| warning.message.clone());
    fallback.into_iter().chain(others).map(|warning| format!("{}: {warning}", advice.workload))
}

fn write_one(out: &mut dyn Write, advice: &Advice) -> io::Result<()> {
    let Advice { min, max, target, recommendation, replay, .. } = advice;
    let (savings, real) = (amount(advice.savings_percent), real_share(recommendation.real_samples_percent));
    writeln!(out, "{}{}", styled(BOLD, &advice.workload), fallback_mark(advice))?;
    for (name, value) in [
        ("min", min.to_string()),
        ("max", max.to_string()),
        ("target", format!("{target}% of requests")),
        ("savings", format!("{savings}% against {} throughout", output::counted(max, "replica"))),
        ("usage", format!("{}; real samples cover {real}% of the window", figures::period(replay))),
        ("replay", figures::summary(replay)),
    ] {
        writeln!(out, "  {DIM}{name:<8}{DIM:#} {value}")?;
    }
    advice.notes.iter().try_for_each(|note| writeln!(out, "  {DIM}{:<8}{DIM:#} {}", "note", plain(note)))
}

fn write_several(out: &mut dyn Write, advice: &[Advice]) -> io::Result<()> {
    let columns = ["workload", "min", "max", "target", "savings", "real samples", "pod-hours", "minutes short"];
    let row = |advice: &Advice| {
        [
            format!("{}{}", advice.workload, fallback_mark(advice)),
            advice.min.to_string(),
            advice.max.to_string(),
            format!("{}%", advice.target),
            format!("{}%", amount(advice.savings_percent)),
            format!("{}%", real_share(advice.recommendation.real_samples_percent)),
            amount(advice.replay.pod_hours),
            amount(advice.replay.minutes_short),
        ]
    };
    output::write_table(out, "", &columns, advice.iter().map(row))?;
    for advice in advice.iter().filter(|advice| !advice.notes.is_empty()) {
        writeln!(out, "\n{}", styled(BOLD, &advice.workload))?;
        advice.notes.iter().try_for_each(|note| writeln!(out, "  {}", plain(note)))?;
    }
    Ok(())
}

/// One YAML document, under comments that say how it came about.
fn print_autoscaler(advice: &Advice) -> Result<()> {
    let Some(autoscaler) = &advice.autoscaler else {
        return Ok(());
    };
    output::print_raw(|out| {
        writeln!(out, "---")?;
        advice.notes.iter().try_for_each(|note| writeln!(out, "# {}", plain(note)))
    })?;
    output::print_yaml(autoscaler)
}
