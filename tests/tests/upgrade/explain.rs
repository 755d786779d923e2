//! `explain`, held against the simulated cluster at every step of an upgrade.

use reckon_core::kube::Duration;
use reckon_tests::world::{items, patched, text};
use serde_json::{Value, json};

use crate::cluster::{Cluster, Weather};
use crate::objects::{call, cluster_version, config, delay, hook, pool, time};

/// The answer every 20 minutes from the afternoon before an upgrade until the morning after.
fn answers(weather: Weather) -> Vec<Value> {
    let settings = json!({
        "metadata": {"creationTimestamp": "2027-01-01T00:00:00Z"},
        "spec": {
            "pinVersionWindow": "4h",
            "jobTemplate": {"spec": {"config": {"upgradeTimeout": "6h", "machineConfigPools": [delay("worker", "2h", "4h")]}}},
        },
    });
    let config = patched(config("prod", "0 22 * * 2", "", "Europe/Zurich"), settings);
    let objects = [
        config,
        hook("notify", &["Create", "Start", "Finish"]),
        cluster_version(),
        pool("master", 2),
        pool("worker", 2),
    ];
    let start = time("2027-01-05T16:00:00Z");
    let mut cluster = Cluster::new(&objects, weather, start);
    let ask = |step: i64| {
        let now = start + Duration::from_secs(step * 1200 + 60);
        cluster.run_until(now);
        call("explain", &json!({"objects": cluster.world.objects(), "now": now}))
    };
    (0..40).map(ask).collect()
}

fn verdicts(answers: &[Value]) -> Vec<&str> {
    let mut verdicts: Vec<_> = answers.iter().map(|answer| text(&answer["summary"]["verdict"])).collect();
    verdicts.dedup();
    verdicts
}

#[test]
fn an_upgrade_that_goes_well_is_never_called_stuck() {
    let answers = answers(Weather::default());
    assert_eq!(verdicts(&answers), ["sound"]);
    assert!(answers.iter().any(|answer| answer["summary"]["progressing"] != 0));
    assert_eq!(answers.last().unwrap()["explanations"], json!([]));
}

#[test]
fn one_that_hangs_fails_at_the_time_that_was_named() {
    let answers = answers(Weather { upgrade_hangs: true, ..Weather::default() });
    assert_eq!(verdicts(&answers), ["sound", "troubled"]);
    let failed = answers.iter().position(|answer| answer["summary"]["failed"] == 1).unwrap();
    let foretold =
        items(&answers[failed - 1]["explanations"][0]["next"]).iter().find(|it| text(&it["message"]).contains("fails"));
    assert_eq!(foretold.unwrap()["at"], "2027-01-06T03:00:00Z");
    assert!(text(&answers[failed]["explanations"][0]["cause"]).contains("failed at 2027-01-06T03:00:01Z"));
}
