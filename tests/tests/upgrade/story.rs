//! Whole upgrades, told write by write.

use serde_json::{Value, json};

use crate::cluster::{Cluster, Weather};
use crate::objects::{cluster_version, config, delay, hook, job, pool, time};
use reckon_tests::world::patched;

fn story(objects: &[Value], weather: Weather) -> String {
    let objects = [objects, &[cluster_version(), pool("master", 2), pool("worker", 2)]].concat();
    let mut cluster = Cluster::new(&objects, weather, time("2027-01-05T12:00:00Z"));
    cluster.run_until(time("2027-01-06T12:00:00Z"));
    cluster.log.join("\n")
}

#[test]
fn from_the_schedule_to_the_release_of_the_lock() {
    let settings = json!({
        "metadata": {"creationTimestamp": "2027-01-01T00:00:00Z"},
        "spec": {
            "pinVersionWindow": "4h",
            "jobTemplate": {"spec": {"config": {"machineConfigPools": [delay("worker", "4h", "6h")]}}},
        },
    });
    let objects = [
        patched(config("prod", "0 22 * * 2", "@odd", "Europe/Zurich"), settings),
        hook("notify", &["Create", "Finish"]),
        patched(hook("backup", &["Start"]), json!({"spec": {"run": "Next", "failurePolicy": "Abort"}})),
        hook("silence", &["MachineConfigPoolUnpause"]),
    ];
    // Degraded from 20:50 to 21:30.
    insta::assert_snapshot!(story(&objects, Weather { degraded: 53..57, ..Weather::default() }));
}

#[test]
fn an_upgrade_that_hangs_times_out_and_stops_the_pools() {
    let config = json!({"upgradeTimeout": "2h", "pauseMachineConfigPoolsOnFailure": {"enabled": true}});
    let objects = [patched(job("stuck"), json!({"spec": {"config": config}})), hook("page", &["Failure"])];
    insta::assert_snapshot!(story(&objects, Weather { upgrade_hangs: true, pools_hang: true, ..Weather::default() }));
}
