//! The search for autoscalers that get in one another's way, which many reviews share.

use std::collections::BTreeMap;

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use reckon_core::admission::{Review, Reviewer, Settings};
use reckon_core::kube::Json;
use reckon_core::plan::Query;
use serde_json::{Value, json};

type Labels = BTreeMap<&'static str, &'static str>;

#[derive(Debug)]
struct Workload {
    match_labels: Labels,
    must_have: Option<&'static str>,
    pod_labels: Labels,
}

impl Workload {
    fn selects(&self, other: &Self) -> bool {
        (!self.match_labels.is_empty() || self.must_have.is_some())
            && self.match_labels.iter().all(|(key, value)| other.pod_labels.get(key) == Some(value))
            && self.must_have.is_none_or(|key| other.pod_labels.contains_key(key))
    }

    fn deployment(&self, number: usize) -> Value {
        let expressions = Vec::from_iter(self.must_have.map(|key| json!({"key": key, "operator": "Exists"})));
        json!({
            "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"namespace": "shop", "name": format!("w{number}")},
            "spec": {
                "selector": {"matchLabels": self.match_labels, "matchExpressions": expressions},
                "template": {"metadata": {"labels": self.pod_labels}},
            },
        })
    }
}

fn workload() -> impl Strategy<Value = Workload> {
    let key = || select(&["a", "ab", "c"][..]);
    let labels = |most| btree_map(key(), select(&["bc", "c"][..]), 0..=most);
    (labels(2), proptest::option::weighted(0.3, key()), labels(3))
        .prop_map(|(match_labels, must_have, pod_labels)| Workload { match_labels, must_have, pod_labels })
}

fn autoscaler(number: usize, target: usize) -> Value {
    json!({
        "apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler",
        "metadata": {"namespace": "shop", "name": format!("h{number}")},
        "spec": {"maxReplicas": 3, "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": format!("w{target}")}},
    })
}

fn creation(reviewer: &Reviewer<'_>, object: &Value) -> Review {
    let (group, _) = object["apiVersion"].as_str().unwrap().split_once('/').unwrap();
    let request = json!({"operation": "CREATE", "kind": {"group": group, "kind": object["kind"]}, "object": object});
    reviewer.review(&Json::from_value(&request).unwrap()).unwrap()
}

fn all(objects: &[Value]) -> Vec<Json> {
    objects.iter().map(|object| Json::from_value(object).unwrap()).collect()
}

#[test]
fn a_target_is_found_though_one_autoscaler_names_a_version_that_is_gone() {
    let labels = Labels::from([("app", "web")]);
    let workload = Workload { match_labels: labels.clone(), must_have: None, pod_labels: labels };
    let mut outdated = autoscaler(1, 1);
    outdated["spec"]["scaleTargetRef"]["apiVersion"] = "apps/v1beta2".into();
    let cluster = all(&[workload.deployment(0), workload.deployment(1), outdated, autoscaler(2, 1)]);
    let load = |query: &Query| if query.api_version == "apps/v1beta2" { Vec::new() } else { cluster.clone() };
    let settings = Settings::default();
    let reviewer = Reviewer::new(&settings, None, load).unwrap();
    assert_eq!(creation(&reviewer, &autoscaler(0, 0)).denied, ["hpa.pods-shared"]);
}

#[test]
fn a_review_does_not_see_what_an_earlier_one_loaded() {
    let policy = |namespace: Option<&str>| {
        let (metadata, spec) = (json!({"namespace": namespace, "name": "w0"}), json!({"targetUtilization": 50}));
        json!({"apiVersion": "ottoscaler.io/v1alpha1", "kind": "Policy", "metadata": metadata, "spec": spec})
    };
    let mut misdirected = autoscaler(0, 0);
    misdirected["spec"]["scaleTargetRef"] =
        json!({"apiVersion": "ottoscaler.io/v1alpha1", "kind": "Policy", "name": "w0"});
    let settings = Settings::default();
    let reviewer = Reviewer::new(&settings, None, |query| all(&[policy(query.namespace.as_deref())])).unwrap();
    creation(&reviewer, &misdirected);
    assert_eq!(creation(&reviewer, &policy(None)).findings, []);
}

proptest! {
    #![proptest_config(reckon_tests::seeded(64))]

    #[test]
    fn one_reviewer_names_each_autoscalers_rivals(workloads in vec(workload(), 5), targets in vec(0..5usize, 1..8)) {
        let autoscalers: Vec<_> = targets.iter().enumerate().map(|(number, target)| autoscaler(number, *target)).collect();
        let deployments = workloads.iter().enumerate().map(|(number, workload)| workload.deployment(number));
        let cluster = all(&Vec::from_iter(deployments.chain(autoscalers.clone())));
        let settings = Settings::default();
        let reviewer = Reviewer::new(&settings, None, |_| cluster.clone()).unwrap();

        for (ours, object) in autoscalers.iter().enumerate() {
            let review = creation(&reviewer, object);
            let names = |rule, other| {
                review.findings.iter().any(|it| it.rule == rule && it.message.contains(&format!("\"h{other}\"")))
            };
            for (other, target) in targets.iter().enumerate() {
                let (a, b, is_same) = (&workloads[targets[ours]], &workloads[*target], targets[ours] == *target);
                prop_assert_eq!(names("hpa.second-autoscaler", other), is_same && other != ours);
                prop_assert_eq!(names("hpa.pods-shared", other), !is_same && (a.selects(b) || b.selects(a)));
            }
        }
    }
}
