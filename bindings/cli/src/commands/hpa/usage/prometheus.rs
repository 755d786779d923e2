//! Answers of Prometheus' `query_range`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::date::epoch;
use super::trace::{Parsed, Point, Trace, UsageFile, Value, in_order, shown};

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an answer of query_range")]
struct Answer<'a> {
    status: Option<String>,
    error: Option<String>,
    warnings: Vec<String>,
    #[serde(borrow)]
    data: Option<Data<'a>>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with a result")]
struct Data<'a> {
    #[serde(borrow)]
    result: Vec<Stream<'a>>,
}

#[derive(Deserialize)]
#[serde(expecting = "a series with metric and values")]
struct Stream<'a> {
    #[serde(default)]
    metric: BTreeMap<String, String>,
    #[serde(borrow)]
    values: Option<Vec<(&'a RawValue, &'a RawValue)>>,
}

/// Reads one answer, several one after another, or the bare list of series that `promtool` prints.
pub(crate) fn parse(text: &str) -> Parsed<UsageFile> {
    let unreadable = |error: serde_json::Error| format!("is not the JSON of a Prometheus range query: {error}");
    let mut file = UsageFile::default();
    let mut streams = Vec::new();
    if text.trim_start().starts_with('[') {
        streams = serde_json::from_str(text).map_err(unreadable)?;
    } else {
        for answer in serde_json::Deserializer::from_str(text).into_iter() {
            let Answer { status, error, warnings, data } = answer.map_err(unreadable)?;
            if error.is_some() || status.as_deref() == Some("error") {
                return Err(format!("the query failed: {}", error.as_deref().unwrap_or("Prometheus gave no cause")));
            }
            streams
                .extend(data.ok_or("has no data.result, so it is not the answer to a Prometheus range query")?.result);
            file.warnings.extend(warnings);
        }
    }
    if streams.is_empty() {
        return Err("the result is empty: the query matched no series".into());
    }
    for Stream { metric, values } in streams {
        let values = values.ok_or("holds the answer to an instant query; ask /api/v1/query_range for a range")?;
        let points = check_metric(&metric).and_then(|()| points(&values));
        file.traces.push(Trace { name: String::new(), labels: metric, points });
    }
    Ok(file)
}

/// A rate has no name. A series that still has one may be something else than cores.
pub(crate) fn check_metric(labels: &BTreeMap<String, String>) -> Parsed<()> {
    match labels.get("__name__") {
        Some(name) if name.ends_with("_total") => Err(format!("{name} is a counter; query its rate() to get cores")),
        Some(name) if name.ends_with("_bytes") => Err(format!("{name} counts bytes, not cores")),
        _ => Ok(()),
    }
}

fn points(values: &[(&RawValue, &RawValue)]) -> Parsed<Vec<Point>> {
    let place = |index: usize| format!("values[{index}]");
    let read = |(index, (time, value)): (usize, &(&RawValue, &RawValue))| {
        point(time.get().trim_matches('"'), value.get().trim_matches('"'))
            .map_err(|cause| format!("{}: {cause}", place(index)))
    };
    in_order(values.iter().enumerate().map(read).collect::<Parsed<_>>()?, place, "")
}

fn point(time: &str, value: &str) -> Parsed<Point> {
    let time = time.parse().ok().and_then(epoch).ok_or_else(|| format!("{} is not a Unix time", shown(time)))?;
    let value = match value {
        "null" => Value::Unknown,
        _ => Value::of(value.parse().map_err(|_| format!("{} is not a number", shown(value)))?, value)?,
    };
    Ok(Point { time, value })
}
