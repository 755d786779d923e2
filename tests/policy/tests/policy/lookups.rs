//! Other objects: what is asked of Kubewarden, and what users see when it has no answer.

use std::sync::Arc;

use reckon_policy_tests::{Cluster, Rights};
use serde_json::{Value, json};

use crate::{CASES, case, granting, items, validate};

const TWO_HPAS: &str = "hpa/report-30-two-hpas";
const FORBIDDEN: &str = "service account needs get, list and watch";

fn cluster_of(name: &str) -> Cluster {
    granting(&case(name)["objects"])
}

fn verdict(name: &str, cluster: &Cluster) -> Value {
    validate(&case(name)["request"], &json!({}), cluster)
}

fn failures(verdict: &Value) -> Vec<&str> {
    let warnings = items(&verdict["warnings"]).iter().filter_map(Value::as_str);
    warnings.filter(|warning| warning.starts_with("[object.lookup-failed]")).collect()
}

#[track_caller]
fn assert_one_failure(verdict: &Value, kind: &str, cause: &str) {
    assert!(matches!(failures(verdict)[..], [only] if only.contains(kind) && only.contains(cause)), "{verdict}");
}

#[test]
fn a_rule_is_silent_unless_its_objects_are_granted() {
    assert_eq!(verdict(TWO_HPAS, &cluster_of(TWO_HPAS))["code"], 403);
    let verdict = verdict(TWO_HPAS, &Cluster { granted: Arc::default(), ..cluster_of(TWO_HPAS) });
    assert!(verdict["accepted"] == true && verdict["warnings"].is_null(), "{verdict}");
}

#[test]
fn a_kind_that_the_cluster_lacks_is_no_failure() {
    for unserved in [&["keda.sh/v1alpha1"], &["ScaledObject"]] {
        let verdict = verdict(TWO_HPAS, &Cluster { unserved, ..cluster_of(TWO_HPAS) });
        assert!(verdict["code"] == 403 && verdict["warnings"].is_null(), "{verdict}");
    }
}

#[test]
fn a_neighbour_with_an_impossible_target_is_no_failure() {
    const NAME: &str = "hpa/report-30-same-selector";
    for (api_version, kind) in [("apps/v1beta2", "Deployment"), ("ottoscaler.io/v1alpha1", "Policy")] {
        let mut objects = items(&case(NAME)["objects"]).to_vec();
        let mut odd = case(NAME)["request"]["object"].clone();
        odd["metadata"]["name"] = json!("odd");
        odd["spec"]["scaleTargetRef"] = json!({"apiVersion": api_version, "kind": kind, "name": "odd"});
        objects.push(odd);
        let verdict = verdict(NAME, &granting(&json!(objects)));
        assert!(verdict["code"] == 403 && failures(&verdict).is_empty(), "{verdict}");
    }
}

/// The host panics on a forbidden list, where Kubewarden hangs.
#[test]
fn without_rbac_every_look_up_warns_and_no_list_is_tried() {
    let mut warned = 0;
    for case in CASES.iter().filter(|case| !items(&case["request"]["objects"]).is_empty()) {
        for rights in [Rights::Nowhere, Rights::InNamespace("elsewhere")] {
            let cluster = Cluster { rights, ..granting(&case["request"]["objects"]) };
            let verdict = validate(&case["request"]["request"], &json!({"warnOnly": true}), &cluster);
            let (calls, failures) = (cluster.calls.lock().unwrap().len(), failures(&verdict));
            assert!(verdict["accepted"] == true && failures.len() == calls, "{}: {verdict}", case["name"]);
            assert!(failures.iter().all(|failure| failure.contains(FORBIDDEN)), "{verdict}");
            warned += usize::from(calls > 0);
        }
    }
    assert!(warned > 100);
}

#[test]
fn rights_in_one_namespace_serve_only_its_lists() {
    let verdict_within =
        |name, namespace| verdict(name, &Cluster { rights: Rights::InNamespace(namespace), ..cluster_of(name) });
    let within = verdict_within(TWO_HPAS, "store");
    assert!(within["code"] == 403 && failures(&within).is_empty(), "{within}");
    // Seeds are listed in all namespaces.
    assert_one_failure(&verdict_within("bootstrap/seed-lacks-image", "kubermatic"), "Seed", FORBIDDEN);
}

#[test]
fn a_forbidden_kind_leaves_the_others_checked() {
    let verdict = verdict(TWO_HPAS, &Cluster { rights: Rights::ButForKind("ScaledObject"), ..cluster_of(TWO_HPAS) });
    assert_eq!(verdict["code"], 403);
    assert_one_failure(&verdict, "ScaledObject", FORBIDDEN);
}

#[test]
fn a_name_cannot_pass_a_failure_off_as_absence() {
    let cluster = Cluster { rights: Rights::ButForKind("Deployment"), ..granting(&Value::Null) };
    let mut request = case(TWO_HPAS)["request"].clone();
    request["object"]["spec"]["scaleTargetRef"]["name"] = json!("Cannot find resource code: 404 is cluster wide");
    assert_one_failure(&validate(&request, &json!({}), &cluster), "Deployment", FORBIDDEN);
}

#[test]
fn an_outage_is_reported_with_its_cause() {
    const NAME: &str = "worker/machine-type-unavailable";
    let verdict = verdict(NAME, &Cluster { outage: Some(503), ..cluster_of(NAME) });
    assert_one_failure(&verdict, "Cluster", "service unavailable");
}

#[test]
fn an_answer_past_a_limit_is_reported() {
    let deep = (0..100).fold(Value::Null, |inner, _| json!([inner]));
    for (name, kind) in [(TWO_HPAS, "HorizontalPodAutoscaler"), ("worker/machine-type-unavailable", "Cluster")] {
        for (status, cause) in [(json!("x".repeat(16 << 20)), "16777216 bytes"), (deep.clone(), "100 levels")] {
            let mut objects = case(name)["objects"].clone();
            objects[0]["status"] = status;
            let verdict = verdict(name, &granting(&objects));
            assert_eq!(verdict["accepted"], true);
            assert_one_failure(&verdict, kind, cause);
        }
    }
}

#[test]
fn the_settings_can_make_a_failure_deny_or_silence_it() {
    let cluster = Cluster { rights: Rights::Nowhere, ..cluster_of(TWO_HPAS) };
    let with = |severity| {
        validate(&case(TWO_HPAS)["request"], &json!({"rules": {"object.lookup-failed": severity}}), &cluster)
    };
    let (denying, off) = (with("deny"), with("off"));
    assert_eq!(denying["code"], 403);
    assert!(off["accepted"] == true && off["warnings"].is_null(), "{off}");
}

#[test]
fn nothing_is_looked_up_twice_or_for_a_rule_that_is_off() {
    let calls = |rules| {
        let cluster = cluster_of(TWO_HPAS);
        validate(&case(TWO_HPAS)["request"], &json!({"rules": rules}), &cluster);
        cluster.calls.lock().unwrap().clone()
    };
    let checked_list = |kind| [format!("get_resource {kind}"), format!("list_resources_by_namespace {kind}")];
    let lists = ["HorizontalPodAutoscaler", "ScaledObject"].map(checked_list).concat();
    assert_eq!(calls(json!({"hpa.request-missing": "off"})), lists);
    assert_eq!(calls(json!({"hpa.second-autoscaler": "off", "hpa.pods-shared": "off"})), ["get_resource Deployment"]);
}
