//! `examples/admission` against the module's metadata, and against what Kubewarden needs of a policy.

use std::collections::BTreeSet;
use std::fs;
use std::sync::Arc;

use reckon_policy_tests::{Cluster, path};
use serde_json::{Value, json};

use crate::{CASES, call, check, covers, granting, items, metadata, resource_of};

fn documents(file: &str) -> Vec<Value> {
    let text = fs::read_to_string(path("examples/admission").join(file)).unwrap();
    serde_saphyr::from_multiple(&text).unwrap()
}

fn policies() -> Vec<Value> {
    documents("policy.yaml").into_iter().filter(|document| document["kind"] == "ClusterAdmissionPolicy").collect()
}

fn of_all<'a>(policies: &'a [Value], field: &'a str) -> impl Iterator<Item = &'a Value> {
    policies.iter().flat_map(move |policy| items(&policy["spec"][field]))
}

/// Every combination of the rules' values in some fields, sorted.
fn spelt_out<'a>(rules: impl IntoIterator<Item = &'a Value>, fields: &[&str]) -> Vec<String> {
    let combinations = |rule: &Value| {
        fields.iter().fold(vec![String::new()], |starts, field| {
            let values = items(&rule[field]);
            starts.iter().flat_map(|start| values.iter().map(move |value| format!("{start}{value}"))).collect()
        })
    };
    let mut all: Vec<_> = rules.into_iter().flat_map(combinations).collect();
    all.sort();
    all
}

#[test]
fn each_rule_of_the_metadata_is_in_one_policy() {
    let fields = ["apiGroups", "apiVersions", "resources", "operations"];
    assert_eq!(spelt_out(of_all(&policies(), "rules"), &fields), spelt_out(items(&metadata()["rules"]), &fields));
}

/// The scanner skips a rule with a wildcard or without CREATE, and a whole policy with a kind that is not served.
#[test]
fn the_audit_scanner_can_use_every_policy() {
    for policy in policies() {
        let rules = items(&policy["spec"]["rules"]);
        assert!(rules.iter().all(|rule| !rule.to_string().contains('*')), "{policy}");
        assert!(rules.iter().all(|rule| items(&rule["operations"]).contains(&json!("CREATE"))), "{policy}");
        let mut systems: BTreeSet<_> = spelt_out(rules, &["apiGroups"]).into_iter().collect();
        systems.remove(r#""apps""#);
        assert_eq!(systems.len(), 1, "{policy}");
    }
}

#[test]
fn each_policy_has_valid_settings_and_asks_only_for_kinds_of_the_metadata() {
    let (policies, metadata) = (policies(), metadata());
    for settings in policies.iter().map(|policy| policy["spec"]["settings"].to_string()) {
        assert_eq!(call("validate_settings", settings.as_bytes(), &Cluster::default())["valid"], true, "{settings}");
    }
    let granted: BTreeSet<_> = of_all(&policies, "contextAwareResources").map(Value::to_string).collect();
    let mut wanted: BTreeSet<_> = items(&metadata["contextAwareResources"]).iter().map(Value::to_string).collect();
    // Only a MachineDeployment looks it up, and that is in another cluster.
    assert!(wanted.remove(&json!({"apiVersion": "kubermatic.k8c.io/v1", "kind": "Cluster"}).to_string()));
    // They are in the virtual garden, which a policy server in the runtime cluster cannot read.
    for kind in ["CloudProfile", "NamespacedCloudProfile"] {
        assert!(wanted.remove(&json!({"apiVersion": "core.gardener.cloud/v1beta1", "kind": kind}).to_string()));
    }
    assert_eq!(granted, wanted);
}

#[test]
fn each_policy_is_granted_what_its_rules_look_up() {
    let policies = policies();
    let needs_context = |case: &&Value| !items(&case["request"]["objects"]).is_empty();
    let cases = CASES.iter().filter(needs_context).map(|case| (case, &case["request"]["request"]));
    for (case, request) in cases.filter(|(_, request)| request["kind"]["kind"] != "MachineDeployment") {
        let takes = |policy: &&Value| items(&policy["spec"]["rules"]).iter().any(|rule| covers(rule, request));
        let granted = items(&policies.iter().find(takes).unwrap()["spec"]["contextAwareResources"]).to_vec();
        check(case, &Cluster { granted: Arc::new(granted), ..granting(&case["request"]["objects"]) });
    }
}

#[test]
fn the_roles_have_just_the_rights_that_the_policies_need() {
    let (documents, mut policies) = (documents("policy.yaml"), policies());
    let assert_role = |name: &str, needs: Vec<Value>| {
        let role = documents.iter().find(|it| it["kind"] == "ClusterRole" && it["metadata"]["name"] == name).unwrap();
        let fields = ["apiGroups", "resources", "verbs"];
        let mut needs = spelt_out(&needs, &fields);
        needs.dedup();
        assert_eq!(spelt_out(items(&role["rules"]), &fields), needs);
    };
    let to_look_up = |kind: &Value| {
        let (group, _) = kind["apiVersion"].as_str().unwrap().split_once('/').unwrap_or_default();
        let verbs = if kind["kind"] == "ConfigMap" { &["get"][..] } else { &["get", "list", "watch"] };
        json!({"apiGroups": [group], "resources": [resource_of(&kind["kind"])], "verbs": verbs})
    };
    assert_role("reckon-policy-context", of_all(&policies, "contextAwareResources").map(to_look_up).collect());
    policies.retain(|policy| policy["spec"]["backgroundAudit"] != false);
    let to_audit =
        |rule: &Value| json!({"apiGroups": rule["apiGroups"], "resources": rule["resources"], "verbs": ["list"]});
    assert_role("reckon-policy-audit", of_all(&policies, "rules").map(to_audit).collect());
}

#[test]
fn the_virtual_garden_calls_the_policy_for_shoots() {
    let webhook = &documents("virtual-garden.yaml")[0]["webhooks"][0];
    let (_, name) = webhook["clientConfig"]["url"].as_str().unwrap().split_once("/validate/clusterwide-").unwrap();
    let policy = policies().into_iter().find(|policy| policy["metadata"]["name"] == name).unwrap();
    assert_eq!(webhook["rules"], policy["spec"]["rules"]);
}
