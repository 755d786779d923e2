//! The text and the exit status give one answer, whoever reads it.

use crate::plan::PLAN;
use crate::test_dir::TestDir;

#[test]
fn a_reader_that_has_gone_does_not_change_the_status() {
    let dir = TestDir::with("worker");
    dir.edit("shoot.yaml", "denied.yaml", &[("minimum: 4", "minimum: 40")]);
    dir.edit("shoot.yaml", "rolled.yaml", &[("m7i.xlarge", "m7i.large")]);
    for (arguments, status) in [
        ("check -f denied.yaml", 1),
        ("check -f denied.yaml -o json", 1),
        ("diff shoot.yaml rolled.yaml --exit-code -o markdown", 1),
        (&format!("{PLAN} -f worker.yaml -f cluster.yaml --exit-code"), 1),
        (&format!("{PLAN} -f worker.yaml -f cluster.yaml -o yaml"), 0),
    ] {
        assert_eq!([dir.status(arguments), dir.status_unread(arguments)], [status; 2], "{arguments}");
    }
}

#[test]
fn a_failure_is_shown_though_a_later_step_tries_again() {
    let dir = TestDir::with("worker");
    let settled = dir.settled(&format!("{PLAN} -f ."), &["cluster.yaml", "machinedeployments.yaml", "worker.yaml"]);
    dir.write("settled.json", settled);
    let transcript = dir.transcript(&["plan -f settled.json --now 2027-01-05T22:00:00Z"]);
    assert!(transcript.contains("failed: settled.json:"), "{transcript}");
    assert!(transcript.contains("Plan: 0 to create, 0 to change, 0 to delete; 1 failed."), "{transcript}");
    assert!(transcript.ends_with("[1]\n"), "{transcript}");
}

#[test]
fn a_hooks_environment_and_arguments_are_hidden() {
    let dir = TestDir::empty().piping(
        "
{apiVersion: config.openshift.io/v1, kind: ClusterVersion, metadata: {name: version}}
---
apiVersion: managedupgrade.appuio.io/v1beta1
kind: UpgradeJob
metadata: {name: prod, annotations: {example.com/login: made-up}}
spec: {startAfter: '2027-01-06T20:00:00Z', startBefore: '2027-01-06T21:00:00Z'}
---
apiVersion: managedupgrade.appuio.io/v1beta1
kind: UpgradeJobHook
metadata: {name: backup}
spec:
  events: [Create]
  template:
    spec:
      template:
        spec:
          containers:
            - name: backup
              image: backup:1
              args: [--login, made-up]
              env: [{name: DB_PASS, value: made-up}, {name: DB, value: 'postgres://app:made-up@db/shop'}]
",
    );
    for flags in ["", " -v"] {
        let text = dir.output(&format!("{PLAN} -f -{flags}"));
        assert!(text.contains(r#"image: "backup:1""#) && text.contains(r#"name: "DB_PASS""#), "{text}");
        assert!(!text.contains("made-up"), "{text}");
    }
}

#[test]
fn a_direction_mark_does_not_reach_a_calendar() {
    let dir = TestDir::empty().piping(
        r#"{apiVersion: managedupgrade.appuio.io/v1beta1, kind: UpgradeConfig, metadata: {name: "a\u202eb\u200fc"},
            spec: {schedule: {cron: "0 22 * * 2", location: UTC}}}"#,
    );
    let calendar = dir.output("calendar -f - --from 2027-01-01 --until 2027-01-08 -o ics");
    assert!(calendar.contains("SUMMARY:Upgrade: default/a\u{fffd}b\u{fffd}c"), "{calendar}");
}
