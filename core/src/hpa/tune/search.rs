//! The cheapest candidate within a budget.
//!
//! Broadly, a higher minimum or a lower target costs more and is safer. But the dead band makes the count at the moment
//! of a spike a matter of luck, so a candidate may pass among neighbours that fail. The search therefore first traces
//! the edge of the budget by bisection, and then sifts the cheaper candidates beyond it, the nearest first, until its
//! work is spent. Work is counted in steps and not in time, so every surface gives the same answer.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::iter::successors;
use std::ops::RangeInclusive;

use super::course::Candidate;
use super::price::{Prices, Profile};
use super::trial::{Budget, Outcome, Trials};

/// One walk along the edge.
#[derive(Clone, Copy)]
struct Trace {
    /// The ratio of one target to the next.
    spacing: f64,
    /// It follows the edge up to this multiple of the best cost, so as to know what is near it.
    reach: f64,
    /// It stops bisecting at this ratio of costs.
    precision: f64,
}

const COARSE: Trace = Trace { spacing: 1.3, reach: 1.0, precision: 1.02 };
const QUICK: Trace = Trace { spacing: 1.06, reach: 1.0, precision: 1.005 };
const FINE: Trace = Trace { spacing: 1.06, reach: 1.08, precision: 1.008 };

/// Sifting is for clear gains first, and then for those that an estimate may hide. Each is a share of the best cost.
const CLEAR_GAIN: f64 = 0.995;
const SLIGHT_GAIN: f64 = 1.005;
/// Each failure at one target puts its next candidate this much further off, since neighbours often fail alike.
const FATIGUE: f64 = 0.003;

pub(super) struct Search<'a> {
    trials: &'a Trials<'a>,
    mins: RangeInclusive<i32>,
    targets: RangeInclusive<i32>,
    prices: Prices,
    /// Every run that went to the end.
    whole: BTreeMap<Candidate, Outcome>,
    /// The runs that were stopped. Budgets only shrink, so they stay over.
    stopped: BTreeSet<Candidate>,
    budget: Budget,
    /// The runs within the budget, and the cheapest of them.
    passed: Vec<Candidate>,
    best: Option<Outcome>,
    /// The count of steps at which it stops.
    deadline: u64,
}

impl<'a> Search<'a> {
    pub(super) fn new(trials: &'a Trials<'a>, min: i32, targets: RangeInclusive<i32>) -> Self {
        let (mins, (prices, whole, stopped, budget, passed, best, deadline)) =
            (min..=trials.course.rules.max, Default::default());
        Self { trials, mins, targets, prices, whole, stopped, budget, passed, best, deadline }
    }

    /// A good candidate from the edge alone. Each budget must limit the same kinds of harm as the one before, and be no
    /// larger. `None` if even the maximum throughout is over it.
    pub(super) fn quickly(&mut self, budget: Budget, work: u64) -> Option<Outcome> {
        self.begin(budget, work)?;
        self.trace(COARSE);
        self.trace(QUICK);
        self.best
    }

    /// As [`Self::quickly`], with the sifting. If the work allows, it tries every candidate.
    pub(super) fn thoroughly(&mut self, budget: Budget, work: u64) -> Option<Outcome> {
        self.begin(budget, work)?;
        self.trace(COARSE);
        self.trace(FINE);
        let (spent, runs) = (self.trials.course.steps(), (self.whole.len() + self.stopped.len()) as u64);
        let candidates = [&self.mins, &self.targets].map(|range| u64::from(range.end().abs_diff(*range.start())) + 1);
        let fits = candidates.into_iter().fold(spent / runs.max(1), u64::saturating_mul) < work / 4;
        let deadline = self.deadline;
        for (share, spared) in
            [(CLEAR_GAIN, work / 5), (SLIGHT_GAIN, 0)].into_iter().chain(fits.then_some((f64::MAX, 0)))
        {
            self.deadline = deadline - spared;
            self.sift(share);
        }
        self.best
    }

    /// The cheapest of all runs so far that is within a budget.
    pub(super) fn cheapest_within(&self, budget: Budget) -> Option<Outcome> {
        self.whole.values().filter(|outcome| outcome.is_within(budget)).min_by_key(|it| it.pod_seconds).copied()
    }

    fn begin(&mut self, budget: Budget, work: u64) -> Option<()> {
        (self.budget, self.deadline, self.best) =
            (budget, self.trials.course.steps() + work, self.cheapest_within(budget));
        self.passed = self.whole.values().filter(|outcome| outcome.is_within(budget)).map(|it| it.candidate).collect();
        self.passes(Candidate { target: *self.targets.end(), min: *self.mins.end() }).then_some(())
    }

    fn has_time(&self) -> bool {
        self.trials.course.steps() < self.deadline
    }

    /// From the highest down, each the one before over `spacing`.
    fn targets(&self, spacing: f64) -> impl Iterator<Item = i32> + use<> {
        let next = move |target: &i32| Some(((f64::from(*target) / spacing).round() as i32).min(target - 1));
        let lowest = *self.targets.start();
        successors(Some(*self.targets.end()), next).take_while(move |target| *target >= lowest)
    }

