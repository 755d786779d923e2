use insta::assert_snapshot;
use reckon_tests::case::{native, result_of};
use reckon_tests::world::patched;
use serde_json::{Value, json};

use super::dump::{Dump, condition, conditions, scenes};

const NOW: &str = "2027-01-05T21:00:00Z";
const EARLIER: &str = "2027-01-05T20:00:00Z";
const HPA: &str = "HorizontalPodAutoscaler";

fn of_pod(api_version: &str, kind: &str, number: u32, rest: Value) -> Value {
    let metadata =
        json!({"namespace": "storefront", "name": format!("checkout-{number}"), "labels": {"app": "checkout"}});
    patched(json!({"apiVersion": api_version, "kind": kind, "metadata": metadata}), rest)
}

fn pod(number: u32) -> Value {
    let spec = json!({"containers": [{"name": "app", "resources": {"requests": {"cpu": "500m"}}}]});
    let status =
        json!({"phase": "Running", "startTime": EARLIER, "conditions": [condition("Ready", "True", "", "", EARLIER)]});
    of_pod("v1", "Pod", number, json!({"spec": spec, "status": status}))
}

fn scaled(replicas: u32) -> Dump {
    let status = json!({"replicas": replicas, "readyReplicas": replicas, "updatedReplicas": replicas});
    Dump::of(&["usage/deployment.yaml", "usage/hpa.yaml"]).patch(
        "Deployment",
        "",
        json!({"spec": {"replicas": replicas}, "status": status}),
    )
}

/// So many pods that each use this share of their request.
fn loaded(replicas: u32, percent: u32) -> Dump {
    let usage = json!({"timestamp": NOW, "window": "15s", "containers": [{"name": "app", "usage": {"cpu": format!("{}m", 5 * percent)}}]});
    (0..replicas).fold(scaled(replicas), |dump, number| {
        dump.with(pod(number)).with(of_pod("metrics.k8s.io/v1beta1", "PodMetrics", number, usage.clone()))
    })
}

fn decision(dump: &Dump) -> Value {
    let objects = ["Deployment", HPA, "Pod", "PodMetrics"].map(|kind| dump.all(kind)).concat();
    let request = json!({"target": {"namespace": "storefront", "name": "checkout"}, "now": NOW, "objects": objects});
    result_of(native("hpa.decide", &request)).unwrap()
}

/// With the status that a pass of the controller leaves, and without what that pass has read.
fn recorded(dump: Dump) -> Dump {
    let pass = decision(&dump);
    let current = json!({"averageUtilization": pass["metrics"][0]["value"].as_f64().map(|value| value as i64)});
    let status = json!({
        "currentReplicas": pass["currentReplicas"], "desiredReplicas": pass["desiredReplicas"], "conditions": pass["conditions"],
        "currentMetrics": [{"type": "Resource", "resource": {"name": "cpu", "current": current}}],
    });
    dump.without(&["Pod", "PodMetrics"]).patch(HPA, "", json!({"status": status}))
}

fn why(dump: &Dump) -> String {
    dump.why_of("hpa/checkout", NOW)
}

#[test]
fn the_arithmetic() {
    let [cpu, memory] = ["cpu", "memory"]
        .map(|name| json!({"type": "Resource", "resource": {"name": name, "target": {"averageUtilization": 50}}}));
    assert_snapshot!(scenes([
        ("at rest", loaded(4, 52).why(NOW)),
        ("from the samples", why(&loaded(4, 52))),
        ("from the status", why(&recorded(loaded(4, 52)))),
        ("from the autoscaler alone", why(&recorded(loaded(4, 52)).without(&["Deployment"]))),
        ("on the way up", loaded(4, 120).why_of("deploy/checkout", NOW)),
        ("at its maximum", why(&recorded(loaded(20, 80)))),
        ("at its minimum", why(&loaded(3, 10))),
        ("a manifest", why(&scaled(4))),
        ("one pod of four", why(&loaded(1, 50).with(scaled(4).all("Deployment").remove(0)))),
        (
            "a second metric that fails",
            why(&recorded(loaded(4, 20)).patch(HPA, "", json!({"spec": {"metrics": [cpu, memory]}})))
        ),
    ]));
}

