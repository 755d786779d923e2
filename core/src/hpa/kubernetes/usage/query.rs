//! The PromQL for the usage of workloads. It needs only the kubelet's own metrics.

use crate::kube::Kind;
use crate::plan::Object;

/// One query for all. With several workloads, each series is labelled with the one that it belongs to.
pub(super) fn usage(workloads: &[&Object]) -> String {
    let labelled = |it: &&Object| format!(r#"label_replace({}, "workload", {:?}, "", "")"#, cores(it), it.name());
    match workloads {
        [] => sum_by("namespace, pod", ""),
        [only] => cores(only),
        several => several.iter().map(labelled).collect::<Vec<_>>().join("\nor "),
    }
}

fn cores(workload: &Object) -> String {
    // A template's hash has only these characters, which keeps the pods of `web-api` out of those of `web`.
    let suffix = if workload.is(Kind::STATEFUL_SET) { "[0-9]+" } else { "[bcdf4-9]+-[a-z0-9]{5}" };
    let escaped = |c: char| if c.is_ascii_punctuation() && c != '-' { format!("\\{c}") } else { c.into() };
    let pods = format!("{}-{suffix}", workload.name().chars().map(escaped).collect::<String>());
    let namespace =
        if workload.namespace().is_empty() { String::new() } else { format!("namespace={:?}, ", workload.namespace()) };
    sum_by("namespace", &format!("{namespace}pod=~{pods:?}, "))
}

/// The series without a container's name, or with that of the sandbox, would count each pod twice.
fn sum_by(labels: &str, matchers: &str) -> String {
    format!(
        r#"sum by ({labels}) (rate(container_cpu_usage_seconds_total{{{matchers}container!="", container!="POD"}}[2m]))"#
    )
}
