//! `hpa.replay`: what one autoscaler would have done over a history of usage.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::playback::Playback;
use super::warning::UsageWarning;
use super::workload::{self, PodCpu, ScaleTargets};
use crate::engine::Object;
use crate::hpa::kubernetes::ratio::Goal;
use crate::hpa::kubernetes::rules::Rules;
use crate::hpa::model::{check_factor, check_lag};
use crate::hpa::{DecisionSettings, Series, Settings};
use crate::kube::error::At;
use crate::kube::objects::Hpa;
use crate::kube::objects::hpa::Spec;
use crate::kube::{Duration, Json, Reference, Time};
use crate::plan::Target;
use crate::{Error, Result, limits};

/// How often the controller looks at each autoscaler.
const SYNC_PERIOD: Duration = Duration::from_secs(15);

/// An autoscaler, its workload, and the usage to put them through.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ReplayRequest {
    /// The HorizontalPodAutoscaler.
    pub target: Target,
    /// It and the workload that it scales.
    pub objects: Vec<Json>,
    /// The cores used by all pods together. Each sample holds for one step.
    pub usage: Series,
    /// The time from wanting a pod to having it ready and measured.
    pub lag: Duration,
    /// The ready pods at the start. By default, as many as the first sample calls for.
    pub replicas: Option<i32>,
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
        let (replicas, red_line, timeline, settings) = Default::default();
        Self { target, objects, usage, lag, replicas, red_line, timeline, settings, namespace: None }
    }
}

/// How an autoscaler would have done. Capacity is the CPU limit of the ready pods.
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
    /// What was assumed or left out.
    pub warnings: Vec<UsageWarning>,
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
    let world = workload::store(&request.objects, request.namespace.as_deref())?;
    let autoscaler = Hpa::find(&world, &request.target)?;
    let locate = |error: Error| autoscaler.object().locate_error(error.at("spec"));
    let workload = ScaleTargets::new(&world).of(&autoscaler).ok_or_else(|| {
        let target = &autoscaler.spec.scale_target_ref;
        let cause = format!("no {} {} of {:?} is among the objects", target.kind, target.name, target.api_version);
        locate(Error::invalid(cause).at("scaleTargetRef"))
    })?;
    let stage = Stage {
        usage: &request.usage,
        lag: request.lag,
        replicas: request.replicas,
        red_line: request.red_line.unwrap_or_else(|| Settings::default().red_line),
        timeline: request.timeline,
        settings: &request.settings,
    };
    stage.play(&autoscaler.spec, workload, locate)
}

/// All of a replay but the objects.
pub(super) struct Stage<'a> {
    pub(super) usage: &'a Series,
    pub(super) lag: Duration,
    pub(super) replicas: Option<i32>,
    pub(super) red_line: f64,
    pub(super) timeline: bool,
    pub(super) settings: &'a DecisionSettings,
}

/// Nanoseconds in each state, and what else is counted on the way.
#[derive(Default)]
struct Totals {
    pod_time: i128,
    short: i64,
    over_red_line: i64,
    at_max: i64,
    unknown: i64,
    direction: i32,
    direction_changes: u32,
    range: Option<(i32, i32)>,
    replicas: Vec<i32>,
    capacity: Vec<f64>,
}

