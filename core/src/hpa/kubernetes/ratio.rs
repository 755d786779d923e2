//! From samples to a proposed count. Amounts are whole thousandths, and the order of float operations is Kubernetes'.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::kube::objects::hpa::MetricTarget;

/// The ratios of usage to target, both ends included, at which an autoscaler leaves the count alone.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct DeadBand {
    /// Below this it scales down.
    pub low: f64,
    /// Above this it scales up.
    pub high: f64,
}

impl DeadBand {
    pub(in crate::hpa) fn new(down: f64, up: f64) -> Self {
        Self { low: 1.0 - down, high: 1.0 + up }
    }

    pub(in crate::hpa) fn holds(self, ratio: f64) -> bool {
        self.low <= ratio && ratio <= self.high
    }
}

/// What a per-pod metric aims at.
#[derive(Clone, Copy, Debug)]
pub(in crate::hpa) enum Goal {
    /// Percent of the pods' requests.
    Utilization(i32),
    Average(i64),
}

impl Goal {
    /// `averageValue` wins, whatever the target's `type` says.
    pub(in crate::hpa) fn of(target: &MetricTarget) -> Option<Self> {
        let average = target.average_value.valid().map(|value| Self::Average(value.milli()));
        average.or(target.average_utilization.map(Self::Utilization))
    }

    pub(in crate::hpa) fn amount(self) -> i128 {
        match self {
            Self::Utilization(percent) => percent.into(),
            Self::Average(amount) => amount.into(),
        }
    }

    /// What a pod without a sample is taken to use before a scale-down.
    pub(in crate::hpa) fn assumed_usage(self, request: i128) -> i128 {
        match self {
            Self::Utilization(percent) => request.saturating_mul(percent.max(100).into()) / 100,
            Self::Average(amount) => amount.into(),
        }
    }
}

/// Some pods, added up.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::hpa) struct Group {
    pub(in crate::hpa) pods: u32,
    pub(in crate::hpa) usage: i128,
    pub(in crate::hpa) requests: i128,
}

impl Group {
    /// So many pods that each use and request the same.
    pub(in crate::hpa) fn of(pods: u32, usage: i128, request: i128) -> Self {
        Self { pods, usage: usage.saturating_mul(pods.into()), requests: request.saturating_mul(pods.into()) }
    }

    pub(in crate::hpa) fn and(self, other: Self) -> Self {
        Self {
            pods: self.pods.saturating_add(other.pods),
            usage: self.usage.saturating_add(other.usage),
            requests: self.requests.saturating_add(other.requests),
        }
    }
}

/// All that the arithmetic needs to know of a workload's pods.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::hpa) struct Tally {
    pub(in crate::hpa) ready: Group,
    /// With no usage.
    pub(in crate::hpa) unready: Group,
    /// With [`Goal::assumed_usage`].
    pub(in crate::hpa) missing: Group,
    /// Samples that name no selected pod.
    pub(in crate::hpa) strays: Group,
}

/// A proposed count, and how it came about.
#[derive(Clone, Copy, Debug)]
pub(in crate::hpa) struct Proposal {
    /// The metric's value, in the unit of its target.
    pub(in crate::hpa) level: i128,
    pub(in crate::hpa) ratio: f64,
    /// The ratio once the pods without a usable sample are filled in.
    pub(in crate::hpa) adjusted: Option<f64>,
    pub(in crate::hpa) basis: Basis,
    pub(in crate::hpa) replicas: i32,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::hpa) enum Basis {
    InDeadBand,
    /// The ratio times so many pods.
    Times(u32),
    /// The value divided by the target.
    Quotient,
    /// Filling in turned the direction round, so the count stays.
    Doubtful,
}

impl Tally {
    /// `None` if there is nothing to divide by: no samples, or no requests.
    pub(in crate::hpa) fn propose(&self, goal: Goal, current: i32, dead_band: DeadBand) -> Option<Proposal> {
        let ratio_of = |level: i128| level as f64 / goal.amount() as f64;
        let level = self.level(self.ready, goal)?;
        let ratio = ratio_of(level);
        let held = Proposal { level, ratio, adjusted: None, basis: Basis::InDeadBand, replicas: current };
        if self.missing.pods == 0 && (self.unready.pods == 0 || ratio <= 1.0) {
            return Some(if dead_band.holds(ratio) { held } else { held.times(self.ready.pods) });
        }

        // Assume of the pods that say nothing whatever speaks against the move.
        let filled = match ratio {
            _ if ratio > 1.0 => self.ready.and(self.unready).and(Group { usage: 0, ..self.missing }),
            _ if ratio < 1.0 => self.ready.and(self.missing),
            _ => self.ready,
        };
        let adjusted = ratio_of(self.level(filled, goal)?);
        let held = Proposal { adjusted: Some(adjusted), ..held };
        if dead_band.holds(adjusted) {
            return Some(held);
        }
        let moved = held.times(filled.and(self.strays).pods);
        let doubtful = (adjusted < 1.0 && (ratio > 1.0 || moved.replicas > current))
            || (adjusted > 1.0 && (ratio < 1.0 || moved.replicas < current));
        Some(if doubtful { Proposal { basis: Basis::Doubtful, ..held } } else { moved })
    }

    fn level(&self, counted: Group, goal: Goal) -> Option<i128> {
        match goal {
            Goal::Utilization(_) => counted.usage.saturating_mul(100).checked_div(counted.requests),
            Goal::Average(_) => {
                let all = counted.and(self.strays);
                all.usage.checked_div(all.pods.into())
            }
        }
    }
}

impl Proposal {
    /// One value against a target for the whole workload.
    pub(in crate::hpa) fn of_total(value: i128, target: i64, current: i32, ready: u32, dead_band: DeadBand) -> Self {
        let ratio = value as f64 / target as f64;
        let held = Self { level: value, ratio, adjusted: None, basis: Basis::InDeadBand, replicas: current };
        match current {
            0 => Self { basis: Basis::Quotient, ..held.times(1) },
            _ if dead_band.holds(ratio) => held,
            _ => held.times(ready),
        }
    }

    /// One value against a target for each of the pods that exist.
    pub(in crate::hpa) fn of_shared(value: i128, each: i64, existing: i32, dead_band: DeadBand) -> Self {
        let ratio = value as f64 / (each as f64 * f64::from(existing));
        let (basis, replicas) = if existing != 0 && dead_band.holds(ratio) {
            (Basis::InDeadBand, existing)
        } else {
            (Basis::Quotient, (value as f64 / each as f64).ceil() as i32)
        };
        Self { level: value, ratio, adjusted: None, basis, replicas }
    }

    /// Scales `pods` by the ratio. The cast saturates, where Kubernetes' wraps.
    pub(in crate::hpa) fn times(self, pods: u32) -> Self {
        let replicas = (self.adjusted.unwrap_or(self.ratio) * f64::from(pods)).ceil() as i32;
        Self { basis: Basis::Times(pods), replicas, ..self }
    }
}
