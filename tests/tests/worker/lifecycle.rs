//! `worker.reconcile` on the list that it generates itself.

use insta::{assert_json_snapshot, assert_snapshot};
use reckon_tests::case::{native, result_of};
use reckon_tests::world::{items, patched};
use serde_json::{Value, json};

use crate::seed::{NAMESPACE, NOW, Seed, cluster, pool, story, worker};

fn settled() -> Seed {
    let mut seed = Seed::with(vec![pool(json!({}))]);
    seed.settle();
    seed
}

#[test]
fn a_new_worker_gets_its_deployments() {
    let options = json!({
        "zones": ["a"], "labels": {"team": "shop"}, "taints": [{"key": "gpu", "effect": "NoSchedule"}],
        "machineControllerManager": {"machineDrainTimeout": "90m"}, "clusterAutoscaler": {"scaleDownUnneededTime": "5m"},
    });
    assert_json_snapshot!(Seed::with(vec![pool(options)]).plan());
}

#[test]
fn a_generated_list_gives_the_same_plan_as_a_given_one() {
    let pools =
        vec![pool(json!({})), pool(json!({"name": "db", "updateStrategy": "ManualInPlaceUpdate", "maxSurge": "25%"}))];
    let (worker, cluster) = (worker(pools.clone()), cluster());
    let listed =
        result_of(native("worker.machineDeployments", &json!({"worker": worker, "cluster": cluster}))).unwrap();
    let request = json!({
        "target": {"namespace": NAMESPACE, "name": "prod"}, "now": NOW, "objects": [worker, cluster],
        "wanted": listed["machineDeployments"],
    });
    assert_eq!(items(&listed["machineDeployments"]).len(), 4);
    assert_eq!(result_of(native("worker.reconcile", &request)).unwrap(), Seed::with(pools).plan());
}

#[test]
fn a_new_key_rolls_the_pool_and_then_drops_the_old_classes() {
    let mut seed = settled();
    seed.patch_all("Worker", json!({"spec": {"pools": [pool(json!({"nodeAgentSecretName": "key-2"}))]}}));
    let first = story(&seed.pass());
    seed.run_machine_controller();
    assert_snapshot!([first, story(&seed.pass())].join("\n"));
}

#[test]
fn a_failure_names_all_that_is_missing_and_touches_no_deployment() {
    let mut seed = settled();
    let lacking = pool(json!({"nodeAgentSecretName": null, "machineType": "huge"}));
    seed.patch_all("Worker", json!({"spec": {"pools": [lacking, pool(json!({"name": "db", "zones": ["e"]}))]}}));
    seed.patch_all("Cluster", json!({"spec": {"shoot": {"status": null}}}));
    let before = seed.all("MachineDeployment");
    assert_json_snapshot!(seed.pass()["failure"]);
    assert_eq!(seed.all("MachineDeployment"), before);
    assert_eq!(seed.all("Worker")[0]["status"]["lastOperation"]["state"], "Error");
}

#[test]
fn pools_that_could_never_settle_fail() {
    let message = |pools| Seed::with(pools).plan()["failure"]["message"].to_string();
    assert!(message(vec![pool(json!({})); 2]).contains("would make the deployment shoot--shop--prod-web-z1 twice"));
    assert!(
        message(vec![pool(json!({"maximum": 2}))]).contains("spec.pools[0].maximum: must be at least the minimum of 3")
    );
}

#[test]
fn a_saved_state_restores_the_same_machines_in_another_seed() {
    let old = settled();
    let state = |seed: &Seed| {
        result_of(native("worker.state", &json!({"namespace": NAMESPACE, "objects": seed.0.objects()}))).unwrap()
    };
    let mut new = Seed::with(vec![pool(json!({}))]);
    let restore = json!({"metadata": {"annotations": {"gardener.cloud/operation": "restore"}}, "status": {"state": state(&old)["data"]}});
    new.patch_all("Worker", restore);
    assert_snapshot!(story(&new.pass()));
    assert_eq!(state(&new), state(&old));
}

#[test]
fn the_request_outlives_a_crash_before_the_status_is_written() {
    let mut seed = settled();
    seed.patch_all(
        "Worker",
        json!({"metadata": {"annotations": {"gardener.cloud/operation": "reconcile"}, "generation": 2}}),
    );
    let plan = seed.plan();
    let reasons: Vec<_> = items(&plan["actions"]).iter().map(|action| &action["reason"]).collect();
    assert_eq!(reasons, ["ReconcileSucceeded", "OperationTakenUp"]);
}

#[test]
fn one_malformed_worker_does_not_stop_the_whole_plan() {
    let broken = patched(worker(vec![pool(json!({"minimum": "3"}))]), json!({"metadata": {"name": "broken"}}));
    let objects = json!([broken, worker(vec![pool(json!({}))]), cluster()]);
    let plan = result_of(native("plan", &json!({"now": NOW, "objects": objects}))).unwrap();
    let [failed, planned, ..] = items(&plan["steps"]) else { panic!("{plan}") };
    assert_eq!(failed["failure"]["path"], "spec.pools[0].minimum");
    assert_eq!(items(&planned["actions"]).iter().filter(|action| action["verb"] == "create").count(), 2);
}

#[test]
fn names_are_looked_up_by_role() {
    let list = json!([{"name": "d", "className": "c", "secretName": "s"}]);
    let roles = |name| {
        let found = result_of(native("worker.lookup", &json!({"machineDeployments": list, "name": name}))).unwrap();
        ["hasDeployment", "hasClass", "hasSecret"].map(|role| found[role] == Value::Bool(true))
    };
    assert_eq!(
        ["d", "c", "s", "x"].map(roles),
        [[true, false, false], [false, true, false], [false, false, true], [false; 3]]
    );
}
