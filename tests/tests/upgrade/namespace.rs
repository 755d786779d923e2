//! `watchNamespace`: APPUiO's objects in any other namespace do nothing.

use reckon_tests::case::all_cases;
use reckon_tests::world::{items, patched, text};
use serde_json::{Value, json};

use crate::objects::{LOCK, appuio, call, cluster_version, config, job};

const NOW: &str = "2027-01-05T21:30:00Z";

fn in_sandbox(object: Value) -> Value {
    patched(object, json!({"metadata": {"namespace": "sandbox"}}))
}

fn only_ops() -> Value {
    json!({"watchNamespace": "ops"})
}

#[test]
fn every_reconciler_passes_over_another_namespace_and_reads_nothing_for_it() {
    let cases: Vec<_> = all_cases().filter(|case| case.is_reconciler() && case.op.starts_with("upgrade.")).collect();
    assert!(!cases.is_empty());
    for case in cases {
        let request = patched(case.request.clone(), json!({"settings": {"watchNamespace": "of-no-case"}}));
        assert_eq!(call(&case.op, &request), json!({"actions": []}), "{}", case.name);
        let reads = json!({"op": case.op, "target": request["target"], "settings": request["settings"]});
        assert_eq!(call("reads", &reads)["queries"], json!([]), "{}", case.name);
    }
}

#[test]
fn the_whole_plan_says_why_a_job_in_a_sandbox_upgrades_nothing() {
    let plan = |job: Value, settings: Value| {
        call("plan", &json!({"objects": [job, cluster_version()], "now": NOW, "settings": {"upgrade": settings}}))
    };
    let upgrades = |plan: &Value| plan.to_string().contains("desiredUpdate");
    assert!(upgrades(&plan(in_sandbox(job("trial")), json!({}))));
    assert!(upgrades(&plan(job("real"), only_ops())));
    assert!(upgrades(&plan(patched(job("unplaced"), json!({"metadata": {"namespace": null}})), only_ops())));

    let kept_out = plan(in_sandbox(job("trial")), only_ops());
    assert!(!upgrades(&kept_out));
    assert_eq!(kept_out["steps"][0]["notes"], json!([r#"ignored, since watchNamespace is "ops""#]));
}

#[test]
fn nothing_wakes_a_target_in_another_namespace() {
    let woken = |new: &Value, objects: &[&Value], settings: Value| {
        let request = json!({"new": new, "objects": objects, "settings": {"upgrade": settings}});
        items(&call("triggers", &request)["reconcile"]).iter().any(|it| it["target"]["namespace"] == "sandbox")
    };
    let locked = patched(cluster_version(), json!({"metadata": {"annotations": {LOCK: "sandbox/trial"}}}));
    let node = json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "a"}});
    let (drain, trial) = (in_sandbox(appuio("NodeForceDrain", "all", json!({}))), in_sandbox(job("trial")));
    for (new, other) in [(&trial, &trial), (&locked, &locked), (&node, &drain)] {
        assert_eq!([json!({}), only_ops()].map(|settings| woken(new, &[other], settings)), [true, false], "{new}");
    }
}

#[test]
fn a_window_and_the_gauges_count_only_the_one_namespace() {
    let window = appuio("UpgradeSuspensionWindow", "freeze", json!({"configSelector": {}}));
    let [real, trial] = ["real", "trial"].map(|name| config(name, "@daily", "", "UTC"));
    let objects = json!([window, real, in_sandbox(trial), in_sandbox(job("trial"))]);
    let target = json!({"namespace": "ops", "name": "freeze"});
    for (op, request) in [
        ("upgrade.reconcileSuspensionWindow", json!({"objects": objects, "now": NOW, "target": target})),
        ("upgrade.metrics", json!({"objects": objects})),
    ] {
        let names = |settings| {
            let result = call(op, &patched(request.clone(), json!({"settings": settings}))).to_string();
            ["\"real\"", "\"trial\""].map(|name| result.contains(name))
        };
        assert_eq!([names(json!({})), names(only_ops())], [[true, true], [true, false]], "{op}");
    }
}

#[test]
fn only_kinds_without_a_namespace_are_watched_beyond_it() {
    let watches = call("watches", &json!({"op": "upgrade.reconcileJob", "settings": only_ops()}));
    let places: Vec<_> =
        items(&watches["queries"]).iter().map(|it| (text(&it["kind"]), text(&it["namespace"]))).collect();
    assert_eq!(places, [("Job", "ops"), ("ClusterVersion", ""), ("MachineConfigPool", ""), ("UpgradeJob", "ops")]);
}
