//! An autoscaler's spec as it is written. The controller's own type refuses it whole for one unknown word or amount.

use serde::Deserialize;

use crate::admission::views::Amount;
use crate::hpa::kubernetes::autoscaler::{ObjectRef, SourceType};
use crate::kube::LabelSelector;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Spec {
    pub(super) scale_target_ref: ObjectRef,
    pub(super) min_replicas: Option<i32>,
    pub(super) max_replicas: i32,
    pub(super) metrics: Vec<Metric>,
    pub(super) behavior: Option<Behavior>,
    #[serde(rename = "targetCPUUtilizationPercentage")]
    pub(super) cpu_utilization: Option<i32>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Metric {
    pub(super) r#type: String,
    resource: Source,
    container_resource: Source,
    pods: Source,
    object: Source,
    external: Source,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Source {
    pub(super) name: String,
    pub(super) container: String,
    pub(super) metric: Selected,
    pub(super) target: MetricTarget,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Selected {
    pub(super) selector: LabelSelector,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct MetricTarget {
    pub(super) r#type: String,
    pub(super) value: Option<Amount>,
    pub(super) average_value: Option<Amount>,
    pub(super) average_utilization: Option<i32>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Behavior {
    pub(super) scale_up: ScalingRules,
    pub(super) scale_down: ScalingRules,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ScalingRules {
    pub(super) stabilization_window_seconds: Option<i32>,
    select_policy: Option<String>,
    pub(super) policies: Option<Vec<Policy>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Policy {
    r#type: String,
    pub(super) value: i32,
    pub(super) period_seconds: i32,
}

impl Metric {
    /// `None` for a type that Kubernetes does not know.
    pub(super) fn source(&self) -> Option<(SourceType, &Source)> {
        let r#type = SourceType::named(&self.r#type)?;
        Some((
            r#type,
            r#type.pick([&self.resource, &self.container_resource, &self.pods, &self.object, &self.external]),
        ))
    }
}

impl Spec {
    /// Whether the way up is held to a percentage of the replicas, which at zero is none.
    pub(super) fn grows_only_by_percent(&self) -> bool {
        let Some(Behavior { scale_up: up, .. }) = &self.behavior else {
            return false;
        };
        let is_percent = |policy: &Policy| policy.r#type == "Percent";
        // The default policies are one of each type.
        match (up.select_policy.as_deref().unwrap_or("Max"), &up.policies) {
            ("Max", Some(policies)) => !policies.is_empty() && policies.iter().all(is_percent),
            ("Min", policies) => policies.as_ref().is_none_or(|policies| policies.iter().any(is_percent)),
            _ => false,
        }
    }
}
