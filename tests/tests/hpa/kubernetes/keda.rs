use insta::{assert_json_snapshot, assert_snapshot};
use serde_json::{Value, json};

use super::fixtures::*;

fn workload() -> Value {
    labelled_deployment(&[container("app", "1", "2")])
}

fn on_cpu() -> Value {
    json!({"type": "cpu", "metricType": "Utilization", "metadata": {"value": "100"}})
}

fn cron(start: &str, end: &str) -> Value {
    json!({"type": "cron", "metadata": {"timezone": "Europe/Zurich", "start": start, "end": end,
        "desiredReplicas": "4"}})
}

fn replicas(scaled_object: Value, usage: &[f64]) -> Value {
    result("hpa.replay", &replay_request(&[scaled_object, workload()], usage.to_vec()))["timeline"]["replicas"].clone()
}

#[test]
fn a_scaled_object_replays_as_the_hpa_that_keda_makes_of_it() {
    let behavior = json!({"scaleUp": {"policies": [{"type": "Pods", "value": 1, "periodSeconds": 60}]}});
    let advanced = json!({"horizontalPodAutoscalerConfig": {"behavior": behavior}});
    let usage = [2.0, 9.0, 9.0, 9.0, 9.0, 9.0, 9.0];
    let expected = replicas(
        autoscaler(json!({"minReplicas": 3, "maxReplicas": 100, "metrics": [cpu(100)], "behavior": behavior})),
        &usage,
    );
    for trigger in [on_cpu(), json!({"type": "cpu", "metadata": {"type": "Utilization", "value": "100"}})] {
        assert_eq!(
            replicas(scaled_object(json!({"minReplicaCount": 3, "advanced": advanced, "triggers": [trigger]})), &usage),
            expected
        );
    }
    let mut paused = scaled_object(json!({"triggers": [on_cpu()]}));
    paused["metadata"]["annotations"] = json!({"autoscaling.keda.sh/paused-scale-out": "true"});
    assert_eq!(replicas(paused, &usage), json!(vec![2; 7]));
}

#[test]
fn a_cron_trigger_holds_its_count_through_its_window_in_its_zone() {
    // The usage starts at 01:00 in Zurich, and the count stays for the five minutes of stabilization.
    let during = |start, end| replicas(scaled_object(json!({"triggers": [on_cpu(), cron(start, end)]})), &[1.0; 11]);
    assert_eq!(during("2 1 * * *", "4 1 * * *"), json!([1, 1, 4, 4, 4, 4, 4, 4, 1, 1, 1]));
    assert_eq!(during("0 22 * * *", "1 1 * * *"), json!([4, 4, 4, 4, 4, 1, 1, 1, 1, 1, 1]));
    assert_eq!(during("2 1 * * 6", "4 1 * * 6"), json!(vec![1; 11]));
}

#[test]
fn advice_is_the_scaled_object_with_all_else_that_it_had() {
    let triggers = json!([
        {"type": "memory", "metadata": {"type": "AverageValue", "value": "1Gi"}},
        {"type": "cpu", "name": "load", "metadata": {"type": "AverageValue", "value": "900m"}},
        {"type": "kafka", "metadata": {"topic": "orders"}, "authenticationRef": {"name": "broker"}},
    ]);
    let mut existing = scaled_object(
        json!({"maxReplicaCount": 25, "idleReplicaCount": 0, "pollingInterval": 10, "triggers": triggers}),
    );
    existing["status"] = json!({"hpaName": "keda-hpa-web"});
    let mut made = autoscaler(json!({"maxReplicas": 25}));
    made["metadata"] = json!({"namespace": "shop", "name": "keda-hpa-web",
        "ownerReferences": [{"kind": "ScaledObject", "name": "web"}]});
    let advice = result("hpa.advise", &advice_request(&[workload(), existing, made.clone()]));
    assert_eq!(reasons(&advice), ["IdleReplicas", "MetricLeftOut", "MetricLeftOut"]);
    assert_json_snapshot!(advice["autoscaler"]);

    let advice = result("hpa.advise", &advice_request(&[workload(), made]));
    assert_eq!((reasons(&advice), &advice["autoscaler"]), (vec!["NotApplicable"], &Value::Null));
}

#[test]
fn a_maximum_that_is_not_above_the_idle_count_gives_nothing_to_apply() {
    let existing = scaled_object(json!({"minReplicaCount": 3, "idleReplicaCount": 2, "triggers": [on_cpu()]}));
    let minimum = |max: i32| {
        let mut request = advice_request(&[labelled_deployment(&[container("app", "64", "64")]), existing.clone()]);
        request["maxReplicas"] = max.into();
        result("hpa.advise", &request)["autoscaler"]["spec"]["minReplicaCount"].clone()
    };
    assert_eq!([minimum(2), minimum(3)], [Value::Null, json!(3)]);
}

#[test]
fn the_end_of_scaling_to_zero_is_a_warning() {
    let warns = |existing: Value| {
        reasons(&result("hpa.advise", &advice_request(&[workload(), existing]))).contains(&"NoLongerZero")
    };
    let triggers = json!([on_cpu(), cron("0 8 * * *", "0 18 * * *")]);
    assert!(warns(scaled_object(json!({"triggers": triggers}))));
    assert!(!warns(scaled_object(json!({"minReplicaCount": 1, "triggers": triggers}))));
    assert!(!warns(scaled_object(json!({"triggers": [on_cpu()]}))));
}

#[test]
fn an_empty_metric_type_gives_way_to_the_older_field() {
    let memory = json!({"type": "memory", "metricType": "", "metadata": {"type": "AverageValue", "value": "1Gi"}});
    let advice = result("hpa.advise", &advice_request(&[workload(), scaled_object(json!({"triggers": [memory]}))]));
    assert_eq!(
        advice["autoscaler"]["spec"]["triggers"][0],
        json!({"type": "memory", "metricType": "AverageValue", "metadata": {"value": "1Gi"}})
    );
}

#[test]
fn refusals_name_the_trigger_and_the_field() {
    let mut nowhere = cron("0 8 * * *", "0 18 * * *");
    nowhere["metadata"]["timezone"] = "Europe/Atlantis".into();
    let specs = [
        json!({"triggers": [{"type": "cpu", "metadata": {"value": "50"}}]}),
        json!({"triggers": [{"type": "cpu", "metricType": "Utilization", "metadata": {"value": "50%"}}]}),
        json!({"triggers": [on_cpu(), cron("0 25 * * *", "0 18 * * *")]}),
        json!({"triggers": [cron("@daily", "0 18 * * *")]}),
        json!({"triggers": [nowhere]}),
        json!({"triggers": [{"type": "kafka"}]}),
        json!({"minReplicaCount": 101, "triggers": [on_cpu()]}),
        json!({"advanced": {"horizontalPodAutoscalerConfig": {"behavior": {"scaleUp": {"policies": []}}}}}),
    ];
    assert_snapshot!(
        specs.map(|spec| refusal("hpa.replay", &replay_request(&[scaled_object(spec), workload()], [1.0]))).join("\n")
    );
}
