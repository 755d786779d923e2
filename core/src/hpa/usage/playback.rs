//! A workload under its autoscaler, pass by pass. It uses the arithmetic of `hpa.decide`, on pods that are all alike.

use std::collections::VecDeque;

use super::workload::PodCpu;
use crate::hpa::ScaleHistory;
use crate::hpa::kubernetes::ratio::{Goal, Group, Tally};
use crate::hpa::kubernetes::rules::{Recent, Rules};
use crate::kube::{Duration, Time};

/// Times are nanoseconds since the start of the series.
pub(super) struct Playback<'a> {
    rules: &'a Rules<'a>,
    goals: &'a [Goal],
    pod: &'a PodCpu,
    lag: i64,
    pub(super) replicas: i32,
    pub(super) ready: i32,
    /// When pods will be ready, and how many, soonest first.
    starting: VecDeque<(i64, i32)>,
    highest: SlidingMax,
    /// Of the negated recommendations.
    lowest: SlidingMax,
    /// Only its events are used.
    history: ScaleHistory,
}

impl<'a> Playback<'a> {
    /// Starts with `replicas` ready pods, which the controller sees for the first time.
    pub(super) fn new(rules: &'a Rules<'a>, goals: &'a [Goal], pod: &'a PodCpu, lag: Duration, replicas: i32) -> Self {
        Self {
            rules,
            goals,
            pod,
            lag: lag.nanos(),
            replicas,
            ready: replicas,
            starting: VecDeque::new(),
            highest: SlidingMax::new(rules.down_window, replicas),
            lowest: SlidingMax::new(rules.up_window, -replicas),
            history: ScaleHistory::default(),
        }
    }

    pub(super) fn next_arrival(&self) -> Option<i64> {
        self.starting.front().map(|(due, _)| *due)
    }

    pub(super) fn admit(&mut self, now: i64) {
        while let Some((_, pods)) = self.starting.pop_front_if(|(due, _)| *due <= now) {
            self.ready += pods;
        }
    }

    /// One pass of the controller, while all pods together are asked for `cores`.
    pub(super) fn pass(&mut self, now: i64, cores: f64) {
        let (current, request) = (self.replicas, self.pod.request.into());
        let tally = Tally {
            ready: Group::of(self.ready.unsigned_abs(), self.usage_of_one(cores), request),
            unready: Group::of(current.abs_diff(self.ready), 0, request),
            ..Tally::default()
        };
        let proposals = self.goals.iter().filter_map(|goal| tally.propose(*goal, current, self.rules.dead_band));
        let Some(proposal) = proposals.map(|proposal| proposal.replicas).max() else {
            return;
        };
        let recent = Recent { lowest: -self.lowest.with(now, -proposal), highest: self.highest.with(now, proposal) };
        // Only the ages of events matter, so any origin will do.
        let time = Time::from_unix(Duration::from_nanos(now).whole_secs());
        let desired = self.rules.scale(current, recent, &self.history, time).desired;
        self.rules.remember(current, desired, &mut self.history, time);
        self.resize(now, desired);
    }

    /// What the metrics show of a ready pod: an even share, rounded up to thousandths, and throttled at the limit.
    fn usage_of_one(&self, cores: f64) -> i128 {
        let nanocores = (cores * 1e9).round() as u64;
        let share = i128::from(nanocores.div_ceil(u64::from(self.ready.unsigned_abs().max(1)) * 1_000_000));
        if self.pod.unlimited.is_some() { share } else { share.min(self.pod.capacity.into()) }
    }

    /// Pods that are still starting are the first to go, the newest first.
    fn resize(&mut self, now: i64, desired: i32) {
        if desired > self.replicas {
            self.starting.push_back((now.saturating_add(self.lag), desired - self.replicas));
        }
        let mut surplus = self.replicas - desired;
        while surplus > 0
            && let Some((due, pods)) = self.starting.pop_back()
        {
            if pods > surplus {
                self.starting.push_back((due, pods - surplus));
            }
            surplus -= pods;
        }
        (self.replicas, self.ready) = (desired, self.ready.min(desired));
    }
}

/// The greatest value of a window of time, in constant time a step however long the window is.
struct SlidingMax {
    window: i64,
    /// Times rise and values fall from front to back.
    candidates: VecDeque<(i64, i32)>,
}

impl SlidingMax {
    fn new(window: Duration, first: i32) -> Self {
        Self { window: window.nanos(), candidates: [(0, first)].into() }
    }

    /// Adds a value, and gives the greatest.
    fn with(&mut self, now: i64, value: i32) -> i32 {
        while self.candidates.pop_front_if(|(time, _)| now - *time >= self.window).is_some() {}
        while self.candidates.pop_back_if(|(_, older)| *older <= value).is_some() {}
        self.candidates.push_back((now, value));
        self.candidates.front().map_or(value, |(_, greatest)| *greatest)
    }
}
