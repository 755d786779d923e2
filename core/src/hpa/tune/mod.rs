//! `hpa.tune`: the cheapest autoscaler within a budget, by the rules of `hpa.replay`.
//!
//! `search` picks the candidates, and `price` guesses what they cost. `trial` holds one against the budget while `course`
//! replays it, which is quick because `calm` finds the passes that change nothing.

mod calm;
mod course;
mod cpu;
mod explain;
mod need;
mod price;
mod search;
#[cfg(test)]
mod tests;
mod trial;
mod types;

use std::ops::RangeInclusive;

use course::{Candidate, Course};
use cpu::CpuTarget;
use need::Need;
use search::Search;
use trial::{Budget, Outcome, Trials};
pub use types::{DecidingMoment, TradeOff, TuneRequest, Tuning};

use super::advice::{Case, Config};
use super::kubernetes::explain::rounded;
use super::kubernetes::rules::Rules;
use super::replay::{Stage, minutes};
use super::{Fallback, FallbackReason, Replay, Settings, UsageWarning};
use crate::kube::Duration;
use crate::{Error, ErrorCode, Result, limits};

/// Steps for each pass of a replay: for the answer, for each other budget, and for the weeks before the last.
/// A plain replay takes about as long as 35.
const WORK: u64 = 400;
const TRADE_OFF_WORK: u64 = 20;
const HOLDOUT_WORK: u64 = 50;
/// A shorter history gets the work of one this long, since luck counts for more in it.
const LEAST_PASSES: u64 = 120_000;

/// The most thousandths of a core that a pod may have, so that the arithmetic fits 64 bits.
const LARGEST_POD: i64 = 1_000_000_000;

/// Finds the minimum and the CPU target with the fewest pod-hours whose replay stays within the budget.
///
/// ```
/// use reckon_core::hpa::{AdviseRequest, Series, TuneRequest, tune};
/// use reckon_core::plan::Target;
///
/// let web = r#"{
///     "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"namespace": "shop", "name": "web"},
///     "spec": {"replicas": 20, "template": {"spec": {"containers": [{"resources": {"limits": {"cpu": "1"}}}]}}}
/// }"#;
/// // Two cores for an hour, but twelve for one minute of it.
/// let cores = (0..60).map(|minute| Some(if minute == 30 { 12.0 } else { 2.0 })).collect();
/// let usage = Series::new("2027-01-05T20:00:00Z".parse()?, "1m".parse()?, cores);
/// let mut request = AdviseRequest::new(Target::new("shop", "web"), vec![web.parse()?], usage, "2m".parse()?);
/// request.settings.window = "1h".parse()?;
///
/// let strict = tune(&TuneRequest::new(request.clone(), Some("0s".parse()?), None))?;
/// assert_eq!(strict.decided_by.map(|moment| moment.cores), Some(12.0));
/// let lenient = tune(&TuneRequest::new(request, Some("1m".parse()?), None))?;
/// assert_eq!((lenient.min, lenient.replay.minutes_short), (3, 1.0));
/// assert!(lenient.replay.pod_hours < strict.replay.pod_hours / 3.0);
/// # Ok::<(), reckon_core::Error>(())
/// ```
pub fn tune(request: &TuneRequest) -> Result<Tuning> {
    let (budget, settings) = (budget_of(request)?, &request.settings);
    Case::open(&request.clone().without_budget(), |case, mut remarks| {
        let space = Space::new(case, settings)?;
        let found = match case.coverage.shortfall(settings).or_else(|| empty_range(settings)) {
            Some(fallback) => Err(fallback),
            None => space.on(case.stage, |trials| space.answer(trials, budget))?,
        };
        let Candidate { min, target } = found.as_ref().map_or(space.at_max(), |found| found.candidate);
        let verdict = case.judge(Config { min, max: case.max, target }, found.is_ok(), &mut remarks)?;
        let holdout = match &found {
            Ok(_) => {
                remarks.notes.extend((min == case.floor.replicas).then(|| case.floor.note.clone()));
                remarks.warnings.extend(unlimited_red_line(request, &verdict.replay));
                let week = 7.0 * 24.0 * 3600.0 / case.stage.history.length().as_secs_f64();
                // A search spends its whole budget, so a week often has more than its share by chance.
                let tolerated = share_of(budget, 2.0 * week).map(|allowed| allowed.map(minutes));
                case.hold_out(
                    |earlier| space.quick_answer(earlier, share_of(budget, 1.0 - week)),
                    tolerated,
                    &mut remarks,
                )?
            }
            Err(fallback) => {
                if fallback.reason == FallbackReason::MaxTooLow {
                    case.warn_of_low_maximum(&mut remarks);
                }
                None
            }
        };
        let (decided_by, trade_off) =
            found.as_ref().map(|it| (it.decided_by.clone(), it.trade_off.clone())).unwrap_or_default();
        Ok(Tuning {
            workload: verdict.replay.workload.clone(),
            min,
            max: case.max,
            target,
            savings_percent: verdict.savings_percent,
            fallback: found.err(),
            real_samples_percent: case.coverage.real,
            autoscaler: verdict.autoscaler,
            replay: verdict.replay,
            today: verdict.today,
            holdout,
            decided_by,
            trade_off,
            notes: remarks.notes,
            warnings: remarks.warnings,
        })
    })
}

