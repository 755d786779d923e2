use insta::assert_snapshot;
use reckon_tests::world::patched;
use serde_json::{Value, json};

use super::dump::{Dump, condition, conditions, scenes};

const PIN: &str = "2027-01-05T17:00:00Z";
const START: &str = "2027-01-05T21:00:00Z";
const MORNING: &str = "2027-01-06T10:00:00Z";
const LOCK: &str = "managedupgrade.appuio.io/upgrade-job";

fn afternoon() -> Dump {
    let dump = Dump::of(&["upgrade/cluster.yaml", "upgrade/schedule.yaml"]).without(&["UpgradeJobHook"]);
    dump.patch("UpgradeConfig", "", json!({"metadata": {"uid": "config"}})).run("2027-01-05T12:00:00Z")
}

fn openshift(dump: Dump, status: Value) -> Dump {
    dump.patch("ClusterVersion", "version", status)
}

fn updated(dump: Dump, pool: &str, machines: u32) -> Dump {
    dump.patch("MachineConfigPool", pool, json!({"status": {"updatedMachineCount": machines}}))
}

/// The job has asked for its release, and holds the workers back.
fn upgrading() -> Dump {
    updated(afternoon().run(PIN).run(START), "worker", 0)
}

fn reached(dump: Dump) -> Dump {
    let release =
        json!({"state": "Completed", "version": "4.18.12", "image": "registry.example.com/openshift/release:4.18.12"});
    openshift(dump, json!({"status": {"history": [release]}}))
}

fn upgraded() -> Dump {
    updated(reached(upgrading()).run("2027-01-06T00:00:00Z"), "worker", 6).run("2027-01-06T01:00:00Z")
}

fn degraded(dump: Dump, r#type: &str) -> Dump {
    let operator = |name, message, since| operator(name, condition("Degraded", "True", "Degraded", message, since));
    let cluster = condition(
        r#type,
        "True",
        "ClusterOperatorsDegraded",
        "Some cluster operators are degraded",
        "2027-01-05T20:40:00Z",
    );
    openshift(dump, conditions([cluster]))
        .with(operator("console", "the route is not admitted", "2027-01-05T20:35:00Z"))
        .with(operator("ingress", "1/2 of replicas are available", "2027-01-05T20:30:00Z"))
}

fn hook(name: &str, event: &str, policy: &str) -> Value {
    json!({
        "apiVersion": "managedupgrade.appuio.io/v1beta1", "kind": "UpgradeJobHook",
        "metadata": {"namespace": "cluster-upgrades", "name": name, "creationTimestamp": "2027-01-01T00:00:00Z"},
        "spec": {"events": [event], "failurePolicy": policy, "template": {"spec": {"template": {"spec": {}}}}},
    })
}

fn hook_fails(dump: Dump) -> Dump {
    let failed =
        condition("Failed", "True", "BackoffLimitExceeded", "Job has reached the specified backoff limit", START);
    dump.patch("Job", "", conditions([failed]))
}

#[test]
fn a_settled_cluster_gives_one_calm_line() {
    assert_snapshot!(scenes([
        ("before the first run", afternoon().why("2027-01-05T12:00:00Z")),
        ("with a job that is pinned", afternoon().run(PIN).why("2027-01-05T20:00:00Z")),
        ("after an upgrade", upgraded().why(MORNING)),
        ("by name", upgraded().why_of("upgradeconfig/production", MORNING)),
    ]));
}

#[test]
fn six_nights_read_differently() {
    let unhealthy = degraded(afternoon(), "Degraded").run(PIN).run(START).run("2027-01-05T22:00:01Z");
    let freeze = json!({"spec": {"start": "2027-01-05T00:00:00Z"}});
    let frozen = afternoon().patch("UpgradeSuspensionWindow", "", freeze).run(PIN).run(START);
    let offline = condition(
        "RetrievedUpdates",
        "False",
        "RemoteFailed",
        "Unable to retrieve available updates: i/o timeout",
        "2027-01-04T08:00:00Z",
    );
    let offline = openshift(afternoon(), json!({"status": {"availableUpdates": null, "conditions": [offline]}}));
    let short = json!({"spec": {"jobTemplate": {"spec": {"config": {"upgradeTimeout": "2h"}}}}});
    let slow = updated(afternoon().patch("UpgradeConfig", "", short).run(PIN).run(START), "worker", 0);
    assert_snapshot!(scenes([
        ("a failed health check", unhealthy.why(MORNING)),
        ("an expired job", afternoon().run(PIN).run("2027-01-05T23:30:00Z").why(MORNING)),
        ("a freeze", frozen.why(MORNING)),
        ("a controller that is down", afternoon().why(MORNING)),
        ("updates that cannot be retrieved", offline.run(PIN).run(START).why(MORNING)),
        ("a timeout that leaves the workers paused", slow.run("2027-01-05T23:00:01Z").why(MORNING)),
    ]));
}