impl Stage<'_> {
    /// `locate` places an error that is about `spec`.
    pub(super) fn play(&self, spec: &Spec, workload: &Object, locate: impl Fn(Error) -> Error) -> Result<Replay> {
        let first = self.check()?;
        spec.check_manifest().map_err(&locate)?;
        let mut warnings = UsageWarning::of_samples(self.usage);
        let (container, goals) = cpu_goals(spec, &mut warnings).map_err(&locate)?;
        let needs_requests = goals.iter().any(|goal| matches!(goal, Goal::Utilization(_)));
        let pod = PodCpu::of(workload, container.as_deref(), needs_requests, self.settings)?;
        warnings.extend(pod.warning());

        let mut rules = Rules::new(spec, self.settings);
        // Without a pod there is no CPU to measure, and the metrics that could start one are left out.
        rules.min = rules.min.max(1);
        let replicas = self.replicas.unwrap_or_else(|| settled(first, &goals, &pod)).clamp(rules.min, rules.max);
        let totals = self.run(Playback::new(&rules, &goals, &pod, self.lag, replicas), &pod, rules.max);

        let minutes = |nanos: i64| Duration::from_nanos(nanos).as_secs_f64() / 60.0;
        let (fewest_replicas, most_replicas) = totals.range.unwrap_or_default();
        let Totals { replicas, capacity, .. } = totals;
        Ok(Replay {
            workload: workload.reference().clone(),
            start: self.usage.start,
            end: self.usage.start + self.length(),
            pod_hours: totals.pod_time as f64 / 3600e9,
            minutes_short: minutes(totals.short),
            minutes_over_red_line: minutes(totals.over_red_line),
            minutes_at_max: minutes(totals.at_max),
            minutes_unknown: minutes(totals.unknown),
            direction_changes: totals.direction_changes,
            fewest_replicas,
            most_replicas,
            red_line: self.red_line,
            warnings,
            timeline: self.timeline.then(|| ReplayTimeline { usage: self.usage.clone(), replicas, capacity }),
        })
    }

    /// Gives the first sample.
    fn check(&self) -> Result<f64> {
        check_usage(self.usage).at("usage")?;
        check_lag(self.lag).at("lag")?;
        check_factor(self.red_line).at("redLine")?;
        if self.length().nanos() / SYNC_PERIOD.nanos() > limits::REPLAY_PASSES as i64 {
            return Err(Error::over_limit(limits::REPLAY_PASSES, "passes of 15 seconds").at("usage"));
        }
        self.usage.values.iter().find_map(|value| *value).ok_or_else(|| Error::invalid("has no sample").at("usage"))
    }

    fn length(&self) -> Duration {
        Duration::from_nanos(self.usage.step.nanos().saturating_mul(self.usage.values.len() as i64))
    }

    /// Walks from one change to the next: a new sample, a pass, or a pod that becomes ready.
    fn run(&self, mut playback: Playback<'_>, pod: &PodCpu, max: i32) -> Totals {
        let (mut totals, mut now, mut next_pass) = (Totals::default(), 0, 0);
        for &sample in &self.usage.values {
            let (end, mut least) = (now + self.usage.step.nanos(), f64::INFINITY);
            while now < end {
                playback.admit(now);
                if now == next_pass {
                    let before = playback.replicas;
                    if let Some(cores) = sample {
                        playback.pass(now, cores);
                    }
                    totals.count_move(before, playback.replicas);
                    playback.admit(now);
                    next_pass += SYNC_PERIOD.nanos();
                }
                let until = end.min(next_pass).min(playback.next_arrival().unwrap_or(end));
                let (span, capacity) = (until - now, pod.cores(playback.ready));
                let during = |holds: bool| if holds { span } else { 0 };
                totals.pod_time += i128::from(span) * i128::from(playback.replicas);
                totals.short += during(sample.is_some_and(|cores| cores > capacity));
                totals.over_red_line += during(sample.is_some_and(|cores| cores > capacity * self.red_line));
                totals.at_max += during(playback.replicas == max);
                totals.unknown += during(sample.is_none());
                (now, least) = (until, least.min(capacity));
            }
            if self.timeline {
                totals.replicas.push(playback.replicas);
                totals.capacity.push(least);
            }
        }
        totals
    }
}

impl Totals {
    fn count_move(&mut self, from: i32, to: i32) {
        let direction = (to - from).signum();
        if direction != 0 {
            self.direction_changes += u32::from(direction == -self.direction);
            self.direction = direction;
        }
        let (fewest, most) = self.range.unwrap_or((to, to));
        self.range = Some((fewest.min(to), most.max(to)));
    }
}

pub(super) fn check_usage(usage: &Series) -> Result<()> {
    usage.check()?;
    match usage.values.iter().position(|value| value.is_some_and(|cores| cores < 0.0)) {
        Some(index) => Err(Error::invalid("must not be negative").at(format_args!("values[{index}]"))),
        None => Ok(()),
    }
}

/// The targets that the usage can be held against, and the container that they are about if it is not the pod.
fn cpu_goals(spec: &Spec, warnings: &mut Vec<UsageWarning>) -> Result<(Option<String>, Vec<Goal>)> {
    let metrics = spec.metrics();
    let on_cpu = || metrics.iter().filter_map(|metric| metric.on_cpu());
    // `None` sorts first, so the whole pod is preferred.
    let container = on_cpu()
        .map(|(container, _)| container)
        .min()
        .ok_or_else(|| Error::invalid("has no CPU target, and a replay knows of no usage but CPU").at("metrics"))?;
    if let Some(name) = container {
        let message = format!("the target is on container {name}, so the usage is taken to be that container's alone");
        warnings.push(UsageWarning::new("OneContainer", message));
    }
    for metric in metrics.iter().filter(|metric| metric.on_cpu().is_none_or(|(other, _)| other != container)) {
        let message = format!("the metric {} is left out; it could only have asked for more pods", metric.title());
        warnings.push(UsageWarning::new("MetricLeftOut", message));
    }
    let goals = on_cpu().filter(|(other, _)| *other == container).map(|(_, goal)| goal);
    Ok((container.map(Into::into), goals.collect()))
}

/// The count at which this usage meets every target.
fn settled(cores: f64, goals: &[Goal], pod: &PodCpu) -> i32 {
    let millicores = (cores * 1e9).round() / 1e6;
    let pods = |goal: &Goal| match *goal {
        Goal::Utilization(percent) => millicores * 100.0 / (pod.request as f64 * f64::from(percent)),
        Goal::Average(each) => millicores / each as f64,
    };
    goals.iter().map(|goal| pods(goal).ceil() as i32).max().unwrap_or(1)
}
