//! One series of a usage file, whatever the format.

use std::collections::BTreeMap;

use reckon_core::kube::Time;

/// What is wrong with a file, for people. The caller adds the file's name.
pub(crate) type Parsed<T> = Result<T, String>;

#[derive(Debug, Default)]
pub(crate) struct UsageFile {
    pub(crate) traces: Vec<Trace>,
    /// What the server said of its own answer.
    pub(crate) warnings: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct Trace {
    /// A column's heading or a legend; empty where there are labels.
    pub(crate) name: String,
    pub(crate) labels: BTreeMap<String, String>,
    /// In order of time. A fault counts only if the series is used, since a table may have other columns too.
    pub(crate) points: Parsed<Vec<Point>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Point {
    /// Seconds since 1970.
    pub(crate) time: i64,
    pub(crate) value: Value,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Value {
    Cores(f64),
    /// `NaN`: something ran, and nobody knows how much it used.
    Unknown,
    /// An empty cell, as for a pod that did not exist at the time.
    Absent,
}

impl Value {
    /// `written` is the number as the file has it.
    pub(crate) fn of(cores: f64, written: &str) -> Parsed<Self> {
        match cores {
            _ if cores.is_nan() => Ok(Self::Unknown),
            _ if cores < 0.0 => Err(format!("{} is negative, which CPU usage cannot be", shown(written))),
            _ if cores.is_infinite() => Err(format!("{} is infinite, which CPU usage cannot be", shown(written))),
            _ => Ok(Self::Cores(cores)),
        }
    }
}

/// Puts points that run newest first the right way round and drops exact repeats. Any other disorder is a sign
/// that series were mixed up, so it is refused. `place` names the point at an index.
pub(crate) fn in_order(mut points: Vec<Point>, place: impl Fn(usize) -> String, advice: &str) -> Parsed<Vec<Point>> {
    let newest_first = points.is_sorted_by(|a, b| a.time >= b.time);
    for (index, pair) in points.windows(2).enumerate() {
        let (before, point) = (Time::from_unix(pair[0].time), Time::from_unix(pair[1].time));
        if point == before && pair[0] != pair[1] {
            return Err(format!("{}: {point} comes twice, with different values{advice}", place(index + 1)));
        }
        if point < before && !newest_first {
            return Err(format!("{}: the times are out of order: {point} follows {before}{advice}", place(index + 1)));
        }
    }
    if newest_first {
        points.reverse();
    }
    let written = points.len();
    points.dedup();
    // A seam repeats a few. So many are rather two series that happen to agree.
    if written > 4 && points.len() * 3 < written * 2 {
        return Err(format!("most times come more than once{advice}"));
    }
    Ok(points)
}

/// A file's text for a message: quoted, escaped, and cut short if it is long.
pub(crate) fn shown(text: &str) -> String {
    let start: String = text.chars().take(60).collect();
    format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
}
