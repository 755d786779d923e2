//! The PromQL for what kube-state-metrics knows of workloads: how their pods started, and how many there were.

use std::collections::BTreeSet;

use super::lag::LONGEST_STARTUP;
use super::query::{CLUSTER_LABELS, Filter, any_of, any_pattern, pod_names};
use crate::engine::Object;
use crate::kube::Kind;

/// The metric for `spec.replicas`, and the label with the workload's name. Custom resources have none.
const REPLICAS: [(Kind<'static>, &str, &str); 2] = [
    (Kind::DEPLOYMENT, "kube_deployment_spec_replicas", "deployment"),
    (Kind::STATEFUL_SET, "kube_statefulset_replicas", "statefulset"),
];

/// The seconds from each young pod's creation to its readiness. A StatefulSet's pods differ only in their `uid`.
pub(super) fn startups(workloads: &[&Object], filter: &Filter) -> Option<String> {
    workloads.first()?;
    let pods = any_pattern(workloads.iter().map(|workload| pod_names(workload)));
    let matchers = filter.matchers(&namespaces(workloads), "pod", &pods);
    let of_pods = |metric: &str, more: &str| {
        let selector = format!("{matchers}{more}");
        let selector = selector.trim_end_matches(", ");
        format!("max by ({}, namespace, pod, uid) ({metric}{{{selector}}})", CLUSTER_LABELS.join(", "))
    };
    let [ready, created] = ["kube_pod_status_ready_time", "kube_pod_created"].map(|metric| of_pods(metric, ""));
    // Some releases also give the time at which a pod became unready.
    let is_ready = of_pods("kube_pod_status_ready", r#"condition="true""#);
    Some(format!("({ready} - ({created} > time() - {}) >= 0)\nunless {is_ready} == 0", LONGEST_STARTUP.whole_secs()))
}

/// The replicas that each workload was to have, which like those of a replay include pods that are starting.
pub(super) fn replicas(workloads: &[&Object], filter: &Filter) -> Option<String> {
    let of_kind = |(kind, metric, label): (Kind<'static>, &str, &str)| {
        let family: Vec<_> = workloads.iter().copied().filter(|workload| workload.is(kind)).collect();
        family.first()?;
        let names = any_of(&family.iter().map(|workload| workload.name()).collect());
        let matchers = filter.matchers(&namespaces(&family), label, &names);
        let selector = matchers.trim_end_matches(", ");
        Some(format!("max by ({}, namespace, {label}) ({metric}{{{selector}}})", CLUSTER_LABELS.join(", ")))
    };
    REPLICAS.into_iter().filter_map(of_kind).reduce(|all, next| format!("{all}\nor {next}"))
}

fn namespaces<'w>(workloads: &[&'w Object]) -> BTreeSet<&'w str> {
    workloads.iter().map(|workload| workload.namespace()).collect()
}
