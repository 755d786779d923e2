//! `hpa.findUsage`: the workloads among some manifests, the query for their usage, and which series is whose.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::matching::{Owners, parts};
use super::query;
use super::workload::{self, ScaleTargets};
use crate::engine::Object;
use crate::kube::objects::Hpa;
use crate::kube::{Json, Reference, quoted};
use crate::{Error, Result, limits};

/// Manifests, and the series that are at hand.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct FindUsageRequest {
    /// Workloads and HorizontalPodAutoscalers. Other objects are passed over.
    pub objects: Vec<Json>,
    /// What each series is called.
    #[serde(default)]
    pub series: Vec<SeriesIdentity>,
    /// Adds up all the series for the only workload, whatever they are called.
    #[serde(default)]
    pub sum: bool,
    /// The namespace of objects that name none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
}

impl FindUsageRequest {
    /// A request without series, which is enough for the query.
    pub fn new(objects: Vec<Json>) -> Self {
        Self { objects, series: Vec::new(), sum: false, namespace: None }
    }
}

/// All that says what a series measures.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SeriesIdentity {
    /// Where it comes from, such as the path of a file. One that is named after a workload speaks for it.
    pub source: String,
    /// Its legend, or the heading of its column.
    pub name: String,
    /// Its Prometheus labels.
    pub labels: BTreeMap<String, String>,
}

/// Where the usage of each workload is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FoundUsage {
    /// The PromQL that gives the cores used by each workload, for a range query. Without any, by each pod there is.
    pub query: String,
    /// The Deployments, StatefulSets and Rollouts, in the order of namespace and name.
    pub workloads: Vec<WorkloadUsage>,
    /// The HorizontalPodAutoscalers that scale none of them.
    pub orphans: Vec<Reference>,
    /// The positions of the series that belong to none of them.
    pub unclaimed: Vec<u32>,
}

/// Where the usage of one workload is.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct WorkloadUsage {
    /// The workload.
    pub workload: Reference,
    /// The HorizontalPodAutoscalers that scale it.
    pub autoscalers: Vec<Reference>,
    /// What adds up to its usage. Empty if no series is its own, or if there is an `ambiguity`.
    pub parts: Vec<UsagePart>,
    /// Present if its series cannot be added up without perhaps counting something twice.
    pub ambiguity: Option<String>,
}

/// A whole workload, a pod or a container.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct UsagePart {
    /// Positions in the request's `series`. They are pieces of one series, and may overlap in time.
    pub series: Vec<u32>,
}

/// Lists the workloads, and gives each the series that its name, or the names of its pods, are on.
pub fn find_usage(request: &FindUsageRequest) -> Result<FoundUsage> {
    if request.series.len() > limits::OBJECTS {
        return Err(Error::over_limit(limits::OBJECTS, "series").at("series"));
    }
    let world = workload::store(&request.objects, request.namespace.as_deref())?;
    let workloads = workload::all(&world);
    if request.sum && workloads.len() > 1 {
        return Err(Error::invalid(format!("needs exactly one workload, got {}", workloads.len())).at("sum"));
    }
    let mut autoscalers: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let mut targets = ScaleTargets::new(&world);
    for autoscaler in world.list::<Hpa>(None)? {
        let scaled = targets.of(&autoscaler).map(Object::reference);
        autoscalers.entry(scaled).or_default().push(autoscaler.object().reference().clone());
    }
    let mut matches = Owners::new(&workloads).matches(request);
    let claimed: BTreeSet<_> = matches.values().flatten().map(|matched| matched.position).collect();
    let unclaimed = (0..request.series.len() as u32).filter(|position| !claimed.contains(position)).collect();
    let found = workloads.iter().map(|workload| {
        let (workload, parts) = (workload.reference(), parts(matches.remove(workload.reference()).unwrap_or_default()));
        WorkloadUsage {
            workload: workload.clone(),
            autoscalers: autoscalers.remove(&Some(workload)).unwrap_or_default(),
            ambiguity: parts.as_ref().err().cloned(),
            parts: parts.unwrap_or_default(),
        }
    });
    let (query, workloads) = (query::usage(&workloads), found.collect());
    Ok(FoundUsage { query, workloads, orphans: autoscalers.into_values().flatten().collect(), unclaimed })
}

impl SeriesIdentity {
    /// A series of this source, with this legend and these labels. Any may be empty.
    pub fn new(source: impl Into<String>, name: impl Into<String>, labels: BTreeMap<String, String>) -> Self {
        Self { source: source.into(), name: name.into(), labels }
    }

    /// The legend and the labels, as Prometheus writes a series.
    pub fn title(&self) -> String {
        let labels: Vec<_> = self.labels.iter().map(|(key, value)| format!("{key}={}", quoted(value))).collect();
        if labels.is_empty() && !self.name.is_empty() {
            self.name.clone()
        } else {
            format!("{}{{{}}}", self.name, labels.join(", "))
        }
    }
}
