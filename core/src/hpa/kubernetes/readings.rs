//! What the custom and external metrics APIs answered.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::kube::error::At;
use crate::kube::objects::ObjectRef;
use crate::kube::objects::hpa::MetricName;
use crate::kube::{Json, Kind, Labels, Quantity, Selector};

/// Items of the metrics APIs other than `metrics.k8s.io`, as those serve them.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MetricItems {
    /// Items of `custom.metrics.k8s.io/v1beta2`, for Pods and Object metrics.
    pub custom: Vec<Json>,
    /// Items of `external.metrics.k8s.io/v1beta1`.
    pub external: Vec<Json>,
}

pub(super) struct Readings<'a> {
    namespace: &'a str,
    custom: Vec<Custom>,
    external: Vec<External>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Custom {
    #[serde(default)]
    described_object: Described,
    #[serde(default)]
    metric: MetricName,
    value: Quantity,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Described {
    api_version: String,
    kind: String,
    namespace: String,
    name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct External {
    #[serde(default)]
    metric_name: String,
    #[serde(default)]
    metric_labels: Labels,
    value: Quantity,
}

impl<'a> Readings<'a> {
    pub(super) fn new(items: &MetricItems, namespace: &'a str) -> Result<Self> {
        fn decode<T: DeserializeOwned>(items: &[Json], list: &str) -> Result<Vec<T>> {
            let one = |(index, item): (usize, &Json)| item.decode().at(format_args!("metrics.{list}[{index}]"));
            items.iter().enumerate().map(one).collect()
        }
        Ok(Self { namespace, custom: decode(&items.custom, "custom")?, external: decode(&items.external, "external")? })
    }

    /// The name and value of each object of one kind.
    pub(super) fn of_kind<'s>(
        &'s self,
        metric: &'s MetricName,
        kind: Kind<'s>,
    ) -> impl Iterator<Item = (&'s str, i128)> {
        let namespace = if kind.namespaced { self.namespace } else { "" };
        let wanted = move |item: &&Custom| {
            let object = &item.described_object;
            item.metric == *metric && kind.is(&object.api_version, &object.kind) && object.namespace == namespace
        };
        self.custom.iter().filter(wanted).map(|item| (item.described_object.name.as_str(), item.value.milli().into()))
    }

    pub(super) fn of_object(&self, metric: &MetricName, object: &ObjectRef) -> Option<i128> {
        // An autoscaler may not look into another namespace, whichever it names.
        let (kind, name) = if Kind::NAMESPACE.is(&object.api_version, &object.kind) {
            (Kind::NAMESPACE, self.namespace)
        } else {
            (object.kind(), object.name.as_str())
        };
        self.of_kind(metric, kind).find(|(found, _)| *found == name).map(|(_, value)| value)
    }

    pub(super) fn external_sum(&self, name: &str, selector: Selector<'_>) -> Option<i128> {
        let items =
            self.external.iter().filter(|item| item.metric_name == name && selector.matches(&item.metric_labels));
        items.map(|item| i128::from(item.value.milli())).reduce(|sum, value| sum + value)
    }
}
