//! The HorizontalPodAutoscaler of `autoscaling/v2`. Words and amounts are kept even if they are wrong, so that a review
//! can name each one.

use serde::Deserialize;

use super::ObjectRef;
use crate::kube::json::Deferred;
use crate::kube::{Amount, Conditions, LabelSelector, ObjectMeta, Quantity};

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Hpa {
    pub(crate) metadata: Deferred<ObjectMeta>,
    pub(crate) spec: Spec,
    pub(crate) status: Deferred<Status>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Spec {
    pub(crate) scale_target_ref: ObjectRef,
    pub(crate) min_replicas: Option<i32>,
    pub(crate) max_replicas: i32,
    pub(crate) metrics: Deferred<Vec<Metric>>,
    pub(crate) behavior: Deferred<Behavior>,
    /// Of `autoscaling/v1`. It is left only where it could not be converted, and is then a fault.
    #[serde(rename = "targetCPUUtilizationPercentage")]
    pub(crate) cpu_utilization: Option<i32>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Status {
    pub(crate) conditions: Conditions,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Metric {
    pub(crate) r#type: String,
    resource: Source,
    container_resource: Source,
    pods: Source,
    object: Source,
    external: Source,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SourceType {
    Resource,
    ContainerResource,
    Pods,
    Object,
    External,
}

/// The fields of all five types of source. Each type reads its own.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Source {
    /// False for the empty one that stands in for an absent source.
    #[serde(skip, default = "written")]
    pub(crate) is_written: bool,
    pub(crate) name: String,
    pub(crate) container: String,
    pub(crate) metric: MetricName,
    pub(crate) described_object: ObjectRef,
    pub(crate) target: MetricTarget,
}

fn written() -> bool {
    true
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub(crate) struct MetricName {
    pub(crate) name: String,
    pub(crate) selector: LabelSelector,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct MetricTarget {
    pub(crate) r#type: String,
    pub(crate) value: Amount,
    pub(crate) average_value: Amount,
    pub(crate) average_utilization: Option<i32>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Behavior {
    pub(crate) scale_up: ScalingRules,
    pub(crate) scale_down: ScalingRules,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ScalingRules {
    pub(crate) stabilization_window_seconds: Option<i32>,
    pub(crate) select_policy: Option<String>,
    pub(crate) policies: Option<Vec<Policy>>,
    pub(crate) tolerance: Deferred<Quantity>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Policy {
    pub(crate) r#type: String,
    pub(crate) value: i32,
    pub(crate) period_seconds: i32,
}

impl Spec {
    /// Without the CPU target that stands in for none.
    pub(crate) fn written_metrics(&self) -> &[Metric] {
        self.metrics.valid().map_or(&[], Vec::as_slice)
    }

    /// The rules up and down, each with its path.
    pub(crate) fn directions(&self) -> impl Iterator<Item = (&'static str, &ScalingRules)> {
        let behavior = self.behavior.valid().into_iter();
        behavior.flat_map(|it| [("behavior.scaleUp", &it.scale_up), ("behavior.scaleDown", &it.scale_down)])
    }
}

impl Metric {
    pub(crate) fn of_resource(source: Source) -> Self {
        Self { r#type: "Resource".into(), resource: source, ..Self::default() }
    }

    /// `None` for a type that Kubernetes does not know.
    pub(crate) fn source(&self) -> Option<(SourceType, &Source)> {
        let r#type = SourceType::named(&self.r#type)?;
        Some((r#type, self.source_of(r#type)))
    }

    pub(crate) fn source_of(&self, r#type: SourceType) -> &Source {
        match r#type {
            SourceType::Resource => &self.resource,
            SourceType::ContainerResource => &self.container_resource,
            SourceType::Pods => &self.pods,
            SourceType::Object => &self.object,
            SourceType::External => &self.external,
        }
    }
}

impl SourceType {
    pub(crate) const ALL: [Self; 5] =
        [Self::Resource, Self::ContainerResource, Self::Pods, Self::Object, Self::External];

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|r#type| r#type.name() == name)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Resource => "Resource",
            Self::ContainerResource => "ContainerResource",
            Self::Pods => "Pods",
            Self::Object => "Object",
            Self::External => "External",
        }
    }

    pub(crate) fn field(self) -> &'static str {
        match self {
            Self::Resource => "resource",
            Self::ContainerResource => "containerResource",
            Self::Pods => "pods",
            Self::Object => "object",
            Self::External => "external",
        }
    }
}
