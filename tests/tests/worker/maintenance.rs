//! The calendar passes over quiet nights, and must still say what `worker.maintain` would on every one.

use proptest::prelude::*;
use reckon_core::kube::Time;
use reckon_tests::case::{native, result_of};
use reckon_tests::world::{items, patched, text};
use serde_json::{Value, json};

const DAYS: i64 = 14;
const FROM: i64 = 1_799_150_400;

fn hour(hours: i64) -> Time {
    Time::from_unix(FROM + 3600 * hours)
}

fn object(kind: &str, name: &str, spec: Value) -> Value {
    let metadata = json!({"name": name, "namespace": "garden-shop"});
    json!({"apiVersion": "core.gardener.cloud/v1beta1", "kind": kind, "metadata": metadata, "spec": spec})
}

fn shoot(is_automatic: bool) -> Value {
    let pool = |name| {
        let machine = json!({"type": "large", "image": {"name": "linux", "version": "1.0.0"}});
        json!({"name": name, "machine": machine, "minimum": 2, "maximum": 2, "zones": ["a"]})
    };
    let spec = json!({
        "cloudProfileName": "aws", "kubernetes": {"version": "1.30.1"},
        "maintenance": {
            "timeWindow": {"begin": "230000+0100", "end": "010000+0100"},
            "autoUpdate": {"kubernetesVersion": is_automatic, "machineImageVersion": is_automatic},
        },
        "provider": {"type": "aws", "workers": [pool("web"), patched(pool("db"), json!({"kubernetes": {"version": "1.30.1"}}))]},
    });
    object("Shoot", "prod", spec)
}

fn profile(kubernetes: Value, images: Value, strategy: &str) -> Value {
    let images = json!([{"name": "linux", "updateStrategy": strategy, "versions": images}]);
    let spec =
        json!({"kubernetes": {"versions": kubernetes}, "machineImages": images, "machineTypes": [{"name": "large"}]});
    object("CloudProfile", "aws", spec)
}

/// Each is a preview, then supported, then expired, and turns at times that may fall on a window's beginning.
fn versions(names: &'static [&str]) -> impl Strategy<Value = Value> {
    let turn = || (-6..DAYS + 6, prop_oneof![Just(10), 0..24_i64]).prop_map(|(day, hours)| 24 * day + hours);
    prop::collection::vec((turn(), turn()), names.len()).prop_map(|turns| {
        let version = |(name, (a, b)): (&&str, (i64, i64))| {
            let stage = |class, hours| json!({"classification": class, "startTime": hour(hours)});
            json!({"version": name, "lifecycle": [{"classification": "preview"}, stage("supported", a.min(b) - 96), stage("expired", a.max(b))]})
        };
        names.iter().zip(turns).map(version).collect()
    })
}

/// The time, field and target of each move, from one call a night.
fn nightly(mut shoot: Value, profile: &Value) -> Vec<String> {
    let mut moves = Vec::new();
    for day in 0..DAYS {
        let request = json!({"shoot": shoot, "cloudProfile": profile, "now": hour(24 * day)});
        let night = result_of(native("worker.maintain", &request)).unwrap();
        let slots = [
            ("/spec/kubernetes/version", &night["kubernetes"]),
            ("/spec/provider/workers/0/machine/image/version", &night["pools"][0]["image"]),
            ("/spec/provider/workers/1/kubernetes/version", &night["pools"][1]["kubernetes"]),
            ("/spec/provider/workers/1/machine/image/version", &night["pools"][1]["image"]),
        ];
        for (path, update) in slots.into_iter().filter(|_| items(&night["refused"]).is_empty()) {
            let from = std::mem::replace(shoot.pointer_mut(path).unwrap(), update["version"].clone());
            moves.extend((from != update["version"]).then(|| format!("{} {from} {}", night["at"], update["version"])));
        }
    }
    moves
}

fn calendar(objects: Value) -> Value {
    result_of(native("worker.calendar", &json!({"objects": objects, "from": hour(0), "until": hour(24 * DAYS)})))
        .unwrap()
}

proptest! {
    #![proptest_config(reckon_tests::seeded(40))]

    #[test]
    fn the_calendar_is_maintain_night_after_night(
        kubernetes in versions(&["1.30.1", "1.30.2", "1.31.0", "1.31.4", "1.32.1"]),
        images in versions(&["1.0.0", "1.0.1", "1.1.0", "2.0.0", "3.1.0"]),
        strategy in prop::sample::select(&["patch", "minor", "major"]),
        is_automatic: bool,
    ) {
        let profile = profile(kubernetes, images, strategy);
        let calendar = calendar(json!([shoot(is_automatic), profile]));
        let maintenances = || items(&calendar["nights"]).iter().flat_map(|night| items(&night["maintenances"]));
        let moves = maintenances().flat_map(|it| items(&it["moves"])).map(|it| format!("{} {} {}", it["at"], it["from"], it["to"]));
        prop_assert_eq!(moves.collect::<Vec<_>>(), nightly(shoot(is_automatic), &profile));
        for maintenance in maintenances() {
            let rolls = |pool: Option<&str>, own: &str| items(&maintenance["moves"]).iter().any(|it| match it["image"].is_null() {
                true => it["pool"].as_str() == pool && text(&it["from"])[..4] != text(&it["to"])[..4],
                false => it["pool"] == own,
            });
            prop_assert_eq!(&maintenance["machines"], 2 * (i64::from(rolls(None, "web")) + i64::from(rolls(Some("db"), "db"))));
        }
    }
}

#[test]
fn what_cannot_be_forecast_is_an_error_that_names_its_place() {
    let profile = profile(json!([{"version": "1.30.1"}]), json!([{"version": "1.0.0"}]), "patch");
    let window = |begin| json!({"shoot": {"spec": {"maintenance": {"timeWindow": {"begin": begin}}}}});
    let ours = json!({"spec": {"cloudProfile": {"kind": "NamespacedCloudProfile", "name": "ours"}}});
    let changes = [
        window("22:00"),
        window("120000+0100"),
        json!({"shoot": {"spec": {"cloudProfileName": null}}}),
        json!({"shoot": {"spec": {"cloudProfileName": "gcp"}}}),
        json!({"shoot": {"spec": {"kubernetes": {"version": "newest"}}}}),
        json!({"shoot": {"spec": {"provider": {"workers": [{"name": "web"}]}}}}),
        json!({"shoot": ours}),
        json!({"shoot": ours, "namespacedCloudProfile": object("NamespacedCloudProfile", "ours", json!({"parent": {"name": "gcp"}}))}),
        json!({"cloudProfile": {"kind": "Seed"}}),
        json!({"cloudProfile": {"spec": {"kubernetes": {"versions": [{"version": 1.3}]}}}}),
        json!({"cloudProfile": {"spec": {"machineImages": [{"versions": [{"version": "1", "kubeletVersionConstraint": "new"}]}]}}}),
    ];
    let request = json!({"shoot": shoot(false), "cloudProfile": profile, "now": hour(0)});
    let messages = changes.map(|change| {
        text(&native("worker.maintain", &patched(request.clone(), change))["error"]["message"]).to_owned()
    });
    insta::assert_snapshot!(messages.join("\n"));
}