#[test]
fn other_ends_of_a_window() {
    let late_freeze = json!({"spec": {"start": "2027-01-05T20:00:00Z"}});
    let skipped = afternoon().run(PIN).patch("UpgradeSuspensionWindow", "", late_freeze).run(START);
    let suspended = afternoon().patch("UpgradeConfig", "", json!({"spec": {"schedule": {"suspend": true}}})).run(PIN);
    let suspended = suspended.with(by_hand("earlier", Some("4.18.7"), "Succeeded", "2027-01-03T00:00:00Z"));
    let up_to_date = openshift(afternoon(), json!({"status": {"availableUpdates": null}})).run(PIN).run(START);
    let mended = conditions([condition("RetrievedUpdates", "True", "", "", "2027-01-06T08:00:00Z")]);
    let mended = patched(mended, json!({"status": {"availableUpdates": [{"version": "4.18.12"}]}}));
    let recovered = degraded(afternoon(), "Degraded").run(PIN).run(START).run("2027-01-05T22:00:01Z");
    let recovered = openshift(recovered.without(&["ClusterOperator"]), conditions([]));
    assert_snapshot!(scenes([
        ("the controller is back", afternoon().run("2027-01-06T09:00:00Z").why(MORNING)),
        ("the controller went down after the pin", afternoon().run(PIN).why(MORNING)),
        ("a freeze began after the pin", skipped.why(MORNING)),
        ("a suspended schedule", suspended.why(MORNING)),
        ("nothing was on offer", up_to_date.why_of("upgradeconfigs", MORNING)),
        ("updates are retrieved again", openshift(up_to_date, mended).why(MORNING)),
        ("the cluster has recovered", recovered.why(MORNING)),
        ("a manifest", afternoon().patch("UpgradeConfig", "", json!({"status": null})).why(MORNING)),
        ("the jobs are not in the dump", upgraded().without(&["UpgradeJob"]).why(MORNING)),
    ]));
}

#[test]
fn a_job_that_is_stuck() {
    let now = "2027-01-05T21:45:00Z";
    let refusal = "Retrieving payload failed version=\"4.18.12\" failure=Unable to download and prepare the update";
    let refused =
        openshift(upgrading(), conditions([condition("ReleaseAccepted", "False", "RetrievePayload", refusal, START)]));
    let working = conditions([condition("Progressing", "True", "", "Working towards 4.18.12: 110 of 890 done", START)]);
    assert_snapshot!(scenes([
        ("not stuck", openshift(upgrading(), working).why(now)),
        ("a degraded operator before the upgrade", degraded(afternoon(), "Degraded").run(PIN).run(START).why(now)),
        ("a degraded operator during it", degraded(upgrading(), "Failing").why(now)),
        ("without the operators", degraded(upgrading(), "Failing").without(&["ClusterOperator"]).why(now)),
        ("a release that is not accepted", refused.why(now)),
        ("past its timeout", refused.why_of("upgradejob", MORNING)),
        ("without the ClusterVersion", upgrading().without(&["ClusterVersion"]).why_of("upgradejob", now)),
    ]));
}

