//! Whatever advice is printed can be applied beside the objects that it came from.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::{collection, option};
use reckon_tests::case::native;
use serde_json::{Value, json};

use super::fixtures::*;

const KINDS: [(&str, &str); 4] = [
    ("apps/v1", "Deployment"),
    ("apps/v1", "StatefulSet"),
    ("argoproj.io/v1alpha1", "Rollout"),
    ("apps.openshift.io/v1", "DeploymentConfig"),
];

/// With so few names and labels, workloads share them and autoscalers collide.
fn name() -> impl Strategy<Value = &'static str> {
    select(&["web", "web", "api"][..])
}

fn reference() -> impl Strategy<Value = Value> {
    (select(&KINDS[..]), name())
        .prop_map(|((version, kind), name)| json!({"apiVersion": version, "kind": kind, "name": name}))
}

prop_compose! {
    fn workload()(
        named in reference(),
        app in 0..4,
        count in 1..=2usize,
        lender in option::weighted(0.4, name()),
    ) -> Value {
        let (labels, kind) = (json!({"app": format!("a{app}")}), named["kind"].as_str().unwrap());
        let selector = if kind == "DeploymentConfig" { labels.clone() } else { json!({"matchLabels": labels}) };
        let containers = [container("app", "1", "4"), container("proxy", "100m", "2")];
        let spec = match lender.filter(|_| kind == "Rollout") {
            Some(name) => json!({"replicas": 12,
                "workloadRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": name}}),
            None => json!({"replicas": 12, "selector": selector,
                "template": {"metadata": {"labels": labels}, "spec": {"containers": containers[..count]}}}),
        };
        object(named["apiVersion"].as_str().unwrap(), kind, named["name"].as_str().unwrap(), spec)
    }
}

prop_compose! {
    fn scaler()(name in name(), target in reference(), form in 0..5) -> Value {
        let hpa = |version, spec| object(version, "HorizontalPodAutoscaler", name, spec);
        let on_app = json!({"name": "cpu", "container": "app",
            "target": {"type": "AverageValue", "averageValue": "1"}});
        let mut scaler = match form {
            0 => hpa("autoscaling/v1", json!({"maxReplicas": 12, "targetCPUUtilizationPercentage": 70})),
            1 => hpa("autoscaling/v2beta1", json!({"maxReplicas": 12,
                "metrics": [{"type": "Pods", "pods": {"metricName": "rps", "targetAverageValue": "9"}}]})),
            2 => hpa("autoscaling/v2", json!({"maxReplicas": 12,
                "metrics": [{"type": "ContainerResource", "containerResource": on_app}], "behavior": {}})),
            3 => hpa("autoscaling/v2", json!({"maxReplicas": 12})),
            _ => object("keda.sh/v1alpha1", "ScaledObject", name,
                json!({"maxReplicaCount": 12, "triggers": [{"type": "kafka"}]})),
        };
        scaler["spec"]["scaleTargetRef"] = target;
        scaler
    }
}

fn is_same(a: &Value, b: &Value) -> bool {
    a["kind"] == b["kind"] && a["metadata"]["name"] == b["metadata"]["name"]
}

proptest! {
    #![proptest_config(reckon_tests::seeded(192))]

    #[test]
    fn printed_autoscalers_pass_the_check_and_take_no_other_s_place(
        workloads in collection::vec(workload(), 1..4),
        scalers in collection::vec(scaler(), 0..4),
        is_tuned in prop::bool::weighted(0.06),
    ) {
        let (mut objects, mut all_printed) = (Vec::<Value>::new(), Vec::new());
        for object in workloads.into_iter().chain(scalers) {
            objects.extend((!objects.iter().any(|other| is_same(other, &object))).then_some(object));
        }
        for found in result("hpa.findUsage", &json!({"objects": objects}))["workloads"].as_array().unwrap() {
            // As the command does, it gives only what the workload is said to need.
            let named = ["autoscalers", "related"].into_iter().flat_map(|list| found[list].as_array().unwrap());
            let named = named.chain([&found["workload"]]).map(|it| json!({"kind": it["kind"], "metadata": it}));
            let given = named.filter_map(|named| objects.iter().find(|object| is_same(object, &named)));
            let mut request = json!({
                "target": {"namespace": "shop", "name": found["workload"]["name"]}, "kind": found["workload"]["kind"],
                "objects": Vec::from_iter(given), "usage": series(60, [6.0, 7.0, 8.0, 7.0]), "lag": "1m",
                "settings": {"window": "4m", "minTarget": 55},
            });
            request.as_object_mut().unwrap().extend(is_tuned.then(|| ("allowShort".into(), "0s".into())));
            let answer = native(if is_tuned { "hpa.tune" } else { "hpa.advise" }, &request);
            let printed = &answer["result"]["autoscaler"];
            if printed.is_null() {
                let is_explained = answer["error"]["path"].as_str().is_some_and(|path| path.ends_with("workloadRef"));
                prop_assert!(is_explained || reasons(&answer["result"]).contains(&"NotApplicable"), "{answer}");
                continue;
            }
            prop_assert_eq!(&printed["spec"]["scaleTargetRef"]["kind"], &found["workload"]["kind"]);
            let mut replaced = objects.iter().filter(|object| is_same(object, printed));
            let target = &printed["spec"]["scaleTargetRef"];
            prop_assert!(replaced.all(|it| it["spec"]["scaleTargetRef"] == *target), "{printed}");
            prop_assert!(!all_printed.iter().any(|other| is_same(other, printed)), "{printed}");
            all_printed.push(printed.clone());
        }
        // As creations, since a fault that an object already had would not be denied.
        objects.retain(|object| !all_printed.iter().any(|printed| is_same(object, printed)));
        let check = result("admission.check", &json!({"objects": all_printed, "old": objects}));
        prop_assert!(check["allowed"] == true && !check.to_string().contains("hpa.request-missing"), "{check}");
    }
}

#[test]
fn an_autoscaler_that_is_being_deleted_is_not_denied_beside_its_successor() {
    let (workload, mut leaving) =
        (labelled_deployment(&[container("app", "2", "2")]), autoscaler(json!({"maxReplicas": 30})));
    leaving["metadata"]["deletionTimestamp"] = json!(at(0));
    let advice = result("hpa.advise", &advice_request(&[workload.clone(), leaving.clone()]));
    let check = result("admission.check", &json!({"objects": [workload, leaving, advice["autoscaler"]]}));
    assert_eq!(check["allowed"], true, "{check}");
}

#[test]
fn a_target_on_an_injected_container_passes_beside_a_pod_that_runs_it() {
    let source = json!({"name": "cpu", "container": "proxy",
        "target": {"type": "Utilization", "averageUtilization": 70}});
    let hpa =
        autoscaler(json!({"maxReplicas": 9, "metrics": [{"type": "ContainerResource", "containerResource": source}]}));
    let warns_beside = |app: &str| {
        let containers = [container("app", "1", "1"), container("proxy", "100m", "1")];
        let mut pod = pod(0, &json!({"containers": containers}), true);
        pod["metadata"]["labels"]["app"] = app.into();
        let check = result("admission.check", &json!({"objects": [labelled_deployment(&containers[..1]), hpa, pod]}));
        check.to_string().contains("hpa.request-missing")
    };
    assert_eq!([warns_beside("web"), warns_beside("api")], [false, true]);
}
