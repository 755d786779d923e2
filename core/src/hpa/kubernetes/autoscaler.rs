//! What the controller needs of a HorizontalPodAutoscaler, and what it makes of its metrics.

use std::borrow::Cow;

use super::ratio::Goal;
use crate::engine::{Object, Resource, Store, View};
use crate::kube::error::At;
use crate::kube::objects::hpa::{Metric, MetricTarget, ScalingRules, Source, SourceType, Spec};
use crate::kube::objects::hpa_versions::in_v2;
use crate::kube::objects::{CPU, Hpa};
use crate::kube::{Kind, Quantity, quoted};
use crate::plan::Target;
use crate::{Error, Result, limits};

const DEFAULT_CPU_UTILIZATION: i32 = 80;

/// What an API server allows of a stabilization window and of a policy's period, in seconds.
pub(crate) const LONGEST_WINDOW: i32 = 3600;
pub(crate) const LONGEST_PERIOD: i32 = 1800;

const SELECT_POLICIES: [&str; 3] = ["Max", "Min", "Disabled"];
const POLICY_TYPES: [&str; 2] = ["Pods", "Percent"];

impl Resource for Hpa {
    const KIND: Kind<'static> = Kind::HPA;
}

impl Hpa {
    /// The autoscaler that a request is about, with all that a decision reads of it checked.
    pub(in crate::hpa) fn find(world: &Store, target: &Target) -> Result<View<Self>> {
        let Target { namespace, name } = target;
        let object = world.object(Self::KIND, namespace, name).ok_or_else(|| {
            Error::invalid(format!("no HorizontalPodAutoscaler {namespace}/{name} is among the objects")).at("target")
        })?;
        let autoscaler = Self::converted(object)?;
        let checked = autoscaler.spec.check().at("spec").and(autoscaler.status.read().at("status"));
        checked.map_err(|error| autoscaler.object().locate_error(error))?;
        Ok(autoscaler)
    }

    /// An autoscaler of any version, as one of `autoscaling/v2`.
    pub(in crate::hpa) fn converted(object: &Object) -> Result<View<Self>> {
        object.with_json(in_v2(object.json()).map_err(|error| object.locate_error(error))?).view()
    }
}

impl Spec {
    pub(in crate::hpa) fn metrics(&self) -> Cow<'_, [Metric]> {
        if !self.written_metrics().is_empty() {
            return Cow::Borrowed(self.written_metrics());
        }
        let target = MetricTarget { average_utilization: Some(DEFAULT_CPU_UTILIZATION), ..MetricTarget::default() };
        let resource = Source { name: CPU.into(), target, ..Source::default() };
        Cow::Owned(vec![Metric::of_resource(resource)])
    }

    /// What an API server refuses and a decision cannot do without.
    fn check(&self) -> Result<()> {
        self.metrics.read().at("metrics")?;
        self.behavior.read().at("behavior")?;
        if self.written_metrics().len() > limits::AUTOSCALER_RULES {
            return Err(Error::over_limit(limits::AUTOSCALER_RULES, "metrics").at("metrics"));
        }
        if let Some(percent) = self.cpu_utilization {
            let misplaced = Err(Error::invalid("is a field of autoscaling/v1 only; use metrics"));
            positive(Some(percent.into())).and(misplaced).at("targetCPUUtilizationPercentage")?;
        }
        for (index, metric) in self.written_metrics().iter().enumerate() {
            if let Some((r#type, source)) = metric.source() {
                source.target.check().at(format_args!("metrics[{index}].{}.target", r#type.field()))?;
            }
        }
        self.directions().try_for_each(|(field, rules)| rules.check().at(field))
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
            if rules.tolerance.valid().is_some_and(|tolerance| tolerance.milli() < 0) {
                return Err(Error::invalid("must not be negative").at(format_args!("{field}.tolerance")));
            }
            for (index, policy) in rules.policies.iter().flatten().enumerate() {
                let checked = between(policy.value, 1, i32::MAX).at("value");
                checked
                    .and(between(policy.period_seconds, 1, LONGEST_PERIOD).at("periodSeconds"))
                    .at(format_args!("{field}.policies[{index}]"))?;
            }
        }
        Ok(())
    }
}

impl Metric {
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

impl MetricTarget {
    fn check(&self) -> Result<()> {
        self.value.checked().and_then(|it| positive(it.map(Quantity::milli))).at("value")?;
        self.average_value.checked().and_then(|it| positive(it.map(Quantity::milli))).at("averageValue")?;
        positive(self.average_utilization.map(i64::from)).at("averageUtilization")
    }
}

impl ScalingRules {
    fn check(&self) -> Result<()> {
        self.select_policy.iter().try_for_each(|word| one_of(word, &SELECT_POLICIES)).at("selectPolicy")?;
        self.tolerance.read().at("tolerance")?;
        match self.policies.as_ref().map(Vec::len) {
            Some(0) => Err(Error::invalid("must hold at least one policy, or be left out").at("policies")),
            Some(count) if count > limits::AUTOSCALER_RULES => {
                Err(Error::over_limit(limits::AUTOSCALER_RULES, "policies").at("policies"))
            }
            _ => self.policies.iter().flatten().enumerate().try_for_each(|(index, policy)| {
                one_of(&policy.r#type, &POLICY_TYPES).at(format_args!("policies[{index}].type"))
            }),
        }
    }
}

fn one_of(word: &str, known: &[&str]) -> Result<()> {
    let unknown = || Error::invalid(format!("must be one of {}, got {}", known.join(", "), quoted(word)));
    known.contains(&word).then_some(()).ok_or_else(unknown)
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