#[test]
fn a_node_that_will_not_drain() {
    let node = json!({
        "apiVersion": "v1", "kind": "Node",
        "metadata": {"name": "app-7f2c", "annotations": {
            "machineconfiguration.openshift.io/desiredDrain": "drain-rendered-worker-42",
            "machineconfiguration.openshift.io/lastAppliedDrain": "uncordon-rendered-worker-41",
        }},
        "spec": {"taints": [{"key": "node.kubernetes.io/unschedulable", "timeAdded": "2027-01-06T00:20:00Z"}]},
    });
    let metadata = |name: &str| json!({"namespace": "shop", "name": name, "labels": {"app": "ledger"}});
    let pod =
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata("ledger-0"), "spec": {"nodeName": "app-7f2c"}});
    let budget = json!({
        "apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": metadata("ledger"),
        "spec": {"minAvailable": 1, "selector": {"matchLabels": {"app": "ledger"}}},
        "status": {"disruptionsAllowed": 0, "currentHealthy": 1, "desiredHealthy": 1, "expectedPods": 1},
    });
    let rolling = updated(reached(upgrading()).run("2027-01-06T00:00:00Z"), "worker", 2);
    let complaint = "Node app-7f2c is reporting: \"failed to drain node: app-7f2c after 1 hour\"";
    let complaint = conditions([condition(
        "NodeDegraded",
        "True",
        "1 nodes are reporting degraded status on sync",
        complaint,
        START,
    )]);
    let draining = rolling.clone().with(node);
    assert_snapshot!(scenes([
        ("it has just begun", draining.why("2027-01-06T00:25:00Z")),
        ("after two hours", draining.why("2027-01-06T02:20:00Z")),
        ("with its pods and their budgets", draining.with(pod).with(budget).why("2027-01-06T00:25:00Z")),
        ("with only the pool", rolling.patch("MachineConfigPool", "worker", complaint).why("2027-01-06T02:20:00Z")),
    ]));
}

#[test]
fn hooks() {
    let started = |policy| afternoon().with(hook("backup", "Start", policy)).run(PIN).run(START);
    let unheard = hook_fails(upgraded().with(hook("announce", "Finish", "Ignore")).run("2027-01-06T01:00:00Z"));
    let deleted = json!({"metadata": {"deletionTimestamp": "2027-01-05T21:05:00Z"}});
    assert_snapshot!(scenes([
        ("one that runs", started("Abort").why("2027-01-05T21:02:00Z")),
        ("one that never ends", started("Abort").why(MORNING)),
        ("one that was deleted", started("Abort").patch("Job", "", deleted).why("2027-01-05T21:30:00Z")),
        ("one that has failed", hook_fails(started("Abort")).run("2027-01-05T21:10:00Z").why(MORNING)),
        ("one that has failed after a success", unheard.run("2027-01-06T01:10:00Z").why(MORNING)),
    ]));
}

#[test]
fn locks_and_pools_that_are_left_behind() {
    let locked = |dump| openshift(dump, json!({"metadata": {"annotations": {LOCK: "cluster-upgrades/deleted"}}}));
    let by_hand =
        updated(afternoon(), "worker", 4).patch("MachineConfigPool", "worker", json!({"spec": {"paused": true}}));
    let no_delay = json!({"spec": {"jobTemplate": {"spec": {"config": {"machineConfigPools": null}}}}});
    let awaited = reached(by_hand.clone().patch("UpgradeConfig", "", no_delay).run(PIN).run(START));
    assert_snapshot!(scenes([
        ("a stale lock", locked(upgraded()).why(MORNING)),
        ("a job behind it", locked(afternoon()).run(PIN).run(START).why("2027-01-05T21:30:00Z")),
        ("a lock, and no jobs in the dump", locked(afternoon()).why("2027-01-05T12:00:00Z")),
        ("a pool that a person has paused", by_hand.why("2027-01-05T12:00:00Z")),
        ("a job that waits for it", awaited.run("2027-01-05T23:00:00Z").why("2027-01-05T23:00:00Z")),
    ]));
}

#[test]
fn a_plan_mentions_a_last_job_that_failed() {
    let plan = |dump: Dump| dump.saved().output(&format!("plan -f dump.json --now {MORNING}"));
    let expired = afternoon().run(PIN).run("2027-01-05T23:30:00Z");
    let note = "failed at 2027-01-05T23:30:00Z (Expired)";
    assert_eq!(plan(expired.clone()).matches(note).count(), 1);
    assert_eq!(plan(expired.without(&["UpgradeConfig"])).matches(note).count(), 1);
    assert!(!plan(upgraded()).contains("failed"));
}

fn operator(name: &str, fault: Value) -> Value {
    let head = json!({"apiVersion": "config.openshift.io/v1", "kind": "ClusterOperator", "metadata": {"name": name}});
    patched(head, conditions([fault]))
}

