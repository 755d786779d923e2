//! `hpa.measureLag`: how long each workload's pods took to become ready.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::owners::Owners;
use super::{ExportedSeries, FindUsageRequest};
use crate::hpa::UsageWarning;
use crate::hpa::model::check_lag;
use crate::hpa::workload::World;
use crate::kube::error::At;
use crate::kube::{Duration, Json, Reference};
use crate::{Error, Result, limits};

const FEWEST_PODS: usize = 3;
/// Pods that wait for a node are slow, and a surge is when they do. The median would leave them out.
const PERCENTILE: usize = 90;
/// Pods are watched for so long after they are made. One that becomes ready later has probably been ready before.
pub(super) const LONGEST_STARTUP: Duration = Duration::from_secs(3600);

/// Workloads, and what kube-state-metrics saw of their pods.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct MeasureLagRequest {
    /// As for `hpa.findUsage`.
    pub objects: Vec<Json>,
    /// The answer to its `startupQuery`, as `hpa.readPrometheus` reads it: one series a pod, in seconds.
    pub series: Vec<ExportedSeries>,
    /// The lag of a workload of which too little is known.
    pub assumed: Duration,
    /// The namespace of objects that name none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
}

impl MeasureLagRequest {
    /// The request for these objects and series.
    pub fn new(objects: Vec<Json>, series: Vec<ExportedSeries>, assumed: Duration) -> Self {
        Self { objects, series, assumed, namespace: None }
    }
}

/// The lag of each workload.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct MeasuredLags {
    /// In the order of namespace and name.
    pub workloads: Vec<WorkloadLag>,
}

/// The time from wanting a pod of one workload to having it ready.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct WorkloadLag {
    /// The workload.
    pub workload: Reference,
    /// Nine in ten of its pods were ready within this time. With a `warning`, it is only the assumed one.
    pub lag: Duration,
    /// How many pods were seen to start.
    pub pods: u32,
    /// Where a measured lag comes from, for people.
    pub note: Option<String>,
    /// Present if it could not be measured.
    pub warning: Option<UsageWarning>,
}

/// Gives each workload the time within which nine in ten of its pods were first ready.
pub fn measure_lag(request: &MeasureLagRequest) -> Result<MeasuredLags> {
    check_lag(request.assumed).at("assumed")?;
    if request.series.len() > limits::OBJECTS {
        return Err(Error::over_limit(limits::OBJECTS, "series").at("series"));
    }
    let world = World::new(&request.objects, request.namespace.as_deref())?;
    let workloads: Vec<_> = world.workloads().iter().collect();
    let mut named = FindUsageRequest::new(Vec::new());
    named.series = request.series.iter().map(|series| series.identity.clone()).collect();
    let mut matches = Owners::new(&workloads, None).matches(&named);
    let lags = workloads.iter().map(|workload| {
        let pods = matches.remove(workload.reference()).unwrap_or_default();
        let startups = pods.iter().filter_map(|pod| startup(request.series.get(pod.position as usize)?));
        lag_of(workload.reference().clone(), startups.collect(), request.assumed)
    });
    Ok(MeasuredLags { workloads: lags.collect() })
}

/// In seconds. The least counts, as the time of readiness moves on whenever a pod recovers from a failed probe.
fn startup(pod: &ExportedSeries) -> Option<i64> {
    let plausible = 0.0..=LONGEST_STARTUP.as_secs_f64();
    let seconds = pod.points.iter().filter_map(|point| point.cores).filter(|seconds| plausible.contains(seconds));
    seconds.map(|seconds| seconds.ceil() as i64).min()
}

fn lag_of(workload: Reference, mut startups: Vec<i64>, assumed: Duration) -> WorkloadLag {
    startups.sort_unstable();
    let pods = startups.len();
    let rank = (pods * PERCENTILE).div_ceil(100).saturating_sub(1);
    let Some(lag) = startups.get(rank).filter(|_| pods >= FEWEST_PODS).copied().map(Duration::from_secs) else {
        let message = format!(
            "the lag could not be measured, so {assumed} is assumed; \
             that takes kube-state-metrics 2.8 or later, and {FEWEST_PODS} pods that started in the period"
        );
        let warning = Some(UsageWarning::new("LagNotMeasured", message));
        return WorkloadLag { workload, lag: assumed, pods: pods as u32, note: None, warning };
    };
    let note =
        format!("the lag is {lag}, from kube-state-metrics: {PERCENTILE}% of {pods} new pods were ready by then");
    WorkloadLag { workload, lag, pods: pods as u32, note: Some(note), warning: None }
}
