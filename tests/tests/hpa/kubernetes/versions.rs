//! HPAs of the older versions. The annotations are as a Kubernetes 1.34 API server writes them.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::fixtures::*;

const METRICS: &str = "autoscaling.alpha.kubernetes.io/metrics";
const BEHAVIOR: &str = "autoscaling.alpha.kubernetes.io/behavior";

fn old_metrics() -> Value {
    let ingress = json!({"kind": "Ingress", "name": "web", "apiVersion": "networking.k8s.io/v1"});
    json!([
        {"type": "Resource", "resource": {"name": "memory", "targetAverageValue": "1Gi"}},
        {"type": "ContainerResource", "containerResource": {"name": "memory", "targetAverageUtilization": 70,
            "container": "app"}},
        {"type": "Pods", "pods": {"metricName": "rps", "targetAverageValue": "100",
            "selector": {"matchLabels": {"verb": "GET"}}}},
        {"type": "Object", "object": {"target": ingress, "metricName": "hits", "targetValue": "0",
            "averageValue": "5"}},
        {"type": "External", "external": {"metricName": "queue", "metricSelector": {"matchLabels": {"q": "a"}},
            "targetValue": "30"}},
    ])
}

fn in_version(version: &str, spec: Value, annotations: Value) -> Value {
    let mut hpa = autoscaler(spec);
    (hpa["apiVersion"], hpa["metadata"]["annotations"]) = (format!("autoscaling/{version}").into(), annotations);
    hpa["spec"]["maxReplicas"] = 30.into();
    hpa
}

fn advice(hpa: Value) -> Value {
    result("hpa.advise", &advice_request(&[labelled_deployment(&[container("app", "1", "2")]), hpa]))
}

#[test]
fn every_version_gives_the_same_advice_in_v2() {
    let ingress = json!({"kind": "Ingress", "name": "web", "apiVersion": "networking.k8s.io/v1"});
    let average = |value| json!({"type": "AverageValue", "averageValue": value});
    let metrics = json!([
        {"type": "Resource", "resource": {"name": "memory", "target": average("1Gi")}},
        {"type": "ContainerResource", "containerResource": {"name": "memory", "container": "app",
            "target": {"type": "Utilization", "averageUtilization": 70}}},
        {"type": "Pods", "pods": {"metric": {"name": "rps", "selector": {"matchLabels": {"verb": "GET"}}},
            "target": average("100")}},
        {"type": "Object", "object": {"describedObject": ingress, "metric": {"name": "hits"}, "target": average("5")}},
        {"type": "External", "external": {"metric": {"name": "queue", "selector": {"matchLabels": {"q": "a"}}},
            "target": {"type": "Value", "value": "30"}}},
        cpu(50),
    ]);
    let policies = json!([{"type": "Pods", "value": 1, "periodSeconds": 300}]);
    let spec = json!({"metrics": metrics,
        "behavior": {"scaleUp": {"selectPolicy": "Max", "policies": policies, "tolerance": "50m"}}});
    let behavior = r#"{"ScaleUp":{"StabilizationWindowSeconds":null,"SelectPolicy":"Max",
        "Policies":[{"Type":"Pods","Value":1,"PeriodSeconds":300}],"Tolerance":"50m"},"ScaleDown":null}"#;
    let mut beta = old_metrics();
    beta.as_array_mut()
        .unwrap()
        .push(json!({"type": "Resource", "resource": {"name": "cpu", "targetAverageUtilization": 50}}));

    let expected = advice(in_version("v2", spec.clone(), json!({"team": "shop"})));
    for hpa in [
        in_version("v2beta2", spec, json!({"team": "shop"})),
        in_version("v2beta1", json!({"metrics": beta}), json!({"team": "shop", BEHAVIOR: behavior})),
        in_version(
            "v1",
            json!({"targetCPUUtilizationPercentage": 50}),
            json!({"team": "shop", BEHAVIOR: behavior, METRICS: old_metrics().to_string()}),
        ),
    ] {
        let advice = advice(hpa.clone());
        assert_eq!(
            [&advice["autoscaler"], &advice["today"]["replay"]],
            [&expected["autoscaler"], &expected["today"]["replay"]],
            "{hpa}"
        );
        assert_eq!(result("admission.check", &json!({"objects": [hpa]}))["results"], json!([]));
    }
}

#[test]
fn what_an_api_server_would_drop_is_refused() {
    let refused = [
        in_version("v1", json!({}), json!({BEHAVIOR: "{"})),
        in_version("v1", json!({"metrics": [cpu(50)]}), json!({})),
        in_version("v1", json!({"targetCPUUtilizationPercentage": 0}), json!({})),
        in_version("v2beta1", json!({"behavior": {}}), json!({})),
        in_version("v2", json!({"targetCPUUtilizationPercentage": 50}), json!({})),
    ];
    let refusal =
        |hpa| refusal("hpa.replay", &replay_request(&[hpa, labelled_deployment(&[container("app", "1", "2")])], [1.0]));
    assert_snapshot!(refused.map(refusal).join("\n"));
}
