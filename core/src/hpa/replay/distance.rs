//! How far a replay is from the replica counts that really ran.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::History;
use crate::hpa::series::merged;
use crate::hpa::{Exclusion, Series};

/// A replay beside what really ran, over the steps that have both a sample of usage and a count, and are not excluded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ReplayDistance {
    /// The length of those steps together.
    pub minutes_compared: f64,
    /// What really ran in that time.
    pub actual_pod_hours: f64,
    /// What the replay ran in that time.
    pub replayed_pod_hours: f64,
    /// By how many replicas the two differ on average, in either direction.
    pub mean_difference: f64,
    /// The most replicas that the replay had more than really ran.
    pub most_above: f64,
    /// The most replicas that it had fewer.
    pub most_below: f64,
}

impl ReplayDistance {
    /// `replayed` has the count at the end of each step. `None` if no step can be compared.
    pub(super) fn of(history: &History, replayed: &[i32], actual: &Series, excluded: &[Exclusion]) -> Option<Self> {
        let excluded = merged(excluded.into());
        let is_excluded = |sample: usize| {
            let time = history.time_of(sample);
            excluded.get(excluded.partition_point(|it| it.end <= time)).is_some_and(|it| it.start < time)
        };
        let steps = history.usage.values.iter().zip(replayed).zip(history.by_sample(actual)).enumerate();
        let pairs: Vec<_> = steps
            .filter(|(sample, ((usage, _), _))| usage.is_some() && !is_excluded(*sample))
            .filter_map(|(_, ((_, replayed), actual))| Some((f64::from(*replayed), actual?)))
            .collect();
        let (count, step) = (pairs.len() as f64, history.usage.step.as_secs_f64());
        let above = || pairs.iter().map(|(replayed, actual)| replayed - actual);
        let below = pairs.iter().map(|(replayed, actual)| actual - replayed);
        (!pairs.is_empty()).then(|| Self {
            minutes_compared: count * step / 60.0,
            actual_pod_hours: pairs.iter().map(|(_, actual)| actual).sum::<f64>() * step / 3600.0,
            replayed_pod_hours: pairs.iter().map(|(replayed, _)| replayed).sum::<f64>() * step / 3600.0,
            mean_difference: above().map(f64::abs).sum::<f64>() / count,
            most_above: above().fold(0.0, f64::max),
            most_below: below.fold(0.0, f64::max),
        })
    }
}
