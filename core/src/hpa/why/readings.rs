//! What the metrics APIs answered, among the objects.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Scaled;
use crate::Result;
use crate::engine::{Inquiry, Object};
use crate::hpa::MetricItems;
use crate::hpa::kubernetes::pods::POD_METRICS;
use crate::kube::objects::hpa::SourceType;
use crate::kube::{Json, Kind};
use crate::plan::{MissingObjects, Query};

const CUSTOM: Kind<'static> = Kind::namespaced("custom.metrics.k8s.io/v1beta2", "MetricValue");
const EXTERNAL: Kind<'static> = Kind::namespaced("external.metrics.k8s.io/v1beta1", "ExternalMetricValue");

#[derive(Default)]
struct Items {
    /// By the name of the object that they describe.
    custom: BTreeMap<String, Vec<Json>>,
    /// By the name of their metric.
    external: BTreeMap<String, Vec<Json>>,
}

impl Items {
    fn of(objects: &[Object]) -> Self {
        let mut items = Self::default();
        for object in objects {
            let text =
                |path| object.json().raw().path(path).and_then(|it| it.as_str()).unwrap_or_default().into_owned();
            if object.is(CUSTOM) {
                items.custom.entry(text(&["describedObject", "name"])).or_default().push(as_v1beta2(object.json()));
            } else if object.is(EXTERNAL) {
                items.external.entry(text(&["metricName"])).or_default().push(object.json().clone());
            }
        }
        items
    }
}

/// The older version, which most adapters' docs ask for, has the metric's name and selector at the top.
fn as_v1beta2(item: &Json) -> Json {
    #[derive(Serialize)]
    struct Renamed {
        metric: Metric,
    }
    #[derive(Serialize)]
    struct Metric {
        name: Json,
        selector: Option<Json>,
    }
    let field = |name| item.raw().get(name).map(Json::from);
    let renamed = field("metricName").map(|name| Renamed { metric: Metric { name, selector: field("selector") } });
    renamed.map_or_else(|| item.clone(), |renamed| item.patched(&Json::of(&renamed)))
}

/// The items that may bear on one autoscaler.
pub(super) fn items_for(inquiry: &Inquiry<'_>, scaled: &Scaled) -> Result<MetricItems> {
    let all = inquiry.once(|| Ok(Items::of(inquiry.nameless())))?;
    let metrics = scaled.autoscaler.spec.metrics();
    let sources = || metrics.iter().filter_map(|metric| Some(metric.source()?.1));
    let described = sources().map(|source| source.described_object.name.as_str());
    let described = described.chain(scaled.pods.iter().map(|pod| pod.name())).chain([scaled.namespace()]);
    Ok(MetricItems {
        custom: pick(&all.custom, described),
        external: pick(&all.external, sources().map(|source| source.metric.name.as_str())),
    })
}

fn pick<'k>(items: &BTreeMap<String, Vec<Json>>, keys: impl Iterator<Item = &'k str>) -> Vec<Json> {
    let found: BTreeMap<_, _> = keys.filter_map(|key| items.get_key_value(key)).collect();
    found.into_values().flatten().cloned().collect()
}

/// What it would take to do the arithmetic.
pub(super) fn unseen(scaled: &Scaled) -> Vec<MissingObjects> {
    let (namespace, metrics) = (scaled.namespace(), scaled.autoscaler.spec.metrics());
    let served = Query::get(Kind::HPA, namespace, scaled.autoscaler.name());
    let mut missing = vec![MissingObjects::new(served, "its status, with the metrics of its last pass")];
    let is_of_resource = |r#type| matches!(r#type, SourceType::Resource | SourceType::ContainerResource);
    if metrics.iter().filter_map(|metric| metric.source()).any(|(r#type, _)| is_of_resource(r#type)) {
        let list = |kind, tells| MissingObjects::new(Query::list(kind, Some(namespace)), tells);
        missing.extend([list(Kind::POD, "what the pods request"), list(POD_METRICS, "what the pods use")]);
    }
    missing
}