fn reporting(all: impl IntoIterator<Item = Value>) -> Dump {
    openshift(Dump::of(&["upgrade/cluster.yaml"]), conditions(all))
}

#[test]
fn an_upgrade_may_degrade_an_operator_for_a_while_and_may_not_last_for_ever() {
    let working = reporting([condition("Progressing", "True", "", "Working towards 4.18.12", START)]);
    let restarting = working.clone().with(operator("etcd", condition("Degraded", "True", "", "", START)));
    assert_eq!(restarting.worst("2027-01-05T21:10:00Z"), "progressing Upgrading");
    assert_eq!(restarting.worst("2027-01-05T21:41:00Z"), "stuck OperatorDegraded");
    assert_eq!(working.worst("2027-01-06T02:59:00Z"), "progressing Upgrading");
    assert_eq!(working.worst("2027-01-06T03:01:00Z"), "stuck UpgradeOverdue");
}

#[test]
fn an_outage_is_a_failure_and_an_empty_status_tells_nothing() {
    let down = condition("Available", "False", "", "", START);
    let without_ingress = reporting([]).with(operator("ingress", down.clone()));
    assert_eq!(without_ingress.worst("2027-01-05T21:01:00Z"), "impaired OperatorDegraded");
    assert_eq!(without_ingress.worst(MORNING), "failed OperatorUnavailable");
    for fault in [down, condition("Failing", "True", "ClusterOperatorNotAvailable", "", START)] {
        assert_eq!(reporting([fault]).worst(MORNING), "failed ClusterUnavailable");
    }
    for kind in ["ClusterVersion", "MachineConfigPool"] {
        let blank = reporting([]).patch(kind, "", json!({"status": null})).patch(kind, "", json!({"status": {}}));
        assert_eq!(blank.worst(MORNING), "unknown StatusMissing");
    }
}

#[test]
fn only_an_operator_that_the_cluster_complains_of_is_the_cause() {
    let cause = |reason, message| {
        let dump = openshift(upgrading(), conditions([condition("Failing", "True", reason, message, START)]))
            .with(operator("insights", condition("Degraded", "True", "", "", "2026-06-01T00:00:00Z")))
            .with(operator("ingress", condition("Degraded", "True", "", "", START)));
        dump.why_of("upgradejob", "2027-01-05T21:45:00Z")
            .lines()
            .find(|line| line.contains("cause"))
            .unwrap()
            .to_owned()
    };
    assert!(cause("ClusterOperatorDegraded", "Cluster operator ingress is degraded").contains("operator ingress is"));
    assert!(cause("UpdatePayloadResourceInvalid", "Could not update a role").ends_with("reports that it is failing"));

    let failed = degraded(afternoon(), "Degraded").run(PIN).run(START).run("2027-01-05T22:00:01Z");
    assert!(openshift(failed, conditions([])).why_of("upgradejob", MORNING).contains("do not show what degraded it"));
}

#[test]
fn a_node_that_does_not_come_back_holds_up_its_pool() {
    let node = json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "app-7f2c"}});
    let gone = conditions([condition("Ready", "Unknown", "NodeStatusUnknown", "", START)]);
    let rolling = updated(reporting([]), "worker", 2).with(patched(node, gone));
    assert_eq!(rolling.worst("2027-01-05T21:20:00Z"), "progressing PoolUpdating");
    assert_eq!(rolling.worst("2027-01-05T22:01:00Z"), "stuck NodeNotReady");
}

#[test]
fn a_controller_that_stops_in_the_middle_of_a_job_is_noticed() {
    let settled_at = |dump: Dump, time| {
        openshift(dump, conditions([condition("Progressing", "False", "", "", "2027-01-05T22:30:00Z")])).patch(
            "MachineConfigPool",
            "",
            conditions([condition("Updated", "True", "", "", time)]),
        )
    };
    let delayed = settled_at(reached(upgrading()), START).run("2027-01-05T22:30:00Z");
    assert!(delayed.worst("2027-01-05T23:50:00Z").starts_with("progressing"));
    assert!(delayed.worst("2027-01-06T00:02:00Z").starts_with("progressing"));
    assert_eq!(delayed.worst("2027-01-06T00:30:00Z"), "stuck ControllerSilent");

    let done = settled_at(updated(delayed.run("2027-01-06T00:00:00Z"), "worker", 6), "2027-01-06T01:00:00Z");
    assert_eq!(done.worst("2027-01-06T01:02:00Z"), "progressing Finishing");
    assert_eq!(done.worst("2027-01-06T07:00:00Z"), "stuck ControllerSilent");
}

