//! A workload and its history, on which one autoscaler after another can be played.

use super::capacity::Capacity;
use super::playback::Playback;
use super::signal::{SYNC_PERIOD, Signal, largest};
use super::signals::Signals;
use super::{History, Replay, ReplayTimeline};
use crate::hpa::kubernetes::rules::Rules;
use crate::hpa::model::{check_factor, check_lag};
use crate::hpa::warning::distinct;
use crate::hpa::workload::{PodModel, Scaler, Sizes};
use crate::hpa::{DecisionSettings, UsageWarning};
use crate::kube::error::At;
use crate::kube::{Duration, Reference};
use crate::{Error, Result, limits};

/// What a request says of the cluster.
#[derive(Clone, Copy)]
pub(in crate::hpa) struct Conditions<'a> {
    pub(in crate::hpa) lag: Duration,
    pub(in crate::hpa) red_line: f64,
    pub(in crate::hpa) settings: &'a DecisionSettings,
}

impl<'a> Conditions<'a> {
    /// Also checks that the history is not too long to replay.
    pub(in crate::hpa) fn new(
        history: &History,
        lag: Duration,
        red_line: f64,
        settings: &'a DecisionSettings,
    ) -> Result<Self> {
        check_lag(lag).at("lag")?;
        check_factor(red_line).at("redLine")?;
        if history.passes() > limits::REPLAY_PASSES {
            return Err(Error::over_limit(limits::REPLAY_PASSES, "passes of 15 seconds").at("usage"));
        }
        Ok(Self { lag, red_line, settings })
    }
}

pub(in crate::hpa) struct Stage<'a> {
    workload: &'a Reference,
    pub(in crate::hpa) pod: &'a PodModel<'a>,
    pub(in crate::hpa) cpu: &'a Sizes,
    /// The container that the CPU target is on, if not the whole pod.
    pub(in crate::hpa) measured: Option<&'a str>,
    pub(in crate::hpa) history: &'a History,
    pub(in crate::hpa) conditions: Conditions<'a>,
    pub(in crate::hpa) capacity: Capacity<'a>,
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

impl<'a> Stage<'a> {
    pub(in crate::hpa) fn new(
        workload: &'a Reference,
        pod: &'a PodModel<'a>,
        cpu: &'a Sizes,
        measured: Option<&'a str>,
        history: &'a History,
        conditions: Conditions<'a>,
    ) -> Result<Self> {
        let capacity = Capacity::new(history, pod, cpu, measured)?;
        Ok(Self { workload, pod, cpu, measured, history, conditions, capacity })
    }

