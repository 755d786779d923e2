//! `--fleet`, for each command that takes it.

use std::collections::BTreeSet;

use insta::assert_snapshot;
use serde_json::Value;

use crate::test_dir::TestDir;

const FEBRUARY: &str = "--now 2027-02-01 --until 2027-02-20";

fn schedule(cron: &str, weeks: &str, pin: &str) -> String {
    format!(
        "apiVersion: managedupgrade.appuio.io/v1beta1\nkind: UpgradeConfig\nmetadata: {{name: weekly, namespace: upgrades}}\n\
         spec:\n  schedule: {{cron: {cron}, isoWeek: '{weeks}', location: Europe/Zurich}}\n  pinVersionWindow: {pin}\n"
    )
}

const FREEZE: &str = "apiVersion: managedupgrade.appuio.io/v1beta1\nkind: UpgradeSuspensionWindow\n\
    metadata: {name: audit, namespace: upgrades}\n\
    spec: {start: '2027-02-01T00:00:00Z', end: '2027-02-12T00:00:00Z', configSelector: {}}\n";

/// Both have a schedule of the same name, and only staging has a freeze.
fn two_stages(production_pin: &str) -> TestDir {
    let dir = TestDir::empty();
    dir.write("fleet/staging/schedule.yaml", schedule("0 10 * * 2", "@odd", "4h"));
    dir.write("fleet/staging/freeze.yaml", FREEZE);
    dir.write("fleet/production-eu.yaml", schedule("0 22 * * 2", "@even", production_pin));
    dir.write("fleet/README.md", "Our clusters.");
    dir
}

/// Copies files of an example into a cluster's folder.
fn copy(dir: &TestDir, cluster: &str, files: &[&str]) {
    files.iter().for_each(|file| dir.write(&format!("{cluster}/{file}"), dir.read(file)));
}

#[test]
fn one_cluster_has_no_bearing_on_another() {
    let dir = two_stages("4h");
    assert_snapshot!(
        dir.transcript(&[&format!("calendar --fleet fleet {FEBRUARY}"), &format!("calendar -f fleet {FEBRUARY}")])
    );
}

#[test]
fn equal_copies_in_two_folders_get_the_warning_too() {
    let dir = two_stages("4h");
    dir.write("fleet/production-eu.yaml", dir.read("fleet/staging/schedule.yaml"));
    for command in ["plan", "check", "why", "calendar"] {
        let warning =
            |input| String::from_utf8(dir.run(&format!("{command} -f {input}")).stderr).unwrap().contains("--fleet");
        assert_eq!([warning("fleet"), warning("fleet/staging")], [true, false], "{command}");
    }
}

#[test]
fn the_ids_of_events_include_the_cluster() {
    let dir = two_stages("4h");
    dir.write("fleet/production-us.yaml", dir.read("fleet/production-eu.yaml"));
    let ics = dir.run(&format!("calendar --fleet fleet {FEBRUARY} --order staging,production -o ics")).stdout;
    let events = ical::IcalParser::new(&ics[..]).next().unwrap().unwrap().events;
    let ids = events.iter().flat_map(|event| &event.properties).filter(|property| property.name == "UID");
    let ids: BTreeSet<_> = ids.map(|id| id.value.as_deref().unwrap()).collect();
    assert_eq!((ids.len(), events.len()), (6, 6));
    assert!(ids.contains("reckon/production-us/window/upgrades/weekly/1802206800"), "{ids:?}");
}

#[test]
fn the_order_of_stages() {
    let order = |span: &str, gap: &str| format!("calendar --fleet fleet {span} --order staging,production --gap {gap}");
    let (march, new_year) = ("--now 2027-03-01 --until 2027-03-20", "--now 2026-12-10 --until 2027-01-25");
    let pinned_late = two_stages("4h").transcript(&[&order(march, "7d")]);
    let pinned_with_staging =
        two_stages("184h").transcript(&[&order(march, "1w"), &order(march, "7d13h"), &order(FEBRUARY, "7d")]);
    // All year round, production follows six days behind.
    let swapped = two_stages("184h");
    swapped.write("fleet/staging/schedule.yaml", schedule("0 10 * * 2", "@even", "4h"));
    swapped.write("fleet/production-eu.yaml", schedule("0 22 * * 1", "@odd", "160h"));
    assert_snapshot!([pinned_late, pinned_with_staging, swapped.transcript(&[&order(new_year, "6d")])].join("\n"));
}

#[test]
fn mistakes_in_the_flags_are_named() {
    let dir = two_stages("4h");
    let error = |arguments: &str| {
        let output = dir.run(&format!("calendar {arguments}"));
        assert_eq!(output.status.code(), Some(2), "{arguments}");
        format!("{arguments}\n  {}\n", String::from_utf8(output.stderr).unwrap().lines().next().unwrap())
    };
    let runs = [
        "--fleet fleet --order staging,prod",
        "--fleet fleet --order staging",
        "--fleet fleet --order production,eu",
        "--fleet fleet --order staging,production --gap 7",
        "--fleet fleet --gap 7d",
        "-f fleet --order staging,production",
        "-f fleet --fleet fleet",
        "--fleet fleet/production-eu.yaml",
        "--fleet fleet --from 2027-02-01 --until 2027-01-01",
    ];
    assert_snapshot!(runs.map(error).concat());
}

