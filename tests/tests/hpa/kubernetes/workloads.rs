//! The pods as they run, and the kinds of workload.

use serde_json::{Value, json};

use super::fixtures::*;

fn with_proxy(limit: &str) -> Value {
    labelled_deployment(&[container("app", "500m", "1"), container("proxy", "100m", limit)])
}

/// Of one pod, with `app` and `proxy` of the cores if they are given.
fn capacity(workload: Value, shares: Option<[f64; 2]>) -> Value {
    let mut request = replay_request(&[autoscaler(json!({"maxReplicas": 1})), workload], [1.0]);
    let own = |(name, share)| json!({"metric": "cpu", "container": name, "series": series(60, [share])});
    request["metrics"] = ["app", "proxy"].into_iter().zip(shares.into_iter().flatten()).map(own).collect();
    let replay = result("hpa.replay", &request);
    json!([replay["timeline"]["capacity"][0], reasons(&replay)])
}

#[test]
fn a_pod_is_full_when_its_first_container_is() {
    assert_eq!(capacity(with_proxy("2"), None), json!([1, ["OneContainer"]]));
    assert_eq!(capacity(with_proxy("2"), Some([0.8, 0.2])), json!([1.25, []]));
    assert_eq!(capacity(with_proxy("100m"), Some([0.8, 0.2])), json!([0.5, []]));
    assert_eq!(capacity(with_proxy("2"), Some([0.0, 1.0])), json!([2, []]));
    assert_eq!(
        capacity(labelled_deployment(&[container("app", "1", "1")]), Some([0.8, 0.2])),
        json!([1, ["UnknownContainer"]])
    );
}

#[test]
fn the_main_container_is_the_one_that_says_so_or_requests_the_most() {
    let mut workload = labelled_deployment(&[container("proxy", "100m", "2"), container("app", "500m", "1")]);
    assert_eq!(capacity(workload.clone(), None)[0], 1);
    workload["spec"]["template"]["metadata"]["annotations"] =
        json!({"kubectl.kubernetes.io/default-container": "proxy"});
    assert_eq!(capacity(workload, None)[0], 2);
}

#[test]
fn a_target_that_throttled_pods_cannot_reach_adds_none_and_is_a_warning() {
    let mut request =
        replay_request(&[autoscaler(json!({"maxReplicas": 9, "metrics": [cpu(300)]})), with_proxy("2")], [4.0; 5]);
    request["replicas"] = 1.into();
    let replay = result("hpa.replay", &request);
    assert_eq!([&replay["mostReplicas"], &replay["minutesShort"]], [1, 5]);
    assert!(reasons(&replay).contains(&"UnreachableTarget"));
    // 60% of the app's one core, as a share of the pod's 600m.
    let mut request = advice_request(&[with_proxy("2")]);
    request["maxReplicas"] = 60.into();
    assert_eq!(result("hpa.advise", &request)["target"], 100);
}

#[test]
fn a_target_on_one_container_stays_on_it() {
    let on = |name, percent| {
        let source =
            json!({"name": "cpu", "container": name, "target": {"type": "Utilization", "averageUtilization": percent}});
        json!({"type": "ContainerResource", "containerResource": source})
    };
    let existing = autoscaler(json!({"maxReplicas": 60, "metrics": [on("proxy", 90), on("app", 70)]}));
    let advice = result("hpa.advise", &advice_request(&[with_proxy("2"), existing]));
    assert_eq!(advice["autoscaler"]["spec"]["metrics"], json!([on("app", 120), on("proxy", 90)]));
}

/// The CPU target that is printed, if any is. A tenth of the usage is the proxy's where it is by container.
fn printed(objects: &[Value], proxy_samples: Option<usize>) -> Value {
    let mut request = advice_request(objects);
    request["maxReplicas"] = 60.into();
    if let Some(samples) = proxy_samples {
        let own = |name: &str, share: f64, samples: usize| {
            let cores = hill().into_iter().enumerate().map(|(at, cores)| (at < samples).then_some(cores * share));
            json!({"metric": "cpu", "container": name, "series": series(30, cores)})
        };
        request["metrics"] = json!([own("app", 0.9, usize::MAX), own("proxy", 0.1, samples)]);
    }
    let advice = result("hpa.advise", &request);
    assert_eq!(advice["autoscaler"].is_null(), reasons(&advice).contains(&"NotApplicable"), "{advice}");
    if advice["autoscaler"].is_null() { Value::Null } else { advice["target"].clone() }
}

