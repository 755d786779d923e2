//! What the controller reads of one metric at each pass, and what it proposes. The pods are all alike.

use crate::hpa::DeadBand;
use crate::hpa::kubernetes::ratio::{Goal, Group, Proposal, Tally};
use crate::kube::Duration;

/// How often the controller looks at each autoscaler.
pub(in crate::hpa) const SYNC_PERIOD: Duration = Duration::from_secs(15);

/// In place of an amount, at a pass without a sample.
pub(in crate::hpa) const NO_READING: i64 = -1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::hpa) struct Pods {
    pub(in crate::hpa) replicas: i32,
    /// At least 1. The others are pending.
    pub(in crate::hpa) ready: i32,
}

/// One metric of an autoscaler, with its history.
pub(in crate::hpa) struct Signal {
    pub(in crate::hpa) aim: Aim,
    pub(in crate::hpa) readings: Readings,
}

/// Amounts are thousandths.
#[derive(Clone, Copy)]
pub(in crate::hpa) enum Aim {
    /// A resource or a Pods metric, which the ready pods share evenly.
    EachPod { goal: Goal, request: i64 },
    /// The `value` of an Object or External metric.
    Total(i64),
    /// Its `averageValue`.
    Shared(i64),
}

/// In thousandths, for all pods together.
pub(in crate::hpa) struct Readings {
    /// One for each pass.
    pub(in crate::hpa) amounts: Vec<i64>,
    /// The one at the time of the first sample of usage.
    pub(super) first: i64,
    /// The most that one pod can show at each pass, since it is throttled there. The last holds for all later passes.
    pub(in crate::hpa) ceilings: Vec<i64>,
}

impl Readings {
    pub(in crate::hpa) fn amount(&self, pass: usize) -> i64 {
        self.amounts.get(pass).copied().unwrap_or(NO_READING)
    }

    pub(in crate::hpa) fn ceiling(&self, pass: usize) -> i64 {
        self.ceilings.get(pass).or(self.ceilings.last()).copied().unwrap_or(i64::MAX)
    }
}

impl Signal {
    /// `None` if the metric fails.
    pub(in crate::hpa) fn propose(&self, pass: usize, pods: Pods, dead_band: DeadBand) -> Option<i32> {
        self.aim.propose(self.readings.amount(pass), self.readings.ceiling(pass), pods, dead_band)
    }
}

impl Aim {
    pub(in crate::hpa) fn propose(self, amount: i64, ceiling: i64, pods: Pods, dead_band: DeadBand) -> Option<i32> {
        let (Pods { replicas, ready }, amount) = (pods, u64::try_from(amount).ok()?);
        let proposal = match self {
            Self::EachPod { goal, request } => {
                let share = i128::from(amount.div_ceil(ready.unsigned_abs().max(1).into())).min(ceiling.into());
                let tally = Tally {
                    ready: Group::of(ready.unsigned_abs(), share, request.into()),
                    unready: Group::of(replicas.abs_diff(ready), 0, request.into()),
                    ..Tally::default()
                };
                tally.propose(goal, replicas, dead_band)?
            }
            Self::Total(target) => Proposal::of_total(amount.into(), target, replicas, ready.unsigned_abs(), dead_band),
            Self::Shared(each) => Proposal::of_shared(amount.into(), each, replicas, dead_band),
        };
        Some(proposal.replicas)
    }

    /// The count at which the first reading meets the target. A `value` does not depend on the count, so it has none.
    pub(in crate::hpa) fn settled(self, readings: &Readings) -> i32 {
        let amount = readings.first.max(0);
        let pods = match self {
            Self::EachPod { goal: Goal::Utilization(percent), request } => {
                amount as f64 * 100.0 / (request as f64 * f64::from(percent))
            }
            Self::EachPod { goal: Goal::Average(each), .. } | Self::Shared(each) => amount as f64 / each as f64,
            Self::Total(_) => 0.0,
        };
        pods.ceil() as i32
    }
}

/// Rounded up, as the controller rounds a quantity. The metrics APIs have nine decimals, so what lies below is noise.
pub(super) fn thousandths(amount: f64) -> i64 {
    if amount < 1e9 { ((amount * 1e9).round() as u64).div_ceil(1_000_000) as i64 } else { (amount * 1e3).ceil() as i64 }
}

/// What several metrics propose together. While one fails, the others cannot scale down.
pub(in crate::hpa) fn largest(proposals: impl Iterator<Item = Option<i32>>, replicas: i32) -> Option<i32> {
    let (most, all_work) = proposals.fold((None, true), |(most, all), it| (it.max(most), all && it.is_some()));
    most.filter(|most| all_work || *most >= replicas)
}