#[test]
fn one_unreadable_cluster_does_not_hide_the_others() {
    let dir = TestDir::with("upgrade");
    for cluster in ["fleet/calm", "fleet/cut", "fleet/paused"] {
        copy(&dir, cluster, &["cluster.yaml"]);
    }
    dir.edit(
        "cluster.yaml",
        "fleet/paused/cluster.yaml",
        &[("spec: {}\nstatus:\n  machineCount: 6", "spec: {paused: true}\nstatus:\n  machineCount: 6")],
    );
    dir.write("fleet/cut/jobs.yaml", "");
    dir.write("fleet/down.yaml", "Unable to connect to the server: dial tcp: i/o timeout\n");
    dir.write("fleet/old.yaml.gz", "");
    assert_snapshot!(dir.transcript(&["why --fleet fleet --now 2027-01-05T12:00:00Z"]));

    let json: Value = serde_json::from_slice(&dir.run("why --fleet fleet -o json").stdout).unwrap();
    let clusters = json["clusters"].as_array().unwrap().iter();
    let shape: Vec<_> =
        clusters.map(|it| (it["name"].as_str().unwrap(), it["result"].is_object(), it["errors"].is_array())).collect();
    assert_eq!(shape, [("down", false, true), ("cut", true, true), ("paused", true, false), ("calm", true, false)]);
    assert_eq!(json["summary"]["totals"]["well"], 8);
}

#[test]
fn plan_check_and_audit_answer_for_each_cluster_as_for_it_alone() {
    let dir = TestDir::with("worker");
    copy(&dir, "fleet/eu", &["cluster.yaml", "worker.yaml", "machinedeployments.yaml"]);
    copy(&dir, "fleet/us", &["cluster.yaml", "machinedeployments.yaml"]);
    dir.edit("worker.yaml", "fleet/us/worker.yaml", &[("m7i.xlarge", "m7i.huge"), ("minimum: 4", "minimum: 40")]);
    let mut tables = String::new();
    for command in ["plan --now 2027-01-05T21:00:00Z", "check --now 2027-01-05T21:00:00Z", "audit"] {
        let json = |input: &str| {
            serde_json::from_slice::<Value>(&dir.run(&format!("{command} {input} -o json")).stdout).unwrap()
        };
        for cluster in json("--fleet fleet")["clusters"].as_array().unwrap() {
            assert_eq!(
                cluster["result"],
                json(&format!("-f fleet/{}", cluster["name"].as_str().unwrap())),
                "{command}"
            );
        }
        let transcript = dir.transcript(&[&format!("{command} --fleet fleet")]);
        tables += &format!("{command}\n{}\n", &transcript[transcript.find("CLUSTER").unwrap()..]);
    }
    assert_snapshot!(tables);
}

#[test]
fn a_cluster_that_lacks_the_object_is_not_unreadable() {
    let dir = TestDir::with("worker");
    copy(&dir, "fleet/seed", &["cluster.yaml", "worker.yaml", "machinedeployments.yaml"]);
    dir.write("fleet/openshift/freeze.yaml", FREEZE);
    for command in ["why worker/prod --now 2027-01-05T21:00:00Z", "audit"] {
        let output = dir.run(&format!("{command} --fleet fleet"));
        assert_eq!(output.status.code(), Some(dir.status(&format!("{command} -f fleet/seed"))), "{command}");
        let text = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
        assert!(text.ends_with(" in 1 other cluster: openshift.\n"), "{text}");
        assert!(!text.contains("unreadable") && !text.contains("error"), "{text}");
        let json: Value = serde_json::from_slice(&dir.run(&format!("{command} --fleet fleet -o json")).stdout).unwrap();
        assert_eq!((&json["notFoundIn"], &json["clusters"][0]["name"]), (&["openshift"].into(), &"seed".into()));
    }
}

#[test]
fn an_object_that_is_nowhere_or_may_be_unread_is_an_error() {
    let dir = TestDir::with("worker");
    for cluster in ["nowhere/a", "nowhere/b", "cut/a", "cut/b"] {
        dir.write(&format!("{cluster}/freeze.yaml"), FREEZE);
    }
    dir.write("cut/b/workers.yaml", "");
    copy(&dir, "orphan/a", &["cluster.yaml", "worker.yaml", "machinedeployments.yaml"]);
    copy(&dir, "orphan/b", &["machinedeployments.yaml"]);
    for (command, complaint) in [
        ("why worker/prod --fleet nowhere", "error: found no worker/prod in any cluster"),
        ("audit --fleet nowhere", "error: found no worker pool in any cluster"),
        ("why worker/prod --fleet cut", "There is no answer for b"),
        ("audit --fleet cut", "There is no answer for b"),
        ("why mcd/shoot--shop--prod-web-z1 --fleet orphan", "There is no answer for b"),
    ] {
        let transcript = dir.transcript(&[command]);
        assert!(transcript.contains(complaint) && transcript.ends_with("[2]\n"), "{transcript}");
    }
}

#[test]
fn the_exit_code_and_the_old_objects_hold_for_a_fleet() {
    let dir = TestDir::with("worker");
    for fleet in ["old", "new"] {
        copy(&dir, &format!("{fleet}/eu"), &["cluster.yaml", "worker.yaml"]);
    }
    copy(&dir, "new/us", &["cluster.yaml", "worker.yaml"]);
    assert_eq!(["plan --fleet new", "plan --fleet new --exit-code"].map(|run| dir.status(run)), [0, 1]);

    let output = dir.run("check --fleet new --old old -o json");
    let json: Value = serde_json::from_slice(&output.stdout).unwrap();
    let is_compared = |name: &str| {
        json["clusters"].as_array().unwrap().iter().any(|it| it["name"] == name && it["result"]["updated"] != 0)
    };
    assert_eq!(["eu", "us"].map(is_compared), [true, false]);
    assert!(String::from_utf8(output.stderr).unwrap().contains("cluster us: --old does not have it"));
    assert_eq!(dir.status("check --fleet new --old old/eu"), 2);
}
