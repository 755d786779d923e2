//! The HorizontalPodAutoscaler that advice comes as.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::Result;
use crate::engine::{Object, Resource};
use crate::kube::objects::hpa::Metric;
use crate::kube::objects::{CPU, Hpa, ObjectRef};
use crate::kube::{Json, ObjectMeta};

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Manifest {
    api_version: String,
    kind: String,
    metadata: ObjectMeta,
    spec: Spec,
}

#[skip_serializing_none]
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    scale_target_ref: ObjectRef,
    min_replicas: i32,
    max_replicas: i32,
    metrics: Vec<Json>,
    behavior: Option<Json>,
}

#[derive(Serialize)]
struct CpuMetric {
    r#type: &'static str,
    resource: CpuSource,
}

#[derive(Serialize)]
struct CpuSource {
    name: &'static str,
    target: CpuTarget,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct CpuTarget {
    r#type: &'static str,
    average_utilization: i32,
}

/// An autoscaler that is there already keeps its name, since two for one workload stop each other. It also keeps
/// its labels, annotations, `behavior` and other metrics, which applying a manifest without them would remove.
pub(super) fn autoscaler(
    workload: &Object,
    existing: Option<&Object>,
    min: i32,
    max: i32,
    percent: i32,
) -> Result<Json> {
    let old: Manifest = existing.map(Object::decode).transpose()?.unwrap_or_default();
    let ObjectMeta { labels, mut annotations, .. } = old.metadata;
    annotations.remove("kubectl.kubernetes.io/last-applied-configuration");

    let target = CpuTarget { r#type: "Utilization", average_utilization: percent };
    let mut metrics = vec![Json::of(&CpuMetric { r#type: "Resource", resource: CpuSource { name: CPU, target } })];
    let is_replaced = |metric: &Json| metric.decode::<Metric>().is_ok_and(|metric| metric.on_cpu().is_some());
    metrics.extend(old.spec.metrics.into_iter().filter(|metric| !is_replaced(metric)));

    let scaled = workload.reference().clone();
    let namespace = existing.map(Object::namespace).filter(|own| !own.is_empty()).unwrap_or(workload.namespace());
    Ok(Json::of(&Manifest {
        api_version: Hpa::KIND.api_version.into(),
        kind: Hpa::KIND.name.into(),
        metadata: ObjectMeta {
            labels,
            annotations,
            ..ObjectMeta::named(namespace, existing.unwrap_or(workload).name())
        },
        spec: Spec {
            scale_target_ref: ObjectRef { api_version: scaled.api_version, kind: scaled.kind, name: scaled.name },
            min_replicas: min,
            max_replicas: max,
            metrics,
            behavior: old.spec.behavior,
        },
    }))
}
