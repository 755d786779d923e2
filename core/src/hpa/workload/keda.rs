//! The HorizontalPodAutoscaler that KEDA makes of a ScaledObject.

use serde::{Deserialize, Serialize};

use super::{CronTrigger, MetricSource, Scaler};
use crate::engine::Object;
use crate::hpa::UsageWarning;
use crate::hpa::kubernetes::autoscaler::{between, positive};
use crate::hpa::kubernetes::ratio::Goal;
use crate::hpa::replay::signal::Aim;
use crate::kube::error::At;
use crate::kube::json::patch::{object_of, pruned};
use crate::kube::objects::CPU;
use crate::kube::objects::hpa::Spec;
use crate::kube::{Json, Labels, ObjectMeta, Quantity, parse_bool, quoted};
use crate::{Error, Result, limits};

/// Of a ScaledObject that names none.
pub(in crate::hpa) const KEDA_MAX: i32 = 100;
const HPA_CONFIG: &str = "spec.advanced.horizontalPodAutoscalerConfig";

#[derive(Default, Deserialize)]
#[serde(default)]
struct ScaledObject {
    metadata: ObjectMeta,
    spec: ScaledObjectSpec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ScaledObjectSpec {
    min_replica_count: i32,
    max_replica_count: Option<i32>,
    idle_replica_count: Option<i32>,
    advanced: Advanced,
    triggers: Vec<Trigger>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Advanced {
    horizontal_pod_autoscaler_config: HpaConfig,
    scaling_modifiers: Option<Json>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct HpaConfig {
    behavior: Option<Json>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Trigger {
    r#type: String,
    name: String,
    metric_type: String,
    metadata: Labels,
}

pub(super) fn scaler(object: &Object) -> Result<Scaler> {
    let ScaledObject { metadata, spec: own } = object.decode()?;
    let (min, max) = (own.min_replica_count, own.max_replica_count.unwrap_or(KEDA_MAX));
    between(min, 0, i32::MAX).at("spec.minReplicaCount")?;
    between(max, min.max(1), i32::MAX).at("spec.maxReplicaCount")?;
    if own.triggers.len() > limits::AUTOSCALER_RULES {
        return Err(Error::over_limit(limits::AUTOSCALER_RULES, "triggers").at("spec.triggers"));
    }
    let behavior = own.behavior(&metadata).decode::<Spec>().at(HPA_CONFIG)?.behavior;
    let spec = Spec { min_replicas: Some(min.max(1)), max_replicas: max, behavior, ..Spec::default() };
    spec.check_manifest().at(HPA_CONFIG)?;

    // A formula takes the place of all triggers but those on CPU and memory.
    let has_formula = own.advanced.scaling_modifiers.as_ref().and_then(pruned).is_some();
    let metric = |(index, trigger): (usize, &Trigger)| {
        let source = if has_formula && !trigger.is_on_resource() { Ok(MetricSource::Opaque) } else { trigger.source() };
        Ok((trigger.title(), source.at(format_args!("spec.triggers[{index}]"))?))
    };
    let metrics = own.triggers.iter().enumerate().map(metric).collect::<Result<_>>()?;
    Ok(Scaler { spec, metrics, warnings: own.warnings(&metadata) })
}

pub(super) fn cpu_containers(object: &Object) -> Result<Vec<Option<String>>> {
    let triggers = object.decode::<ScaledObject>()?.spec.triggers;
    Ok(triggers.iter().filter(|it| it.r#type == CPU).map(|it| it.field("containerName").ok().map(Into::into)).collect())
}

impl ScaledObjectSpec {
    /// As a member of an HPA's spec.
    fn behavior(&self, metadata: &ObjectMeta) -> Json {
        let mut config = Json::of(&self.advanced.horizontal_pod_autoscaler_config);
        for (pause, direction) in [("paused-scale-in", "scaleDown"), ("paused-scale-out", "scaleUp")] {
            if is_set(metadata, pause) {
                let nested = |inner: Json, key| object_of([(key, inner.raw())]);
                config = config
                    .patched(&["selectPolicy", direction, "behavior"].into_iter().fold(Json::of(&"Disabled"), nested));
            }
        }
        config
    }

    fn warnings(&self, metadata: &ObjectMeta) -> Vec<UsageWarning> {
        let is_paused =
            is_set(metadata, "paused") || metadata.annotation("autoscaling.keda.sh/paused-replicas").is_some();
        let idle = self.idle_replica_count.or((self.min_replica_count == 0).then_some(0));
        let idles = idle.filter(|_| !self.triggers.iter().all(Trigger::is_on_resource)).map(|count| {
            let message = format!(
                "whatever the CPU usage, KEDA scales to {count} while no trigger of another type is active; the replay \
                 does not"
            );
            UsageWarning::new("IdleReplicas", message)
        });
        let paused =
            is_paused.then(|| UsageWarning::new("Paused", "the ScaledObject is paused, and is replayed as if it ran"));
        let is_outdated = self.triggers.iter().any(|it| it.is_on_resource() && it.field("type").is_ok());
        let outdated =
            is_outdated.then(|| UsageWarning::new("Outdated", "KEDA refuses a trigger's metadata.type from 2.18 on"));
        idles.into_iter().chain(paused).chain(outdated).collect()
    }
}

/// KEDA takes a value that is no boolean for true.
fn is_set(metadata: &ObjectMeta, switch: &str) -> bool {
    metadata.annotation(&format!("autoscaling.keda.sh/{switch}")).is_some_and(|text| parse_bool(text) != Some(false))
}

impl Trigger {
    fn is_on_resource(&self) -> bool {
        matches!(self.r#type.as_str(), CPU | "memory")
    }

    fn title(&self) -> String {
        match (self.is_on_resource(), self.field("containerName"), self.name.as_str()) {
            (true, Ok(container), _) => format!("{} of container {container}", self.r#type),
            (true, ..) => self.r#type.clone(),
            (false, _, "") => format!("of the {} trigger", self.r#type),
            (false, _, name) => format!("of the trigger {name}"),
        }
    }

    fn source(&self) -> Result<MetricSource> {
        match self.r#type.as_str() {
            _ if self.is_on_resource() => {
                let container = self.field("containerName").ok().map(Into::into);
                Ok(MetricSource::Resource { name: self.r#type.clone(), container, goal: self.goal()? })
            }
            "cron" => {
                let schedule = [self.field("start")?, self.field("end")?, self.field("timezone")?];
                let trigger = CronTrigger::new(schedule, self.count("desiredReplicas")?, self.aim(1000)?);
                trigger.map(MetricSource::Cron).at("metadata")
            }
            "prometheus" if !self.name.is_empty() => {
                Ok(MetricSource::Named { name: self.name.clone(), aim: self.aim(self.quantity("threshold")?)? })
            }
            _ => Ok(MetricSource::Opaque),
        }
    }

    /// Before 2.18, KEDA also took the type from the metadata.
    fn goal(&self) -> Result<Goal> {
        match Some(&*self.metric_type).filter(|it| !it.is_empty()).or(self.field("type").ok()).unwrap_or_default() {
            "Utilization" => self.count("value").map(Goal::Utilization),
            "AverageValue" => self.quantity("value").map(Goal::Average),
            other => {
                Err(Error::invalid(format!("must be Utilization or AverageValue, got {}", quoted(other)))
                    .at("metricType"))
            }
        }
    }

    fn aim(&self, target: i64) -> Result<Aim> {
        match self.metric_type.as_str() {
            "" | "AverageValue" => Ok(Aim::Shared(target)),
            "Value" => Ok(Aim::Total(target)),
            other => {
                Err(Error::invalid(format!("must be AverageValue or Value, got {}", quoted(other))).at("metricType"))
            }
        }
    }

    fn field(&self, key: &str) -> Result<&str> {
        let written = self.metadata.get(key).map(String::as_str).filter(|text| !text.is_empty());
        written.ok_or_else(|| Error::required(format_args!("metadata.{key}")))
    }

    fn count(&self, key: &str) -> Result<i32> {
        let text = self.field(key)?;
        let refusal = || Error::invalid(format!("must be a whole number above 0, got {}", quoted(text)));
        text.parse().ok().filter(|count| *count > 0).ok_or_else(refusal).at(format_args!("metadata.{key}"))
    }

    fn quantity(&self, key: &str) -> Result<i64> {
        let milli = self.field(key)?.parse().map(|amount: Quantity| amount.milli());
        milli.and_then(|milli| positive(Some(milli)).map(|()| milli)).at(format_args!("metadata.{key}"))
    }
}