#[test]
fn a_target_on_a_sidecar_needs_the_usage_by_container() {
    let source = json!({"name": "cpu", "container": "proxy",
        "target": {"type": "Utilization", "averageUtilization": 70}});
    let metrics = json!([{"type": "ContainerResource", "containerResource": source}]);
    let objects = [with_proxy("2"), autoscaler(json!({"maxReplicas": 60, "metrics": metrics}))];
    assert_eq!(printed(&objects, None), Value::Null);
    // 60% of the 111m that the proxy uses in a full pod, as a share of its 100m.
    assert_eq!(printed(&objects, Some(usize::MAX)), 66);
}

#[test]
fn a_target_on_the_pod_needs_the_requests_of_injected_containers() {
    let app = container("app", "100m", "1");
    let workload = labelled_deployment(std::slice::from_ref(&app));
    let running = pod(0, &json!({"containers": [app, container("proxy", "100m", "2")]}), true);
    assert_eq!(printed(std::slice::from_ref(&workload), Some(usize::MAX)), Value::Null);
    // 60% of the 1111m that a full pod uses, as a share of 200m.
    assert_eq!(printed(&[workload.clone(), running], Some(usize::MAX)), 333);
    // One that has gone requests nothing.
    assert_eq!(printed(&[workload], Some(10)), 600);
}

#[test]
fn a_target_that_would_never_add_a_pod_is_not_printed() {
    let under = |tolerance: &str| {
        let existing = autoscaler(json!({"maxReplicas": 60, "behavior": {"scaleUp": {"tolerance": tolerance}}}));
        printed(&[labelled_deployment(&[container("app", "1", "1")]), existing], None)
    };
    assert_eq!([under("0.6"), under("0.7")], [json!(60), Value::Null]);
}

/// The count that 6 cores settle at under a target of 100%.
fn settled(objects: &[Value]) -> Value {
    let objects = [&[autoscaler(json!({"maxReplicas": 99, "metrics": [cpu(100)]}))], objects].concat();
    result("hpa.replay", &replay_request(&objects, [6.0]))["timeline"]["replicas"][0].clone()
}

#[test]
fn the_newest_live_pod_shows_what_is_injected() {
    let (app, workload) = (container("app", "1", "4"), labelled_deployment(&[container("app", "1", "4")]));
    let running = |index: usize, containers: Value| {
        let mut pod = pod(index, &json!({"containers": containers}), true);
        pod["metadata"]["creationTimestamp"] = json!(at(index as i64));
        pod
    };
    let [old, new, mut failed] = [(0, "500m"), (1, "1"), (2, "5")]
        .map(|(index, cpu)| running(index, json!([app, container("proxy", cpu, "5")])));
    failed["status"]["phase"] = "Failed".into();
    let foreign = running(3, json!([container("job", "3", "3")]));
    assert_eq!(settled(&[workload.clone(), old.clone()]), 4);
    assert_eq!(settled(&[workload, old, new, failed, foreign]), 3);
}

#[test]
fn a_pod_of_another_owner_shows_nothing() {
    let app = container("app", "1", "4");
    let under = |kind: &str, name: &str| {
        let mut pod = pod(0, &json!({"containers": [app, container("proxy", "1", "5")]}), true);
        pod["metadata"]["ownerReferences"] = json!([{"kind": kind, "name": name, "controller": true}]);
        settled(&[labelled_deployment(std::slice::from_ref(&app)), pod])
    };
    assert_eq!(under("ReplicaSet", "web-7d9f8b6c5d"), 3);
    assert_eq!(under("ReplicaSet", "web-canary-7d9f8b6c5d"), 6);
    assert_eq!(under("Job", "web-migrate"), 6);
    assert_eq!(under("StatefulSet", "web"), 6);
}

