//! `hpa.advise`: from a workload's manifest and its usage to an autoscaler that can be applied.

mod bounds;
mod case;
mod manifest;
mod outlook;

pub(super) use case::{Case, Remarks};
pub(super) use manifest::Config;
pub use outlook::Holdout;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::kubernetes::explain::rounded;
use super::replay::Stage;
use super::{
    Exclusion, FallbackReason, MetricSeries, RecommendRequest, Recommendation, Replay, Series, Settings,
    SimulateRequest, UsageWarning, recommend, simulate,
};
use crate::Result;
use crate::kube::{Duration, Json, Reference};
use crate::plan::Target;

/// A workload's manifest and its history of usage.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct AdviseRequest {
    /// The workload: a Deployment, a StatefulSet, a Rollout or a DeploymentConfig, looked for in that order.
    pub target: Target,
    /// Its kind, where workloads of several kinds have the name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    /// The workload, its HorizontalPodAutoscaler or ScaledObject if it has one, and what `hpa.findUsage` calls related.
    pub objects: Vec<Json>,
    /// The cores used by all pods together. The window ends at the last sample.
    pub usage: Series,
    /// The CPU of each container, and the autoscaler's other metrics. A metric without a series is left out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub metrics: Vec<MetricSeries>,
    /// Times whose usage is not to count. A straight line takes its place.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub excluded: Vec<Exclusion>,
    /// The time from wanting a pod to having it ready.
    pub lag: Duration,
    /// By default the annotation `ottoscalr.io/max-pods`, else the autoscaler's, else the workload's `spec.replicas`.
    pub max_replicas: Option<i32>,
    /// Whether the replay is to return every step.
    #[serde(default)]
    pub timeline: bool,
    /// As for `hpa.recommend`, and `minRequiredReplicas`.
    #[serde(default)]
    pub settings: Settings,
    /// The namespace of objects that name none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
}

impl AdviseRequest {
    /// A request with the default settings.
    pub fn new(target: Target, objects: Vec<Json>, usage: Series, lag: Duration) -> Self {
        let (kind, metrics, excluded, max_replicas, timeline, settings, namespace) = Default::default();
        Self { target, kind, objects, usage, metrics, excluded, lag, max_replicas, timeline, settings, namespace }
    }
}

/// An autoscaler for one workload, and how it was found.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Advice {
    /// The workload.
    pub workload: Reference,
    /// The fewest replicas.
    pub min: i32,
    /// The most replicas.
    pub max: i32,
    /// The CPU target as an autoscaler reads it: in percent of the pods' requests.
    pub target: i32,
    /// What it saves against running `max` pods throughout: by Ottoscalr's model or by the replay, whichever is less.
    /// `today` has the saving against what runs now.
    pub savings_percent: f64,
    /// Ottoscalr's answer. Its target is in percent of the limits, and it says whether it is only the fallback.
    pub recommendation: Recommendation,
    /// The HorizontalPodAutoscaler or ScaledObject to apply. Absent for a fallback, which would pin the workload at
    /// `max`, and where the warning `NotApplicable` says why none would work.
    pub autoscaler: Option<Json>,
    /// What that autoscaler would have done over the window, by Kubernetes' own rules.
    pub replay: Replay,
    /// What runs now. Absent if that is not known, or cannot be replayed.
    pub today: Option<Baseline>,
    /// Absent for less than two weeks of usage.
    pub holdout: Option<Holdout>,
    /// How the figures came about, for people.
    pub notes: Vec<String>,
    /// What to know before applying it.
    pub warnings: Vec<UsageWarning>,
}

/// The workload under its present autoscaler, or at its `spec.replicas`, over the same usage.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Baseline {
    /// Absent if it has none.
    pub autoscaler: Option<Reference>,
    /// The fewest replicas.
    pub min: i32,
    /// The most replicas.
    pub max: i32,
    /// The CPU target, if it has one in percent of the requests.
    pub target: Option<i32>,
    /// How it would have done.
    pub replay: Replay,
    /// The share of its pod-hours that the advice saves. Negative if the advice costs more.
    pub savings_percent: f64,
}