#[test]
fn it_moves_at_the_very_loads_that_are_named() {
    for replicas in [4, 7, 19] {
        let said = why(&loaded(replicas, 50));
        let load = |after| said.split_once(after).unwrap().1.split_once('%').unwrap().0.parse::<u32>().unwrap();
        let proposal = |percent| decision(&loaded(replicas, percent))["scaling"]["proposal"].as_u64().unwrap() as u32;
        let (up, down) = (load("cpu reaches "), load("cpu falls to "));
        assert!(proposal(up) > replicas && proposal(down) < replicas, "{said}");
        assert_eq!([proposal(up - 1), proposal(down + 1)], [replicas; 2], "{said}");
    }
}

#[test]
fn a_hold_is_a_may() {
    let last_scaled = |dump: Dump, time: &str| dump.patch(HPA, "", json!({"status": {"lastScaleTime": time}}));
    let behaving = |behavior| loaded(6, 100).patch(HPA, "", json!({"spec": {"behavior": {"scaleUp": behavior}}}));
    let slow = behaving(json!({"policies": [{"type": "Pods", "value": 2, "periodSeconds": 600}]}));
    assert_snapshot!(scenes([
        ("it has just scaled", why(&last_scaled(recorded(loaded(8, 20)), "2027-01-05T20:58:00Z"))),
        ("it scaled long ago", why(&last_scaled(loaded(8, 20), EARLIER))),
        ("a rate", why(&last_scaled(slow, "2027-01-05T20:58:00Z"))),
        ("a direction that is off", why(&behaving(json!({"selectPolicy": "Disabled"})))),
    ]));
}

