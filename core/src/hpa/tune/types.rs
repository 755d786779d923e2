//! The request and the result of `hpa.tune`.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_with::skip_serializing_none;

use crate::hpa::{
    AdviseRequest, Baseline, Exclusion, Fallback, Holdout, MetricSeries, Replay, Series, Settings, UsageWarning,
};
use crate::kube::{Duration, Json, Reference, Time};
use crate::plan::Target;

/// The request of `hpa.advise`, and a budget. One of `allowShort` and `allowOverRedLine` must be given.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct TuneRequest {
    /// The workload: a Deployment, a StatefulSet, a Rollout or a DeploymentConfig, looked for in that order.
    pub target: Target,
    /// Its kind, where workloads of several kinds have the name.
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
    /// For how long in all the usage may be above capacity. Without it, that is not limited.
    pub allow_short: Option<Duration>,
    /// For how long in all it may be above the red line. Without it, that is not limited.
    pub allow_over_red_line: Option<Duration>,
    /// By default the annotation `ottoscalr.io/max-pods`, else the autoscaler's, else the workload's `spec.replicas`.
    pub max_replicas: Option<i32>,
    /// Whether the replays are to return every step.
    #[serde(default)]
    pub timeline: bool,
    /// As for `hpa.advise`, but `minTarget` and `maxTarget` are 0 and 100 unless they are given.
    #[serde(default = "every_target", deserialize_with = "over_every_target")]
    pub settings: Settings,
    /// The namespace of objects that name none.
    pub namespace: Option<String>,
}

fn every_target() -> Settings {
    Settings { min_target: 0, max_target: 100, ..Settings::default() }
}

/// Ottoscalr's range of targets makes up for what its model leaves out, so here it holds only if it is asked for.
fn over_every_target<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Settings, D::Error> {
    let given = Json::deserialize(deserializer)?;
    let mut settings: Settings = given.raw().decode_strictly().map_err(de::Error::custom)?;
    let (lacks, open) = (|field| given.raw().get(field).is_none(), every_target());
    if lacks("minTarget") {
        settings.min_target = open.min_target;
    }
    if lacks("maxTarget") {
        settings.max_target = open.max_target;
    }
    Ok(settings)
}

impl TuneRequest {
    /// That request with a budget, and with its settings opened to every target.
    pub fn new(request: AdviseRequest, allow_short: Option<Duration>, allow_over_red_line: Option<Duration>) -> Self {
        let AdviseRequest {
            target,
            kind,
            objects,
            usage,
            metrics,
            excluded,
            lag,
            max_replicas,
            timeline,
            settings,
            namespace,
        } = request;
        let Settings { min_target, max_target, .. } = every_target();
        let settings = Settings { min_target, max_target, ..settings };
        Self {
            target,
            kind,
            objects,
            usage,
            metrics,
            excluded,
            lag,
            allow_short,
            allow_over_red_line,
            max_replicas,
            timeline,
            settings,
            namespace,
        }
    }

    pub(super) fn without_budget(self) -> AdviseRequest {
        let Self {
            target,
            kind,
            objects,
            usage,
            metrics,
            excluded,
            lag,
            max_replicas,
            timeline,
            settings,
            namespace,
            ..
        } = self;
        AdviseRequest {
            target,
            kind,
            objects,
            usage,
            metrics,
            excluded,
            lag,
            max_replicas,
            timeline,
            settings,
            namespace,
        }
    }
}

/// The cheapest autoscaler within a budget.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Tuning {
    /// The workload.
    pub workload: Reference,
    /// The fewest replicas.
    pub min: i32,
    /// The most replicas.
    pub max: i32,
    /// The CPU target as an autoscaler reads it: in percent of the requests.
    pub target: i32,
    /// What the replay saves against running `max` pods throughout. `today` has the saving against what runs now.
    pub savings_percent: f64,
    /// Present if nothing was found. The answer is then `max` throughout.
    pub fallback: Option<Fallback>,
    /// The share of the window's steps that have a measured sample.
    pub real_samples_percent: f64,
    /// The HorizontalPodAutoscaler or ScaledObject to apply. Absent for a fallback, and where the warning
    /// `NotApplicable` says why none would work.
    pub autoscaler: Option<Json>,
    /// What that autoscaler would have done over the window.
    pub replay: Replay,
    /// What runs now. Absent if that is not known, or cannot be replayed.
    pub today: Option<Baseline>,
    /// Absent for less than two weeks of usage.
    pub holdout: Option<Holdout>,
    /// Absent if it is not the budget that keeps the answer from being cheaper.
    pub decided_by: Option<DecidingMoment>,
    /// The answer among good ones for smaller and larger budgets, the dearest first.
    pub trade_off: Vec<TradeOff>,
    /// How the figures came about, for people.
    pub notes: Vec<String>,
    /// What to know before applying it.
    pub warnings: Vec<UsageWarning>,
}

/// The moment at which a slightly cheaper autoscaler falls furthest behind the answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct DecidingMoment {
    /// The time of the sample.
    pub time: Time,
    /// The usage then.
    pub cores: f64,
    /// That autoscaler, which is over the budget.
    pub cheaper: TradeOff,
}

/// One minimum and target, and the figures of their replay.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TradeOff {
    /// The fewest replicas.
    pub min: i32,
    /// The CPU target, in percent of the requests.
    pub target: i32,
    /// What is paid for.
    pub pod_hours: f64,
    /// The time during which usage is above capacity.
    pub minutes_short: f64,
    /// The time during which it is above the red line.
    pub minutes_over_red_line: f64,
}
