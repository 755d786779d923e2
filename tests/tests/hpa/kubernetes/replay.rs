use insta::{assert_json_snapshot, assert_snapshot};
use serde_json::{Value, json};

use super::fixtures::*;

/// Pods that request one core and are limited to two; a sample a minute, and a minute of lag.
fn request(spec: Value, usage: impl IntoIterator<Item = impl Into<Option<f64>>>) -> Value {
    let objects = [autoscaler(spec), deployment(1, &pod_spec(Some("1"), Some("2")))];
    json!({"target": web(), "objects": objects, "usage": series(60, usage), "lag": "1m", "timeline": true})
}

fn plain() -> Value {
    json!({"maxReplicas": 8, "metrics": [cpu(100)]})
}

#[test]
fn a_spike_is_met_after_the_lag_and_left_after_the_window() {
    let usage = [2.0, 2.0, 9.0, 9.0, 9.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0];
    assert_json_snapshot!(result("hpa.replay", &request(plain(), usage)));
}

#[test]
fn a_gap_holds_the_count_where_zero_would_lower_it() {
    let replay =
        |filler: Option<f64>| result("hpa.replay", &request(plain(), [Some(6.0)].into_iter().chain([filler; 9])));
    assert_eq!(replay(None)["timeline"]["replicas"], json!(vec![6; 10]));
    assert_eq!(replay(None)["minutesUnknown"], 9);
    assert_eq!(replay(Some(0.0))["fewestReplicas"], 1);
}

#[test]
fn reads_the_target_of_autoscaling_v1() {
    let mut request = request(json!({"maxReplicas": 20, "targetCPUUtilizationPercentage": 25}), [3.0]);
    request["objects"][0]["apiVersion"] = json!("autoscaling/v1");
    assert_eq!(result("hpa.replay", &request)["mostReplicas"], 12);
}

#[test]
fn a_limit_stands_in_for_a_missing_request_and_a_sidecar_s_request_counts() {
    let mut pod = pod_spec(None, Some("1500m"));
    let init = |name, policy: Option<&str>| json!({"name": name, "restartPolicy": policy, "resources": {"limits": {"cpu": "500m"}}});
    pod["initContainers"] = json!([init("migrate", None), init("proxy", Some("Always"))]);
    let mut request = request(plain(), [10.0]);
    request["objects"][1] = deployment(1, &pod);
    assert_eq!(result("hpa.replay", &request)["timeline"]["replicas"], json!([5]));
}

#[test]
fn says_what_it_assumed_or_left_out() {
    let memory = json!({"type": "Resource", "resource": {"name": "memory", "target": {"averageUtilization": 70}}});
    let source = json!({"name": "cpu", "container": "app", "target": {"averageUtilization": 70}});
    let metrics = json!([memory, {"type": "ContainerResource", "containerResource": source}]);
    let mut request = request(json!({"maxReplicas": 8, "metrics": metrics}), [Some(1.0), None, Some(1.0)]);
    request["objects"][1] = deployment(1, &pod_spec(Some("1"), None));
    request["usage"]["step"] = json!("1h");
    assert_json_snapshot!(result("hpa.replay", &request)["warnings"]);
}

#[test]
fn refusals_name_the_place_and_the_cause() {
    let changed = |pointer: &str, value: Value| {
        let mut request = request(plain(), [1.0]);
        *request.pointer_mut(pointer).unwrap() = value;
        request
    };
    let memory = json!({"type": "Resource", "resource": {"name": "memory", "target": {"averageUtilization": 70}}});
    let requests = [
        request(plain(), [1.0, -1.0]),
        request(plain(), [None::<f64>]),
        request(json!({"minReplicas": 5, "maxReplicas": 4}), [1.0]),
        request(json!({"maxReplicas": 4, "behavior": {"scaleDown": {"stabilizationWindowSeconds": 7200}}}), [1.0]),
        request(json!({"maxReplicas": 4, "metrics": [memory]}), [1.0]),
        changed("/lag", json!("-1s")),
        changed("/usage/step", json!("20000h")),
        changed("/objects/1/metadata/name", json!("api")),
        changed("/objects/1/spec/template/spec", pod_spec(None, None)),
    ];
    assert_snapshot!(requests.map(|request| refusal("hpa.replay", &request)).join("\n"));
}