#[test]
fn pods_that_do_not_serve() {
    let without = |r#type, reason, message, phase| {
        let status =
            json!({"status": {"phase": phase, "conditions": [condition(r#type, "False", reason, message, EARLIER)]}});
        loaded(4, 70).with(patched(pod(3), status))
    };
    let surge = json!({"spec": {"replicas": 4}, "status": {"updatedReplicas": 2}});
    let refusal = "pods \"checkout-x\" is forbidden: exceeded quota: compute, requested: requests.cpu=500m, used: requests.cpu=2, limited: requests.cpu=2";
    let short = loaded(4, 90).patch("Deployment", "", json!({"spec": {"replicas": 8}}));
    let quota = json!({
        "apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"namespace": "storefront", "name": "compute"},
        "status": {"hard": {"pods": "50", "requests.cpu": "2200m"}, "used": {"pods": "4", "requests.cpu": "2"}},
    });
    let no_request = json!({"spec": {"containers": [{"name": "app"}]}});
    assert_snapshot!(scenes([
        (
            "unschedulable",
            why(&without("PodScheduled", "Unschedulable", "0/6 nodes are available: 6 Insufficient cpu.", "Pending"))
        ),
        ("unready", why(&without("Ready", "ContainersNotReady", "containers with unready status: [app]", "Running"))),
        ("a surge", why(&loaded(5, 60).patch("Deployment", "", surge))),
        (
            "a quota, by the workload",
            why(&short.clone().patch(
                "Deployment",
                "",
                conditions([condition("ReplicaFailure", "True", "FailedCreate", refusal, EARLIER)])
            ))
        ),
        ("a quota, by itself", why(&short.with(quota))),
        ("no request", why(&loaded(4, 50).patch("Pod", "", no_request.clone()))),
        ("no request, by the status", why(&recorded(loaded(4, 50).patch("Pod", "", no_request)))),
    ]));
}

#[test]
fn a_second_writer() {
    let calm = || recorded(loaded(4, 50));
    let owned = |manager: &str, operation: &str| {
        let entry = json!({"manager": manager, "operation": operation, "time": EARLIER, "fieldsV1": {"f:spec": {"f:replicas": {}}}});
        calm().patch("Deployment", "", json!({"metadata": {"managedFields": [entry]}}))
    };
    let applied = json!({"metadata": {"annotations": {"kubectl.kubernetes.io/last-applied-configuration": r#"{"spec":{"replicas":2}}"#}}});
    let twin = patched(calm().all(HPA).remove(0), json!({"metadata": {"name": "twin"}}));
    let has_scaled = json!({"status": {"lastScaleTime": "2027-01-05T19:00:00Z"}});
    assert_snapshot!(scenes([
        ("whoever created it is none", owned("helm", "Update").why(NOW)),
        (
            "nor is the autoscaler",
            owned("kube-controller-manager", "Update").patch(HPA, "", has_scaled.clone()).why(NOW)
        ),
        ("a write after the last scaling", why(&owned("helm", "Update").patch(HPA, "", has_scaled))),
        ("a server-side apply", why(&owned("argocd-controller", "Apply"))),
        ("a client-side apply", why(&calm().patch("Deployment", "", applied))),
        ("a count that it did not ask for", why(&calm().patch("Deployment", "", json!({"spec": {"replicas": 3}})))),
        ("another autoscaler", why(&calm().with(twin))),
    ]));
}

#[test]
fn the_output_of_the_other_metrics_apis() {
    let metrics = json!({"spec": {"metrics": [
        {"type": "Pods", "pods": {"metric": {"name": "requests"}, "target": {"type": "AverageValue", "averageValue": "10"}}},
        {"type": "External", "external": {"metric": {"name": "queue"}, "target": {"type": "AverageValue", "averageValue": "30"}}},
    ]}});
    let dir = loaded(4, 50).patch(HPA, "", metrics).saved();
    let sample = |number| {
        let pod = json!({"apiVersion": "/v1", "kind": "Pod", "namespace": "storefront", "name": format!("checkout-{number}")});
        json!({"describedObject": pod, "metricName": "requests", "value": "9500m", "selector": null})
    };
    let list = |kind: &str, api: &str, items: Value| {
        json!({"kind": kind, "apiVersion": api, "metadata": {}, "items": items}).to_string()
    };
    dir.write("custom.json", list("MetricValueList", "custom.metrics.k8s.io/v1beta1", (0..4).map(sample).collect()));
    let queue = json!([{"metricName": "queue", "value": "40"}, {"metricName": "queue", "value": "35"}]);
    dir.write("external.json", list("ExternalMetricValueList", "external.metrics.k8s.io/v1beta1", queue));
    assert_snapshot!(dir.transcript(&[&format!("why hpa -f . --now {NOW}")]));
}

#[test]
fn a_workload_that_does_not_come_up_is_not_progressing() {
    let deployed = |status| recorded(loaded(4, 52)).patch("Deployment", "", json!({"status": status}));
    let gave_up = condition("Progressing", "False", "ProgressDeadlineExceeded", "", EARLIER);
    let stalled = deployed(json!({"replicas": 5, "updatedReplicas": 1, "conditions": [gave_up]}));
    assert_eq!(stalled.worst(NOW), "stuck RolloutStalled");

    let short = deployed(json!({"readyReplicas": 2}));
    assert_eq!(short.worst(NOW), "unknown PodsUnready");
    let just_scaled = short.patch(HPA, "", json!({"status": {"lastScaleTime": "2027-01-05T20:59:00Z"}}));
    assert_eq!(just_scaled.worst(NOW), "progressing PodsUnready");

    let unready = |number| patched(pod(number), conditions([condition("Ready", "False", "", "", EARLIER)]));
    let down = (0..4).map(unready).fold(deployed(json!({"readyReplicas": 0})), Dump::with);
    assert_eq!(down.worst(NOW), "stuck PodsUnready");
}
