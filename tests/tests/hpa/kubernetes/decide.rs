//! The corpus pins the decisions. These pin how they are explained, and what is refused.

use insta::{assert_json_snapshot, assert_snapshot};
use serde_json::{Value, json};

use super::fixtures::*;

/// Pods of one core each. A usage of `pending` or `missing` stands for that state.
fn request(spec: Value, usages: &[&str]) -> Value {
    let pod_spec = pod_spec(Some("1"), None);
    let mut objects = vec![autoscaler(spec), deployment(usages.len(), &pod_spec)];
    for (index, usage) in usages.iter().enumerate() {
        objects.push(pod(index, &pod_spec, *usage != "pending"));
        objects.extend((!["pending", "missing"].contains(usage)).then(|| pod_metrics(index, usage)));
    }
    json!({"target": web(), "now": at(0), "objects": objects})
}

fn explanation(request: &Value) -> String {
    let lines: Vec<String> = serde_json::from_value(result("hpa.decide", request)["explanation"].take()).unwrap();
    lines.join("\n")
}

#[test]
fn shows_the_pods_the_ratio_the_dead_band_and_the_limit() {
    let spec = json!({"maxReplicas": 20, "metrics": [cpu(20)]});
    assert_json_snapshot!(result("hpa.decide", &request(spec, &["1500m", "1300m", "pending", "missing"])));
}

#[test]
fn explains_each_way_that_a_pass_can_go() {
    let plain = || json!({"maxReplicas": 50, "metrics": [cpu(50)]});
    let queue = json!({"type": "External", "external": {"metric": {"name": "queue"}, "target": {"value": "50"}}});
    let mut float_edge = request(json!({"maxReplicas": 50, "metrics": [queue]}), &["1"; 25]);
    float_edge["metrics"] = json!({"external": [{"metricName": "queue", "value": "56"}]});
    let slow = json!({"scaleUp": {"policies": [{"type": "Pods", "value": 1, "periodSeconds": 60}]}});
    let requests = [
        request(plain(), &["540m", "550m"]),
        request(plain(), &["100m"; 4]),
        request(plain(), &["700m", "pending", "pending"]),
        request(plain(), &["missing"]),
        request(plain(), &[]),
        request(json!({"maxReplicas": 2}), &["1"; 3]),
        request(json!({"maxReplicas": 50, "metrics": [cpu(50), queue]}), &["100m"; 2]),
        request(json!({"maxReplicas": 50, "metrics": [cpu(50)], "behavior": slow}), &["2"; 2]),
        float_edge,
    ];
    assert_snapshot!(requests.map(|request| explanation(&request)).join("\n\n"));
}

#[test]
fn refuses_what_no_api_server_would_serve() {
    let specs = [
        json!({"maxReplicas": 5, "metrics": [cpu(0)]}),
        json!({"maxReplicas": 5, "behavior": {"scaleDown": {"policies": []}}}),
        json!({"maxReplicas": 5, "metrics": vec![cpu(50); 101]}),
    ];
    assert_snapshot!(specs.map(|spec| refusal("hpa.decide", &request(spec, &["1"]))).join("\n"));
}
