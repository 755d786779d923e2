use insta::{assert_json_snapshot, assert_snapshot};
use serde_json::{Value, json};

use super::fixtures::*;

/// Two hours that rise from 8 cores to 20 and fall again.
fn hill() -> Vec<f64> {
    (0..241).map(|index: i32| 20.0 - f64::from((index - 120).abs()) / 10.0).collect()
}

fn request(pod: &Value) -> Value {
    let usage = series(30, hill());
    json!({"target": web(), "objects": [deployment(30, pod)], "usage": usage, "lag": "1m", "settings": {"window": "2h"}})
}

fn burstable() -> Value {
    request(&pod_spec(Some("500m"), Some("2")))
}

fn reasons(advice: &Value) -> Vec<&str> {
    advice["warnings"].as_array().unwrap().iter().map(|warning| warning["reason"].as_str().unwrap()).collect()
}

#[test]
fn converts_the_target_from_limits_to_requests_and_says_so() {
    assert_json_snapshot!(result("hpa.advise", &burstable()));
}

#[test]
fn its_check_is_the_replay_of_its_own_autoscaler() {
    let (request, advice) = (burstable(), result("hpa.advise", &burstable()));
    let replay = |autoscaler: &Value| {
        let objects = json!([autoscaler, request["objects"][0]]);
        result("hpa.replay", &json!({"target": web(), "objects": objects, "usage": request["usage"], "lag": "1m"}))
    };
    assert_eq!(replay(&advice["autoscaler"]), advice["replay"]);

    let mut unconverted = advice["autoscaler"].clone();
    unconverted["spec"]["metrics"] = json!([cpu(advice["recommendation"]["target"].as_i64().unwrap() as i32)]);
    assert_eq!(replay(&unconverted)["fewestReplicas"], 27);
}

#[test]
fn an_existing_autoscaler_keeps_its_name_behavior_and_other_metrics_and_is_checked_with_them() {
    let queue = json!({"type": "External", "external": {"metric": {"name": "queue"}, "target": {"type": "Value", "value": "50"}}});
    let behavior = json!({"scaleUp": {"policies": [{"type": "Pods", "value": 1, "periodSeconds": 1800}]}});
    let mut existing = autoscaler(json!({"maxReplicas": 25, "metrics": [queue, cpu(80)], "behavior": behavior}));
    existing["metadata"] = json!({"namespace": "shop", "name": "web-cpu", "uid": "1", "labels": {"team": "shop"}});
    let mut request = burstable();
    request["objects"].as_array_mut().unwrap().push(existing);
    let advice = result("hpa.advise", &request);
    assert_eq!(reasons(&advice), ["MetricLeftOut", "ReplayBreaches"]);
    assert_json_snapshot!(advice["autoscaler"]);
}

#[test]
fn a_failed_check_names_a_target_that_passes() {
    let slow = json!({"scaleUp": {"stabilizationWindowSeconds": 1500}});
    let mut request = burstable();
    request["objects"].as_array_mut().unwrap().push(autoscaler(json!({"maxReplicas": 30, "behavior": slow})));
    let mut advice = result("hpa.advise", &request);
    let message = advice["warnings"][0]["message"].as_str().unwrap().to_owned();
    assert_snapshot!(message);

    let safer = message.split([' ', '%']).skip_while(|word| *word != "of").nth(1).unwrap().parse().unwrap();
    advice["autoscaler"]["spec"]["metrics"] = json!([cpu(safer)]);
    let objects = json!([advice["autoscaler"], request["objects"][0]]);
    let replay =
        result("hpa.replay", &json!({"target": web(), "objects": objects, "usage": request["usage"], "lag": "1m"}));
    assert_eq!(replay["minutesOverRedLine"], 0);
}

#[test]
fn the_maximum_is_the_one_asked_for_then_the_annotation_then_the_autoscaler_then_the_replicas() {
    let mut request = burstable();
    let max = |request: &Value| result("hpa.advise", request)["max"].clone();
    assert_eq!(max(&request), 30);
    request["objects"].as_array_mut().unwrap().push(autoscaler(json!({"maxReplicas": 31})));
    assert_eq!(max(&request), 31);
    request["objects"][0]["metadata"]["annotations"] = json!({"ottoscalr.io/max-pods": "32"});
    assert_eq!(max(&request), 32);
    request["maxReplicas"] = json!(33);
    assert_eq!(max(&request), 33);

    let mut request = burstable();
    request["objects"][0]["spec"]["replicas"].take();
    assert_snapshot!(refusal("hpa.advise", &request), @"maxReplicas: is required: Deployment shop/web has no ottoscalr.io/max-pods, autoscaler or spec.replicas");
}

#[test]
fn two_samples_a_week_apart_pass_with_a_warning() {
    let mut request = burstable();
    request["settings"].take();
    request["usage"] = series(300, [Some(4.0)].into_iter().chain([None; 2015]).chain([Some(5.0)]));
    let advice = result("hpa.advise", &request);
    assert!(advice["autoscaler"].is_object());
    assert_eq!(reasons(&advice), ["Gaps", "FewRealSamples"]);
}

#[test]
fn a_fallback_says_why_and_gives_nothing_to_apply() {
    let mut request = burstable();
    request["maxReplicas"] = json!(10);
    let advice = result("hpa.advise", &request);
    assert_eq!(advice["recommendation"]["fallback"]["reason"], "MaxTooLow");
    assert_eq!(advice["warnings"][0]["message"], "the peak needs a maximum of at least 14 replicas");
    assert!(advice["autoscaler"].is_null());
}

#[test]
fn without_a_limit_the_request_is_the_capacity() {
    let advice = result("hpa.advise", &request(&pod_spec(Some("2"), None)));
    assert_eq!(advice["target"], advice["recommendation"]["target"]);
    assert_eq!(reasons(&advice), ["NoCpuLimit"]);
}

#[test]
fn a_small_minimum_is_raised_to_the_required_one() {
    let advice = result("hpa.advise", &request(&pod_spec(Some("16"), Some("16"))));
    assert_eq!((&advice["recommendation"]["min"], &advice["min"]), (&json!(1), &json!(3)));
}
