//! What `kube-controller-manager` takes as flags for its autoscaler controller.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::kube::Duration;

/// The flags of Kubernetes' autoscaler controller, with its defaults.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct DecisionSettings {
    /// How far the ratio of usage to target may be from 1 without any scaling.
    pub tolerance: f64,
    /// How long a higher recommendation holds off scaling down, unless the autoscaler's `behavior` says.
    pub downscale_stabilization: Duration,
    /// How long after its start a pod's CPU counts only if it was sampled while the pod was ready.
    pub cpu_initialization_period: Duration,
    /// A pod that has been unready since this soon after its start has never been ready.
    pub initial_readiness_delay: Duration,
    /// The feature gates that bear on the decision.
    pub feature_gates: DecisionGates,
}

impl Default for DecisionSettings {
    fn default() -> Self {
        Self {
            tolerance: 0.1,
            downscale_stabilization: Duration::from_secs(300),
            cpu_initialization_period: Duration::from_secs(300),
            initial_readiness_delay: Duration::from_secs(30),
            feature_gates: DecisionGates::default(),
        }
    }
}

/// Kubernetes' feature gates, with their defaults in 1.35.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DecisionGates {
    /// Whether the `tolerance` fields of an autoscaler's `behavior` count.
    #[serde(rename = "HPAConfigurableTolerance")]
    pub configurable_tolerance: bool,
    /// Whether a pod's own `spec.resources` count.
    #[serde(rename = "PodLevelResources")]
    pub pod_level_resources: bool,
    /// Accepted, but only an API server reads it.
    #[serde(rename = "HPAScaleToZero")]
    pub scale_to_zero: bool,
}

impl Default for DecisionGates {
    fn default() -> Self {
        Self { configurable_tolerance: true, pod_level_resources: true, scale_to_zero: false }
    }
}
