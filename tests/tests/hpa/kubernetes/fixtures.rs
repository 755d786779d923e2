//! One workload, `shop/web`, and what goes with it.

use reckon_core::kube::Time;
use reckon_tests::case::{native, result_of};
use serde_json::{Value, json};

pub const START: i64 = 1_799_107_200;

pub fn at(seconds: i64) -> Time {
    Time::from_unix(START + seconds)
}

pub fn result(op: &str, request: &Value) -> Value {
    result_of(native(op, request)).unwrap()
}

pub fn refusal(op: &str, request: &Value) -> String {
    native(op, request)["error"]["message"].as_str().expect("an error").into()
}

pub fn web() -> Value {
    json!({"namespace": "shop", "name": "web"})
}

pub fn series(step: i64, values: impl IntoIterator<Item = impl Into<Option<f64>>>) -> Value {
    json!({"start": at(0), "step": format!("{step}s"), "values": values.into_iter().map(Into::into).collect::<Vec<_>>()})
}

pub fn cpu(percent: i32) -> Value {
    json!({"type": "Resource", "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": percent}}})
}

/// `spec` without its `scaleTargetRef`.
pub fn autoscaler(mut spec: Value) -> Value {
    spec["scaleTargetRef"] = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"});
    json!({"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler", "metadata": web(), "spec": spec})
}

pub fn pod_spec(request: Option<&str>, limit: Option<&str>) -> Value {
    json!({"containers": [{"name": "app", "resources": {"requests": {"cpu": request}, "limits": {"cpu": limit}}}]})
}

pub fn deployment(replicas: usize, pod_spec: &Value) -> Value {
    let spec =
        json!({"replicas": replicas, "selector": {"matchLabels": {"app": "web"}}, "template": {"spec": pod_spec}});
    json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": web(), "spec": spec, "status": {"replicas": replicas}})
}

fn pod_metadata(index: usize) -> Value {
    json!({"namespace": "shop", "name": format!("web-{index}"), "labels": {"app": "web"}})
}

/// Pending, or ready for a long time.
pub fn pod(index: usize, spec: &Value, is_ready: bool) -> Value {
    let ready = json!({"type": "Ready", "status": "True", "lastTransitionTime": at(-3600)});
    let running = json!({"phase": "Running", "startTime": at(-3600), "conditions": [ready]});
    let status = if is_ready { running } else { json!({"phase": "Pending"}) };
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": pod_metadata(index), "spec": spec, "status": status})
}

pub fn pod_metrics(index: usize, usage: &str) -> Value {
    let containers = json!([{"name": "app", "usage": {"cpu": usage}}]);
    json!({
        "apiVersion": "metrics.k8s.io/v1beta1", "kind": "PodMetrics", "metadata": pod_metadata(index),
        "timestamp": at(0), "window": "15s", "containers": containers,
    })
}
