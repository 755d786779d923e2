use insta::{assert_json_snapshot, assert_snapshot};
use serde_json::{Value, json};

use super::fixtures::*;

fn request(pod: &Value) -> Value {
    advice_request(&[deployment(30, pod)])
}

fn burstable() -> Value {
    request(&pod_spec(Some("500m"), Some("2")))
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

#[test]
fn the_saving_is_no_more_than_the_replay_shows_and_may_be_negative_against_today() {
    let stuck = json!({"scaleDown": {"selectPolicy": "Disabled"}});
    let mut request = burstable();
    request["objects"]
        .as_array_mut()
        .unwrap()
        .push(autoscaler(json!({"maxReplicas": 30, "metrics": [cpu(270)], "behavior": stuck})));
    let advice = result("hpa.advise", &request);
    let [proposed, today] = [&advice, &advice["today"]].map(|it| it["replay"]["podHours"].as_f64().unwrap());
    let near = |value: &Value, share: f64| (value.as_f64().unwrap() - share * 100.0).abs() < 1e-9;
    assert!(near(&advice["savingsPercent"], 1.0 - proposed / (30.0 * 241.0 / 120.0)), "{advice}");
    assert!(proposed > today && near(&advice["today"]["savingsPercent"], 1.0 - proposed / today), "{advice}");
}

#[test]
fn the_minimum_lets_a_pod_be_evicted_as_far_as_the_maximum_allows() {
    let advice = |budget: Value, app: &str, max: i32| {
        let mut budget = object("policy/v1", "PodDisruptionBudget", "web", budget);
        budget["spec"]["selector"] = json!({"matchLabels": {"app": app}});
        let mut request = advice_request(&[labelled_deployment(&[container("app", "64", "64")]), budget]);
        request["maxReplicas"] = max.into();
        let advice = result("hpa.advise", &request);
        format!("{} {}", advice["autoscaler"]["spec"]["minReplicas"], reasons(&advice).join(" "))
    };
    assert_eq!(advice(json!({"minAvailable": 5}), "web", 30), "6 ");
    assert_eq!(advice(json!({"minAvailable": 5}), "api", 30), "3 ");
    assert_eq!(advice(json!({"minAvailable": "90%"}), "web", 30), "10 ");
    assert_eq!(advice(json!({"minAvailable": "85%"}), "web", 30), "7 ");
    assert_eq!(advice(json!({"maxUnavailable": "1%"}), "web", 30), "3 ");
    assert_eq!(advice(json!({"maxUnavailable": 0}), "web", 30), "3 NoEviction");
    assert_eq!(advice(json!({"minAvailable": 5}), "web", 4), "4 MaxBelowMinimum");
    assert_eq!(advice(json!({"minAvailable": 1}), "web", 2), "2 MaxBelowMinimum");
}

#[test]
fn an_excluded_incident_is_as_if_it_had_not_been() {
    let (mut request, mut usage) = (burstable(), hill());
    usage[40..44].fill(55.0);
    request["usage"] = series(30, usage);
    assert_eq!(result("hpa.advise", &request)["recommendation"]["fallback"]["reason"], "MaxTooLow");
    request["excluded"] = json!([{"start": at(39 * 30), "end": at(44 * 30)}]);
    assert_eq!(result("hpa.advise", &request)["autoscaler"], result("hpa.advise", &burstable())["autoscaler"]);
    request["excluded"] = json!([{"start": at(-60), "end": at(-30)}]);
    assert!(reasons(&result("hpa.advise", &request)).contains(&"NothingExcluded"));
}

/// Three weeks at an hour, whose daily peak is `peak` of the day.
fn weeks(peak: impl Fn(i32) -> f64) -> Value {
    let usage = (0..21 * 24).map(|hour| peak(hour / 24) * (1.0 - f64::from((hour % 24 - 12i32).abs()) / 60.0));
    let mut request = burstable();
    (request["usage"], request["settings"]) = (series(3600, usage), json!({}));
    request
}

#[test]
fn the_last_week_is_a_check_on_advice_that_has_not_seen_it() {
    let steady = result("hpa.advise", &weeks(|_| 20.0));
    assert_eq!([&steady["holdout"]["min"], &steady["holdout"]["target"]], [&steady["min"], &steady["target"]]);
    assert_eq!(steady["holdout"]["replay"]["start"], json!(at(14 * 86_400)));
    assert_eq!(reasons(&steady), ["CoarseSamples"]);

    let surprised = result("hpa.advise", &weeks(|day| if day == 17 { 40.0 } else { 10.0 }));
    assert_eq!(surprised["replay"]["minutesShort"], 0);
    assert!(reasons(&surprised).contains(&"HoldoutFails") && !reasons(&surprised).contains(&"GrowingIntoMax"));
}

#[test]
fn load_that_grows_into_the_maximum_is_a_warning() {
    let mut request = weeks(|day| 20.0 + f64::from(day) / 2.0);
    assert_snapshot!(result("hpa.advise", &request)["warnings"][1]["message"], @r#""the daily peaks grow by 12% a week, and will reach the maximum of 30 in about 2 weeks""#);
    request["maxReplicas"] = 100.into();
    assert_eq!(reasons(&result("hpa.advise", &request)), ["CoarseSamples"]);
}

#[test]
fn two_disruption_budgets_on_one_pod_are_a_warning() {
    let budget = |name| {
        let spec = json!({"maxUnavailable": 1, "selector": {"matchLabels": {"app": "web"}}});
        object("policy/v1", "PodDisruptionBudget", name, spec)
    };
    let objects = [labelled_deployment(&[container("app", "64", "64")]), budget("a"), budget("b")];
    assert_eq!(reasons(&result("hpa.advise", &advice_request(&objects))), ["NoEviction"]);
}

#[test]
fn a_manifest_keeps_its_finalizers_and_owners_and_a_controller_is_a_warning() {
    let advice = |metadata: &Value| {
        let mut existing = autoscaler(json!({"minReplicas": 3, "maxReplicas": 30}));
        existing["metadata"] = metadata.clone();
        result("hpa.advise", &advice_request(&[labelled_deployment(&[container("app", "64", "64")]), existing]))
    };
    let owner = json!({"apiVersion": "example.com/v1", "kind": "App", "name": "shop", "uid": "1", "controller": true});
    let mut metadata =
        json!({"namespace": "shop", "name": "web", "finalizers": ["example.com/keep"], "ownerReferences": [owner]});
    assert_eq!(advice(&metadata)["autoscaler"]["metadata"], metadata);
    metadata["uid"] = "2".into();
    let served = advice(&metadata);
    assert_eq!((&served["autoscaler"]["metadata"], reasons(&served)), (&web(), vec!["Controlled"]));
}
