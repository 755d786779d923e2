//! What an answer costs beside others, and which moment made it so.

use std::cmp::Reverse;

use super::course::Candidate;
use super::trial::{Budget, Outcome, Trials};
use super::{DecidingMoment, Space, TradeOff};
use crate::hpa::replay::minutes;
use crate::kube::Duration;

const MINUTE: i64 = Duration::from_secs(60).nanos();

/// The budget among some larger and smaller ones, the largest first.
pub(super) fn other_budgets(budget: Budget) -> Vec<Budget> {
    let ladder: [fn(i64) -> i64; 5] = [
        |allowed| allowed.saturating_mul(16).max(120 * MINUTE),
        |allowed| allowed.saturating_mul(4).max(15 * MINUTE),
        |allowed| allowed,
        |allowed| allowed / 4,
        |_| 0,
    ];
    let mut budgets: Vec<_> = ladder.iter().map(|scaled| budget.map(|allowed| allowed.map(scaled))).collect();
    budgets.dedup();
    budgets
}

/// The answer, and those others that are safer than it or cheaper.
pub(super) fn trade_off(
    trials: &Trials<'_>,
    best: &Outcome,
    others: impl Iterator<Item = Outcome>,
    budget: Budget,
) -> Vec<TradeOff> {
    let is_safer = |other: &Outcome| {
        other.harm.iter().zip(best.harm).zip(budget).any(|((its, ours), limit)| limit.is_some() && *its < ours)
    };
    let differs = |other: &Outcome| {
        other.pod_seconds < best.pod_seconds || (other.pod_seconds > best.pod_seconds && is_safer(other))
    };
    let mut points: Vec<_> = others.filter(differs).chain([*best]).collect();
    points.sort_by_key(|point| Reverse(point.pod_seconds));
    points.dedup_by_key(|point| point.pod_seconds);
    points.iter().map(|point| figures(&trials.measured(Candidate { min: point.fewest, ..point.candidate }))).collect()
}

pub(super) fn deciding_moment(
    space: &Space<'_>,
    trials: &Trials<'_>,
    best: &Outcome,
    budget: Budget,
) -> Option<DecidingMoment> {
    let Candidate { min, target } = best.candidate;
    let neighbours = [0, 1, 3, 10].into_iter().flat_map(|percent: i64| {
        let step = |value: i32| ((i64::from(value) * percent / 100) as i32).max(1);
        [Candidate { min: min - step(min), target }, Candidate { min, target: target.saturating_add(step(target)) }]
    });
    let cheaper = neighbours
        .filter(|it| it.min >= space.case.floor.replicas && space.targets.contains(&it.target))
        .map(|candidate| trials.measured(candidate))
        .find(|outcome| outcome.pod_seconds < best.pod_seconds && !outcome.is_within(budget))?;

    let mut broken = trials.needs.iter().zip(cheaper.harm).zip(budget);
    let ((need, _), _) = broken.find(|((_, harm), allowed)| allowed.is_some_and(|allowed| *harm > allowed))?;
    let (usage, [ours, theirs]) =
        (&space.case.stage.history.usage, [best, &cheaper].map(|it| trials.fewest_ready(it.candidate)));
    // A sample that only the cheaper one fails goes before one that both do, and the earlier before the later.
    let failures =
        ours.iter().zip(&theirs).zip(&usage.values).enumerate().filter_map(|(sample, ((ours, theirs), cores))| {
            let cores = cores.filter(|_| need.at(sample) > *theirs)?;
            Some(((need.at(sample) <= *ours, cores / f64::from(*theirs)), sample, cores))
        });
    let (_, sample, cores) = failures.reduce(|worst, next| if next.0 > worst.0 { next } else { worst })?;
    Some(DecidingMoment { time: space.case.stage.history.time_of(sample), cores, cheaper: figures(&cheaper) })
}

fn figures(&Outcome { candidate: Candidate { min, target }, pod_seconds, harm, .. }: &Outcome) -> TradeOff {
    let [minutes_short, minutes_over_red_line] = harm.map(minutes);
    TradeOff { min, target, pod_hours: pod_seconds as f64 / 3600.0, minutes_short, minutes_over_red_line }
}
