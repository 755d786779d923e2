//! HorizontalPodAutoscalers and ScaledObjects: what is read of them, and the specs that enforcement writes.

use serde::{Deserialize, Serialize};

use super::recommendation::Config;
use crate::Result;
use crate::engine::{Object, Store};
use crate::hpa::{AutoscalerApi, Settings};
use crate::kube::objects::{Hpa, ObjectRef};
use crate::kube::{Json, Kind, ObjectMeta};

const HPA_V1: Kind<'static> = Kind::namespaced("autoscaling/v1", "HorizontalPodAutoscaler");
pub(crate) const SCALED_OBJECT: Kind<'static> = Kind::namespaced("keda.sh/v1alpha1", "ScaledObject");

/// The label, and its value, by which Ottoscalr knows its own autoscalers.
pub(super) const CREATED_BY: &str = "created-by";
pub(super) const OTTOSCALR: &str = "ottoscalr";

impl AutoscalerApi {
    pub(super) fn kind(self) -> Kind<'static> {
        match self {
            Self::HpaV1 => HPA_V1,
            Self::HpaV2 => Kind::HPA,
            Self::Keda => SCALED_OBJECT,
        }
    }

    /// What the reasons of conditions and events call it.
    pub(super) fn noun(self) -> &'static str {
        if self == Self::Keda { "ScaledObject" } else { "HPA" }
    }

    /// The autoscalers that point at this name, whatever the kind, in name order.
    pub(super) fn of_workload(self, world: &Store, namespace: &str, name: &str) -> Result<Vec<Autoscaler>> {
        let found = world.objects_by(self.kind(), Some(namespace), &["spec", "scaleTargetRef", "name"], name);
        found.iter().map(Autoscaler::read).collect()
    }
}

/// KEDA's autoscaler.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct ScaledObject {
    pub(crate) metadata: ObjectMeta,
    pub(crate) spec: ScaledObjectSpec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ScaledObjectSpec {
    pub(crate) scale_target_ref: ObjectRef,
    max_replica_count: i32,
    pub(crate) advanced: Advanced,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Advanced {
    pub(crate) horizontal_pod_autoscaler_config: OwnHpa,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct OwnHpa {
    pub(crate) name: String,
}

/// What Ottoscalr reads of an autoscaler of any of the three APIs.
pub(super) struct Autoscaler {
    pub(super) object: Object,
    metadata: ObjectMeta,
    /// The name of its target.
    pub(super) workload: String,
    pub(super) max: Option<i32>,
}

impl Autoscaler {
    pub(super) fn read(object: &Object) -> Result<Self> {
        let (target, max) = if object.is(SCALED_OBJECT) {
            let ScaledObject { spec, .. } = object.decode()?;
            (spec.scale_target_ref, spec.max_replica_count)
        } else {
            let Hpa { spec, .. } = object.decode()?;
            (spec.scale_target_ref, spec.max_replicas)
        };
        let (metadata, max) = (object.metadata()?, Some(max).filter(|max| *max != 0));
        Ok(Self { object: object.clone(), metadata, workload: target.name, max })
    }

    pub(super) fn is_deleting(&self) -> bool {
        self.metadata.is_deleting()
    }

    pub(super) fn is_ours(&self) -> bool {
        self.metadata.label(CREATED_BY) == Some(OTTOSCALR)
    }

    /// One that another tool has labelled is neither ours nor a user's.
    pub(super) fn is_users(&self) -> bool {
        self.metadata.label(CREATED_BY).is_none()
    }
}

/// An autoscaler whose spec is written whole.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Manifest {
    pub(super) metadata: ObjectMeta,
    pub(super) spec: Option<Json>,
}

/// The spec that makes the configured kind of autoscaler scale the workload by this config.
pub(super) fn spec_for(scale_target_ref: ObjectRef, config: Config, settings: &Settings) -> Json {
    let Config { min, max, target_metric_value: target } = config;
    let hpa = |scale_target_ref, goal| HpaSpec { scale_target_ref, min_replicas: min, max_replicas: max, goal };
    match settings.autoscaler {
        AutoscalerApi::HpaV1 => Json::of(&hpa(scale_target_ref, Goal::V1(target))),
        AutoscalerApi::HpaV2 => {
            let metric = Metric::Resource { name: "cpu", target: Utilization { average_utilization: target } };
            Json::of(&hpa(scale_target_ref, Goal::V2([metric])))
        }
        AutoscalerApi::Keda => {
            let cpu = Trigger::Cpu { r#type: "Utilization", value: target.to_string() };
            let event = settings.event_autoscaler.then_some(Trigger::ScheduledEvent { scaling_strategy: "scaleToMax" });
            let triggers = [cpu].into_iter().chain(event).collect();
            Json::of(&KedaSpec { scale_target_ref, min_replica_count: min, max_replica_count: max, triggers })
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct HpaSpec {
    scale_target_ref: ObjectRef,
    min_replicas: i64,
    max_replicas: i64,
    #[serde(flatten)]
    goal: Goal,
}

#[derive(Serialize)]
enum Goal {
    #[serde(rename = "targetCPUUtilizationPercentage")]
    V1(i64),
    #[serde(rename = "metrics")]
    V2([Metric; 1]),
}

#[derive(Serialize)]
#[serde(tag = "type", content = "resource")]
enum Metric {
    Resource { name: &'static str, target: Utilization },
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
struct Utilization {
    average_utilization: i64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct KedaSpec {
    scale_target_ref: ObjectRef,
    min_replica_count: i64,
    max_replica_count: i64,
    triggers: Vec<Trigger>,
}

#[derive(Serialize)]
#[serde(tag = "type", content = "metadata", rename_all = "kebab-case", rename_all_fields = "camelCase")]
enum Trigger {
    Cpu { r#type: &'static str, value: String },
    ScheduledEvent { scaling_strategy: &'static str },
}