fn budget_of(request: &TuneRequest) -> Result<Budget> {
    for (field, allowed) in [("allowShort", request.allow_short), ("allowOverRedLine", request.allow_over_red_line)] {
        if let Some(allowed) = allowed.filter(|allowed| *allowed < Duration::ZERO) {
            return Err(Error::invalid(format!("must not be negative, got {allowed}")).at(field));
        }
    }
    match [request.allow_short, request.allow_over_red_line] {
        [None, None] => Err(Error::invalid("is required, unless there is an allowOverRedLine").at("allowShort")),
        budget => Ok(budget.map(|allowed| allowed.map(Duration::nanos))),
    }
}

fn share_of(budget: Budget, share: f64) -> Budget {
    budget.map(|allowed| allowed.map(|nanos| (nanos as f64 * share) as i64))
}

/// With only `allowShort`, the cheapest answer runs its pods nearly full.
fn unlimited_red_line(request: &TuneRequest, replay: &Replay) -> Option<UsageWarning> {
    let share = replay.minutes_over_red_line / minutes((replay.end - replay.start).nanos());
    let message = "usage would be over the red line for more than a tenth of the time; a budget for that buys headroom";
    (request.allow_over_red_line.is_none() && share > 0.1).then(|| UsageWarning::new("OftenOverRedLine", message))
}

fn empty_range(&Settings { min_target, max_target, .. }: &Settings) -> Option<Fallback> {
    let message = format!("minTarget {min_target} is above maxTarget {max_target}");
    (min_target > max_target).then_some(Fallback { reason: FallbackReason::NothingToTry, message })
}

/// The candidates of one case.
struct Space<'a> {
    case: &'a Case<'a>,
    targets: RangeInclusive<i32>,
    /// Of targets that cost the same, the nearest to this is taken. With it, scaling up starts at the red line.
    preferred: i32,
}

struct Found {
    candidate: Candidate,
    decided_by: Option<DecidingMoment>,
    trade_off: Vec<TradeOff>,
}

impl<'a> Space<'a> {
    fn new(case: &'a Case<'a>, settings: &Settings) -> Result<Self> {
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

    fn at_max(&self) -> Candidate {
        Candidate { min: self.case.max, target: self.preferred }
    }

    /// Sets up the trials of a stage, and lends them to `work`.
    fn on<T>(&self, stage: &Stage<'_>, work: impl FnOnce(&Trials<'_>) -> T) -> Result<T> {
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

    fn answer(&self, trials: &Trials<'_>, budget: Budget) -> Result<Found, Fallback> {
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
                "even with the maximum of {} throughout, usage is above capacity for {short} min and over the red line for {over} min",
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

    fn quick_answer(&self, stage: &Stage<'_>, budget: Budget) -> Result<Option<Config>> {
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
