//! `hpa.replay`: what one autoscaler would have done over a history of usage.

mod capacity;
mod distance;
mod history;
pub(super) mod playback;
pub(super) mod signal;
mod signals;
mod stage;

pub use distance::ReplayDistance;
pub(super) use history::History;
pub use history::MetricSeries;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
pub(super) use stage::{Conditions, Stage, minutes};

use super::kubernetes::ratio::Goal;
use super::workload::{PodModel, Scaler, World};
use super::{DecisionSettings, Exclusion, Series, Settings, UsageWarning};
use crate::Result;
use crate::kube::error::At;
use crate::kube::objects::CPU;
use crate::kube::{Duration, Json, Reference, Time};
use crate::plan::Target;

/// An autoscaler, its workload, and the usage to put them through.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ReplayRequest {
    /// The HorizontalPodAutoscaler or, if there is none of this name, the ScaledObject.
    pub target: Target,
    /// Which of the two it is, where both have the name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    /// It and the workload that it scales, with any LimitRanges, and Pods that show injected containers.
    pub objects: Vec<Json>,
    /// The cores used by all pods together. Each sample holds for one step.
    pub usage: Series,
    /// The CPU of each container, and the autoscaler's other metrics. A metric without a series is left out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub metrics: Vec<MetricSeries>,
    /// Times whose usage is not to count. A straight line takes its place.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub excluded: Vec<Exclusion>,
    /// The time from wanting a pod to having it ready and measured.
    pub lag: Duration,
    /// The ready pods at the start. By default, as many as the first sample calls for.
    pub replicas: Option<i32>,
    /// The replica counts that really ran, to learn how far the replay is from them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub actual_replicas: Option<Series>,
    /// The share of capacity above which usage counts as a breach. By default 0.75, as for a recommendation.
    pub red_line: Option<f64>,
    /// Whether to return every step too.
    #[serde(default)]
    pub timeline: bool,
    /// The controller's flags.
    #[serde(default)]
    pub settings: DecisionSettings,
    /// The namespace of objects that name none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
}

impl ReplayRequest {
    /// A request for the totals, with the default settings.
    pub fn new(target: Target, objects: Vec<Json>, usage: Series, lag: Duration) -> Self {
        let (kind, metrics, excluded, replicas, red_line, timeline, settings, namespace) = Default::default();
        Self {
            target,
            kind,
            objects,
            usage,
            metrics,
            excluded,
            lag,
            replicas,
            actual_replicas: None,
            red_line,
            timeline,
            settings,
            namespace,
        }
    }
}

/// How an autoscaler would have done. Capacity is what the ready pods can use before a container is at its CPU limit.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Replay {
    /// The workload that was scaled.
    pub workload: Reference,
    /// The time of the first sample.
    pub start: Time,
    /// One step after the last.
    pub end: Time,
    /// What is paid for: pods that are still starting count too.
    pub pod_hours: f64,
    /// The time during which usage is above capacity.
    pub minutes_short: f64,
    /// The time during which it is above the red line. That includes `minutesShort`.
    pub minutes_over_red_line: f64,
    /// The time at `maxReplicas`.
    pub minutes_at_max: f64,
    /// The time without a sample. The count holds then, and nothing is said of capacity.
    pub minutes_unknown: f64,
    /// How often scaling up follows scaling down, or the other way round.
    pub direction_changes: u32,
    /// The fewest replicas at any time.
    pub fewest_replicas: i32,
    /// The most replicas at any time.
    pub most_replicas: i32,
    /// The share of capacity above which usage counted as a breach.
    pub red_line: f64,
    /// How the pods and the usage came about, for people.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// What was assumed or left out.
    pub warnings: Vec<UsageWarning>,
    /// Present if `actualReplicas` were given for some of its time.
    pub distance: Option<ReplayDistance>,
    /// Present if it was asked for.
    pub timeline: Option<ReplayTimeline>,
}

/// A replay, step by step. The lists are as long as the usage's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ReplayTimeline {
    /// The usage that was replayed.
    pub usage: Series,
    /// The replicas at the end of each step.
    pub replicas: Vec<i32>,
    /// The least capacity during each step, in cores.
    pub capacity: Vec<f64>,
}

/// Runs an autoscaler over a history of usage, by the rules of [`decide`](crate::hpa::decide), once every 15 seconds.
pub fn replay(request: &ReplayRequest) -> Result<Replay> {
    let world = World::new(&request.objects, request.namespace.as_deref())?;
    let autoscaler = world.autoscaler(&request.target, request.kind.as_deref())?;
    let (scaler, workload) = (Scaler::read(autoscaler)?, world.scaled_by(autoscaler)?);
    let history = History::new(&request.usage, &request.metrics, &request.excluded)?;
    let red_line = request.red_line.unwrap_or_else(|| Settings::default().red_line);
    let conditions = Conditions::new(&history, request.lag, red_line, &request.settings)?;
    let pod = PodModel::of(&world, workload, &request.settings)?;
    let cpu = pod.sizes(CPU)?;
    let measured = pod.measured(&cpu, scaler.cpu_goals().map(|(container, _)| container));
    // The missing request is the cause that helps, and the stage would only find that there is no capacity.
    for (container, _) in scaler.cpu_goals().filter(|(_, goal)| matches!(goal, Goal::Utilization(_))) {
        pod.request(&cpu, container)?;
    }
    let stage = Stage::new(workload.reference(), &pod, &cpu, measured, &history, conditions)?;
    let signals = stage.signals(&scaler)?;
    signals.require_any(autoscaler)?;
    let Some(actual) = &request.actual_replicas else {
        return Ok(stage.play(&scaler, &signals, request.replicas, request.timeline));
    };
    history::check_usage(actual).at("actualReplicas")?;
    let mut replay = stage.play(&scaler, &signals, request.replicas, true);
    let steps = replay.timeline.as_ref();
    replay.distance = steps.and_then(|it| ReplayDistance::of(&history, &it.replicas, actual, &request.excluded));
    replay.timeline.take_if(|_| !request.timeline);
    if replay.distance.is_none() {
        let message = "not compared with the actual replica counts, because none is from the period of the usage";
        replay.warnings.push(UsageWarning::new("NothingCompared", message));
    }
    Ok(replay)
}
