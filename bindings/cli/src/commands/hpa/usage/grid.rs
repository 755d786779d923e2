//! Lays the series of one workload on one grid of times: pieces are joined, and parts are added.

use std::collections::BTreeSet;

use reckon_core::hpa::Series;
use reckon_core::kube::{Duration, Time};
use reckon_core::limits;

use super::trace::{Point, Value};

/// Samples that are further apart say nothing of the time between them, which is then a gap.
const LONGEST_STEP: i64 = 6 * 3600;
/// The step of such samples, and of a lone one.
const DEFAULT_STEP: i64 = 300;
/// Pieces that overlap may differ by this share: samples that arrive late change the last rates of a query.
const SEAM_TOLERANCE: f64 = 0.05;

/// The points that one file has of one series.
#[derive(Clone, Copy)]
pub(crate) struct Piece<'a> {
    pub(crate) file: &'a str,
    pub(crate) points: &'a [Point],
}

/// The total of the parts, and warnings. It has a gap where no part has a sample, or where one is unknown.
pub(crate) fn add_up(parts: &[Vec<Piece<'_>>]) -> Result<(Series, Vec<String>), String> {
    let pieces = || parts.iter().flatten();
    let files = || pieces().map(|piece| piece.file).collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>().join(", ");
    let times = || pieces().flat_map(|piece| piece.points).map(|point| point.time);
    let (start, end) = times().min().zip(times().max()).ok_or_else(|| format!("{}: has no samples", files()))?;
    let grid = Grid { start, step: usual_step(pieces()) };
    if (end - start) / grid.step >= limits::SAMPLES as i64 {
        let (from, to, step, limit) = (Time::from_unix(start), Time::from_unix(end), grid.step, limits::SAMPLES);
        return Err(format!("{}: from {from} to {to} is more than the limit of {limit} steps of {step}s", files()));
    }

    let (mut totals, mut seams) = (vec![Value::Absent; grid.slot(end) + 1], Seams::default());
    for part in parts {
        for sample in grid.joined(part, &mut seams) {
            totals[sample.slot] = sum(totals[sample.slot], sample.value);
        }
    }
    let cores = |total| if let Value::Cores(cores) = total { Some(cores) } else { None };
    let values: Vec<_> = totals.into_iter().map(cores).collect();
    if values.iter().all(Option::is_none) {
        return Err(format!("{}: has no samples: at every time the usage is NaN or empty", files()));
    }
    Ok((Series::new(Time::from_unix(start), Duration::from_secs(grid.step), values), seams.warnings(grid.step)))
}

/// The median distance between neighbours, so that neither gaps nor jitter sway it.
fn usual_step<'a>(pieces: impl Iterator<Item = &'a Piece<'a>>) -> i64 {
    let mut steps: Vec<_> =
        pieces.flat_map(|piece| piece.points.windows(2)).map(|it| it[1].time - it[0].time).collect();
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
    file: &'a str,
}

impl Grid {
    fn slot(&self, time: i64) -> usize {
        ((time - self.start + self.step / 2) / self.step) as usize
    }

    /// One sample a slot. Of two, the larger is the safer.
    fn joined<'a>(&self, pieces: &[Piece<'a>], seams: &mut Seams<'a>) -> Vec<Sample<'a>> {
        let placed = |piece: &Piece<'a>| {
            let Piece { file, points } = *piece;
            points.iter().map(move |point| Sample { slot: self.slot(point.time), value: point.value, file })
        };
        let mut samples: Vec<_> = pieces.iter().flat_map(placed).collect();
        samples.sort_by_key(|sample| sample.slot);
        samples.dedup_by(|next, kept| {
            if next.slot != kept.slot {
                return false;
            }
            kept.value = match (kept.value, next.value) {
                (Value::Cores(a), Value::Cores(b)) => {
                    if (a - b).abs() > a.max(b) * SEAM_TOLERANCE {
                        seams.note(kept.file, next.file);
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
    files: BTreeSet<&'a str>,
}

impl<'a> Seams<'a> {
    fn note(&mut self, first: &'a str, second: &'a str) {
        self.count += 1;
        self.files.extend([first, second]);
    }

    fn warnings(self, step: i64) -> Vec<String> {
        let (count, files) = (self.count, Vec::from_iter(self.files).join(", "));
        let message =
            format!("{files}: in {count} of the steps of {step}s there are samples that differ; the largest counts");
        Vec::from_iter((count > 0).then_some(message))
    }
}
