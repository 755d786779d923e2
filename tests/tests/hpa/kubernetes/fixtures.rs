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

/// An object of `shop`.
pub fn object(api_version: &str, kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"namespace": "shop", "name": name}, "spec": spec})
}

pub fn container(name: &str, request: &str, limit: &str) -> Value {
    json!({"name": name, "resources": {"requests": {"cpu": request}, "limits": {"cpu": limit}}})
}

/// A Deployment whose pods have these containers, and the label that it selects.
pub fn labelled_deployment(containers: &[Value]) -> Value {
    let mut deployment = deployment(30, &json!({"containers": containers}));
    deployment["spec"]["template"]["metadata"] = json!({"labels": {"app": "web"}});
    deployment
}

/// `spec` without its `scaleTargetRef`.
pub fn scaled_object(mut spec: Value) -> Value {
    spec["scaleTargetRef"] = json!({"name": "web"});
    object("keda.sh/v1alpha1", "ScaledObject", "web", spec)
}

/// Two hours at 30 seconds that rise from 8 cores to 20 and fall again.
pub fn hill() -> Vec<f64> {
    (0..241).map(|index: i32| 20.0 - f64::from((index - 120).abs()) / 10.0).collect()
}

/// For advice on [`hill`].
pub fn advice_request(objects: &[Value]) -> Value {
    json!({"target": web(), "objects": objects, "usage": series(30, hill()), "lag": "1m", "settings": {"window": "2h"}})
}

/// For a replay with a sample a minute, and its timeline.
pub fn replay_request(objects: &[Value], usage: impl IntoIterator<Item = impl Into<Option<f64>>>) -> Value {
    json!({"target": web(), "objects": objects, "usage": series(60, usage), "lag": "1m", "timeline": true})
}

pub fn reasons(result: &Value) -> Vec<&str> {
    result["warnings"].as_array().unwrap().iter().map(|warning| warning["reason"].as_str().unwrap()).collect()
}