fn by_hand(name: &str, version: Option<&str>, end: &str, at: &str) -> Value {
    let release =
        version.map(|it| json!({"version": it, "image": format!("registry.example.com/openshift/release:{it}")}));
    json!({
        "apiVersion": "managedupgrade.appuio.io/v1beta1", "kind": "UpgradeJob",
        "metadata": {"namespace": "cluster-upgrades", "name": name},
        "spec": {"startAfter": at, "startBefore": at, "desiredVersion": release},
        "status": {"conditions": [condition(end, "True", end, "", at)]},
    })
}

#[test]
fn only_an_upgrade_makes_good_one_that_failed() {
    let failed = reporting([]).with(by_hand("hotfix", Some("4.18.12"), "Failed", PIN));
    let followed = |version| failed.clone().with(by_hand("next", version, "Succeeded", START));
    assert_eq!(followed(None).worst(MORNING), "failed Failed");
    assert_eq!(reached(followed(None)).worst(MORNING), "well");
    assert_eq!(followed(Some("4.18.13")).worst(MORNING), "well");
}

#[test]
fn an_old_failure_is_not_blamed_for_a_pool_that_was_paused_later() {
    let ends = [("Failed", "TimedOut"), ("MachineConfigPoolsPaused", "PausedOnFailure")];
    let ends = conditions(ends.map(|(r#type, reason)| condition(r#type, "True", reason, "", PIN)));
    let paused = updated(reporting([]), "worker", 4)
        .patch("MachineConfigPool", "worker", json!({"spec": {"paused": true}}))
        .with(patched(by_hand("old", None, "Failed", PIN), ends));
    assert!(paused.why_of("machineconfigpool/worker", MORNING).contains("as job old left it"));
    assert_eq!(paused.with(by_hand("next", None, "Succeeded", START)).worst(MORNING), "held PoolPaused");
}

#[test]
fn a_run_whose_job_is_not_there_is_unknown() {
    let jobless = afternoon().run(PIN).run("2027-01-05T23:30:00Z").without(&["UpgradeJob"]);
    let suspend = json!({"spec": {"schedule": {"suspend": true}}});
    assert_eq!(jobless.clone().patch("UpgradeConfig", "", suspend).worst(MORNING), "unknown JobsMissing");
    let other = by_hand("other", Some("4.18.7"), "Succeeded", "2027-01-03T00:00:00Z");
    assert_eq!(jobless.with(other).worst(MORNING), "unknown RunPassedOver");
}

#[test]
fn a_run_from_before_the_config_could_pin_it_is_not_missed() {
    let created = json!({
        "metadata": {"creationTimestamp": "2027-01-05T20:00:00Z"}, "spec": {"maxSchedulingDelay": "1h"}, "status": null,
    });
    let next = afternoon().patch("UpgradeConfig", "", created).run("2027-01-19T17:00:00Z");
    assert_eq!(next.worst("2027-01-19T18:00:00Z"), "well");
}

#[test]
fn an_outage_of_the_update_service_that_has_cost_nothing_is_no_failure() {
    let idle = openshift(afternoon(), json!({"status": {"availableUpdates": null}})).run(PIN).run(START);
    let mended = conditions([condition("RetrievedUpdates", "True", "", "", "2027-01-06T08:00:00Z")]);
    assert_eq!(openshift(idle, mended).worst(MORNING), "well");
}

#[test]
fn a_run_that_waits_for_a_job_is_not_said_to_come_in_the_past() {
    let hourly = json!({"spec": {"schedule": {"cron": "0 * * * *", "isoWeek": null}, "pinVersionWindow": "0s"}});
    let dump = upgrading().patch("UpgradeConfig", "", hourly);
    let printed = dump.why_of("upgradeconfigs", "2027-01-05T22:10:00Z");
    assert!(
        printed.contains("2027-01-06T02:00:00Z (in 3h50m): the run at 2027-01-05T22:00:00Z is missed"),
        "{printed}"
    );
}