    fn trace(&mut self, Trace { spacing, reach, precision }: Trace) {
        for target in self.targets(spacing) {
            if !self.has_time() {
                return;
            }
            self.profile(target);
            // Lower targets only cost more, once this one is too dear or needs no higher minimum than the lowest.
            match self.dearest(target, reach) {
                Some(min) if !self.passes(Candidate { target, min }) => {}
                Some(min) if self.descend(Candidate { target, min }, precision) > *self.mins.start() => {}
                _ => return,
            }
        }
    }

    /// From a candidate that passes, gives the lowest minimum that is found to pass too.
    fn descend(&mut self, Candidate { target, min: mut high }: Candidate, precision: f64) -> i32 {
        let mut low = *self.mins.start();
        if self.passes(Candidate { target, min: low }) {
            return low;
        }
        while high - low > 1 && self.has_time() && self.price(target, high) > self.price(target, low) * precision {
            let middle = low.midpoint(high);
            *(if self.passes(Candidate { target, min: middle }) { &mut high } else { &mut low }) = middle;
        }
        high
    }

    /// Tries the candidates that cost less than this share of the best, for each target from the highest minimum down.
    fn sift(&mut self, share: f64) {
        // Beyond a thousand percent, the next target differs by less than a thousandth.
        let firsts =
            self.targets(1.0005).filter_map(|target| Some(Candidate { target, min: self.dearest(target, share)? }));
        let mut queue: BinaryHeap<_> = firsts.map(|first| self.ranked(first, 0)).collect();
        while let Some((_, candidate, mut failures)) = queue.pop().filter(|_| self.has_time()) {
            let Candidate { target, mut min } = candidate;
            self.profile(target);
            let best = self.best.map(|best| best.pod_seconds);
            if !self.is_cheaper(target, min, share) {
                min = self.dearest(target, share).map_or(0, |dearest| dearest.min(min - 1));
            } else if self.passes(candidate) && self.best.map(|best| best.pod_seconds) < best {
                self.descend(candidate, 1.0);
                (min, failures) = (min - 1, 0);
            } else {
                (min, failures) = (min - 1, failures + 1);
            }
            queue.extend(self.mins.contains(&min).then(|| self.ranked(Candidate { target, min }, failures)));
        }
    }

    /// By how much a candidate's minimum would have to rise, or its target to fall, to be as safe as one that passed.
    fn ranked(&self, candidate: Candidate, failures: u32) -> (Reverse<u64>, Candidate, u32) {
        // One pod more or less is a small step, however few there are.
        let pods = |it: &Candidate| f64::from(it.min) + 4.0;
        let gap = |safe: &Candidate| {
            (pods(safe) / pods(&candidate)).max(f64::from(candidate.target) / f64::from(safe.target))
        };
        self.trials.course.spend(2 * self.passed.len());
        let gap = self.passed.iter().map(gap).fold(f64::MAX, f64::min).max(1.0) + FATIGUE * f64::from(failures);
        (Reverse((gap * 1e6) as u64), candidate, failures)
    }

    fn price(&self, target: i32, min: i32) -> f64 {
        self.trials.course.spend(self.prices.steps());
        self.prices.estimate(Candidate { target, min }, *self.mins.end())
    }

    fn is_cheaper(&self, target: i32, min: i32, share: f64) -> bool {
        self.best.is_none_or(|best| self.price(target, min) < best.pod_seconds as f64 * share)
    }

    /// The highest minimum that costs less than this share of the best.
    fn dearest(&self, target: i32, share: f64) -> Option<i32> {
        let mut low = Some(*self.mins.start()).filter(|min| self.is_cheaper(target, *min, share))?;
        let mut high = *self.mins.end() + 1;
        while high - low > 1 {
            let middle = low.midpoint(high);
            *(if self.is_cheaper(target, middle, share) { &mut low } else { &mut high }) = middle;
        }
        Some(low)
    }

    /// Makes sure that candidates with this target can be priced.
    fn profile(&mut self, target: i32) {
        if !self.prices.covers(target) {
            let mut seconds = vec![0; *self.mins.end() as usize + 1];
            let paid = |count: i32, time: i64| seconds.get_mut(count as usize).into_iter().for_each(|sum| *sum += time);
            let outcome = self.trials.whole(self.budget, Candidate { target, min: *self.mins.start() }, paid);
            self.trials.course.spend(seconds.len());
            self.prices.add_profile(target, Profile::new(&seconds));
            self.keep(outcome);
        }
    }

    fn passes(&mut self, candidate: Candidate) -> bool {
        let below = self.whole.range(Candidate { min: 0, ..candidate }..=candidate).next_back();
        if let Some((_, same)) = below.filter(|(_, lower)| candidate.min <= lower.fewest) {
            return same.is_within(self.budget);
        }
        let outcome =
            (!self.stopped.contains(&candidate)).then(|| self.trials.within(self.budget, candidate)).flatten();
        match outcome {
            Some(outcome) => self.keep(outcome),
            None => drop(self.stopped.insert(candidate)),
        }
        outcome.is_some()
    }

    fn keep(&mut self, outcome: Outcome) {
        self.prices.learn(&outcome, *self.mins.end());
        self.whole.insert(outcome.candidate, outcome);
        if outcome.is_within(self.budget) {
            self.passed.push(outcome.candidate);
            self.best = self.best.into_iter().chain([outcome]).min_by_key(|it| it.pod_seconds);
        }
    }
}