/// Recommends as [`recommend`] does, converts the target from limits to requests, and checks the result by replay.
pub fn advise(request: &AdviseRequest) -> Result<Advice> {
    Case::open(request, |case, mut remarks| {
        let Case { stage, floor, .. } = case;
        let (recommendation, config) = recommended(case, stage, &request.settings)?;
        if recommendation.min < config.min.into() {
            remarks.notes.push(floor.note.clone());
        }
        if stage.capacity.typical(stage.measured) != case.request {
            let note = "the target is converted from a share of the CPU limit to one of the request, as HPAs read it";
            remarks.notes.push(note.into());
        }
        let is_found = recommendation.fallback.is_none();
        let verdict = case.judge(config, is_found, &mut remarks)?;
        match &recommendation.fallback {
            Some(fallback) if fallback.reason == FallbackReason::MaxTooLow => case.warn_of_low_maximum(&mut remarks),
            None if breaches(&verdict.replay) => {
                let passes = |target| Ok(!breaches(&case.replay(stage, Config { target, ..config })?));
                remarks.warnings.push(failed_check(&verdict.replay, safer_target(config.target, passes)?));
            }
            _ => {}
        }
        let earlier = |stage: &Stage<'_>| {
            let settings = Settings { min_coverage_percent: 0, ..request.settings.clone() };
            recommended(case, stage, &settings).map(|(found, config)| found.fallback.is_none().then_some(config))
        };
        let holdout = if is_found { case.hold_out(earlier, [Some(0.0), None], &mut remarks)? } else { None };
        let modelled =
            if is_found { modelled_savings(stage, config, &recommendation, &request.settings)? } else { 0.0 };
        Ok(Advice {
            workload: verdict.replay.workload.clone(),
            min: config.min,
            max: config.max,
            target: config.target,
            savings_percent: modelled.min(verdict.savings_percent),
            recommendation,
            autoscaler: verdict.autoscaler,
            replay: verdict.replay,
            today: verdict.today,
            holdout,
            notes: remarks.notes,
            warnings: remarks.warnings,
        })
    })
}

/// Ottoscalr's answer, and what an autoscaler must say to act on it.
fn recommended(case: &Case<'_>, stage: &Stage<'_>, settings: &Settings) -> Result<(Recommendation, Config)> {
    let (usage, pod_cpu) = for_the_model(stage);
    let now = stage.history.time_of(usage.values.len().saturating_sub(1));
    let mut request = RecommendRequest::new(usage, stage.conditions.lag, pod_cpu, case.max.into(), now);
    request.settings = settings.clone();
    let found = recommend(&request)?;
    // The same cores for each pod, as a share of its request. Rounding down errs towards more pods.
    let target =
        i128::from(found.target) * i128::from(stage.capacity.typical(stage.measured)) / i128::from(case.request);
    let min = i32::try_from(found.min).unwrap_or(case.max).max(case.floor.replicas);
    Ok((found, Config { min, max: case.max, target: target.clamp(1, i32::MAX.into()) as i32 }))
}

/// Ottoscalr's model has pods of one container: the usage, and the cores of one.
fn for_the_model(Stage { history, capacity, .. }: &Stage<'_>) -> (Series, f64) {
    (Series::new(history.usage.start, history.usage.step, capacity.evened()), capacity.typical(None) as f64 / 1000.0)
}

fn modelled_savings(stage: &Stage<'_>, config: Config, found: &Recommendation, settings: &Settings) -> Result<f64> {
    let ((usage, pod_cpu), lag) = (for_the_model(stage), stage.conditions.lag);
    let mut request = SimulateRequest::new(usage, lag, pod_cpu, config.min.into(), found.max, found.target);
    request.settings = settings.clone();
    Ok(simulate(&request)?.savings_percent)
}

fn breaches(replay: &Replay) -> bool {
    replay.minutes_over_red_line > 0.0 || replay.minutes_short > 0.0
}

/// Bisects below a target that breaches. What it finds has passed, though a higher one might pass too.
fn safer_target(mut breaching: i32, passes: impl Fn(i32) -> Result<bool>) -> Result<Option<i32>> {
    let mut passing = 0;
    while breaching - passing > 1 {
        let middle = passing.midpoint(breaching);
        *(if passes(middle)? { &mut passing } else { &mut breaching }) = middle;
    }
    Ok((passing > 0).then_some(passing))
}

fn failed_check(replay: &Replay, safer_target: Option<i32>) -> UsageWarning {
    let [over, short] = [replay.minutes_over_red_line, replay.minutes_short].map(rounded);
    let remedy =
        safer_target.map_or("no lower target avoids that".into(), |it| format!("a target of {it}% avoids that"));
    let message = format!(
        "by Kubernetes' own rules, usage is over the red line for {over} min and above capacity for {short} min; {remedy}"
    );
    UsageWarning::new("ReplayBreaches", message)
}
