//! One candidate against a budget.

use super::course::{Candidate, Course};
use super::need::Need;

/// Nanoseconds short of capacity, and over the red line.
pub(super) type Harm = [i64; 2];

/// The harm that is allowed. `None` is not limited, and then not counted.
pub(super) type Budget = [Option<i64>; 2];

const SECOND: i64 = 1_000_000_000;

/// A course, and what its samples need for each kind of [`Harm`].
pub(super) struct Trials<'a> {
    pub(super) course: Course<'a>,
    pub(super) needs: [Need; 2],
}

/// What a candidate did over the whole course.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Outcome {
    pub(super) candidate: Candidate,
    pub(super) pod_seconds: i64,
    pub(super) harm: Harm,
    /// Any minimum up to this gives the same run.
    pub(super) fewest: i32,
}

impl Trials<'_> {
    /// `None` as soon as it is over the budget.
    pub(super) fn within(&self, budget: Budget, candidate: Candidate) -> Option<Outcome> {
        Some(self.run(candidate, budget, budget, |_, _| ())).filter(|outcome| outcome.is_within(budget))
    }

    /// Runs to the end, and counts the harm that `counted` limits. `paid` hears of replicas and their seconds.
    pub(super) fn whole(&self, counted: Budget, candidate: Candidate, paid: impl FnMut(i32, i64)) -> Outcome {
        self.run(candidate, counted, [None; 2], paid)
    }

    /// Runs to the end, and counts all harm.
    pub(super) fn measured(&self, candidate: Candidate) -> Outcome {
        self.whole([Some(0); 2], candidate, |_, _| ())
    }

    /// The fewest ready pods during each sample.
    pub(super) fn fewest_ready(&self, candidate: Candidate) -> Vec<i32> {
        let ([need, _], mut ready) = (&self.needs, Vec::new());
        self.course.run(candidate, |time, pods| {
            let samples = need.samples(&time);
            ready.get_mut(samples.start).into_iter().for_each(|shared| *shared = pods.ready.min(*shared));
            ready.resize(samples.end, pods.ready);
            true
        });
        ready
    }

    fn run(&self, candidate: Candidate, counted: Budget, budget: Budget, mut paid: impl FnMut(i32, i64)) -> Outcome {
        let mut outcome = Outcome { candidate, pod_seconds: 0, harm: [0; 2], fewest: i32::MAX };
        self.course.run(candidate, |time, pods| {
            // Replicas change only at whole seconds, so what is cut off here is made up by the next stretch.
            let seconds = time.end / SECOND - time.start / SECOND;
            outcome.pod_seconds += seconds * i64::from(pods.replicas);
            outcome.fewest = outcome.fewest.min(pods.replicas);
            paid(pods.replicas, seconds);
            for ((harm, need), _) in outcome.harm.iter_mut().zip(&self.needs).zip(counted).filter(|it| it.1.is_some()) {
                *harm += need.time_above(pods.ready, &time);
            }
            outcome.is_within(budget)
        });
        outcome
    }
}

impl Outcome {
    pub(super) fn is_within(&self, budget: Budget) -> bool {
        self.harm.iter().zip(budget).all(|(harm, allowed)| allowed.is_none_or(|allowed| *harm <= allowed))
    }
}
