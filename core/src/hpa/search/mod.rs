//! The search for the minimum and the target that save the most.
//!
//! By definition it takes a whole simulation for each pair that is tried, as in `plain`, which the tests keep as
//! their oracle. The same answer comes from two or three, because of what is known without simulating:
//!
//! - [`trace`]: the ready pods are never fewer than the least that was wanted during the last lag, and at some
//!   samples the model forgets its past.
//! - [`safety`]: so only a few samples can breach, and a short run settles each.
//! - [`ranking`]: and the same bound, summed, rules out nearly all pairs that are safe.
//!
//! Bounds only ever rule out. Every verdict and score that counts comes from the model's own arithmetic.

#[cfg(test)]
mod plain;
mod ranking;
mod safety;
#[cfg(test)]
mod tests;
mod trace;

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::Search;
use super::model::{Fleet, Model, Scaler, TARGETS, lesser};
use crate::{Error, Result};
use safety::Safety;
use trace::Trace;

/// A config that is free of breaches. Of two that score the same, the greater wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Choice {
    pub(super) min: i64,
    pub(super) target: i64,
}

/// The best config, if any saves something. There must be samples, targets and a maximum of at least 1.
pub(super) fn best(
    search: Search,
    model: &Model,
    usage: &[f64],
    targets: RangeInclusive<i64>,
) -> Result<Option<Choice>> {
    best_with(&mut Fleet::new(model), search, model, usage, targets)
}

fn best_with(
    fleet: &mut Fleet,
    search: Search,
    model: &Model,
    usage: &[f64],
    targets: RangeInclusive<i64>,
) -> Result<Option<Choice>> {
    let mut scalers = scalers(model, &targets)?;
    let trace = Trace::new(model, usage);
    let mut safety = Safety::new(&trace, &scalers);
    match search {
        Search::Exact => ranking::best(&trace, &scalers, fleet, |scaler, fleet| {
            Ok(safety.holds(scaler, fleet)?.then_some(scaler.target))
        }),
        Search::Ottoscalr => {
            let bisections = bisections(model, &targets, &mut safety, fleet)?;
            let probed: BTreeSet<_> = bisections.iter().map(|it| it.last_probe).collect();
            scalers.retain(|scaler| probed.contains(&scaler.target));
            // Ottoscalr scores the last probe, whether or not it was safe, and only with a minimum that it reaches.
            ranking::best(&trace, &scalers, fleet, |scaler, _| {
                let bisection = bisections.get(scaler.min as usize - 1).filter(|it| it.last_probe == scaler.target);
                Ok(bisection.and_then(|it| it.highest_safe).filter(|_| scaler.need(trace.least) <= scaler.min))
            })
        }
    }
}

fn probe(model: &Model, min: i64, target: i64) -> Result<Scaler> {
    model.scaler(min, target).map_err(|error| {
        let setting = if target < *TARGETS.start() { "settings.minTarget" } else { "settings.maxTarget" };
        Error::invalid(format!("lets the search try a target, which {}", error.cause())).at(setting)
    })
}

/// One for each of the targets that the model can aim at, with a minimum of 1. It is an error if there is none.
fn scalers(model: &Model, targets: &RangeInclusive<i64>) -> Result<Vec<Scaler>> {
    let valid = *targets.start().max(TARGETS.start())..=*targets.end().min(TARGETS.end());
    let targets = if valid.is_empty() { targets.clone() } else { valid };
    targets.map(|target| probe(model, 1, target)).collect()
}

#[derive(Clone, Copy)]
struct Bisection {
    last_probe: i64,
    highest_safe: Option<i64>,
}

/// One for each minimum from 1. The next goes the same way for as long as the verdicts on all its probes stand.
fn bisections(
    model: &Model,
    targets: &RangeInclusive<i64>,
    safety: &mut Safety<'_>,
    fleet: &mut Fleet,
) -> Result<Vec<Bisection>> {
    let mut bisections = Vec::new();
    while bisections.len() < model.max as usize {
        let (min, mut last_alike) = (bisections.len() + 1, model.max as f64);
        let bisection = bisect(targets, |target| {
            let is_safe = safety.holds(&probe(model, min as i64, target)?, fleet)?;
            last_alike = lesser(last_alike, safety.stands_until(target));
            Ok(is_safe)
        })?;
        bisections.resize(min.max(last_alike as usize), bisection);
    }
    Ok(bisections)
}

fn bisect(targets: &RangeInclusive<i64>, mut is_safe: impl FnMut(i64) -> Result<bool>) -> Result<Bisection> {
    let (mut low, mut high) = targets.clone().into_inner();
    let mut found = Bisection { last_probe: low, highest_safe: None };
    while low <= high {
        let target = low + (high - low) / 2;
        found.last_probe = target;
        if is_safe(target)? {
            (low, found.highest_safe) = (target + 1, Some(target));
        } else {
            high = target - 1;
        }
    }
    Ok(found)
}
