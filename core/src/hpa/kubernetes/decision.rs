//! What one pass decides, and the arithmetic behind it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::history::ScaleHistory;
use super::ratio::DeadBand;

/// The outcome of one pass over one autoscaler.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Decision {
    /// The scale target's `spec.replicas` after the pass. Unchanged if the pass fails; absent without a target.
    pub desired_replicas: Option<i32>,
    /// The scale target's `spec.replicas` before the pass.
    pub current_replicas: Option<i32>,
    /// `AbleToScale`, `ScalingActive` and `ScalingLimited`, as far as this pass or an earlier one has set them.
    pub conditions: Vec<DecisionCondition>,
    /// For the next pass. It supposes that the new scale is written; if that fails, keep the old event lists.
    pub history: ScaleHistory,
    /// The ratios at which nothing is scaled.
    pub dead_band: DeadBand,
    /// The arithmetic of each metric, in the order of the spec. Empty if the pass ended before them.
    pub metrics: Vec<MetricWorking>,
    /// The way from the metrics to the result. Absent if the pass ended before it.
    pub scaling: Option<ScalingWorking>,
    /// The whole pass for people, a line a step.
    pub explanation: Vec<String>,
}

/// A condition of the autoscaler's status.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct DecisionCondition {
    /// `AbleToScale`, `ScalingActive` or `ScalingLimited`.
    pub r#type: String,
    /// `True` or `False`.
    pub status: String,
    /// Kubernetes' own reason, such as `ScaleDownStabilized`.
    pub reason: String,
}

/// How one metric came to its proposal.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct MetricWorking {
    /// Which metric it is, such as `cpu of container app`.
    pub metric: String,
    /// What was measured: percent for a utilization, else in the metric's own unit.
    pub value: Option<f64>,
    /// What is aimed at, in the same unit.
    pub target: Option<f64>,
    /// Which pods counted, for a metric that is measured on each.
    pub pods: Option<PodCensus>,
    /// Usage over target. Absent where that has no value, as for an average over no pods.
    pub ratio: Option<f64>,
    /// The ratio once unready and missing pods are filled in, where that was needed.
    pub adjusted_ratio: Option<f64>,
    /// The count that this metric asks for. Absent if it failed.
    pub proposal: Option<i32>,
    /// The arithmetic, or why the metric failed.
    pub explanation: String,
}

/// The pods of one metric, by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PodCensus {
    /// Those whose samples count.
    pub counted: Vec<String>,
    /// Pending, or still warming up. They count as idle before a scale-up.
    pub unready: Vec<String>,
    /// Without a sample. They count as idle before a scale-up and as busy before a scale-down.
    pub missing: Vec<String>,
    /// Failed or being deleted. They never count.
    pub ignored: Vec<String>,
    /// Samples that name no selected pod. They count in an average, but not in a utilization.
    pub strays: Vec<String>,
}

/// The steps between the metrics and the result.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ScalingWorking {
    /// The largest count that a metric asks for.
    pub proposal: i32,
    /// The count once recent recommendations have had their say.
    pub stabilized: i32,
    /// How far this pass may go in the direction that it wants to go.
    pub rate_limit: Option<i32>,
    /// The limit that held the result back, if one did.
    pub limited_by: Option<ScaleLimit>,
}

/// What kept an autoscaler from the count that it wanted. The names are Kubernetes' reasons.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum ScaleLimit {
    /// The rate of scaling up.
    ScaleUpLimit,
    /// The rate of scaling down.
    ScaleDownLimit,
    /// `maxReplicas`.
    TooManyReplicas,
    /// `minReplicas`.
    TooFewReplicas,
}

impl ScaleLimit {
    pub(super) fn reason(self) -> &'static str {
        match self {
            Self::ScaleUpLimit => "ScaleUpLimit",
            Self::ScaleDownLimit => "ScaleDownLimit",
            Self::TooManyReplicas => "TooManyReplicas",
            Self::TooFewReplicas => "TooFewReplicas",
        }
    }
}
