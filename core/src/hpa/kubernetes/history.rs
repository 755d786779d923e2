//! What the controller remembers of one autoscaler from pass to pass.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::kube::{Duration, Time};

/// The controller's memory of one autoscaler. Hand each pass the history that the one before returned.
///
/// The lists are in storage order, not in order of time: a new entry takes the place of the last expired one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ScaleHistory {
    /// What the metrics proposed, before stabilization and limits.
    pub recommendations: Vec<ScaleRecord>,
    /// How many replicas were added. Kept only for an autoscaler with `behavior`.
    pub scale_up_events: Vec<ScaleRecord>,
    /// How many replicas were removed. Kept only for an autoscaler with `behavior`.
    pub scale_down_events: Vec<ScaleRecord>,
}

/// One entry of a [`ScaleHistory`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ScaleRecord {
    /// The time of the pass.
    pub time: Time,
    /// The count that was proposed, or the size of the change.
    pub replicas: i32,
}

impl ScaleRecord {
    /// An entry of the pass at `time`.
    pub fn new(time: Time, replicas: i32) -> Self {
        Self { time, replicas }
    }
}

impl ScaleHistory {
    /// Replicas added, less those removed, during the last `period`.
    pub(in crate::hpa) fn net_change(&self, now: Time, period: Duration) -> i64 {
        let total = |events| inside(events, now, period).map(i64::from).sum::<i64>();
        total(&self.scale_up_events) - total(&self.scale_down_events)
    }
}

/// The counts of the entries that are younger than `length`.
pub(in crate::hpa) fn inside(records: &[ScaleRecord], now: Time, length: Duration) -> impl Iterator<Item = i32> {
    records.iter().filter(move |record| now - record.time < length).map(|record| record.replicas)
}

/// Which entry is overwritten matters: a longer policy of the other direction would still have counted it.
pub(in crate::hpa) fn store(records: &mut Vec<ScaleRecord>, new: ScaleRecord, lifetime: Duration) {
    match records.iter_mut().rfind(|record| new.time - record.time >= lifetime) {
        Some(expired) => *expired = new,
        None => records.push(new),
    }
}
