//! What a candidate would cost, told from a few whole runs. It only orders the search: every answer is replayed.

use std::collections::BTreeMap;

use super::course::Candidate;
use super::trial::Outcome;

/// A profile speaks for targets that are this near to its own, as a ratio.
const REACH: f64 = 1.06;
/// The error of one estimate speaks for candidates that are this near, in minimum and target together.
const CORRECTION_REACH: f64 = 1.25;

#[derive(Default)]
pub(super) struct Prices {
    /// By target.
    profiles: BTreeMap<i32, Profile>,
    /// Whole runs, each with its real cost over its profile's estimate.
    corrections: Vec<(Candidate, f64)>,
}

/// The time that a run with the lowest minimum spent at each count. A higher minimum lifts the counts below it.
pub(super) struct Profile {
    /// For each count in order: the count, and the seconds and the pod-seconds at the lower ones.
    below: Vec<(i32, i64, i64)>,
}

impl Profile {
    /// From the seconds at each count from 0 on.
    pub(super) fn new(seconds: &[i64]) -> Self {
        let (mut below, mut time, mut cost) = (Vec::new(), 0, 0);
        for (count, seconds) in (0..).zip(seconds).filter(|(_, seconds)| **seconds > 0) {
            below.push((count, time, cost));
            (time, cost) = (time + seconds, cost + seconds * i64::from(count));
        }
        below.push((i32::MAX, time, cost));
        Self { below }
    }

    /// With each count multiplied by `scale`, and then held between the bounds.
    fn cost(&self, scale: f64, min: i32, max: i32) -> f64 {
        let below = |bound: f64| {
            let found = self.below.get(self.below.partition_point(|(count, ..)| f64::from(*count) * scale < bound));
            found.or(self.below.last()).map_or((0.0, 0.0), |(_, time, cost)| (*time as f64, *cost as f64))
        };
        let (min, max) = (f64::from(min), f64::from(max));
        let [low, high, all] = [min, max, f64::INFINITY].map(below);
        low.0 * min + (high.1 - low.1) * scale + (all.0 - high.0) * max
    }
}

impl Prices {
    pub(super) fn covers(&self, target: i32) -> bool {
        self.nearest(target).is_some_and(|(known, _)| apart(known, target) <= REACH)
    }

    pub(super) fn add_profile(&mut self, target: i32, profile: Profile) {
        self.profiles.insert(target, profile);
    }

    pub(super) fn learn(&mut self, outcome: &Outcome, max: i32) {
        if self.covers(outcome.candidate.target) {
            let error = outcome.pod_seconds as f64 / self.uncorrected(outcome.candidate, max);
            self.corrections.push((outcome.candidate, error));
        }
    }

    /// The work of one estimate.
    pub(super) fn steps(&self) -> usize {
        40 + 2 * self.corrections.len()
    }

    /// In pod-seconds.
    pub(super) fn estimate(&self, candidate: Candidate, max: i32) -> f64 {
        let distance = |it: &Candidate| apart(it.target, candidate.target) * apart(it.min, candidate.min);
        let nearest =
            self.corrections.iter().map(|(it, error)| (distance(it), error)).min_by(|a, b| a.0.total_cmp(&b.0));
        self.uncorrected(candidate, max) * nearest.filter(|it| it.0 < CORRECTION_REACH).map_or(1.0, |it| *it.1)
    }

    fn uncorrected(&self, Candidate { target, min }: Candidate, max: i32) -> f64 {
        self.nearest(target)
            .map_or(0.0, |(known, profile)| profile.cost(f64::from(known) / f64::from(target), min, max))
    }

    fn nearest(&self, target: i32) -> Option<(i32, &Profile)> {
        let sides = self.profiles.range(..target).next_back().into_iter().chain(self.profiles.range(target..).next());
        sides.map(|(known, profile)| (*known, profile)).min_by(|a, b| apart(a.0, target).total_cmp(&apart(b.0, target)))
    }
}

/// The larger over the smaller.
fn apart(a: i32, b: i32) -> f64 {
    f64::from(a.max(b)) / f64::from(a.min(b))
}
