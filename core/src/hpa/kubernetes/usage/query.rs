//! The PromQL for the usage of workloads. It needs only the kubelet's own metrics.

use super::workload::STATEFUL_SET;
use crate::plan::Object;

/// One query for all. With several workloads, each series is labelled with the one that it belongs to.
pub(super) fn usage(workloads: &[&Object]) -> String {
    if let [only] = workloads {
        return cores(only);
    }
    let labelled = |it: &&Object| format!(r#"label_replace({}, "workload", {:?}, "", "")"#, cores(it), it.name());
    workloads.iter().map(labelled).collect::<Vec<_>>().join("\nor ")
}

fn cores(workload: &Object) -> String {
    // A template's hash has only these characters, which keeps the pods of `web-api` out of those of `web`.
    let suffix = if workload.is(STATEFUL_SET) { "[0-9]+" } else { "[bcdf4-9]+-[a-z0-9]{5}" };
    let escaped = |c: char| if c.is_ascii_punctuation() && c != '-' { format!("\\{c}") } else { c.into() };
    let pods = format!("{}-{suffix}", workload.name().chars().map(escaped).collect::<String>());
    let namespace =
        if workload.namespace().is_empty() { String::new() } else { format!("namespace={:?}, ", workload.namespace()) };
    let matchers = format!(r#"{namespace}pod=~{pods:?}, container!="", container!="POD""#);
    format!("sum by (namespace) (rate(container_cpu_usage_seconds_total{{{matchers}}}[2m]))")
}
