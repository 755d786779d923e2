//! What the whole plan says about jobs and configs that cannot go on.

use reckon_tests::case::native;
use reckon_tests::world::{items, patched, text};
use serde_json::{Value, json};

use crate::objects::{LOCK, appuio, call, cluster_version, config, delay, hook, job, pool, release};

/// Where the last step of the object called `subject` stops, at 2027-01-05T21:30:00Z.
fn standstill(objects: &[Value]) -> String {
    let plan = call("plan", &json!({"objects": objects, "now": "2027-01-05T21:30:00Z"}));
    let step = items(&plan["steps"]).iter().rfind(|step| step["target"]["name"] == "subject").unwrap();
    match (step.get("waiting"), step.get("failure")) {
        (Some(waiting), _) => {
            let until = waiting["until"].as_str().unwrap_or("whenever");
            format!("{}: waits for {}, until {until}", text(&waiting["reason"]), text(&waiting["message"]))
        }
        (_, Some(failure)) => format!("{}: {}", text(&failure["reason"]), text(&failure["message"])),
        _ => panic!("the step neither waits nor fails: {step}"),
    }
}

fn subject(spec: Value) -> Value {
    patched(job("subject"), json!({"spec": spec}))
}

#[test]
fn a_job_says_what_it_waits_for_and_until_when() {
    let reached = patched(release("4.18.12"), json!({"state": "Completed"}));
    let upgraded = || patched(cluster_version(), json!({"status": {"history": [reached]}}));
    let degraded =
        patched(cluster_version(), json!({"status": {"conditions": [{"type": "Degraded", "status": "True"}]}}));
    let behind = || patched(pool("worker", 3), json!({"status": {"updatedMachineCount": 1}}));
    let worlds = [
        vec![subject(json!({"startAfter": "2027-01-05T21:45:00Z"}))],
        vec![job("subject"), hook("backup", &["Start"]), hook("notify", &["Start"])],
        vec![job("subject"), degraded],
        vec![job("subject"), cluster_version()],
        vec![job("subject"), upgraded(), behind()],
        vec![subject(json!({"config": {"machineConfigPools": [delay("worker", "4h", "6h")]}})), upgraded(), behind()],
        vec![job("subject"), upgraded(), patched(behind(), json!({"spec": {"paused": true}}))],
        vec![config("subject", "0 22 * * 2", "", "UTC")],
    ];
    insta::assert_snapshot!(worlds.map(|world| standstill(&world)).join("\n"));
}

#[test]
fn a_failure_names_the_place_and_the_cause() {
    let locked = patched(cluster_version(), json!({"metadata": {"annotations": {LOCK: "ops/other"}}}));
    let namesake = json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"namespace": "ops", "name": "subject-gate-start-hook"}});
    let in_days = json!({"spec": {"jobTemplate": {"spec": {"config": {"upgradeTimeout": "1d"}}}}});
    let worlds = [
        vec![job("subject")],
        vec![job("subject"), locked],
        vec![job("subject"), hook("gate", &["Start"]), namesake],
        vec![subject(json!({"config": {"machineConfigPools": [delay("a b", "1h", "0s")]}})), cluster_version()],
        vec![config("subject", "0 22 * * 2", "", "CET+1")],
        vec![config("subject", "0 22 * * 2", "odd", "UTC")],
        vec![config("subject", "0 0 30 2 *", "", "UTC")],
        vec![patched(config("subject", "@daily", "", "UTC"), in_days)],
        vec![appuio(
            "UpgradeSuspensionWindow",
            "subject",
            json!({"jobSelector": {"matchExpressions": [{"key": "a"}]}}),
        )],
    ];
    insta::assert_snapshot!(worlds.map(|world| standstill(&world)).join("\n"));
}

#[test]
fn a_job_that_fails_says_why_in_a_warning() {
    let objects = [appuio("UpgradeJob", "blank", json!(null)), cluster_version()];
    let plan = call("plan", &json!({"objects": objects, "now": "2027-01-05T21:30:00Z"}));
    let event = &plan["steps"][0]["events"][0];
    assert_eq!(
        ["type", "reason", "message"].map(|field| text(&event[field])),
        ["Warning", "Expired", "the job has failed: it has no spec.startBefore, so it can never start"]
    );
}

#[test]
fn a_hook_job_keeps_the_fields_of_its_template_that_reckon_does_not_know() {
    let container = json!({"name": "main", "env": [{"name": "A", "valueFrom": {"future": 1.5}}], "ports": []});
    let spec =
        json!({"backoffLimit": 0, "template": {"metadata": {}, "spec": {"containers": [container], "x": [null]}}});
    let objects = [job("subject"), patched(hook("gate", &["Create"]), json!({"spec": {"template": {"spec": spec}}}))];
    let request =
        json!({"target": {"namespace": "ops", "name": "subject"}, "now": "2027-01-05T21:30:00Z", "objects": objects});
    let mut created = call("upgrade.reconcileJob", &request)["actions"][0]["object"]["spec"].take();
    created["template"]["spec"]["containers"][0]["env"].as_array_mut().unwrap().truncate(1);
    assert_eq!(created, spec);
}

#[test]
fn small_objects_cannot_ask_for_huge_ones() {
    let fields = json!({"k".repeat(20_000): vec![0; 1000]});
    let job = patched(job("subject"), json!({"metadata": {"managedFields": [{"fieldsV1": fields}]}}));
    let response = native("upgrade.hookEnvironment", &json!({"job": job, "event": "Create"}));
    assert_eq!(response["error"]["code"], "LimitExceeded");

    let spec = json!({"template": {"spec": {"channel": "c".repeat(20_000)}}, "overlays": vec![json!({}); 1000]});
    let objects = [appuio("ClusterVersion", "version", spec), cluster_version()];
    let (target, settings) =
        (json!({"namespace": "ops", "name": "version"}), json!({"managedClusterVersionNamespace": "ops"}));
    let request = json!({"target": target, "now": "2027-01-05T21:30:00Z", "objects": objects, "settings": settings});
    assert_eq!(native("upgrade.reconcileClusterVersion", &request)["error"]["code"], "LimitExceeded");
}
