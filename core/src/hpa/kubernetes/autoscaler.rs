//! The HorizontalPodAutoscaler object, as it is written.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::ratio::Goal;
use crate::engine::{Resource, Store, View};
use crate::kube::error::At;
use crate::kube::{Conditions, Kind, LabelSelector, Quantity};
use crate::plan::Target;
use crate::{Error, Result, limits};

pub(crate) const CPU: &str = "cpu";
const DEFAULT_CPU_UTILIZATION: i32 = 80;

/// What an API server allows of a stabilization window and of a policy's period, in seconds.
pub(crate) const LONGEST_WINDOW: i32 = 3600;
pub(crate) const LONGEST_PERIOD: i32 = 1800;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(in crate::hpa) struct Autoscaler {
    pub(in crate::hpa) spec: Spec,
    pub(in crate::hpa) status: Status,
}

impl Resource for Autoscaler {
    const KIND: Kind<'static> = Kind::HPA;
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(in crate::hpa) struct Spec {
    pub(in crate::hpa) scale_target_ref: ObjectRef,
    pub(in crate::hpa) min_replicas: Option<i32>,
    pub(in crate::hpa) max_replicas: i32,
    pub(in crate::hpa) metrics: Vec<Metric>,
    pub(in crate::hpa) behavior: Option<Behavior>,
    /// What `autoscaling/v1` has in place of `metrics`.
    #[serde(rename = "targetCPUUtilizationPercentage")]
    pub(in crate::hpa) cpu_utilization: Option<i32>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(in crate::hpa) struct Status {
    pub(in crate::hpa) conditions: Conditions,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ObjectRef {
    pub(crate) api_version: String,
    pub(crate) kind: String,
    pub(crate) name: String,
}

impl ObjectRef {
    pub(crate) fn kind(&self) -> Kind<'_> {
        Kind::namespaced(&self.api_version, &self.kind)
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(in crate::hpa) struct Metric {
    pub(in crate::hpa) r#type: String,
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
pub(in crate::hpa) struct Source {
    pub(in crate::hpa) name: String,
    pub(in crate::hpa) container: String,
    pub(in crate::hpa) metric: MetricName,
    pub(in crate::hpa) described_object: ObjectRef,
    pub(in crate::hpa) target: MetricTarget,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub(in crate::hpa) struct MetricName {
    pub(in crate::hpa) name: String,
    pub(in crate::hpa) selector: LabelSelector,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(in crate::hpa) struct MetricTarget {
    pub(in crate::hpa) r#type: String,
    pub(in crate::hpa) value: Option<Quantity>,
    pub(in crate::hpa) average_value: Option<Quantity>,
    pub(in crate::hpa) average_utilization: Option<i32>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(in crate::hpa) struct Behavior {
    pub(in crate::hpa) scale_up: ScalingRules,
    pub(in crate::hpa) scale_down: ScalingRules,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(in crate::hpa) struct ScalingRules {
    pub(in crate::hpa) stabilization_window_seconds: Option<i32>,
    pub(in crate::hpa) select_policy: Select,
    pub(in crate::hpa) policies: Option<Vec<Policy>>,
    pub(in crate::hpa) tolerance: Option<Quantity>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub(in crate::hpa) enum Select {
    #[default]
    Max,
    Min,
    Disabled,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::hpa) struct Policy {
    pub(in crate::hpa) r#type: PolicyType,
    #[serde(default)]
    pub(in crate::hpa) value: i32,
    #[serde(default)]
    pub(in crate::hpa) period_seconds: i32,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub(in crate::hpa) enum PolicyType {
    Pods,
    Percent,
}

impl Autoscaler {
    /// The autoscaler that a request is about.
    pub(in crate::hpa) fn find(world: &Store, target: &Target) -> Result<View<Self>> {
        let Target { namespace, name } = target;
        let autoscaler = world.get::<Self>(namespace, name)?.ok_or_else(|| {
            Error::invalid(format!("no HorizontalPodAutoscaler {namespace}/{name} is among the objects")).at("target")
        })?;
        autoscaler.spec.check().map_err(|error| autoscaler.object().locate_error(error.at("spec")))?;
        Ok(autoscaler)
    }
}

impl Spec {
    pub(in crate::hpa) fn metrics(&self) -> Cow<'_, [Metric]> {
        if !self.metrics.is_empty() {
            return Cow::Borrowed(&self.metrics);
        }
        let average_utilization = self.cpu_utilization.or(Some(DEFAULT_CPU_UTILIZATION));
        let target = MetricTarget { average_utilization, ..MetricTarget::default() };
        let resource = Source { name: CPU.into(), target, ..Source::default() };
        Cow::Owned(vec![Metric { r#type: "Resource".into(), resource, ..Metric::default() }])
    }

    /// What an API server refuses and a decision cannot do without.
    fn check(&self) -> Result<()> {
        if self.metrics.len() > limits::AUTOSCALER_RULES {
            return Err(Error::over_limit(limits::AUTOSCALER_RULES, "metrics").at("metrics"));
        }
        positive(self.cpu_utilization.map(i64::from)).at("targetCPUUtilizationPercentage")?;
        for (index, metric) in self.metrics.iter().enumerate() {
            if let Some((r#type, source)) = metric.source() {
                source.target.check().at(format_args!("metrics[{index}].{}.target", r#type.field()))?;
            }
        }
        self.directions().try_for_each(|(field, rules)| rules.check().at(format_args!("{field}.policies")))
    }

    /// That and what else an API server refuses, for a manifest that has not been through one.
    pub(in crate::hpa) fn check_manifest(&self) -> Result<()> {
        self.check()?;
        let min = self.min_replicas.unwrap_or(1);
        between(min, 0, i32::MAX).at("minReplicas")?;
        between(self.max_replicas, min.max(1), i32::MAX).at("maxReplicas")?;
        for (field, rules) in self.directions() {
            between(rules.stabilization_window_seconds.unwrap_or(0), 0, LONGEST_WINDOW)
                .at(format_args!("{field}.stabilizationWindowSeconds"))?;
            for (index, policy) in rules.policies.iter().flatten().enumerate() {
                let checked = between(policy.value, 1, i32::MAX).at("value");
                checked
                    .and(between(policy.period_seconds, 1, LONGEST_PERIOD).at("periodSeconds"))
                    .at(format_args!("{field}.policies[{index}]"))?;
            }
        }
        Ok(())
    }

    pub(in crate::hpa) fn directions(&self) -> impl Iterator<Item = (&'static str, &ScalingRules)> {
        self.behavior.iter().flat_map(|it| [("behavior.scaleUp", &it.scale_up), ("behavior.scaleDown", &it.scale_down)])
    }
}

impl Metric {
    /// `None` for a type that Kubernetes does not know.
    pub(in crate::hpa) fn source(&self) -> Option<(SourceType, &Source)> {
        let r#type = SourceType::named(&self.r#type)?;
        Some((
            r#type,
            r#type.pick([&self.resource, &self.container_resource, &self.pods, &self.object, &self.external]),
        ))
    }

    /// The goal of a metric on CPU, and its container if it is not on the whole pod.
    pub(in crate::hpa) fn on_cpu(&self) -> Option<(Option<&str>, Goal)> {
        let (r#type, source) = self.source().filter(|(_, source)| source.name == CPU)?;
        let container = match r#type {
            SourceType::Resource => None,
            SourceType::ContainerResource => Some(source.container.as_str()),
            _ => return None,
        };
        Some((container, Goal::of(&source.target)?))
    }

    /// What to call it in a sentence.
    pub(in crate::hpa) fn title(&self) -> String {
        let Some((r#type, Source { name, container, metric, described_object: object, .. })) = self.source() else {
            return format!("metric of type {}", self.r#type);
        };
        match r#type {
            SourceType::Resource => name.clone(),
            SourceType::ContainerResource => format!("{name} of container {container}"),
            SourceType::Pods => format!("{} of the pods", metric.name),
            SourceType::Object => format!("{} of {} {}", metric.name, object.kind, object.name),
            SourceType::External => format!("external {}", metric.name),
        }
    }
}

impl SourceType {
    pub(crate) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "Resource" => Self::Resource,
            "ContainerResource" => Self::ContainerResource,
            "Pods" => Self::Pods,
            "Object" => Self::Object,
            "External" => Self::External,
            _ => return None,
        })
    }

    /// This type's own, of one for each.
    pub(crate) fn pick<T>(self, [resource, container_resource, pods, object, external]: [T; 5]) -> T {
        match self {
            Self::Resource => resource,
            Self::ContainerResource => container_resource,
            Self::Pods => pods,
            Self::Object => object,
            Self::External => external,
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

impl MetricTarget {
    fn check(&self) -> Result<()> {
        positive(self.value.as_ref().map(Quantity::milli)).at("value")?;
        positive(self.average_value.as_ref().map(Quantity::milli)).at("averageValue")?;
        positive(self.average_utilization.map(i64::from)).at("averageUtilization")
    }
}

impl ScalingRules {
    fn check(&self) -> Result<()> {
        match self.policies.as_ref().map(Vec::len) {
            Some(0) => Err(Error::invalid("must hold at least one policy, or be left out")),
            Some(count) if count > limits::AUTOSCALER_RULES => {
                Err(Error::over_limit(limits::AUTOSCALER_RULES, "policies"))
            }
            _ => Ok(()),
        }
    }
}

pub(crate) fn positive(amount: Option<i64>) -> Result<()> {
    if amount.is_some_and(|amount| amount <= 0) { Err(Error::invalid("must be above 0")) } else { Ok(()) }
}

pub(crate) fn between(value: i32, least: i32, most: i32) -> Result<()> {
    match value {
        _ if value < least => Err(Error::invalid(format!("must be at least {least}, got {value}"))),
        _ if value > most => Err(Error::invalid(format!("must be at most {most}, got {value}"))),
        _ => Ok(()),
    }
}
