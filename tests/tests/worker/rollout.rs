//! What holds for every roll, and the sizes that a preview takes from it.

use proptest::prelude::*;
use reckon_core::kube::Duration;
use reckon_core::kube::IntOrPercent::Int;
use reckon_core::worker::{RolloutRequest, rollout};
use reckon_tests::case::{native, result_of};
use serde_json::{Value, json};

fn rolled(minimum: i32, maximum: i32, zones: &[&str], running: &[i32]) -> Value {
    let shoot = |machine| {
        let web = json!({
            "name": "web", "machine": {"type": machine}, "minimum": minimum, "maximum": maximum, "maxSurge": 1, "zones": zones,
        });
        json!({
            "apiVersion": "core.gardener.cloud/v1beta1", "kind": "Shoot", "metadata": {"name": "prod"}, "status": {"technicalID": "id"},
            "spec": {"kubernetes": {"version": "1.33.5"}, "provider": {"type": "aws", "workers": [web]}},
        })
    };
    let deployment = |(index, replicas)| {
        let metadata = json!({"name": format!("id-web-z{}", index + 1)});
        json!({"apiVersion": "machine.sapcloud.io/v1alpha1", "kind": "MachineDeployment", "metadata": metadata, "spec": {"replicas": replicas}})
    };
    let types =
        json!([{"name": "large", "cpu": 8, "memory": "2Ki"}, {"name": "small", "cpu": "500m", "memory": "1Ki"}]);
    let profile = json!({
        "apiVersion": "core.gardener.cloud/v1beta1", "kind": "CloudProfile", "metadata": {"name": "aws"}, "spec": {"machineTypes": types},
    });
    let objects: Vec<_> = running.iter().enumerate().map(deployment).chain([profile]).collect();
    let request = json!({"before": shoot("large"), "after": shoot("small"), "objects": objects});
    result_of(native("worker.impact", &request)).unwrap()["pools"][0].take()
}

#[test]
fn three_zones_of_one_machine_need_six_and_two_go_dark() {
    let web = rolled(3, 3, &["a", "b", "c"], &[]);
    assert_eq!(web["rollout"], json!({"peak": 6, "fewestAvailable": 1, "waves": 1, "duration": "15m0s"}));
    assert_eq!([0, 1, 2].map(|zone| web["zones"][zone]["dark"] == true), [false, true, true]);
    assert_eq!((&web["peak"], &web["dark"]), (&json!(6), &Value::Null));
}

#[test]
fn the_peak_in_cpus_has_old_and_new_machines_side_by_side() {
    let web = rolled(4, 4, &["a"], &[]);
    assert_eq!([&web["peak"], &web["peakCpus"], &web["peakMemory"]], [5, 4 * 8 + 1, 4 * 2048 + 1024]);
}

#[test]
fn a_zone_that_is_too_large_to_play_still_has_a_peak() {
    let web = rolled(0, i32::MAX, &["a"], &[]);
    assert_eq!((&web["peak"], &web["rollout"]), (&json!(1_i64 << 31), &Value::Null));
}

#[test]
fn bad_requests_name_their_field() {
    let roll =
        |changes| reckon_tests::world::patched(json!({"replicas": 3, "joinTime": "5m", "drainTime": "10m"}), changes);
    for (op, request, path) in [
        ("worker.rollout", roll(json!({"unhealthy": 4})), "unhealthy"),
        ("worker.rollout", roll(json!({"drainTime": "-1s"})), "drainTime"),
        ("worker.rollout", roll(json!({"maxSurge": "half"})), "maxSurge"),
        ("worker.rolloutStep", json!({"replicas": -1}), "replicas"),
        (
            "worker.rolloutStep",
            json!({"replicas": 1, "machineSets": [{"new": true}, {"new": true}]}),
            "machineSets[1].new",
        ),
        (
            "worker.rolloutStep",
            json!({"replicas": 1, "machineSets": [{"maxReplicas": -1}]}),
            "machineSets[0].maxReplicas",
        ),
    ] {
        assert_eq!(native(op, &request)["error"]["path"], path);
    }
}

proptest! {
    #![proptest_config(reckon_tests::seeded(300))]

    #[test]
    fn a_roll_keeps_its_budget(replicas in 1..40_i32, surge in 0..6_i32, unavailable in 0..6_i32, minutes in [0..9_i64, 0..9_i64]) {
        let mut request = RolloutRequest::new(replicas, Int(surge), Int(unavailable));
        [request.join_time, request.drain_time] = minutes.map(|minutes| Duration::from_secs(60 * minutes));
        let roll = rollout(&request).unwrap();
        let spared = unavailable.max(i32::from(surge == 0)).min(replicas);
        prop_assert_eq!(roll.fewest_available, i64::from(replicas - spared));
        let most = if surge == 0 && spared == replicas { 2 * replicas } else { replicas + surge.min(replicas) };
        prop_assert_eq!(roll.peak, i64::from(most));
        prop_assert!(roll.duration >= request.join_time.max(request.drain_time));
    }

    #[test]
    fn a_roll_that_also_resizes_reaches_its_new_size(minimum in 0..12_i32, room in 0..4_i32, running in 1..16_i32) {
        let web = rolled(minimum, (minimum + room).max(1), &["a"], &[running]);
        let (desired, peak) = (web["zones"][0]["desired"].as_i64().unwrap(), web["peak"].as_i64().unwrap());
        prop_assert!((desired.max(i64::from(running))..=desired + i64::from(running) + 1).contains(&peak), "{}", web);
    }
}
