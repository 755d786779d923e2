//! The CPU metric under one target, in whole numbers. It proposes what a replay's does, and its dead band can be turned
//! round into the readings at which nothing happens.

use super::calm::Band;
use crate::hpa::DeadBand;
use crate::hpa::replay::signal::Pods;

/// A *level* is a whole percentage of the request, as the controller works it out.
#[derive(Clone, Copy)]
pub(super) struct CpuTarget {
    percent: i64,
    request: i64,
    /// The first and the last level inside the dead band.
    lowest: i64,
    highest: i64,
}

impl CpuTarget {
    pub(super) fn new(percent: i32, request: i64, dead_band: DeadBand) -> Self {
        let (target, ratio) = (f64::from(percent), |level: i64| level as f64 / f64::from(percent));
        // The product may be off by a rounding, and it is the quotient that counts.
        let near = |edge: f64| [-1, 0, 1].map(|step| (target * edge).clamp(0.0, 1e15) as i64 + step).into_iter();
        let lowest = near(dead_band.low).find(|level| ratio(*level) >= dead_band.low).unwrap_or(0).max(0);
        let highest = near(dead_band.high).rfind(|level| ratio(*level) <= dead_band.high).unwrap_or(0);
        Self { percent: percent.into(), request, lowest, highest }
    }

    /// Whether a pod that is throttled at `ceiling` shows enough to scale up.
    pub(super) fn is_reached_at(self, ceiling: i64) -> bool {
        ceiling.saturating_mul(100) / self.request > self.highest
    }

    pub(super) fn propose(self, amount: i64, ceiling: i64, Pods { replicas, ready }: Pods) -> Option<i32> {
        let (current, ready) = (i64::from(replicas), i64::from(ready));
        let share = (amount >= 0).then(|| divide_up(amount, ready).min(ceiling))?;
        let (mut level, mut counted) = (share * 100 / self.request, ready);
        if level > self.highest && ready < current {
            // Pending pods count as idle, which can only make it hold.
            (level, counted) = ((share * ready * 100 / (self.request * current)).max(self.lowest), current);
        }
        if (self.lowest..=self.highest).contains(&level) {
            return Some(replicas);
        }
        // `ceil` is a call on processors that the build must run on.
        let pods = level as f64 / self.percent as f64 * counted as f64;
        Some((pods as i32).saturating_add((f64::from(pods as i32) < pods).into()))
    }

    pub(super) fn band(self, pods: Pods) -> Band {
        let (current, ready) = (i64::from(pods.replicas), i64::from(pods.ready));
        let rising = divide_up((self.highest + 1).saturating_mul(self.request * current), 100 * ready);
        // With few pods, rounding up holds the count below the dead band too.
        let holding = divide_up(self.lowest.min(self.percent * (current - 1) / ready + 1) * self.request, 100);
        Band { least: ((holding - 1) * ready + 1).max(0), most: (rising - 1) * ready, least_ceiling: holding }
    }
}

/// For a dividend that is not negative.
fn divide_up(dividend: i64, divisor: i64) -> i64 {
    dividend.unsigned_abs().div_ceil(divisor.unsigned_abs().max(1)) as i64
}
