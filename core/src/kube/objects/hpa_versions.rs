//! The older versions of the HorizontalPodAutoscaler, converted to `autoscaling/v2` as an API server converts them.
//!
//! It works on the text, so a value that is wrong arrives in its new place and is refused there.

use std::borrow::Cow;

use crate::kube::error::At;
use crate::kube::json::patch::object_of;
use crate::kube::json::{Raw, Shape};
use crate::kube::{Json, Kind};
use crate::{Error, Result};

pub(crate) const V1: &str = "autoscaling/v1";
pub(crate) const V2_BETA1: &str = "autoscaling/v2beta1";
const V2_BETA2: &str = "autoscaling/v2beta2";

/// The annotations in which an older version keeps what it has no field for.
pub(crate) const METRICS: &str = "autoscaling.alpha.kubernetes.io/metrics";
pub(crate) const BEHAVIOR: &str = "autoscaling.alpha.kubernetes.io/behavior";
const CONDITIONS: &str = "autoscaling.alpha.kubernetes.io/conditions";
const CURRENT_METRICS: &str = "autoscaling.alpha.kubernetes.io/current-metrics";

const CPU_PERCENTAGE: &str = "targetCPUUtilizationPercentage";

/// The same autoscaler in `autoscaling/v2`, without the older versions' `status.currentMetrics`.
pub(crate) fn in_v2(hpa: &Json) -> Result<Json> {
    let (root, null) = (hpa.raw(), || Json::from(Raw::NULL));
    let version = root.get("apiVersion").and_then(Raw::as_str).unwrap_or_default();
    let spec = root.get("spec").filter(|spec| spec.shape() == Shape::Object);
    let Some(spec) = spec.filter(|_| [V1, V2_BETA1, V2_BETA2].contains(&&*version)) else {
        return Ok(hpa.clone());
    };
    let renamed = hpa.patched(&object(&[("apiVersion", Some(Json::of(&Kind::HPA.api_version)))]));
    let (metrics, conditions, lacking): (_, _, &[_]) = match &*version {
        V1 => (Some(v1_metrics(root, spec)?), annotated(root, CONDITIONS, Shape::List)?, &["metrics", "behavior"]),
        V2_BETA1 => {
            let written = spec.get("metrics").filter(|metrics| metrics.shape() == Shape::List);
            (written.map(|metrics| list(metrics.items().map(metric))), None, &["behavior"])
        }
        _ => return Ok(renamed),
    };
    if let Some(field) = lacking.iter().find(|field| spec.get(field).is_some()) {
        let cause = format!("is no field of {version}, so an API server would drop it; use autoscaling/v2");
        return Err(Error::invalid(cause).at(field).at("spec"));
    }
    let behavior = annotated(root, BEHAVIOR, Shape::Object)?.map(|behavior| uncapitalized(behavior.raw()));
    let behavior = behavior.filter(|it| it.raw().get("scaleUp").or(it.raw().get("scaleDown")).is_some());
    let spec = [("metrics", metrics), ("behavior", behavior), (CPU_PERCENTAGE, cpu_percentage(spec).map(|_| null()))];
    let annotations = [METRICS, BEHAVIOR, CONDITIONS, CURRENT_METRICS].map(|key| (key, Some(null())));
    Ok(renamed.patched(&object(&[
        ("metadata", Some(object(&[("annotations", Some(object(&annotations)))]))),
        ("spec", Some(object(&spec))),
        ("status", Some(object(&[("conditions", conditions), ("currentMetrics", Some(null()))]))),
    ])))
}

