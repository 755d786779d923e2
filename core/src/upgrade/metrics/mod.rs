//! `upgrade.metrics`: the controller's gauges, worked out from the objects.

mod appuio;
mod openshift;

pub(super) use openshift::MACHINE;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::Settings;
use crate::Result;
use crate::engine::{Area, GivenNamespace, Object, Store};
use crate::kube::{Json, Time};

/// The objects to measure.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MetricsRequest {
    /// Kubernetes objects, in any order. Kinds without gauges are passed over.
    pub objects: Vec<Json>,
    /// The controller's flags.
    pub settings: Settings,
    /// Accepted like any reconciler's, though no gauge depends on it.
    pub now: Option<Time>,
    /// The namespace of objects that name none. Without it: the one that the controller looks for them in, or `default`.
    pub namespace: Option<String>,
}

impl MetricsRequest {
    /// A request with the default settings.
    pub fn new(objects: Vec<Json>) -> Self {
        Self { objects, ..Self::default() }
    }
}

/// What a scrape of the controller would give.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Metrics {
    /// Sorted by name, then by labels.
    pub samples: Vec<MetricSample>,
}

/// One value of one gauge.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct MetricSample {
    /// It starts with `openshift_upgrade_controller_`.
    pub name: String,
    /// All of the gauge's labels; one whose field is absent is empty.
    pub labels: BTreeMap<String, String>,
    /// Times are Unix seconds, and booleans 1 or 0.
    pub value: f64,
}

/// The gauges of the upgrade controller, under its names and labels.
pub fn metrics(request: &MetricsRequest) -> Result<Metrics> {
    let given = GivenNamespace::new(request.namespace.as_deref());
    measure(&Store::of(request.settings.with_namespaces(Object::all(&request.objects)?, given))?, &request.settings)
}

pub(crate) fn measure(world: &Store, settings: &Settings) -> Result<Metrics> {
    let mut gauges = Gauges::default();
    gauges.cluster(world, settings)?;
    gauges.nodes(world)?;
    gauges.machines(world, settings)?;
    gauges.jobs(world, settings.scope())?;
    gauges.configs(world, settings.scope())?;
    gauges.windows(world, settings.scope())?;
    gauges.managed_version(world, settings)?;
    Ok(Metrics { samples: gauges.into_samples() })
}

#[derive(Default)]
struct Gauges(Vec<MetricSample>);

impl Gauges {
    fn set(&mut self, name: &str, labels: &[(&str, &str)], value: impl Into<f64>) {
        self.0.push(MetricSample {
            name: format!("openshift_upgrade_controller_{name}"),
            labels: labels.iter().map(|&(key, value)| (key.into(), value.into())).collect(),
            value: value.into(),
        });
    }

    /// Objects of one name in several namespaces collide, and Prometheus would refuse the scrape. The first stays.
    fn into_samples(mut self) -> Vec<MetricSample> {
        self.0.sort_by(|a, b| (&a.name, &a.labels).cmp(&(&b.name, &b.labels)));
        self.0.dedup_by(|a, b| (&a.name, &a.labels) == (&b.name, &b.labels));
        self.0
    }
}
