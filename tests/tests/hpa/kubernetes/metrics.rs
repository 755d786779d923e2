//! Metrics other than CPU, where their series are given.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::fixtures::*;

const GIB: f64 = 1024.0 * 1024.0 * 1024.0;

/// One core throughout, which one pod serves.
fn request(metric: Value, given: Value) -> Value {
    let app = json!({"name": "app", "resources": {"requests": {"cpu": "1", "memory": "10Gi"}, "limits": {"cpu": "2"}}});
    let behavior = json!({"scaleDown": {"stabilizationWindowSeconds": 0}});
    let hpa = autoscaler(json!({"maxReplicas": 9, "metrics": [cpu(100), metric], "behavior": behavior}));
    let mut request = replay_request(&[hpa, labelled_deployment(&[app])], [1.0; 4]);
    request["metrics"] = given;
    request
}

fn replicas(metric: Value, name: &str, values: [Option<f64>; 4]) -> Value {
    let request = request(metric, json!([{"metric": name, "series": series(60, values)}]));
    result("hpa.replay", &request)["timeline"]["replicas"].clone()
}

fn external(target: Value) -> Value {
    json!({"type": "External", "external": {"metric": {"name": "queue"}, "target": target}})
}

#[test]
fn each_type_of_metric_asks_for_pods_in_its_own_way() {
    let memory = json!({"type": "Resource", "resource": {"name": "memory", "target": {"averageUtilization": 50}}});
    assert_eq!(replicas(memory, "memory", [10.0, 20.0, 20.0, 5.0].map(|it| Some(it * GIB))), json!([2, 4, 4, 1]));
    let pods = json!({"type": "Pods", "pods": {"metric": {"name": "rps"}, "target": {"averageValue": "100"}}});
    assert_eq!(replicas(pods, "rps", [200.0, 500.0, 520.0, 0.0].map(Some)), json!([2, 5, 5, 1]));
    assert_eq!(
        replicas(external(json!({"averageValue": "10"})), "queue", [30.0, 31.0, 70.0, 0.0].map(Some)),
        json!([3, 3, 7, 1])
    );
    // A value is a factor on the ready pods, for as long as it is off its target.
    assert_eq!(
        replicas(external(json!({"value": "10"})), "queue", [10.0, 20.0, 20.0, 10.0].map(Some)),
        json!([1, 2, 4, 4])
    );
}

#[test]
fn a_gap_in_one_metric_stops_the_way_down() {
    let values = [Some(30.0), None, None, Some(0.0)];
    assert_eq!(replicas(external(json!({"averageValue": "10"})), "queue", values), json!([3, 3, 3, 1]));
}

#[test]
fn a_series_has_times_of_its_own() {
    let late = json!({"start": at(120), "step": "2m", "values": [50]});
    let request = request(external(json!({"averageValue": "10"})), json!([{"metric": "queue", "series": late}]));
    assert_eq!(result("hpa.replay", &request)["timeline"]["replicas"], json!([1, 1, 5, 5]));
}

#[test]
fn a_series_that_cannot_be_used_is_named() {
    let given = |given: Value| request(external(json!({"value": "10"})), given);
    let one = |metric: &str, value: f64| json!({"metric": metric, "series": series(60, [value])});
    assert_eq!(reasons(&result("hpa.replay", &given(json!([one("qeueu", 1.0)])))), ["MetricLeftOut", "SeriesLeftOut"]);
    let refused =
        [json!([one("cpu", 1.0)]), json!([one("queue", -1.0)]), json!([one("queue", 1.0), one("queue", 2.0)])];
    assert_snapshot!(refused.map(|metrics| refusal("hpa.replay", &given(metrics))).join("\n"));
}
