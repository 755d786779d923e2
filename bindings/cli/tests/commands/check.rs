use insta::assert_snapshot;

use crate::test_dir::{EXAMPLES, TestDir};

fn edited(replacements: &[(&str, &str)]) -> TestDir {
    let dir = TestDir::with("worker");
    dir.edit("shoot.yaml", "new.yaml", replacements);
    dir
}

#[test]
fn no_example_is_denied() {
    assert_eq!(TestDir::empty().status(&format!("check -f {EXAMPLES} --now 2027-01-05T21:00:00Z")), 0);
}

#[test]
fn an_edit_is_judged_against_the_old_object() {
    let dir = edited(&[("1a, eu-north-1b", "1b, eu-north-1a"), ("memory: 1Gi", "memory: 2Gi")]);
    let runs =
        ["check -f new.yaml", "check -f new.yaml --old shoot.yaml", "check -f new.yaml --old shoot.yaml -o yaml"];
    assert_snapshot!(dir.transcript(&runs));
}

#[test]
fn settings_and_old_faults_change_the_severity() {
    let dir = edited(&[("size: 50Gi", "size: 1Ti")]);
    dir.write("lenient.yaml", "warnOnly: no\nrules: {worker.volume-invalid: off, worker.pool-rolls: off}");
    dir.write("misspelt.yaml", "rules: {latency.extreme: warn}");
    assert_snapshot!(dir.transcript(&[
        "check -f new.yaml",
        "check -f new.yaml --old new.yaml",
        "check -f new.yaml --settings lenient.yaml -o json",
        "check -f new.yaml --settings misspelt.yaml",
    ]));
}

#[test]
fn what_only_the_old_side_has_is_context_unless_it_is_pruned() {
    let dir = TestDir::with("usage");
    dir.edit("hpa.yaml", "renamed.yaml", &[("\n  name: checkout", "\n  name: renamed")]);
    dir.edit(
        "deployment.yaml",
        "capped.yaml",
        &[("\nmetadata:", "\nmetadata:\n  annotations:\n    ottoscalr.io/max-pods: many")],
    );
    assert_snapshot!(dir.transcript(&[
        "check -f renamed.yaml --old hpa.yaml",
        "check -f renamed.yaml --old hpa.yaml capped.yaml --prune",
    ]));
}

#[test]
fn a_manifest_keeps_the_status_of_the_old_object() {
    let dir =
        edited(&[("maxSurge: 3", "updateStrategy: AutoInPlaceUpdate"), ("maxUnavailable: 0", "maxUnavailable: 1")]);
    let pending = "inPlaceUpdates: {pendingWorkerUpdates: {autoInPlaceUpdate: [web]}}";
    dir.edit("new.yaml", "served.yaml", &[("technicalID: shoot--shop--prod", pending)]);
    dir.edit("new.yaml", "new.yaml", &[("status:\n  technicalID: shoot--shop--prod", ""), ("1.33.5", "1.33.6")]);
    assert!(dir.transcript(&["check -f new.yaml --old served.yaml"]).contains("denied [worker.in-place-pending]"));
}

#[test]
fn either_side_may_leave_the_namespace_out() {
    let dir = edited(&[("1a, eu-north-1b", "1b, eu-north-1a")]);
    dir.edit("shoot.yaml", "bare-old.yaml", &[("  namespace: garden-shop\n", "")]);
    dir.edit("new.yaml", "bare-new.yaml", &[("  namespace: garden-shop\n", "")]);
    dir.edit("shoot.yaml", "elsewhere.yaml", &[("namespace: garden-shop", "namespace: garden-other")]);
    assert_eq!(dir.status("check -f new.yaml --old bare-old.yaml"), 1);
    assert_eq!(dir.status("check -f bare-new.yaml --old shoot.yaml"), 1);
    assert_eq!(dir.status("check -f new.yaml --old elsewhere.yaml"), 0);
    assert_eq!(dir.status("check -f new.yaml -f bare-old.yaml --old bare-old.yaml"), 0);
    assert_eq!(dir.status("check -f bare-new.yaml --old shoot.yaml -n garden-shop"), 1);
    assert_eq!(dir.status("check -f bare-new.yaml --old shoot.yaml -n garden-other"), 0);
    assert_eq!(dir.status("check -f new.yaml --old bare-old.yaml -n garden-other"), 0);
}

#[test]
fn an_object_without_a_namespace_is_context_in_that_of_the_flag() {
    let dir = TestDir::with("usage");
    dir.edit("hpa.yaml", "bare.yaml", &[("\n  name: checkout", "\n  name: rival"), ("  namespace: storefront\n", "")]);
    dir.edit("hpa.yaml", "default.yaml", &[("namespace: storefront", "namespace: default")]);
    let denials = |arguments: &str| dir.transcript(&[arguments]).matches("denied [hpa.second-autoscaler]").count();
    assert_eq!(denials("check -f bare.yaml hpa.yaml"), 0);
    assert_eq!(denials("check -f bare.yaml hpa.yaml -n storefront"), 2);
    assert_eq!(denials("check -f bare.yaml default.yaml"), 2);
}

#[test]
fn dev_null_is_an_old_side_that_does_not_exist() {
    let dir = TestDir::with("worker");
    assert_eq!(dir.output("check -f shoot.yaml --old /dev/null --prune"), dir.output("check -f shoot.yaml"));
}