/// One that no API server would take stays where it is, and is refused under its own name.
fn cpu_percentage(spec: Raw<'_>) -> Option<Raw<'_>> {
    spec.get(CPU_PERCENTAGE).filter(|percent| matches!(percent.as_i64(), Some(1..=0x7fff_ffff)))
}

fn v1_metrics(root: Raw<'_>, spec: Raw<'_>) -> Result<Json> {
    let others = annotated(root, METRICS, Shape::List)?;
    let cpu = cpu_percentage(spec).map(|percent| {
        let source = object(&[("name", Some(Json::of(&"cpu"))), ("targetAverageUtilization", Some(percent.into()))]);
        object(&[("type", Some(Json::of(&"Resource"))), ("resource", Some(source))])
    });
    Ok(list(others.iter().flat_map(|others| others.raw().items()).chain(cpu.as_ref().map(Json::raw)).map(metric)))
}

fn annotated(root: Raw<'_>, key: &str, shape: Shape) -> Result<Option<Json>> {
    let Some(text) = root.path(&["metadata", "annotations", key]).and_then(Raw::as_str) else {
        return Ok(None);
    };
    let cause = || format!("must hold {} as JSON, or an API server drops it", shape.describe());
    let value = text.parse::<Json>().ok().filter(|value| value.raw().shape() == shape);
    value.map(Some).ok_or_else(|| Error::invalid(cause())).at(format_args!("metadata.annotations[{key}]"))
}

/// A metric as `autoscaling/v2beta1` and the annotation of `autoscaling/v1` write it.
fn metric(old: Raw<'_>) -> Json {
    let converted = |(key, value): (Cow<'_, str>, Raw<'_>)| match &*key {
        "resource" | "containerResource" | "pods" | "object" | "external" if value.shape() == Shape::Object => {
            source(value)
        }
        _ => value.into(),
    };
    rebuilt(old, |key| key.into(), converted)
}

/// The five types of source share no field that means two things, so one reading serves all.
fn source(old: Raw<'_>) -> Json {
    let field = |name: &str| old.get(name).map(Json::from);
    let (utilization, average) =
        (field("targetAverageUtilization"), field("targetAverageValue").or_else(|| field("averageValue")));
    // An Object metric must have a `targetValue`, which is 0 beside an `averageValue`.
    let value = field("targetValue").filter(|_| old.get("averageValue").is_none());
    let r#type = match (&utilization, &value) {
        (Some(_), _) => "Utilization",
        (None, Some(_)) => "Value",
        (None, None) => "AverageValue",
    };
    let amounts = [("averageUtilization", utilization), ("averageValue", average), ("value", value)];
    let target = object(&amounts).patched(&object(&[("type", Some(Json::of(&r#type)))]));
    let selector = field("selector").or_else(|| field("metricSelector"));
    object(&[
        ("name", field("name")),
        ("container", field("container")),
        ("metric", field("metricName").map(|name| object(&[("name", Some(name)), ("selector", selector)]))),
        ("describedObject", field("target")),
        ("target", Some(target)),
    ])
}

/// The annotation of `behavior` has the names of Go's fields, such as `ScaleUp`.
fn uncapitalized(value: Raw<'_>) -> Json {
    let lowered = |key: &str| {
        let (first, rest) = key.split_at_checked(1).unwrap_or_default();
        first.to_ascii_lowercase() + rest
    };
    match value.shape() {
        Shape::List => list(value.items().map(uncapitalized)),
        _ => rebuilt(value, lowered, |(_, member)| uncapitalized(member)),
    }
}

/// An object with other keys and values, and without its nulls. Any other value stays.
fn rebuilt<'a>(old: Raw<'a>, key: fn(&str) -> String, value: fn((Cow<'a, str>, Raw<'a>)) -> Json) -> Json {
    if old.shape() != Shape::Object {
        return old.into();
    }
    let members: Vec<_> = old.entries().filter(|(_, it)| !it.is_null()).map(|it| (key(&it.0), value(it))).collect();
    object_of(members.iter().map(|(key, value)| (key, value.raw())))
}

fn object(members: &[(&str, Option<Json>)]) -> Json {
    object_of(members.iter().filter_map(|(key, value)| Some((key, value.as_ref()?.raw()))))
}

fn list(items: impl Iterator<Item = Json>) -> Json {
    Json::of(&items.collect::<Vec<_>>())
}