#[test]
fn a_limit_range_gives_what_the_template_leaves_open() {
    let range = |item: Value| {
        object("v1", "LimitRange", "defaults", json!({"limits": [{"type": "Pod", "max": {"cpu": "9"}}, item]}))
    };
    let bare = || labelled_deployment(&[json!({"name": "app"})]);
    let both = range(json!({"type": "Container", "default": {"cpu": "3"}, "defaultRequest": {"cpu": "500m"}}));
    assert_eq!(settled(&[bare(), both.clone()]), 12);
    assert_eq!(settled(&[bare(), range(json!({"type": "Container", "max": {"cpu": "3"}}))]), 2);
    // A limit of its own becomes the request first.
    assert_eq!(settled(&[deployment(1, &pod_spec(None, Some("2"))), both.clone()]), 3);

    let mut elsewhere = both;
    elsewhere["metadata"]["namespace"] = "mail".into();
    assert!(refusal("hpa.advise", &advice_request(&[bare(), elsewhere])).contains("has no cpu request"));
}

fn written(request: &Value) -> Value {
    let autoscaler = &result("hpa.advise", request)["autoscaler"];
    json!([autoscaler["metadata"]["name"], autoscaler["spec"]["scaleTargetRef"]["kind"]])
}

#[test]
fn a_rollout_is_the_workload_and_the_deployment_only_its_template() {
    let lender = labelled_deployment(&[container("app", "2", "2")]);
    let reference = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"});
    let rollout = object("argoproj.io/v1alpha1", "Rollout", "web", json!({"replicas": 30, "workloadRef": reference}));
    assert_eq!(written(&advice_request(&[lender, rollout.clone()])), json!(["web", "Rollout"]));
    assert_eq!(
        refusal("hpa.advise", &advice_request(&[rollout])),
        r#"Rollout shop/web: spec.workloadRef: no Deployment web of "apps/v1" is among the objects"#
    );
}

#[test]
fn workloads_of_one_name_get_autoscalers_of_different_names() {
    let deployment = labelled_deployment(&[container("app", "2", "2")]);
    let mut stateful = deployment.clone();
    stateful["kind"] = "StatefulSet".into();
    stateful["spec"]["selector"]["matchLabels"]["app"] = "db".into();
    stateful["spec"]["template"]["metadata"]["labels"]["app"] = "db".into();
    let mut request = advice_request(&[deployment, stateful]);
    assert_eq!(written(&request), json!(["web-deployment", "Deployment"]));
    assert_eq!(reasons(&result("hpa.advise", &request)), ["Namesake"]);
    request["kind"] = "StatefulSet".into();
    assert_eq!(written(&request), json!(["web-statefulset", "StatefulSet"]));
}

#[test]
fn a_deployment_config_selects_its_pods_by_plain_labels() {
    let spec = pod_spec(Some("1"), Some("2"));
    let config = json!({"replicas": 2, "selector": {"app": "web"}, "template": {"spec": spec}});
    let config = object("apps.openshift.io/v1", "DeploymentConfig", "web", config);
    let mut hpa = autoscaler(json!({"maxReplicas": 30, "metrics": [cpu(50)]}));
    hpa["spec"]["scaleTargetRef"] =
        json!({"apiVersion": "apps.openshift.io/v1", "kind": "DeploymentConfig", "name": "web"});
    let objects = [config, hpa, pod(0, &spec, true), pod(1, &spec, true), pod_metrics(0, "1"), pod_metrics(1, "1")];
    assert_eq!(result("hpa.decide", &json!({"target": web(), "now": at(0), "objects": objects}))["desiredReplicas"], 4);
    assert_eq!(written(&advice_request(&objects)), json!(["web", "DeploymentConfig"]));
}

#[test]
fn an_autoscaler_that_names_the_workload_in_another_group_is_a_warning() {
    let mut old = autoscaler(json!({"maxReplicas": 30}));
    old["metadata"]["name"] = "old".into();
    old["spec"]["scaleTargetRef"]["apiVersion"] = "extensions/v1beta1".into();
    let objects = [labelled_deployment(&[container("app", "2", "2")]), old];
    assert_eq!(reasons(&result("hpa.advise", &advice_request(&objects))), ["WrongGroup"]);
    assert_eq!(result("hpa.findUsage", &json!({"objects": objects}))["workloads"][0]["related"][0]["name"], "old");
}
