//! The autoscaler that advice comes as: the workload's own with other numbers, or a new HorizontalPodAutoscaler.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::Result;
use crate::engine::Object;
use crate::hpa::controllers::autoscaler::SCALED_OBJECT;
use crate::kube::json::Unknown;
use crate::kube::objects::hpa::Metric;
use crate::kube::objects::hpa_versions::in_v2;
use crate::kube::objects::{CPU, ObjectRef, Workload};
use crate::kube::{Json, Kind, LAST_APPLIED, Labels, ObjectMeta};

const UTILIZATION: &str = "Utilization";

/// What advice chooses.
#[derive(Clone, Copy)]
pub(in crate::hpa) struct Config {
    pub(in crate::hpa) min: i32,
    pub(in crate::hpa) max: i32,
    /// In percent of the request.
    pub(in crate::hpa) target: i32,
}

/// All of the autoscaler that does not depend on the [`Config`].
pub(super) struct Blank<'a> {
    pub(super) workload: &'a Object,
    pub(super) existing: Option<&'a Object>,
    /// For a new one. One that is there keeps its name, since two for one workload stop each other.
    pub(super) name: String,
    /// The container that the CPU target is on, if not the whole pod.
    pub(super) measured: Option<&'a str>,
}

/// Applying a manifest removes what it leaves out, so the labels, the annotations and the rest of the spec stay.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Manifest<S> {
    api_version: String,
    kind: String,
    metadata: ObjectMeta,
    spec: S,
}

#[skip_serializing_none]
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct HpaSpec {
    scale_target_ref: ObjectRef,
    min_replicas: i32,
    max_replicas: i32,
    metrics: Vec<Json>,
    behavior: Option<Json>,
}

#[skip_serializing_none]
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct CpuMetric<'a> {
    r#type: &'static str,
    resource: Option<CpuSource<'a>>,
    container_resource: Option<CpuSource<'a>>,
}

#[skip_serializing_none]
#[derive(Serialize)]
struct CpuSource<'a> {
    name: &'static str,
    container: Option<&'a str>,
    target: CpuTarget,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct CpuTarget {
    r#type: &'static str,
    average_utilization: i32,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct KedaSpec {
    min_replica_count: i32,
    max_replica_count: i32,
    triggers: Vec<Trigger>,
    #[serde(flatten)]
    unknown: Unknown,
}

#[skip_serializing_none]
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Trigger {
    r#type: String,
    metric_type: Option<String>,
    metadata: Labels,
    #[serde(flatten)]
    unknown: Unknown,
}

impl Blank<'_> {
    pub(super) fn filled(&self, config: Config) -> Result<Object> {
        let json = match self.existing {
            Some(existing) if existing.is(SCALED_OBJECT) => self.scaled_object(existing, config)?,
            _ => self.hpa(config)?,
        };
        // An error in it is then one of the autoscaler that it came from.
        self.existing.map_or_else(|| Object::new(&json), |existing| Ok(existing.with_json(json.clone())))
    }

    fn hpa(&self, Config { min, max, target }: Config) -> Result<Json> {
        let converted = |it: &Object| it.with_json(in_v2(it.json()).map_err(|error| it.locate_error(error))?).decode();
        let old: Manifest<HpaSpec> = self.existing.map(converted).transpose()?.unwrap_or_default();
        let target = CpuTarget { r#type: UTILIZATION, average_utilization: target };
        let source = Some(CpuSource { name: CPU, container: self.measured, target });
        let cpu = match self.measured {
            None => CpuMetric { r#type: "Resource", resource: source, container_resource: None },
            Some(_) => CpuMetric { r#type: "ContainerResource", resource: None, container_resource: source },
        };
        let is_replaced = |it: Metric| it.on_cpu().is_some_and(|(container, _)| container == self.measured);
        let others = old.spec.metrics.into_iter().filter(|metric| !metric.decode().is_ok_and(is_replaced));

        let scaled = self.workload.reference().clone();
        let spec = HpaSpec {
            scale_target_ref: ObjectRef { api_version: scaled.api_version, kind: scaled.kind, name: scaled.name },
            min_replicas: min,
            max_replicas: max,
            metrics: [Json::of(&cpu)].into_iter().chain(others).collect(),
            behavior: old.spec.behavior,
        };
        Ok(self.manifest(Kind::HPA, old.metadata, spec))
    }

    fn scaled_object(&self, existing: &Object, Config { min, max, target }: Config) -> Result<Json> {
        let Manifest::<KedaSpec> { metadata, mut spec, .. } = existing.decode()?;
        let is_ours = |trigger: &Trigger| {
            let container = trigger.metadata.get("containerName").filter(|name| !name.is_empty());
            trigger.r#type == CPU && container.map(String::as_str) == self.measured
        };
        if !spec.triggers.iter().any(is_ours) {
            spec.triggers.push(Trigger { r#type: CPU.into(), ..Trigger::default() });
        }
        let mut is_first = true;
        spec.triggers.retain(|trigger| !is_ours(trigger) || std::mem::take(&mut is_first));
        for trigger in spec.triggers.iter_mut().filter(|trigger| [CPU, "memory"].contains(&&*trigger.r#type)) {
            // KEDA refuses the type in the metadata from 2.18 on.
            let older = trigger.metadata.remove("type");
            trigger.metric_type = trigger.metric_type.take().filter(|it| !it.is_empty()).or(older);
            if is_ours(trigger) {
                trigger.metric_type = Some(UTILIZATION.into());
                trigger.metadata.insert("value".into(), target.to_string());
            }
        }
        (spec.min_replica_count, spec.max_replica_count) = (min, max);
        Ok(self.manifest(SCALED_OBJECT, metadata, spec))
    }

    fn manifest(&self, kind: Kind<'_>, old: ObjectMeta, spec: impl Serialize) -> Json {
        // What a cluster has added stays through an apply, and would be wrong in another cluster.
        let is_served = self.existing.is_some_and(|it| Workload::is_served(it.json()));
        let (finalizers, owner_references) =
            if is_served { Default::default() } else { (old.finalizers, old.owner_references) };
        let ObjectMeta { labels, mut annotations, .. } = old;
        annotations.remove(LAST_APPLIED);
        let own = self.existing.map(Object::namespace).filter(|own| !own.is_empty());
        let named =
            ObjectMeta::named(own.unwrap_or(self.workload.namespace()), self.existing.map_or(&self.name, Object::name));
        let metadata = ObjectMeta { labels, annotations, finalizers, owner_references, ..named };
        Json::of(&Manifest { api_version: kind.api_version.into(), kind: kind.name.into(), metadata, spec })
    }
}
