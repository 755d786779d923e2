//! `upgrade.checkOrder`, held against following one release after another through both calendars.

use std::collections::BTreeSet;

use reckon_core::kube::{Duration, Time};
use reckon_tests::world::{items, patched, text};
use serde_json::{Value, json};

use crate::objects::{appuio, call, config, time};

const FROM: &str = "2026-12-01T00:00:00Z";
const UNTIL: &str = "2027-03-01T00:00:00Z";

fn schedule(cron: &str, weeks: &str, pin: &str) -> Value {
    patched(config("weekly", cron, weeks, "Europe/Zurich"), json!({"spec": {"pinVersionWindow": pin}}))
}

/// When each upgrade is pinned, and when it starts.
fn upgrades(objects: &[Value]) -> Vec<[Time; 2]> {
    let calendar = call("upgrade.calendar", &json!({"objects": objects, "from": FROM, "until": UNTIL}));
    let held = items(&calendar["windows"]).iter().filter(|window| window["outcome"] == "scheduled");
    held.map(|window| ["pinAt", "startAfter"].map(|field| time(text(&window[field])))).collect()
}

#[test]
fn a_breach_is_named_exactly_where_some_release_would_come_too_early() {
    let freeze = json!({"start": "2027-01-10T00:00:00Z", "end": "2027-01-25T00:00:00Z", "configSelector": {}});
    let stagings = [
        vec![schedule("0 10 * * 2", "", "4h")],
        vec![schedule("0 10 * * 2", "@odd", "4h")],
        vec![schedule("0 10 * * 2", "@odd", "4h"), appuio("UpgradeSuspensionWindow", "audit", freeze)],
    ];
    let mut verdicts = BTreeSet::new();
    for staging in &stagings {
        for (weeks, pin, days) in
            [("@even", "4h", 7), ("@even", "184h", 7), ("@even", "184h", 8), ("@odd", "16h", 0), ("@even", "300h", 7)]
        {
            let (production, gap) = ([schedule("0 22 * * 2", weeks, pin)], Duration::from_secs(days * 86_400));
            let (earlier, later) = (upgrades(staging), upgrades(&production));
            let first_with =
                |stage: &[[Time; 2]], release| stage.iter().find(|[pin, _]| *pin >= release).map(|[_, start]| *start);
            let releases = (0..90 * 24).map(|hour| time(FROM) + Duration::from_secs(hour * 3600));
            let too_early = releases.filter_map(|release| {
                first_with(&later, release)
                    .filter(|start| first_with(&earlier, release).is_none_or(|first| first + gap > *start))
            });

            let clusters =
                json!([{"name": "production", "objects": production}, {"name": "eu-staging", "objects": staging}]);
            let request = json!({"clusters": clusters, "stages": ["staging", "production"], "gap": gap, "from": FROM, "until": UNTIL});
            let order = call("upgrade.checkOrder", &request);
            let named = items(&order["breaches"]).iter().map(|breach| time(text(&breach["window"]["startAfter"])));
            assert_eq!(named.collect::<BTreeSet<_>>(), too_early.collect(), "{request}");
            assert_eq!(order["checked"], later.len());
            verdicts.insert(order["ordered"] == true);
        }
    }
    assert_eq!(verdicts.len(), 2);
}
