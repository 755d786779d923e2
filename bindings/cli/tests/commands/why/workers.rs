use insta::assert_snapshot;
use reckon_tests::world::patched;
use serde_json::{Value, json};

use super::dump::{Dump, condition, conditions, scenes};

const BEGUN: &str = "2027-01-05T21:00:00Z";
const SOON: &str = "2027-01-05T21:03:00Z";
const LATER: &str = "2027-01-05T21:50:00Z";

fn object(kind: &str, name: &str, owner: (&str, &str), rest: Value) -> Value {
    let metadata = json!({
        "namespace": "shoot--shop--prod", "name": name, "creationTimestamp": BEGUN,
        "ownerReferences": [{"kind": owner.0, "name": owner.1}],
    });
    patched(json!({"apiVersion": "machine.sapcloud.io/v1alpha1", "kind": kind, "metadata": metadata}), rest)
}

/// The controller has written the deployments, and the machine controller has made their classes and sets.
fn rolling() -> Dump {
    let dump = Dump::of(&["worker"]).run(BEGUN);
    dump.all("MachineDeployment").iter().fold(dump, |dump, deployment| {
        let (name, template) = (deployment["metadata"]["name"].as_str().unwrap(), &deployment["spec"]["template"]);
        let (owner, zone) = (("MachineDeployment", name), name.rsplit('-').next().unwrap());
        let set = json!({"spec": {"template": template}, "status": {"replicas": 1}});
        let old = json!({"metadata": {"creationTimestamp": "2026-12-01T00:00:00Z"}, "status": {"replicas": 3}});
        let available = condition("Available", "True", "MinimumReplicasAvailable", "", BEGUN);
        let status = json!({"observedGeneration": 9, "replicas": 4, "updatedReplicas": 1, "conditions": [available]});
        dump.with(object("MachineClass", template["spec"]["class"]["name"].as_str().unwrap(), owner, json!({})))
            .with(object("MachineSet", &format!("{zone}-new"), owner, set))
            .with(object("MachineSet", &format!("{zone}-old"), owner, old))
            .patch("MachineDeployment", name, json!({"status": status}))
    })
}

