//! Only a field that a rule reads can make an object undecodable.

use std::collections::BTreeSet;

use reckon_core::admission::review;
use serde_json::{Value, json};

use crate::{requests, reviewed};

const UNDECODABLE: &str = "object.undecodable";

/// Objects are made on the way, and `0` is the first element of a list.
fn set(object: &mut Value, path: &str, value: Value) {
    let field = path.split('.').fold(object, |parent, key| match key {
        "0" => {
            if parent.get(0).is_none() {
                *parent = json!([{}]);
            }
            &mut parent[0]
        }
        _ => &mut parent[key],
    });
    *field = value;
}

/// What is denied once a field is set in the corpus's first creation of that kind which is allowed.
fn denied(kind: &str, path: &str, value: Value) -> Vec<String> {
    let admissions = requests().map(|(_, request)| request.request.decode::<Value>().unwrap());
    let mut creations = admissions.filter(|it| it["operation"] == "CREATE" && it["kind"]["kind"] == kind);
    let is_reviewed =
        |it: &Value| reviewed(&json!({"operation": "CREATE", "kind": it["kind"], "object": 1})).denied == [UNDECODABLE];
    let mut admission =
        creations.find(|it| it["subResource"].is_null() && is_reviewed(it) && reviewed(it).allowed).unwrap();
    set(&mut admission["object"], path, value);
    reviewed(&admission).denied
}

#[test]
fn a_fault_that_no_rule_reads_is_no_finding() {
    for (kind, path, value) in [
        ("Deployment", "spec.template.spec.containers.0.resources.requests.memory", json!("1GB")),
        ("Deployment", "spec.template.spec.containers.0.resources.limits.memory", json!("{{m}}")),
        ("Deployment", "spec.template.spec.containers.0.resources.limits.cpu", json!("{{c}}")),
        ("Deployment", "spec.template.spec.initContainers", json!(1)),
        ("PolicyRecommendation", "spec.generatedAt", json!("yesterday")),
        ("PolicyRecommendation", "status", json!(1)),
        ("Shoot", "spec.hibernation.schedules", json!(1)),
        ("Shoot", "spec.maintenance.timeWindow", json!(1)),
        ("Shoot", "spec.kubernetes.kubelet.kubeReserved.cpu", json!("lots")),
        ("Shoot", "status.lastOperation.progress", json!("half")),
        ("Worker", "status.lastOperation.lastUpdateTime", json!("yesterday")),
        ("Worker", "status.machineDeployments", json!(1)),
        ("Worker", "spec.pools.0.priority", json!("x")),
        ("Cluster", "spec.pause", json!("no")),
        ("Cluster", "status.extendedHealth", json!(1)),
        ("UpgradeJob", "status.conditions.0.lastTransitionTime", json!("yesterday")),
        ("UpgradeSuspensionWindow", "spec.reason", json!(1)),
        ("ClusterVersion", "spec.template.spec.channel", json!(4.18)),
    ] {
        assert_eq!(denied(kind, path, value), [""; 0], "{kind} {path}");
    }
}

#[test]
fn a_fault_that_a_rule_reads_is_denied() {
    for (kind, path, value, rule) in [
        ("Deployment", "spec.template.spec.containers.0.resources.limits.cpu", json!(true), UNDECODABLE),
        ("Shoot", "spec.kubernetes.kubelet.kubeReserved.cpu", json!(true), UNDECODABLE),
        ("Shoot", "spec.provider.workers.0.kubernetes.kubelet.kubeReserved.pid", json!([]), UNDECODABLE),
        ("Shoot", "spec.hibernation", json!(1), UNDECODABLE),
        ("Shoot", "status.hibernated", json!("no"), UNDECODABLE),
        ("Worker", "spec.pools.0.kubeletConfig.kubeReserved.cpu", json!(true), UNDECODABLE),
        ("Worker", "status.lastOperation.state", json!(1), UNDECODABLE),
        ("HorizontalPodAutoscaler", "spec.behavior.scaleUp.selectPolicy", json!(1), UNDECODABLE),
        ("HorizontalPodAutoscaler", "spec.behavior.scaleUp.selectPolicy", json!("Most"), "hpa.spec-invalid"),
        ("HorizontalPodAutoscaler", "spec.behavior.scaleUp.tolerance", json!(true), "hpa.spec-invalid"),
        (
            "HorizontalPodAutoscaler",
            "spec.behavior.scaleUp.policies",
            json!([{"value": 0, "periodSeconds": 15}]),
            "hpa.spec-invalid",
        ),
        (
            "HorizontalPodAutoscaler",
            "spec.metrics",
            json!([{"type": "Pods", "pods": {"target": {"averageValue": "1GB"}}}]),
            "hpa.spec-invalid",
        ),
    ] {
        assert_eq!(denied(kind, path, value), [rule], "{kind} {path}");
    }
}

#[test]
fn unread_metadata_hides_no_rule() {
    let mut kinds = BTreeSet::new();
    for (name, mut request) in requests() {
        let mut admission: Value = request.request.decode().unwrap();
        // A MachineDeployment is held to all that Kubermatic decodes.
        if !admission["object"]["metadata"].is_object() || admission["kind"]["kind"] == "MachineDeployment" {
            continue;
        }
        let before = review(&request).unwrap();
        set(&mut admission["object"], "metadata.creationTimestamp", json!("yesterday"));
        request.request = admission.to_string().parse().unwrap();
        assert_eq!(review(&request).unwrap().findings, before.findings, "{name}");
        kinds.insert(admission["kind"]["kind"].to_string());
    }
    assert!(kinds.len() >= 16, "{kinds:?}");
}
