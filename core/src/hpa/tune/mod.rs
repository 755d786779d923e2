//! `hpa.tune`: the cheapest autoscaler within a budget, by the rules of `hpa.replay`.
//!
//! Within the `space` of a case, `search` picks the candidates and `price` guesses what they cost. `trial` holds one
//! against the budget while `course` replays it, which is quick because `calm` finds the passes that change nothing.

mod calm;
mod course;
mod cpu;
mod explain;
mod need;
mod price;
mod search;
mod space;
#[cfg(test)]
mod tests;
mod trial;
mod types;

use course::Candidate;
use space::Space;
use trial::Budget;
pub use types::{DecidingMoment, TradeOff, TuneRequest, Tuning};

use super::advice::{Case, Config};
use super::replay::minutes;
use super::{Fallback, FallbackReason, Replay, Settings, UsageWarning};
use crate::kube::Duration;
use crate::{Error, Result};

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
