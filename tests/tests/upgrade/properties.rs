//! What holds for any job, whatever its settings and however the cluster behaves.

use std::cell::RefCell;
use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::TestRunner;
use reckon_core::kube::Time;
use reckon_tests::world::{items, patched, text};
use serde_json::{Value, json};

use crate::cluster::{Cluster, Weather};
use crate::objects::{LOCK, appuio, cluster_version, delay, hook, job, pool, release, time};

const EVENTS: &[&str] =
    &["Create", "Start", "MachineConfigPoolUnpause", "UpgradeComplete", "Success", "Failure", "Finish"];

fn any_delay() -> impl Strategy<Value = Value> {
    let pools = select(&["master", "worker", "worker", "not a label value"]);
    (pools, select(&["0s", "30m", "90m"]), select(&["0s", "20m", "2h"]))
        .prop_map(|(pool, min, max)| delay(pool, min, max))
}

fn any_job(name: &'static str) -> impl Strategy<Value = Value> {
    let start = select(&["2027-01-05T18:00:00Z", "2027-01-05T21:00:00Z", "2027-01-05T21:25:00Z"]);
    let deadline = prop_oneof![1 => Just("2027-01-05T19:00:00Z"), 9 => Just("2027-01-05T22:00:00Z")];
    let version = proptest::option::weighted(0.9, select(&["4.18.9", "4.18.12", "4.18.12", "4.18.99"]));
    let config = (select(&["1h", "4h"]), select(&["0s", "30m"]), vec(any_delay(), 0..3), any::<bool>());
    (start, deadline, version, config).prop_map(move |(start, deadline, version, (timeout, patience, delays, pause))| {
        let config = json!({
            "upgradeTimeout": timeout,
            "preUpgradeHealthChecks": {"timeout": patience},
            "postUpgradeHealthChecks": {"timeout": patience},
            "machineConfigPools": delays,
            "pauseMachineConfigPoolsOnFailure": {"enabled": pause},
        });
        let spec =
            json!({"startAfter": start, "startBefore": deadline, "desiredVersion": version.map(release), "config": config});
        patched(job(name), json!({"metadata": {"labels": {"job": name}}, "spec": spec}))
    })
}

fn any_hook(name: &'static str) -> impl Strategy<Value = Value> {
    (subsequence(EVENTS, 0..3), select(&["All", "Next"]), select(&["Ignore", "Abort"])).prop_map(
        move |(events, run, policy)| {
            patched(hook(name, &events), json!({"spec": {"run": run, "failurePolicy": policy}}))
        },
    )
}

fn any_weather() -> impl Strategy<Value = Weather> {
    let seldom = || proptest::bool::weighted(0.15);
    (seldom(), seldom(), 0..14u32, select(&[0, 0, 2, 99])).prop_map(|(upgrade_hangs, pools_hang, from, beats)| {
        Weather { upgrade_hangs, pools_hang, degraded: from..from + beats, failing_hooks: vec!["flaky".into()] }
    })
}

/// Two jobs that compete for the lock, two hooks, and now and then a freeze or a pool that someone has paused.
fn any_world() -> impl Strategy<Value = Vec<Value>> {
    let freeze = json!({
        "start": "2027-01-05T21:10:00Z",
        "end": "2027-01-06T00:00:00Z",
        "jobSelector": {"matchLabels": {"job": "second"}},
    });
    let freeze = proptest::option::weighted(0.3, Just(appuio("UpgradeSuspensionWindow", "freeze", freeze)));
    let worker = proptest::bool::weighted(0.2)
        .prop_map(|paused| patched(pool("worker", 2), json!({"spec": {"paused": paused}})));
    (any_job("first"), any_job("second"), any_hook("steady"), any_hook("flaky"), worker, freeze).prop_map(
        |(first, second, steady, flaky, worker, freeze)| {
            [first, second, steady, flaky, worker, pool("master", 1), cluster_version()]
                .into_iter()
                .chain(freeze)
                .collect()
        },
    )
}

/// The conditions that say how the job ended.
fn verdicts(job: &Value) -> Vec<&Value> {
    let is_verdict =
        |found: &&Value| matches!(text(&found["type"]), "Succeeded" | "Failed") && found["status"] == "True";
    items(&job["status"]["conditions"]).iter().filter(is_verdict).collect()
}

#[test]
fn every_job_ends_and_no_ended_job_keeps_the_lock() {
    let config = reckon_tests::seeded(96);
    let endings = RefCell::new(BTreeSet::new());
    let outcome = TestRunner::new(config).run(&(any_world(), any_weather()), |(objects, weather)| {
        let mut cluster = Cluster::new(&objects, weather, time("2027-01-05T20:00:00Z"));
        // The latest start, the longest timeout, and a beat for the retry of a failure.
        let end = time("2027-01-06T01:40:00Z");
        for moment in (time("2027-01-05T20:00:00Z").unix()..=end.unix()).step_by(600) {
            cluster.run_until(Time::from_unix(moment));
            let lock = cluster.all("ClusterVersion")[0]["metadata"]["annotations"][LOCK].clone();
            for job in cluster.all("UpgradeJob").iter().filter(|job| !verdicts(job).is_empty()) {
                prop_assert_ne!(text(&lock), format!("ops/{}", text(&job["metadata"]["name"])));
            }
        }
        for job in cluster.all("UpgradeJob") {
            prop_assert_eq!(verdicts(&job).len(), 1, "{}", cluster.log.join("\n"));
            endings.borrow_mut().insert(text(&verdicts(&job)[0]["reason"]).to_owned());
        }
        Ok(())
    });
    outcome.unwrap();
    assert_eq!(
        Vec::from_iter(endings.take()),
        [
            "Expired",
            "HookFailed",
            "PostHealthCheckFailed",
            "PreHealthCheckFailed",
            "Skipped",
            "Succeeded",
            "TimedOut",
            "UnpausingPoolsExpired",
            "UpgradeWithdrawn"
        ],
        "the random worlds must reach every way in which a job can end"
    );
}
