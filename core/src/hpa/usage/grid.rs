//! `hpa.sumUsage`: lays the series of one workload on one grid of times. Pieces are joined, and parts are added.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::UsagePoint;
use crate::hpa::Series;
use crate::kube::{Duration, Time};
use crate::{Error, ErrorCode, Result, limits};

/// Samples that are further apart say nothing of the time between them, which is then a gap.
const LONGEST_STEP: i64 = 6 * 3600;
/// The step of such samples, and of a lone one.
const DEFAULT_STEP: i64 = 300;
/// Pieces that overlap may differ by this share: samples that arrive late change the last rates of a query.
const SEAM_TOLERANCE: f64 = 0.05;

/// The series that add up to one workload's usage.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SumUsageRequest {
    /// In any order.
    pub pieces: Vec<UsagePiece>,
}

impl SumUsageRequest {
    /// The request for these pieces.
    pub fn new(pieces: Vec<UsagePiece>) -> Self {
        Self { pieces }
    }
}

/// The points that one export has of one series.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct UsagePiece {
    /// Which pod or container it is about. Pieces with the same number may overlap in time, and are joined.
    #[serde(default)]
    pub part: u32,
    /// Where it comes from, for messages.
    #[serde(default)]
    pub source: String,
    /// In order of time.
    pub points: Vec<UsagePoint>,
}

impl UsagePiece {
    /// A piece of the part with this number.
    pub fn new(part: u32, source: impl Into<String>, points: Vec<UsagePoint>) -> Self {
        Self { part, source: source.into(), points }
    }
}

/// A workload's usage.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct UsageSum {
    /// It has a gap where no part has a sample, or where one is unknown.
    pub usage: Series,
    /// What is doubtful about the way that it was put together.
    pub warnings: Vec<String>,
}

/// Adds up the parts, at the step that most of their samples have.
pub fn sum_usage(SumUsageRequest { pieces }: &SumUsageRequest) -> Result<UsageSum> {
    let sources = || Vec::from_iter(pieces.iter().map(|piece| &*piece.source).collect::<BTreeSet<_>>()).join(", ");
    let refuse = |code, cause: &str| Error::new(code, format!("{}: {cause}", sources()));
    let times = || pieces.iter().flat_map(|piece| &piece.points).map(|point| point.time.unix());
    let (start, end) =
        times().min().zip(times().max()).ok_or_else(|| refuse(ErrorCode::InvalidRequest, "has no samples"))?;
    let grid = Grid { start, step: usual_step(pieces) };
    if (end - start) / grid.step >= limits::SAMPLES as i64 {
        let (from, to, step, limit) = (Time::from_unix(start), Time::from_unix(end), grid.step, limits::SAMPLES);
        let cause = format!("from {from} to {to} is more than the limit of {limit} steps of {step}s");
        return Err(refuse(ErrorCode::LimitExceeded, &cause));
    }
    let (mut totals, mut seams) = (vec![Value::Absent; grid.slot(end) + 1], Seams::default());
    let mut by_part: Vec<_> = pieces.iter().collect();
    by_part.sort_by_key(|piece| piece.part);
    for part in by_part.chunk_by(|a, b| a.part == b.part) {
        for sample in grid.joined(part, &mut seams) {
            totals.get_mut(sample.slot).into_iter().for_each(|total| *total = sum(*total, sample.value));
        }
    }
    let cores = |total| if let Value::Cores(cores) = total { Some(cores) } else { None };
    let values: Vec<_> = totals.into_iter().map(cores).collect();
    if values.iter().all(Option::is_none) {
        return Err(refuse(ErrorCode::InvalidRequest, "has no samples: at every time the usage is NaN or empty"));
    }
    let usage = Series::new(Time::from_unix(start), Duration::from_secs(grid.step), values);
    Ok(UsageSum { usage, warnings: seams.warnings(grid.step) })
}

#[derive(Clone, Copy)]
enum Value {
    Cores(f64),
    Unknown,
    Absent,
}

impl Value {
    fn of(point: &UsagePoint) -> Self {
        point.cores.map_or(if point.absent { Self::Absent } else { Self::Unknown }, Self::Cores)
    }
}

/// The median distance between neighbours, so that neither gaps nor jitter sway it.
fn usual_step(pieces: &[UsagePiece]) -> i64 {
    let neighbours = pieces.iter().flat_map(|piece| piece.points.iter().zip(piece.points.iter().skip(1)));
    let mut steps: Vec<_> = neighbours.map(|(before, point)| point.time.unix() - before.time.unix()).collect();
    let median = steps.len().checked_sub(1).map(|last| *steps.select_nth_unstable(last / 2).1);
    median.filter(|step| (1..=LONGEST_STEP).contains(step)).unwrap_or(DEFAULT_STEP)
}

fn sum(total: Value, part: Value) -> Value {
    match (total, part) {
        (Value::Cores(total), Value::Cores(part)) => Value::Cores(total + part),
        (Value::Absent, other) | (other, Value::Absent) => other,
        _ => Value::Unknown,
    }
}

struct Grid {
    start: i64,
    step: i64,
}

struct Sample<'a> {
    slot: usize,
    value: Value,
    source: &'a str,
}

impl Grid {
    fn slot(&self, time: i64) -> usize {
        ((time - self.start + self.step / 2) / self.step) as usize
    }

    /// One sample a slot. Of two, the larger is the safer.
    fn joined<'a>(&self, pieces: &[&'a UsagePiece], seams: &mut Seams<'a>) -> Vec<Sample<'a>> {
        let placed = |piece: &'a UsagePiece| {
            piece.points.iter().map(|point| Sample {
                slot: self.slot(point.time.unix()),
                value: Value::of(point),
                source: &piece.source,
            })
        };
        let mut samples: Vec<_> = pieces.iter().copied().flat_map(placed).collect();
        samples.sort_by_key(|sample| sample.slot);
        samples.dedup_by(|next, kept| {
            if next.slot != kept.slot {
                return false;
            }
            kept.value = match (kept.value, next.value) {
                (Value::Cores(a), Value::Cores(b)) => {
                    if (a - b).abs() > a.max(b) * SEAM_TOLERANCE {
                        seams.note(kept.source, next.source);
                    }
                    Value::Cores(a.max(b))
                }
                (known @ Value::Cores(_), _) | (known, Value::Absent) | (_, known) => known,
            };
            true
        });
        samples
    }
}

/// Where two samples that differ fell on the same step.
#[derive(Default)]
struct Seams<'a> {
    count: u64,
    sources: BTreeSet<&'a str>,
}

impl<'a> Seams<'a> {
    fn note(&mut self, first: &'a str, second: &'a str) {
        self.count += 1;
        self.sources.extend([first, second]);
    }

    fn warnings(self, step: i64) -> Vec<String> {
        let (count, sources) = (self.count, Vec::from_iter(self.sources).join(", "));
        let message =
            format!("{sources}: in {count} of the steps of {step}s there are samples that differ; the largest counts");
        Vec::from_iter((count > 0).then_some(message))
    }
}