fn machine(phase: &str, operation: [&str; 3], rest: Value) -> Value {
    let [r#type, state, description] = operation;
    let status = json!({
        "currentStatus": {"phase": phase, "lastUpdateTime": BEGUN},
        "lastOperation": {"type": r#type, "state": state, "description": description},
    });
    patched(object("Machine", "web-z1-7f2c9", ("MachineSet", "z1-new"), json!({"status": status})), rest)
}

fn settled() -> Dump {
    rolling().patch("MachineDeployment", "", json!({"status": {"updatedReplicas": 4}})).run(SOON).run(SOON)
}

#[test]
fn a_roll_that_goes_well() {
    let joining = machine("Pending", ["Create", "Processing", "Creating machine on cloud provider"], json!({}));
    let unhealthy = machine("Unknown", ["HealthCheck", "Processing", "Machine is unhealthy"], json!({}));
    assert_snapshot!(scenes([
        ("a machine is joining", rolling().with(joining).why(SOON)),
        ("it is done", settled().why(LATER)),
        ("a node has gone bad since", settled().with(unhealthy).why(SOON)),
    ]));
}

#[test]
fn the_machine_that_holds_it_up() {
    let deleted = json!({"metadata": {"deletionTimestamp": BEGUN, "labels": {"node": "ip-10-0-1-7"}}});
    let refusal = "Drain failed due to - error while evicting pod \"ledger-0\": pod disruption budget shop/ledger is \
                   misconfigured and requires zero voluntary evictions. Will retry in next sync. Initiate node drain";
    let refused = patched(
        machine("Terminating", ["Delete", "Failed", refusal], deleted.clone()),
        json!({"spec": {"drainTimeout": "1h"}}),
    );
    let draining = machine("Terminating", ["Delete", "Processing", "Initiate node drain"], deleted);
    let again = json!({"metadata": {"creationTimestamp": "2027-01-05T21:42:00Z"}});
    let replacement = machine("Pending", ["Create", "Processing", "Creating machine on cloud provider"], again);
    let gave_up = machine(
        "Failed",
        ["Create", "Failed", "Machine web-z1-7f2c9 failed to join the cluster in 20m0s minutes."],
        json!({}),
    );
    assert_snapshot!(scenes([
        ("a drain that is refused", rolling().with(refused).why_of("machine/web-z1-7f2c9", SOON)),
        ("a drain that says nothing", rolling().with(draining).why(LATER)),
        ("a node that never joined", rolling().with(gave_up).why("2027-01-05T21:21:00Z")),
        ("nor does its replacement", rolling().with(replacement).why(LATER)),
    ]));
}

#[test]
fn quota_and_a_frozen_deployment() {
    let refusal =
        "Cloud provider message - machine codes error: code = [ResourceExhausted] message = [VcpuLimitExceeded]";
    let refused = machine("CrashLoopBackOff", ["Create", "Failed", refusal], json!({}));
    let listed = json!({"status": {"failedMachines": [{"name": "web-z1-7f2c9", "lastOperation": refused["status"]["lastOperation"]}]}});
    let failed = rolling().patch("MachineDeployment", "z1", listed).run(SOON);
    let overshoot = "The number of machines backing MachineSet: z1-new is 9 >= 9 which is the Max-ScaleUp-Limit";
    let frozen = conditions([condition("Frozen", "True", "OverShootingReplicaCount", overshoot, BEGUN)]);
    assert_snapshot!(scenes([
        ("quota", failed.clone().with(refused).why(SOON)),
        ("quota, without the machines", failed.why(SOON)),
        ("a frozen deployment", rolling().patch("MachineDeployment", "z1", frozen).why(SOON)),
    ]));
}

#[test]
fn a_partial_dump_is_neither_stuck_nor_well() {
    let mistaken = Dump::of(&["worker"]).patch("Worker", "", json!({"spec": {"infrastructureProviderStatus": null}}));
    assert_snapshot!(scenes([
        ("without the sets", rolling().without(&["MachineSet"]).why(LATER)),
        ("without the Cluster", rolling().without(&["Cluster"]).why(SOON)),
        ("a settled Worker alone", settled().without(&["MachineDeployment", "MachineSet", "Cluster"]).why(LATER)),
        ("out of time, without the machines", rolling().why(LATER)),
        ("a Worker that cannot be planned", mistaken.why(SOON)),
    ]));
}

#[test]
fn a_machine_that_outlasts_its_timeout_is_stuck() {
    let deleted = json!({"metadata": {"deletionTimestamp": BEGUN}});
    for (phase, operation, rest, soon, later) in [
        ("Terminating", "Delete", deleted, "progressing MachineDeleting", "stuck DeletionOverdue"),
        ("Unknown", "HealthCheck", json!({}), "impaired MachineUnhealthy", "stuck MachineUnhealthy"),
        ("InPlaceUpdating", "InPlaceUpdate", json!({}), "progressing UpdateInProgress", "stuck UpdateInProgress"),
    ] {
        let dump = settled().with(machine(phase, [operation, "Processing", "Waiting"], rest));
        assert_eq!([dump.worst(SOON), dump.worst("2027-01-06T07:00:00Z")], [soon, later]);
    }
}

#[test]
fn a_settled_worker_whose_machines_are_left_out_cannot_vouch_for_them() {
    let short = settled().patch("MachineDeployment", "z1", json!({"status": {"unavailableReplicas": 2}}));
    assert_eq!(short.worst(LATER), "unknown MachinesUnavailable");
}

#[test]
fn an_operation_that_nobody_takes_up_is_stuck() {
    let asked =
        json!({"gardener.cloud/operation": "reconcile", "gardener.cloud/timestamp": "2027-01-05T21:49:00.123456789Z"});
    let asked = settled().patch("Worker", "", json!({"metadata": {"annotations": asked}}));
    assert!(asked.worst(LATER).starts_with("progressing"));
    assert_eq!(asked.worst("2027-01-06T07:00:00Z"), "stuck ControllerSilent");
    let edited = settled().patch("Worker", "", json!({"metadata": {"generation": 99}}));
    assert!(edited.worst(LATER).starts_with("held"));
}
