//! Forced drains: what a plan tells people, and what the corpus leaves open.

use reckon_tests::case::{native, result_of};
use reckon_tests::world::{World, items, patched, text};
use serde_json::{Value, json};

const OP: &str = "upgrade.reconcileForceDrain";

fn drain(patch: Value) -> Value {
    let drain = json!({
        "apiVersion": "managedupgrade.appuio.io/v1beta1", "kind": "NodeForceDrain",
        "metadata": {"namespace": "ops", "name": "all"},
        "spec": {"nodeDrainGracePeriod": "20m", "podForceDeleteGracePeriod": "5m"},
    });
    patched(drain, patch)
}

/// A drain that saw its node at 20:00.
fn watching(spec: &Value) -> Value {
    let entry = json!({"nodeName": "app-1", "drainID": "", "observedTime": at("20:00")});
    drain(json!({"spec": spec, "status": {"lastObservedNodeDrain": [entry]}}))
}

fn node() -> Value {
    let annotations = json!({"machineconfiguration.openshift.io/desiredDrain": "drain-2"});
    json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "app-1", "annotations": annotations}})
}

fn pod(name: &str, metadata: Value) -> Value {
    let metadata = patched(json!({"namespace": "shop", "name": name}), metadata);
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"nodeName": "app-1"}})
}

fn at(clock: &str) -> Value {
    format!("2027-01-05T{clock}:00Z").into()
}

fn pass(objects: &Value, clock: &str) -> Value {
    let request = json!({"target": {"namespace": "ops", "name": "all"}, "now": at(clock), "objects": objects});
    result_of(native(OP, &request)).unwrap()
}

fn told(plan: &Value) -> String {
    let mut lines = Vec::new();
    for (label, parts) in [("action", items(&plan["actions"])), ("event", items(&plan["events"]))] {
        lines.extend(parts.iter().map(|part| format!("{label} {}: {}", text(&part["reason"]), text(&part["message"]))));
    }
    let outcomes = ["waiting", "failure", "requeueAfter"].into_iter().filter(|field| !plan[field].is_null());
    lines.extend(outcomes.map(|field| format!("{field} {}", plan[field])));
    lines.iter().map(|line| format!("  {line}\n")).collect()
}

#[test]
fn a_stuck_pod_is_deleted_and_then_forced() {
    let objects = [drain(json!({})), node(), pod("db", json!({"finalizers": ["example.com/flush"]}))];
    let (mut world, mut story) = (World::of(&objects), String::new());
    for clock in ["20:00", "20:19", "20:20", "20:23", "20:25"] {
        let plan = pass(&world.objects(), clock);
        world.apply(&plan, &at(clock)).unwrap();
        story += &format!("{clock}\n{}", told(&plan));
    }
    insta::assert_snapshot!(story);
}

#[test]
fn a_selector_that_cannot_be_used_deletes_nothing_and_says_why() {
    let specs = [
        json!({"nodeSelector": {"matchExpressions": [{"key": "role", "operator": "In"}]}}),
        json!({"namespaceSelector": {"matchLabels": {"team": "a b"}}}),
        json!({"podJQSelector": ".metadata.name = = 1"}),
        json!({"podJQSelector": "def f: f; f"}),
        json!({"podJQSelector": "[".repeat(33)}),
        json!({"podJQSelector": "beginswith(1)"}),
        json!({"podJQSelector": "[range(1e9)] | true"}),
    ];
    let stories = specs.map(|spec| {
        let plan = pass(&json!([watching(&spec), node(), pod("db", json!({})), pod("web", json!({}))]), "21:00");
        assert_eq!(plan["actions"], json!([]));
        format!("{spec}\n{}", told(&plan))
    });
    insta::assert_snapshot!(stories.concat());
}

#[test]
fn the_whole_plan_forces_a_held_pod_once() {
    let held = pod("db", json!({"finalizers": ["example.com/flush"], "deletionTimestamp": at("20:30")}));
    let request = json!({"now": at("21:00"), "objects": [watching(&json!({})), node(), held]});
    let plan = result_of(native("plan", &request)).unwrap();
    let [step] = items(&plan["steps"]) else { panic!("{plan}") };
    assert_eq!(step["actions"][0]["gracePeriodSeconds"], 1);
}

#[test]
fn a_renewed_entry_keeps_its_place_and_its_unknown_fields() {
    let entry = |node, id, clock| json!({"nodeName": node, "drainID": id, "observedTime": at(clock), "note": "kept"});
    let status = |first| json!({"status": {"lastObservedNodeDrain": [first, entry("app-0", "1", "08:00")]}});
    let plan = pass(&json!([drain(status(entry("app-1", "1", "09:00"))), node()]), "21:00");
    assert_eq!(plan["actions"][0]["patch"], status(entry("app-1", "", "21:00")));
}

#[test]
fn a_malformed_pod_on_another_node_does_not_matter() {
    let elsewhere = patched(pod("odd", json!({"labels": 7})), json!({"spec": {"nodeName": "app-2"}}));
    let plan = pass(&json!([watching(&json!({})), node(), elsewhere, pod("db", json!({}))]), "21:00");
    let deleted: Vec<_> = items(&plan["actions"]).iter().map(|action| text(&action["target"]["name"])).collect();
    assert_eq!(deleted, ["db"]);
}

#[test]
fn a_malformed_drain_does_not_keep_the_others_asleep() {
    let malformed = drain(json!({"metadata": {"name": "odd"}, "spec": {"nodeSelector": []}}));
    let request = json!({"op": OP, "new": node(), "objects": [malformed, drain(json!({}))]});
    let woken = result_of(native("triggers", &request)).unwrap();
    assert_eq!(woken["reconcile"], json!([{"op": OP, "target": {"namespace": "ops", "name": "all"}}]));
}
