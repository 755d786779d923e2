//! What the usage says about every run of the model, whatever its minimum and target.
//!
//! **The bound.** Whatever was wanted one lag ago has arrived, unless scaling down has cancelled it since, and
//! scaling down goes to what is wanted. So the ready pods are never fewer than the fewest that were wanted from one
//! lag ago until now. More usage never wants fewer pods, so those are the pods of the least usage in that time.
//!
//! **Fresh starts.** Where no more is wanted than is sure to be ready, the model scales down and cancels its orders,
//! which is the state that it starts in. A run that begins there agrees with the whole run to the last bit.

use std::cell::Cell;
use std::iter;

use crate::hpa::model::{Model, Scaler, greater, lesser};

pub(super) struct Trace<'a> {
    pub(super) model: &'a Model,
    pub(super) usage: &'a [f64],
    /// For each sample, the least usage of the lag before it.
    before: Vec<f64>,
    pub(super) least: f64,
    pub(super) peak: f64,
}

impl<'a> Trace<'a> {
    pub(super) fn new(model: &'a Model, usage: &'a [f64]) -> Self {
        let (least, peak) = (extreme(usage, f64::INFINITY, lesser), extreme(usage, f64::NEG_INFINITY, greater));
        Self { model, usage, before: least_before(usage, model.lag.min(usage.len())), least, peak }
    }

    /// Each sample's usage, and the usage whose pods are sure to be ready then.
    pub(super) fn samples(&self) -> impl Iterator<Item = (f64, f64)> {
        self.usage.iter().zip(&self.before).map(|(usage, before)| (*usage, lesser(*usage, *before)))
    }

    /// The most, as a share, by which rounding can move a sum over the samples or over the orders of one lag.
    pub(super) fn rounding(&self) -> f64 {
        4.0 * (self.usage.len() + 8) as f64 * f64::EPSILON
    }

    /// Whether the bound leaves room for a breach at this sample. If not, it leaves none with a higher minimum.
    pub(super) fn may_breach(&self, scaler: &Scaler, sample: usize) -> bool {
        self.at(sample).is_some_and(|(usage, before)| {
            usage > self.model.capacity(scaler.want(lesser(usage, before))) * (1.0 - self.rounding())
        })
    }

    /// Whether the model is sure to forget its past at this sample.
    pub(super) fn starts_afresh(&self, scaler: &Scaler, sample: usize) -> bool {
        self.at(sample).is_some_and(|(usage, before)| {
            // The sum of the orders can fall short by a bit, so it takes fewer pods, not just as few. The minimum is
            // ready exactly.
            let pods = scaler.pods(usage);
            pods == scaler.min || (usage < before && pods < scaler.pods(before))
        })
    }

    fn at(&self, sample: usize) -> Option<(f64, f64)> {
        Some((*self.usage.get(sample)?, *self.before.get(sample)?))
    }
}

/// Folds in several lanes, so that one comparison need not wait for the last.
fn extreme(values: &[f64], start: f64, pick: impl Fn(f64, f64) -> f64 + Copy) -> f64 {
    let (rows, rest) = values.as_chunks::<8>();
    let mut lanes = [start; 8];
    for row in rows {
        lanes.iter_mut().zip(row).for_each(|(lane, value)| *lane = pick(*lane, *value));
    }
    lanes.iter().chain(rest).copied().fold(start, pick)
}

/// A sliding minimum. Each pass joins two windows, and so doubles their width.
fn least_before(usage: &[f64], lag: usize) -> Vec<f64> {
    let mut least: Vec<_> = iter::repeat_n(f64::INFINITY, lag).chain(usage.iter().copied()).collect();
    let cells = Cell::from_mut(least.as_mut_slice()).as_slice_of_cells();
    let mut width = 1;
    while width < lag {
        let shift = width.min(lag - width);
        for (window, next) in cells.iter().zip(cells.get(shift..).unwrap_or_default()) {
            window.set(lesser(window.get(), next.get()));
        }
        width += shift;
    }
    least.truncate(usage.len());
    least
}
