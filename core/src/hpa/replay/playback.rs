//! A workload under its autoscaler: from each proposal to the pods that follow from it, by the rules of `hpa.decide`.

use std::collections::VecDeque;

use super::signal::Pods;
use crate::hpa::ScaleHistory;
use crate::hpa::kubernetes::rules::{Recent, Rules};
use crate::kube::{Duration, Time};

/// Times are nanoseconds since the start of the series.
pub(in crate::hpa) struct Playback<'a> {
    rules: &'a Rules<'a>,
    lag: i64,
    pub(in crate::hpa) pods: Pods,
    /// When pods will be ready, and how many, soonest first.
    starting: VecDeque<(i64, i32)>,
    /// Of the recommendations.
    pub(in crate::hpa) highest: SlidingMax<i32>,
    /// Of the negated recommendations.
    pub(in crate::hpa) lowest: SlidingMax<i32>,
    /// Only its events are used.
    history: ScaleHistory,
}

impl<'a> Playback<'a> {
    /// Starts with `replicas` ready pods, which the controller sees for the first time.
    pub(in crate::hpa) fn new(rules: &'a Rules<'a>, lag: Duration, replicas: i32) -> Self {
        let [mut highest, mut lowest] = [rules.down_window, rules.up_window].map(|it| SlidingMax::new(it.nanos()));
        highest.with(0, replicas);
        lowest.with(0, -replicas);
        let (pods, history) = (Pods { replicas, ready: replicas }, ScaleHistory::default());
        Self { rules, lag: lag.nanos(), pods, starting: VecDeque::new(), highest, lowest, history }
    }

    pub(in crate::hpa) fn next_arrival(&self) -> Option<i64> {
        self.starting.front().map(|(due, _)| *due)
    }

    pub(in crate::hpa) fn admit(&mut self, now: i64) {
        while let Some((_, pods)) = self.starting.pop_front_if(|(due, _)| *due <= now) {
            self.pods.ready += pods;
        }
    }

    /// One pass of the controller whose metrics have not failed.
    pub(in crate::hpa) fn pass(&mut self, now: i64, proposal: i32) {
        let current = self.pods.replicas;
        let recent = Recent { lowest: -self.lowest.with(now, -proposal), highest: self.highest.with(now, proposal) };
        // Only the ages of events matter, so any origin will do.
        let time = Time::from_unix(Duration::from_nanos(now).whole_secs());
        let desired = self.rules.scale(current, recent, &self.history, time).desired;
        if desired != current {
            self.rules.remember(current, desired, &mut self.history, time);
            self.resize(now, desired);
        }
    }

    /// Pods that are still starting are the first to go, the newest first.
    fn resize(&mut self, now: i64, desired: i32) {
        let mut surplus = self.pods.replicas - desired;
        if surplus < 0 {
            self.starting.push_back((now.saturating_add(self.lag), -surplus));
        }
        while surplus > 0
            && let Some((due, pods)) = self.starting.pop_back()
        {
            if pods > surplus {
                self.starting.push_back((due, pods - surplus));
            }
            surplus -= pods;
        }
        self.pods = Pods { replicas: desired, ready: self.pods.ready.min(desired) };
    }
}

/// The greatest value of a window of time, in constant time a step however long the window is.
pub(in crate::hpa) struct SlidingMax<T> {
    window: i64,
    /// Times rise and values fall from front to back.
    candidates: VecDeque<(i64, T)>,
}

impl<T: Copy + Ord> SlidingMax<T> {
    pub(in crate::hpa) fn new(window: i64) -> Self {
        Self { window, candidates: VecDeque::new() }
    }

    /// Adds a value, and gives the greatest.
    pub(in crate::hpa) fn with(&mut self, now: i64, value: T) -> T {
        while self.candidates.pop_front_if(|(time, _)| now - *time >= self.window).is_some() {}
        while self.candidates.pop_back_if(|(_, older)| *older <= value).is_some() {}
        self.candidates.push_back((now, value));
        self.greatest().unwrap_or(value)
    }

    /// As it was when the last value was added.
    pub(in crate::hpa) fn greatest(&self) -> Option<T> {
        self.candidates.front().map(|(_, greatest)| *greatest)
    }

    /// When a value of at least this was last added, if that is still remembered.
    pub(in crate::hpa) fn last_reaching(&self, least: T) -> Option<i64> {
        self.candidates.iter().take_while(|(_, value)| *value >= least).last().map(|(time, _)| *time)
    }
}
