//! Samples of usage as an export has them: each with its own time.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::kube::Time;
use crate::{Error, Result};

/// One sample of CPU usage.
#[skip_serializing_none]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct UsagePoint {
    /// When it was taken.
    pub time: Time,
    /// Without it, and unless `absent`, something ran and nobody knows how much it used.
    pub cores: Option<f64>,
    /// True if there was nothing to measure, as for a pod that did not exist at the time.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub absent: bool,
}

impl UsagePoint {
    /// A sample of so many cores. NaN is one whose usage is unknown.
    pub fn new(time: Time, cores: f64) -> Result<Self> {
        match cores {
            _ if cores < 0.0 => Err(Error::invalid("is negative, which CPU usage cannot be")),
            _ if cores.is_infinite() => Err(Error::invalid("is infinite, which CPU usage cannot be")),
            _ => Ok(Self { time, cores: Some(cores).filter(|cores| !cores.is_nan()), absent: false }),
        }
    }

    /// A time at which there was nothing to measure.
    pub fn absent(time: Time) -> Self {
        Self { time, cores: None, absent: true }
    }

    /// Puts points that run newest first the right way round and drops exact repeats. Any other disorder is a sign
    /// that series were mixed up, so it is an error. Its path, such as `[3]`, is the first point that does not fit.
    pub fn in_order(mut points: Vec<Self>) -> Result<Vec<Self>> {
        let newest_first = points.is_sorted_by(|a, b| a.time >= b.time);
        for ((before, point), index) in points.iter().zip(points.iter().skip(1)).zip(1..) {
            let cause = match point.time {
                time if time == before.time && point != before => format!("{time} comes twice, with different values"),
                time if time < before.time && !newest_first => {
                    format!("the times are out of order: {time} follows {}", before.time)
                }
                _ => continue,
            };
            return Err(Error::invalid(cause).at(format_args!("[{index}]")));
        }
        if newest_first {
            points.reverse();
        }
        let written = points.len();
        points.dedup();
        // A seam repeats a few. So many are rather two series that happen to agree.
        if written > 4 && points.len() * 3 < written * 2 {
            return Err(Error::invalid("most times come more than once"));
        }
        Ok(points)
    }
}
