//! `hpa.splitRange`: the range queries that it takes to fetch a period.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::kube::{Duration, Time};
use crate::{Error, Result, limits};

/// Prometheus refuses a range query with more points a series.
const MOST_POINTS: i64 = 11_000;
/// If so few are too much for a server, the length of the range is not what troubles it.
const FEWEST_POINTS: i64 = 16;
/// More than two, since each refusal may take as long as the server's time limit.
const PARTS: i64 = 4;

/// How Prometheus, the stores built on it and their gateways say that a query asks for too much at once.
const TOO_MUCH: [&str; 10] = [
    "too many samples",
    "exceeded maximum resolution",
    "timed out",
    "timeout",
    "deadline exceeded",
    "time range exceeds the limit",
    "max number of",
    "maximum number of",
    "chunks size limit",
    "cannot select more than",
];

/// The times of a range query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct QueryRange {
    /// The time of the first point.
    pub start: Time,
    /// No point is later.
    pub end: Time,
    /// The time between two points: whole seconds, at least one.
    pub step: Duration,
}

impl QueryRange {
    /// From `start` to `end`, both included.
    pub fn new(start: Time, end: Time, step: Duration) -> Self {
        Self { start, end, step }
    }
}

/// A period to fetch, or a range that a server has refused.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SplitRangeRequest {
    /// Both ends move back to a multiple of the step, as a caching frontend would move them.
    pub range: QueryRange,
    /// The error that the server gave for this very range.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub refusal: Option<String>,
}

impl SplitRangeRequest {
    /// The request for a range that has not been tried.
    pub fn new(range: QueryRange) -> Self {
        Self { range, refusal: None }
    }
}

/// What to ask for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SplitRange {
    /// In order of time, with each point once. Empty after a `refusal` that shorter ranges would meet too.
    pub ranges: Vec<QueryRange>,
}

/// Splits a range so that no query has more than 11,000 points, or further if the server found it too much.
pub fn split_range(SplitRangeRequest { range, refusal }: &SplitRangeRequest) -> Result<SplitRange> {
    let step = range.step.whole_secs();
    if step < 1 || range.step != Duration::from_secs(step) {
        return Err(Error::invalid(format!("must be whole seconds, at least one, got {}", range.step)).at("range.step"));
    }
    if range.end < range.start {
        return Err(Error::invalid("must not be before the start").at("range.end"));
    }
    let [first, last] = [range.start, range.end].map(|time| time.unix().div_euclid(step));
    let points = last - first + 1;
    if points > limits::SAMPLES as i64 {
        return Err(Error::over_limit(limits::SAMPLES, "samples").at("range"));
    }
    let length = match refusal.as_deref().map(str::to_lowercase) {
        None => MOST_POINTS,
        Some(refusal) if points > FEWEST_POINTS && TOO_MUCH.iter().any(|words| refusal.contains(words)) => {
            ((points + PARTS - 1) / PARTS).min(MOST_POINTS)
        }
        Some(_) => return Ok(SplitRange { ranges: Vec::new() }),
    };
    let time = |point: i64| Time::from_unix(point * step);
    let from = |point: i64| QueryRange::new(time(point), time(last.min(point + length - 1)), range.step);
    Ok(SplitRange { ranges: (first..=last).step_by(length as usize).map(from).collect() })
}
