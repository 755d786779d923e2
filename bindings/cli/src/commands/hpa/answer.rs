//! What `hpa.advise` and `hpa.tune` answer, seen as one.

use reckon_core::hpa::{Advice, Baseline, Fallback, FallbackReason, Holdout, Replay, Tuning, UsageWarning};
use reckon_core::kube::{Json, Reference};
use serde::Serialize;

use super::chart::Panel;
use super::figures;

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Answer {
    Advice(Advice),
    Tuning(Tuning),
}

/// The fields that both have.
pub(super) struct Proposal<'a> {
    pub(super) workload: &'a Reference,
    pub(super) min: i32,
    pub(super) max: i32,
    pub(super) target: i32,
    pub(super) autoscaler: Option<&'a Json>,
    pub(super) replay: &'a Replay,
    pub(super) today: Option<&'a Baseline>,
    pub(super) holdout: Option<&'a Holdout>,
    pub(super) notes: &'a [String],
    warnings: &'a [UsageWarning],
    pub(super) fallback: Option<&'a Fallback>,
    pub(super) real_samples_percent: f64,
    pub(super) tuning: Option<&'a Tuning>,
    /// Ottoscalr's target, in percent of a pod's capacity.
    pub(super) unconverted: Option<i64>,
}

/// The same code for either answer.
macro_rules! either {
    ($answer:expr, $it:ident => $code:expr) => {
        match $answer {
            Answer::Advice($it) => $code,
            Answer::Tuning($it) => $code,
        }
    };
}

impl Answer {
    pub(super) fn proposal(&self) -> Proposal<'_> {
        let (fallback, real_samples_percent, tuning) = match self {
            Self::Advice(it) => (it.recommendation.fallback.as_ref(), it.recommendation.real_samples_percent, None),
            Self::Tuning(it) => (it.fallback.as_ref(), it.real_samples_percent, Some(it)),
        };
        let unconverted = if let Self::Advice(it) = self { Some(it.recommendation.target) } else { None };
        either!(self, it => Proposal {
            workload: &it.workload,
            min: it.min,
            max: it.max,
            target: it.target,
            autoscaler: it.autoscaler.as_ref(),
            replay: &it.replay,
            today: it.today.as_ref(),
            holdout: it.holdout.as_ref(),
            notes: &it.notes,
            warnings: &it.warnings,
            fallback,
            real_samples_percent,
            tuning,
            unconverted,
        })
    }

    pub(super) fn remarks(&mut self) -> (&mut Vec<String>, &mut Vec<UsageWarning>) {
        either!(self, it => (&mut it.notes, &mut it.warnings))
    }

    pub(super) fn drop_timelines(&mut self) {
        let (replay, today) = either!(self, it => (&mut it.replay, &mut it.today));
        replay.timeline = None;
        today.iter_mut().for_each(|today| today.replay.timeline = None);
    }
}

impl<'a> Proposal<'a> {
    pub(super) fn label(&self) -> &'static str {
        match (self.fallback, self.autoscaler) {
            (Some(_), _) => "fallback",
            (None, None) => "not applicable",
            (None, Some(_)) => "proposed",
        }
    }

    pub(super) fn panels(&self) -> Vec<Panel<'a>> {
        let panel = |label: &str, replicas: String, target: Option<i32>, replay: &'a Replay| {
            let target = target.map(|percent| format!(", target {percent}%")).unwrap_or_default();
            let title = format!("{}, {label}: {replicas} replicas{target}", self.workload);
            Panel { title, subtitle: figures::summary(replay), replay }
        };
        let today = self.today.map(|it| panel("today", figures::range(it.min, it.max), it.target, &it.replay));
        today
            .into_iter()
            .chain([panel(self.label(), figures::range(self.min, self.max), Some(self.target), self.replay)])
            .collect()
    }

    pub(super) fn all_warnings(&self) -> impl Iterator<Item = String> {
        let fallback = self.fallback.map(|fallback| {
            let remedy = match fallback.reason {
                FallbackReason::LowCoverage => "; give more history, or a shorter --window",
                FallbackReason::MaxTooLow | FallbackReason::NoSavings => "; try a higher --max",
                _ => "",
            };
            format!("no autoscaler can be recommended: {}{remedy}", fallback.message)
        });
        let of_today =
            self.today.iter().flat_map(|today| &today.replay.warnings).map(|it| format!("today: {}", it.message));
        fallback.into_iter().chain(self.warnings.iter().map(|warning| warning.message.clone())).chain(of_today)
    }
}
