//! `hpa.findUsage`: the workloads among some manifests, the query for their usage, and which series is whose.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::matching::parts;
use super::owners::Owners;
use super::query::{self, Filter, Measure};
use super::state;
use crate::engine::Object;
use crate::hpa::workload::{MetricSource, Scaler, World};
use crate::kube::error::At;
use crate::kube::{Duration, Json, Reference, quoted};
use crate::{Error, Result, limits};

/// Prometheus looks back as far for a sample, so few pods fall between two points.
const STARTUP_STEP: Duration = Duration::from_secs(300);

/// Manifests, and the series that are at hand.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct FindUsageRequest {
    /// Workloads, their autoscalers, and what else bears on them. Other objects are passed over.
    pub objects: Vec<Json>,
    /// What each series is called.
    #[serde(default)]
    pub series: Vec<SeriesIdentity>,
    /// Adds up all the series for the only workload, whatever they are called. Of several that share a name, that is
    /// the only one with an autoscaler.
    #[serde(default)]
    pub sum: bool,
    /// What the series are wanted for, if not for CPU: `memory`, or the name of another metric.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub metric: Option<String>,
    /// The namespace of objects that name none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    /// The queries ask only for series with these labels, such as that of one cluster in a store of many.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<String, String>,
}

impl FindUsageRequest {
    /// A request without series, which is enough for the query.
    pub fn new(objects: Vec<Json>) -> Self {
        Self { objects, series: Vec::new(), sum: false, metric: None, namespace: None, labels: BTreeMap::new() }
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
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct FoundUsage {
    /// The PromQL for the cores that each workload's containers use, for a range query. Without any, each pod's.
    pub query: String,
    /// The same for the bytes of memory.
    #[serde(default)]
    pub memory_query: String,
    /// The PromQL for the seconds that each new pod took to become ready, for `hpa.measureLag`. It needs
    /// kube-state-metrics. Absent without a workload.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub startup_query: Option<String>,
    /// The step that is enough for that query.
    #[serde(default)]
    pub startup_step: Duration,
    /// The PromQL for the replicas that each workload had. Absent if kube-state-metrics knows none of their kinds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replicas_query: Option<String>,
    /// The Deployments, StatefulSets, Rollouts and DeploymentConfigs, in the order of namespace and name.
    pub workloads: Vec<WorkloadUsage>,
    /// The autoscalers that scale none of them.
    pub orphans: Vec<Reference>,
    /// The positions of the series that belong to none of them.
    pub unclaimed: Vec<u32>,
}

/// Where the usage of one workload is.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct WorkloadUsage {
    /// The workload.
    pub workload: Reference,
    /// The HorizontalPodAutoscalers and ScaledObjects that scale it. A ScaledObject stands for its own HPA.
    pub autoscalers: Vec<Reference>,
    /// The other objects that a replay or advice for it reads, such as a Pod, a LimitRange or a PodDisruptionBudget.
    #[serde(default)]
    pub related: Vec<Reference>,
    /// True if one of its autoscalers has a target on memory, so that a replay needs that series too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub scales_on_memory: bool,
    /// What adds up to its usage. Empty if no series is its own, or if there is an `ambiguity`.
    pub parts: Vec<UsagePart>,
    /// Present if its series cannot be added up without perhaps counting something twice.
    pub ambiguity: Option<String>,
}

/// A whole workload, a pod or a container.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct UsagePart {
    /// Positions in the request's `series`. They are pieces of one series, and may overlap in time.
    pub series: Vec<u32>,
    /// The container that it is about, if it is about only one.
    pub container: Option<String>,
}

/// Lists the workloads, and gives each the series that its name, or the names of its pods, are on.
pub fn find_usage(request: &FindUsageRequest) -> Result<FoundUsage> {
    if request.series.len() > limits::OBJECTS {
        return Err(Error::over_limit(limits::OBJECTS, "series").at("series"));
    }
    let filter = Filter::new(&request.labels).at("labels")?;
    let world = World::new(&request.objects, request.namespace.as_deref())?;
    let workloads: Vec<_> = world.workloads().iter().collect();
    let only = if request.sum { summed(&world)? } else { workloads.first().copied().filter(|_| workloads.len() == 1) };
    let mut matches = Owners::new(&workloads, only).matches(request);
    let claimed: BTreeSet<_> = matches.values().flatten().map(|matched| matched.position).collect();
    let unclaimed = (0..request.series.len() as u32).filter(|position| !claimed.contains(position)).collect();
    let found = workloads.iter().map(|workload| {
        let parts = parts(matches.remove(workload.reference()).unwrap_or_default(), request.metric.as_deref());
        WorkloadUsage {
            workload: workload.reference().clone(),
            autoscalers: references(world.autoscalers_of(workload)),
            related: references(world.related(workload)),
            scales_on_memory: world.autoscalers_of(workload).iter().any(scales_on_memory),
            ambiguity: parts.as_ref().err().cloned(),
            parts: parts.unwrap_or_default(),
        }
    });
    Ok(FoundUsage {
        workloads: found.collect(),
        query: query::usage(&workloads, Measure::Cpu, &filter),
        memory_query: query::usage(&workloads, Measure::Memory, &filter),
        startup_query: state::startups(&workloads, &filter),
        startup_step: STARTUP_STEP,
        replicas_query: state::replicas(&workloads, &filter),
        orphans: references(world.orphans()),
        unclaimed,
    })
}

/// What is wrong with an autoscaler is for its replay to say.
fn scales_on_memory(autoscaler: &Object) -> bool {
    let is_memory = |source: &MetricSource| matches!(source, MetricSource::Resource { name, .. } if name == "memory");
    Scaler::read(autoscaler).is_ok_and(|scaler| scaler.metrics.iter().any(|(_, source)| is_memory(source)))
}

/// The workload that all series are to be added up for.
fn summed(world: &World) -> Result<Option<&Object>> {
    let all = world.workloads();
    let mut scaled = all.iter().filter(|workload| !world.autoscalers_of(workload).is_empty());
    match (all, scaled.next(), scaled.next()) {
        ([] | [_], ..) => Ok(all.first()),
        (_, Some(only), None) if all.iter().all(|other| other.target() == only.target()) => Ok(Some(only)),
        _ => Err(Error::invalid(format!("needs exactly one workload, got {}", all.len())).at("sum")),
    }
}

fn references<'w>(objects: impl IntoIterator<Item = &'w Object>) -> Vec<Reference> {
    objects.into_iter().map(|object| object.reference().clone()).collect()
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
