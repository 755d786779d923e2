//! Evenly spaced samples, and how they are made ready for a simulation.

use std::ops::Range;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::kube::{Duration, Time};
use crate::{Error, Result, limits};

/// With every input this far inside the range of a float, no product or quotient of them overflows.
pub(super) const LARGEST: f64 = 1e60;
pub(super) const SMALLEST: f64 = 1e-60;

/// Samples at even steps, as a Prometheus range query gives them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Series {
    /// The time of the first value.
    pub start: Time,
    /// The time between two values: whole seconds, at least one.
    pub step: Duration,
    /// The samples. Null is a missing one.
    pub values: Vec<Option<f64>>,
}

/// A stretch of time whose usage says nothing about ordinary days, such as a sale or a load test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Exclusion {
    /// A sample at this very time still counts.
    pub start: Time,
    /// So does one at this time.
    pub end: Time,
}

impl Exclusion {
    /// The time strictly between `start` and `end`.
    pub fn new(start: Time, end: Time) -> Self {
        Self { start, end }
    }
}

impl Series {
    /// Value `i` is the sample at `start + i × step`.
    pub fn new(start: Time, step: Duration, values: Vec<Option<f64>>) -> Self {
        Self { start, step, values }
    }

    /// The other methods rely on this check.
    pub(crate) fn check(&self) -> Result<()> {
        if self.step.whole_secs() < 1 || self.step != Duration::from_secs(self.step.whole_secs()) {
            return Err(Error::invalid(format!("must be whole seconds, at least one, got {}", self.step)).at("step"));
        }
        if self.values.len() > limits::SAMPLES {
            return Err(Error::over_limit(limits::SAMPLES, "samples").at("values"));
        }
        let is_wild = |value: f64| !(-LARGEST..=LARGEST).contains(&value);
        match self.values.iter().position(|value| value.is_some_and(is_wild)) {
            Some(index) => Err(Error::invalid(format!("must be a number from -{LARGEST:e} to {LARGEST:e}"))
                .at(format_args!("values[{index}]"))),
            None => Ok(()),
        }
    }

    /// The steps that it takes for a pod to be ready. Even without lag it serves only from the next sample.
    pub(crate) fn steps_in(&self, lag: Duration) -> usize {
        let steps = lag.nanos().unsigned_abs().div_ceil(self.step.nanos().unsigned_abs().max(1));
        steps.clamp(1, limits::SAMPLES as u64) as usize
    }

    /// The sample that holds at this Unix time.
    pub(super) fn at(&self, time: i64) -> Option<f64> {
        *self.values.get(usize::try_from((time - self.start.unix()).div_euclid(self.step.whole_secs())).ok()?)?
    }

    /// With a straight line through the [`merged`] exclusions, and how many steps they cover. At either end of the
    /// series they become a gap.
    pub(super) fn bridged(&self, excluded: &[Exclusion]) -> (Self, usize) {
        let inside = |it: &Exclusion| self.count_before(nanos(it.start) + 1)..self.count_before(nanos(it.end));
        let (covered, mut values): (Vec<_>, _) = (excluded.iter().flat_map(inside).collect(), self.values.clone());
        if !covered.is_empty() {
            covered.iter().for_each(|position| values.get_mut(*position).into_iter().for_each(|value| *value = None));
            let outside = Self::new(self.start, self.step, values.clone());
            let Prepared { offset, values: line, .. } = outside.prepared(0..values.len());
            for position in &covered {
                let drawn = position.checked_sub(offset).and_then(|position| line.get(position));
                values.get_mut(*position).into_iter().for_each(|value| *value = drawn.map(|it| it.max(0.0)));
            }
        }
        (Self::new(self.start, self.step, values), covered.len())
    }

    /// Whether there is a sample from `from` to `to`, both included.
    pub(super) fn has_sample(&self, from: Time, to: Time) -> bool {
        self.values.get(self.between(from, to)).is_some_and(|values| values.iter().any(Option::is_some))
    }

    /// The positions from `from` to `to`, both included.
    pub(super) fn between(&self, from: Time, to: Time) -> Range<usize> {
        self.count_before(nanos(from))..self.count_before(nanos(to) + 1)
    }

    fn count_before(&self, instant: i128) -> usize {
        let steps = (instant - nanos(self.start) - 1).div_euclid(self.step.nanos().max(1).into()) + 1;
        steps.clamp(0, self.values.len() as i128) as usize
    }

    /// The samples at these positions, without the gaps at either end, and with the others bridged by a line.
    pub(super) fn prepared(&self, positions: Range<usize>) -> Prepared<'_> {
        let given = self.values.get(positions.clone()).unwrap_or_default();
        let leading = given.iter().take_while(|value| value.is_none()).count();
        let mut values = Vec::<f64>::with_capacity(given.len() - leading);
        let (mut real, mut missing) = (0, 0u32);
        for value in given.iter().skip(leading) {
            let Some(value) = *value else {
                missing += 1;
                continue;
            };
            if let (1.., Some(&before)) = (missing, values.last()) {
                let slope = (value - before) / f64::from(missing + 1);
                values.extend((1..=missing).map(|nth| before + f64::from(nth) * slope));
            }
            values.push(value);
            (real, missing) = (real + 1, 0);
        }
        Prepared { series: self, offset: positions.start + leading, values, real }
    }
}

fn nanos(time: Time) -> i128 {
    Timestamp::from(time).as_nanosecond()
}

/// A part of a series without gaps.
pub(super) struct Prepared<'a> {
    series: &'a Series,
    /// The position in the series of the first value.
    offset: usize,
    pub(super) values: Vec<f64>,
    /// How many values were measured, not filled in.
    pub(super) real: u32,
}

impl Prepared<'_> {
    /// The values once those in the exclusions that reach into `from..to` are dropped, at either end, or redrawn.
    pub(super) fn without(mut self, excluded: &[Exclusion], from: Time, to: Time) -> Vec<f64> {
        let mut first = 0;
        for exclusion in merged(excluded.iter().filter(|it| it.start < to && it.end > from).copied().collect()) {
            let position = |instant| self.series.count_before(instant).saturating_sub(self.offset);
            let start = position(nanos(exclusion.start) + 1).max(first);
            let end = position(nanos(exclusion.end)).min(self.values.len());
            if start >= end {
                continue;
            }
            if end == self.values.len() {
                self.values.truncate(start);
            } else if start == first {
                first = end;
            } else if let Some([before, inside @ .., after]) = self.values.get_mut(start - 1..=end) {
                redraw(*before, inside, *after, self.series.step.as_secs_f64());
            }
        }
        self.values.drain(..first);
        self.values
    }
}

/// In order, and apart from one another.
pub(super) fn merged(mut exclusions: Vec<Exclusion>) -> Vec<Exclusion> {
    exclusions.sort_by_key(|exclusion| exclusion.start);
    exclusions.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    exclusions
}

/// Ottoscalr adds up the rises here, where it multiplies them in a gap. The last bits differ.
fn redraw(before: f64, inside: &mut [f64], after: f64, step_seconds: f64) {
    let slope = (after - before) / ((inside.len() + 1) as f64 * step_seconds);
    let mut previous = before;
    for value in inside {
        previous += slope * step_seconds;
        *value = previous;
    }
}
