//! `hpa.readPrometheus`: answers of Prometheus' `query_range`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_with::skip_serializing_none;

use super::{SeriesIdentity, UsagePoint};
use crate::kube::error::At;
use crate::kube::{Time, quoted};
use crate::{Error, Result};

/// What Prometheus answered to a range query for CPU usage in cores.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ReadPrometheusRequest {
    /// One answer, several one after another, or the bare list of series that `promtool` prints.
    pub text: String,
    /// True if it is about another metric than CPU, so that it may count bytes.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub any_unit: bool,
}

impl ReadPrometheusRequest {
    /// The request for this text.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), any_unit: false }
    }
}

/// The series of one export.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct UsageExport {
    /// In the order in which they were written. None for a time of which the server knows nothing.
    pub series: Vec<ExportedSeries>,
    /// What the server said of its own answer, for people.
    pub warnings: Vec<String>,
}

/// One series of an export.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ExportedSeries {
    /// What it is called.
    pub identity: SeriesIdentity,
    /// In order of time. Empty if there is a `fault`.
    pub points: Vec<UsagePoint>,
    /// Why it is no CPU usage. That matters only if the series is used, since an export may hold others too.
    pub fault: Option<String>,
}

impl ExportedSeries {
    /// A series with these points, or with the reason why they cannot be read.
    pub fn new(identity: SeriesIdentity, points: Result<Vec<UsagePoint>, String>) -> Self {
        Self::of_any_unit(identity, points, false)
    }

    /// As [`Self::new`]. With `any_unit` it is about another metric than CPU.
    pub fn of_any_unit(identity: SeriesIdentity, points: Result<Vec<UsagePoint>, String>, any_unit: bool) -> Self {
        // A rate has no name. A series that still has one may be something else than cores.
        let points = match identity.labels.get("__name__") {
            Some(name) if name.ends_with("_total") => {
                Err(format!("{name} is a counter; query its rate(){}", if any_unit { "" } else { " to get cores" }))
            }
            Some(name) if name.ends_with("_bytes") && !any_unit => Err(format!("{name} counts bytes, not cores")),
            _ => points,
        };
        match points {
            Ok(points) => Self { identity, points, fault: None },
            Err(fault) => Self { identity, points: Vec::new(), fault: Some(fault) },
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an answer of query_range")]
struct Answer<'a> {
    status: Option<String>,
    error: Option<String>,
    warnings: Vec<String>,
    /// VictoriaMetrics', for an answer without some of its storage nodes. Thanos and Mimir say so in `warnings`.
    is_partial: bool,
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

/// Reads the series of Prometheus' answer. An answer that reports an error is an error, and a partial one a warning.
pub fn read_prometheus(ReadPrometheusRequest { text, any_unit }: &ReadPrometheusRequest) -> Result<UsageExport> {
    export(text, *any_unit).map_err(|cause| Error::invalid(cause).at("text"))
}

fn export(text: &str, any_unit: bool) -> Result<UsageExport, String> {
    let unreadable = |error: serde_json::Error| format!("is not the JSON of a Prometheus range query: {error}");
    let (mut export, mut streams) = (UsageExport::default(), Vec::new());
    if text.trim_start().starts_with('[') {
        streams = serde_json::from_str(text).map_err(unreadable)?;
    } else {
        for answer in serde_json::Deserializer::from_str(text).into_iter() {
            let Answer { status, error, warnings, is_partial, data } = answer.map_err(unreadable)?;
            if error.is_some() || status.as_deref() == Some("error") {
                return Err(format!("the query failed: {}", error.as_deref().unwrap_or("Prometheus gave no cause")));
            }
            streams
                .extend(data.ok_or("has no data.result, so it is not the answer to a Prometheus range query")?.result);
            export.warnings.extend(warnings.iter().map(|warning| format!("Prometheus warned: {warning}")));
            export.warnings.extend(is_partial.then(|| "the answer is partial, so the usage may be too low".into()));
        }
    }
    if text.trim().is_empty() {
        return Err("is empty".into());
    }
    for Stream { metric, values } in streams {
        let values = values.ok_or("holds the answer to an instant query; ask /api/v1/query_range for a range")?;
        let points = points(&values).map_err(|error| error.to_string());
        export.series.push(ExportedSeries::of_any_unit(SeriesIdentity::new("", "", metric), points, any_unit));
    }
    Ok(export)
}

fn points(values: &[(&RawValue, &RawValue)]) -> Result<Vec<UsagePoint>> {
    let read = |(index, (time, value)): (usize, &(&RawValue, &RawValue))| {
        point(time.get().trim_matches('"'), value.get().trim_matches('"')).at(format_args!("[{index}]"))
    };
    let points = values.iter().enumerate().map(read).collect::<Result<_>>().and_then(UsagePoint::in_order);
    points.map_err(|error| if error.field().is_empty() { error } else { error.at("values") })
}

fn point(time: &str, value: &str) -> Result<UsagePoint> {
    let refuse = |written: &str, cause: &str| Error::invalid(format!("{} {cause}", quoted(written)));
    let time = time.parse().ok().and_then(Time::from_epoch).ok_or_else(|| refuse(time, "is not a Unix time"))?;
    let cores = if value == "null" { Ok(f64::NAN) } else { value.parse() };
    UsagePoint::new(time, cores.map_err(|_| refuse(value, "is not a number"))?).map_err(|it| refuse(value, it.cause()))
}
