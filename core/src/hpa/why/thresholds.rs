//! The loads at which an autoscaler next moves, found by trying them on the controller's own arithmetic.

use super::Scaled;
use super::arithmetic::{Arithmetic, Gauge};
use crate::hpa::DecisionSettings;
use crate::hpa::kubernetes::ratio::Goal;
use crate::hpa::kubernetes::rules::Rules;
use crate::kube::in_words;
use crate::plan::Outlook;

/// In the directions in which it is free to move and is not moving already.
pub(super) fn next_moves(scaled: &Scaled, arithmetic: &Arithmetic, settings: &DecisionSettings) -> Option<Outlook> {
    let (rules, current) = (Rules::new(&scaled.autoscaler.spec, settings), arithmetic.current);
    let proposal = arithmetic.proposal?;
    let least_with = |gauge: &Gauge, count: i32| {
        least(|level| {
            gauge.at(level).propose(gauge.goal, current, rules.dead_band).is_some_and(|it| it.replicas >= count)
        })
    };
    let rises = arithmetic.gauges.iter().filter_map(|gauge| {
        Some(format!("{} reaches {}", gauge.title, amount(gauge, least_with(gauge, current.saturating_add(1))?, 1)))
    });
    let falls = arithmetic.gauges.iter().map(|gauge| {
        let level = least_with(gauge, current).filter(|level| *level > 0)? - 1;
        Some(format!("{} falls to {}", gauge.title, amount(gauge, level, -1)))
    });
    let is_whole = arithmetic.gauges.len() == scaled.autoscaler.spec.metrics().len();
    let up = (proposal <= current && current < rules.max).then(|| in_words(rises, "or"));
    let falls = falls.collect::<Option<Vec<_>>>().filter(|_| is_whole && proposal >= current && current > rules.min);
    let moves = [("up", up), ("down", falls.map(|falls| in_words(falls, "and")))];
    let moves =
        moves.into_iter().filter_map(|(way, when)| Some(format!("{way} when {}", when.filter(|it| !it.is_empty())?)));
    let moves = moves.collect::<Vec<_>>().join(", and ");
    (!moves.is_empty()).then(|| Outlook { message: format!("it asks to scale {moves}"), at: None })
}

/// The least level at which something holds that holds at all higher ones.
fn least(holds: impl Fn(i128) -> bool) -> Option<i128> {
    let (mut low, mut high) = (0, i128::from(i64::MAX));
    holds(high).then_some(())?;
    while low < high {
        let middle = low + (high - low) / 2;
        (low, high) = if holds(middle) { (low, middle) } else { (middle + 1, high) };
    }
    Some(low)
}

/// A large amount loses its fraction, towards the side on which the statement still holds.
fn amount(gauge: &Gauge, level: i128, side: i128) -> String {
    let each = if gauge.is_shared { " a pod" } else { "" };
    match gauge.goal {
        Goal::Utilization(_) => format!("{level}%"),
        Goal::Average(_) if level < 1_000_000 => format!("{}{each}", level as f64 / 1000.0),
        Goal::Average(_) => format!("{}{each}", (level + side.max(0) * 999) / 1000),
    }
}
