//! The pass over a Cluster, alone and in the whole plan.

use insta::{assert_json_snapshot, assert_snapshot};
use reckon_tests::case::native;
use reckon_tests::world::{World, items, patched, text};
use serde_json::{Value, json};

use crate::seed::{NOW, REQUEST, cluster, hetzner_wish, objects, reconcile, wish};

fn creations(plan: &Value) -> impl Iterator<Item = &Value> {
    items(&plan["actions"]).iter().filter(|action| action["verb"] == "create").map(|action| &action["object"])
}

fn provisioning() -> Value {
    let health = json!({"status": {"extendedHealth": {"machineController": "HealthStatusProvisioning"}}});
    patched(cluster("alpha", &hetzner_wish()), health)
}

#[test]
fn a_healthy_cluster_gets_its_deployment() {
    assert_json_snapshot!(reconcile(objects(cluster("alpha", &hetzner_wish()))));
}

#[test]
fn nothing_is_created_before_the_machine_controller_is_up() {
    let plan = reconcile(objects(provisioning()));
    assert_eq!(creations(&plan).count(), 0);
    assert_eq!(plan["failure"], Value::Null);
    assert_snapshot!(plan["waiting"], @r#"{"message":"machineController to be up","reason":"ClusterUnhealthy"}"#);
}

#[test]
fn nothing_is_created_before_the_webhook_is_ready() {
    let mut objects = objects(cluster("alpha", &hetzner_wish()));
    objects[2]["status"]["readyReplicas"] = json!(0);
    let plan = reconcile(objects);
    assert_eq!(creations(&plan).count(), 0);
    assert_snapshot!(plan["waiting"], @r#"{"message":"Deployment cluster-alpha/machine-controller-webhook to roll out (1 wanted, 1 running, 0 ready, 1 updated)","reason":"WebhookNotReady"}"#);
}

#[test]
fn a_user_cluster_that_is_not_up_is_not_queried() {
    let asks_it = |cluster: Value| {
        let reads =
            native("reads", &json!({"op": "bootstrap.reconcile", "target": {"name": "alpha"}, "objects": [cluster]}));
        items(&reads["result"]["queries"]).iter().any(|query| query["cluster"] == "user")
    };
    assert!(!asks_it(provisioning()));
    assert!(asks_it(cluster("alpha", &hetzner_wish())));
}

#[test]
fn a_crash_after_any_write_leaves_one_deployment() {
    let start = World::of(&objects(cluster("alpha", &hetzner_wish())));
    let (plan, now) = (reconcile(start.objects()), json!(NOW));
    let mut uninterrupted = start.clone();
    uninterrupted.apply(&plan, &now).unwrap();
    let mut crashed = start;
    for action in items(&plan["actions"]) {
        crashed.apply_action(action, &now).unwrap();
        let mut retried = crashed.clone();
        retried.apply(&reconcile(crashed.objects()), &now).unwrap();
        assert_eq!(retried, uninterrupted);
    }
}

#[test]
fn failures_say_what_is_wrong() {
    let changed = |patch| objects(patched(cluster("alpha", &hetzner_wish()), patch));
    let failures = [
        objects(cluster("alpha", &hetzner_wish())).into_iter().filter(|object| object["kind"] != "Seed").collect(),
        changed(json!({"spec": {"cloud": {"dc": "south"}}})),
        changed(json!({"metadata": {"annotations": {REQUEST: "replicas: 2"}}})),
        changed(json!({"metadata": {"labels": null}})),
        changed(json!({"spec": {"cloud": {"hetzner": null}}})),
        objects(cluster("alpha", &wish("vsphere", "plan9", json!({})))),
    ]
    .map(|objects| {
        let failure = &reconcile(objects)["failure"];
        format!("{}: {}", text(&failure["reason"]), text(&failure["message"]))
    });
    assert_snapshot!(failures.join("\n"));
}

#[test]
fn in_the_whole_plan_two_clusters_may_ask_for_the_same_name() {
    let request = patched(hetzner_wish(), json!({"metadata": {"name": "workers"}}));
    let objects = ["alpha", "beta"].map(|name| objects(cluster(name, &request))).concat();
    let plan = native("plan", &json!({"objects": objects, "now": NOW}));
    let created = items(&plan["result"]["steps"]).iter().flat_map(creations);
    let owners: Vec<_> = created
        .map(|object| text(&object["spec"]["template"]["spec"]["metadata"]["labels"]["system/cluster"]))
        .collect();
    assert_eq!(owners, ["alpha", "beta"]);
}
