//! The candidates of one case, and the searches that are run among them.

use std::ops::RangeInclusive;

use super::course::{Candidate, Course};
use super::cpu::CpuTarget;
use super::need::Need;
use super::search::Search;
use super::trial::{Budget, Outcome, Trials};
use super::{DecidingMoment, TradeOff, explain};
use crate::hpa::advice::{Case, Config};
use crate::hpa::kubernetes::explain::rounded;
use crate::hpa::kubernetes::rules::Rules;
use crate::hpa::replay::{Stage, minutes};
use crate::hpa::{Fallback, FallbackReason, Settings};
use crate::{Error, ErrorCode, Result, limits};

/// Steps for each pass of a replay: for the answer, for each other budget, and for the weeks before the last.
/// A plain replay takes about as long as 35.
pub(super) const WORK: u64 = 400;
const TRADE_OFF_WORK: u64 = 20;
const HOLDOUT_WORK: u64 = 50;
/// A shorter history gets the work of one this long, since luck counts for more in it.
const LEAST_PASSES: u64 = 120_000;

/// The most thousandths of a core that a pod may have, so that the arithmetic fits 64 bits.
const LARGEST_POD: i64 = 1_000_000_000;

pub(super) struct Space<'a> {
    pub(super) case: &'a Case<'a>,
    pub(super) targets: RangeInclusive<i32>,
    /// Of targets that cost the same, the nearest to this is taken. With it, scaling up starts at the red line.
    preferred: i32,
}

pub(super) struct Found {
    pub(super) candidate: Candidate,
    pub(super) decided_by: Option<DecidingMoment>,
    pub(super) trade_off: Vec<TradeOff>,
}

impl<'a> Space<'a> {
    pub(super) fn new(case: &'a Case<'a>, settings: &Settings) -> Result<Self> {
        let Case { stage, request, max, .. } = *case;
        let full = stage.capacity.typical(stage.measured);
        if max > limits::REPLICAS as i32 {
            let cause = format!("is over the limit of {} replicas, got {max}", limits::REPLICAS);
            return Err(Error::new(ErrorCode::LimitExceeded, cause).at("maxReplicas"));
        }
        if request.max(full) > LARGEST_POD {
            return Err(stage.pod.refuse(format!("has more than {} cores", LARGEST_POD / 1000)));
        }
        let scaler = case.scaler(Config { min: max, max, target: 1 })?;
        let dead_band = Rules::new(&scaler.spec, stage.conditions.settings).dead_band;
        let of_request = |percent: f64| (percent * full as f64 / request as f64).clamp(1.0, f64::from(i32::MAX - 1));
        // A target that throttled pods cannot exceed by more than the tolerance would never add one.
        let is_reached =
            |target| !stage.capacity.is_throttled() || CpuTarget::new(target, request, dead_band).is_reached_at(full);
        let highest = bisect(1, of_request(settings.max_target.min(100).into()) as i32 + 1, is_reached);
        let lowest = (of_request(settings.min_target.into()).ceil() as i32).min(highest);
        let preferred = (of_request(100.0 * settings.red_line / dead_band.high) as i32).clamp(lowest, highest);
        Ok(Self { case, targets: lowest..=highest, preferred })
    }

    pub(super) fn at_max(&self) -> Candidate {
        Candidate { min: self.case.max, target: self.preferred }
    }

    /// Sets up the trials of a stage, and lends them to `work`.
    pub(super) fn on<T>(&self, stage: &Stage<'_>, work: impl FnOnce(&Trials<'_>) -> T) -> Result<T> {
        let Case { max, request, .. } = *self.case;
        let scaler = self.case.scaler(Config { min: max, max, target: self.preferred })?;
        let mut signals = stage.signals(&scaler)?;
        let cpu = signals.on_cpu.map(|position| signals.all.remove(position));
        let cpu =
            cpu.ok_or_else(|| Error::invalid("has no series for the container of the CPU target").at("metrics"))?;
        let (rules, history) = (Rules::new(&scaler.spec, stage.conditions.settings), stage.history);
        let course =
            Course::new(&rules, stage.conditions.lag, (&cpu.readings, request), &signals.all, history.length().nanos());
        let needs =
            [1.0, stage.conditions.red_line].map(|line| Need::new(stage.needs(line, max), history.usage.step.nanos()));
        Ok(work(&Trials { course, needs }))
    }

    pub(super) fn answer(&self, trials: &Trials<'_>, budget: Budget) -> Result<Found, Fallback> {
        let passes = (self.case.stage.history.passes() as u64).max(LEAST_PASSES);
        let mut search = Search::new(trials, self.case.floor.replicas, self.targets.clone());
        let budgets = explain::other_budgets(budget);
        for other in &budgets {
            if *other == budget {
                search.thoroughly(budget, WORK * passes);
            } else {
                search.quickly(*other, TRADE_OFF_WORK * passes);
            }
        }
        let best = search.cheapest_within(budget).ok_or_else(|| {
            let [short, over] = trials.measured(self.at_max()).harm.map(|nanos| rounded(minutes(nanos)));
            let message = format!(
                "even with the maximum of {} throughout, usage is above capacity for {short} min and over the red line \
                 for {over} min",
                self.case.max
            );
            Fallback { reason: FallbackReason::MaxTooLow, message }
        })?;
        let best = trials.measured(self.safest_like(best, trials, budget));
        let others = budgets.iter().filter_map(|other| search.cheapest_within(*other));
        Ok(Found {
            candidate: best.candidate,
            decided_by: explain::deciding_moment(self, trials, &best, budget),
            trade_off: explain::trade_off(trials, &best, others, budget),
        })
    }

    pub(super) fn quick_answer(&self, stage: &Stage<'_>, budget: Budget) -> Result<Option<Config>> {
        self.on(stage, |trials| {
            let work = HOLDOUT_WORK * (stage.history.passes() as u64).max(LEAST_PASSES);
            let best = Search::new(trials, self.case.floor.replicas, self.targets.clone()).quickly(budget, work)?;
            let Candidate { min, target } = self.safest_like(best, trials, budget);
            Some(Config { min, max: self.case.max, target })
        })
    }

    /// Where the usage leaves the minimum or the target open, as that of an idle workload does, it is no reason for
    /// an extreme one.
    fn safest_like(&self, best: Outcome, trials: &Trials<'_>, budget: Budget) -> Candidate {
        let with = |target| {
            let outcome = trials.within(budget, Candidate { target, min: best.fewest });
            outcome.filter(|outcome| outcome.pod_seconds <= best.pod_seconds)
        };
        let (from, to) = (best.candidate.target, self.preferred);
        let moved = |steps: i32| from + steps * (to - from).signum();
        let steps = if with(to).is_some() {
            (to - from).abs()
        } else {
            bisect(0, (to - from).abs(), |it| with(moved(it)).is_some())
        };
        Candidate { target: moved(steps), min: best.fewest }
    }
}

/// The greatest number that is found to pass, from `low`, which is taken to, up to `high`, which is taken not to.
fn bisect(mut low: i32, mut high: i32, passes: impl Fn(i32) -> bool) -> i32 {
    while high - low > 1 {
        let middle = low.midpoint(high);
        *(if passes(middle) { &mut low } else { &mut high }) = middle;
    }
    low
}
