//! The PromQL for the usage of workloads. It needs only the kubelet's own metrics.

use crate::engine::Object;
use crate::kube::Kind;
use crate::kube::json::encode;

/// An API server cuts the stem of a generated name to this many bytes, and then adds five random characters.
pub(super) const LONGEST_STEM: usize = 58;
const LONGEST_HASH: usize = 10;

/// One query for all. With several workloads, each series is labelled with the one that it belongs to.
pub(super) fn usage(workloads: &[&Object]) -> String {
    let labelled = |it: &&Object| format!(r#"label_replace({}, "workload", {}, "", "")"#, cores(it), encode(it.name()));
    match workloads {
        [] => sum_by("namespace, pod", ""),
        [only] => cores(only),
        several => several.iter().map(labelled).collect::<Vec<_>>().join("\nor "),
    }
}

fn cores(workload: &Object) -> String {
    let pods = pod_names(workload);
    let namespace = if workload.namespace().is_empty() {
        String::new()
    } else {
        format!("namespace={}, ", encode(workload.namespace()))
    };
    sum_by("namespace", &format!("{namespace}pod=~{}, ", encode(&pods)))
}

fn pod_names(workload: &Object) -> String {
    // A template's hash has only these characters, which keeps the pods of `web-api` out of those of `web`.
    const HASH: &str = "[bcdf4-9]";
    const RANDOM: &str = "[a-z0-9]{5}";
    let escape = |c: char| if c.is_ascii_punctuation() && c != '-' { format!("\\{c}") } else { c.into() };
    let escaped = |text: &str| text.chars().map(escape).collect::<String>();
    let stem = format!("{}-", workload.name());
    match LONGEST_STEM.saturating_sub(stem.len()) {
        _ if workload.is(Kind::STATEFUL_SET) => format!("{}[0-9]+", escaped(&stem)),
        0 => format!("{}{RANDOM}", escaped(stem.get(..LONGEST_STEM).unwrap_or(&stem))),
        room @ 1..=LONGEST_HASH => format!("{}({HASH}+-|{HASH}{{{room}}}){RANDOM}", escaped(&stem)),
        _ => format!("{}{HASH}+-{RANDOM}", escaped(&stem)),
    }
}

/// The series without a container's name, or with that of the sandbox, would count each pod twice.
fn sum_by(labels: &str, matchers: &str) -> String {
    format!(
        r#"sum by ({labels}) (rate(container_cpu_usage_seconds_total{{{matchers}container!="", container!="POD"}}[2m]))"#
    )
}