    /// The same workload with a part of its history.
    pub(in crate::hpa) fn with<'h>(&self, history: &'h History) -> Result<Stage<'h>>
    where
        'a: 'h,
    {
        Stage::new(self.workload, self.pod, self.cpu, self.measured, history, self.conditions)
    }

    /// The pods that each sample fills.
    pub(in crate::hpa) fn loads(&self) -> impl Iterator<Item = Option<f64>> {
        let samples = self.history.usage.values.iter().enumerate();
        samples.map(|(sample, cores)| cores.map(|cores| cores / self.capacity.cores(sample, 1)))
    }

    /// For each sample, the fewest ready pods that keep it at or under this share of their capacity, by the very
    /// comparison that a replay makes. For more than `max`, any number above it.
    pub(in crate::hpa) fn needs(&self, line: f64, max: i32) -> Vec<i32> {
        let need = |(sample, cores): (usize, &Option<f64>)| {
            let is_above = |pods: i32| cores.is_some_and(|cores| cores > self.capacity.cores(sample, pods) * line);
            let nearly = ((cores.unwrap_or(0.0) / (self.capacity.cores(sample, 1) * line)) as i32).min(max);
            nearly + i32::from(is_above(nearly)) + i32::from(is_above(nearly + 1))
        };
        self.history.usage.values.iter().enumerate().map(need).collect()
    }

    /// Without `replicas` it starts with as many as the first readings call for.
    pub(in crate::hpa) fn play(
        &self,
        scaler: &Scaler,
        signals: &Signals,
        replicas: Option<i32>,
        timeline: bool,
    ) -> Replay {
        let (rules, usage) = (Rules::new(&scaler.spec, self.conditions.settings), &self.history.usage);
        let settled = || signals.all.iter().map(|it| it.aim.settled(&it.readings)).max().unwrap_or(0);
        let totals =
            self.run(&rules, &signals.all, replicas.unwrap_or_else(settled).max(rules.min).min(rules.max), timeline);

        let (fewest_replicas, most_replicas) = totals.range.unwrap_or_default();
        let Totals { replicas, capacity, .. } = totals;
        let of_samples = UsageWarning::of_samples(usage);
        let Self { history, cpu, capacity: Capacity { warnings: of_capacity, .. }, .. } = self;
        Replay {
            workload: self.workload.clone(),
            start: usage.start,
            end: usage.start + history.length(),
            pod_hours: totals.pod_time as f64 / 3600e9,
            minutes_short: minutes(totals.short),
            minutes_over_red_line: minutes(totals.over_red_line),
            minutes_at_max: minutes(totals.at_max),
            minutes_unknown: minutes(totals.unknown),
            direction_changes: totals.direction_changes,
            fewest_replicas,
            most_replicas,
            red_line: self.conditions.red_line,
            notes: distinct([&history.notes, &cpu.notes, &signals.notes]),
            warnings: distinct([
                &of_samples,
                &history.warnings,
                &scaler.warnings,
                &signals.warnings,
                &cpu.warnings,
                of_capacity,
            ]),
            distance: None,
            timeline: timeline.then(|| ReplayTimeline { usage: usage.clone(), replicas, capacity }),
        }
    }

    /// Walks from one change to the next: a new sample, a pass, or a pod that becomes ready.
    fn run(&self, rules: &Rules<'_>, signals: &[Signal], replicas: i32, timeline: bool) -> Totals {
        let (usage, Conditions { lag, red_line, .. }) = (&self.history.usage, self.conditions);
        let (mut playback, mut totals) = (Playback::new(rules, lag, replicas), Totals::default());
        let (mut now, mut pass, mut next_pass) = (0, 0, 0);
        for (index, &sample) in usage.values.iter().enumerate() {
            let (end, mut least) = (now + usage.step.nanos(), f64::INFINITY);
            while now < end {
                playback.admit(now);
                if now == next_pass {
                    let before = playback.pods;
                    let proposals = signals.iter().map(|signal| signal.propose(pass, before, rules.dead_band));
                    if let Some(proposal) = largest(proposals, before.replicas) {
                        playback.pass(now, proposal);
                    }
                    totals.count_move(before.replicas, playback.pods.replicas);
                    playback.admit(now);
                    (pass, next_pass) = (pass + 1, next_pass + SYNC_PERIOD.nanos());
                }
                let until = end.min(next_pass).min(playback.next_arrival().unwrap_or(end));
                let (span, capacity) = (until - now, self.capacity.cores(index, playback.pods.ready));
                let during = |holds: bool| if holds { span } else { 0 };
                totals.pod_time += i128::from(span) * i128::from(playback.pods.replicas);
                totals.short += during(sample.is_some_and(|cores| cores > capacity));
                totals.over_red_line += during(sample.is_some_and(|cores| cores > capacity * red_line));
                totals.at_max += during(playback.pods.replicas == rules.max);
                totals.unknown += during(sample.is_none());
                (now, least) = (until, least.min(capacity));
            }
            if timeline {
                totals.replicas.push(playback.pods.replicas);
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

pub(in crate::hpa) fn minutes(nanos: i64) -> f64 {
    Duration::from_nanos(nanos).as_secs_f64() / 60.0
}
