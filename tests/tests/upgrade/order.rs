//! `upgrade.checkOrder`, held against following one release after another through both calendars.

use std::collections::BTreeSet;

use reckon_core::kube::{Duration, Time};
use reckon_tests::case::native;
use reckon_tests::world::{items, patched, text};
use serde_json::{Value, json};

use crate::objects::{appuio, call, config, time};

/// Before any upgrade of the span is pinned.
const EARLIER: &str = "2026-11-01T00:00:00Z";
const FROM: &str = "2026-12-01T00:00:00Z";
const UNTIL: &str = "2027-03-01T00:00:00Z";

fn schedule(cron: &str, weeks: &str, pin: &str) -> Value {
    patched(config("weekly", cron, weeks, "Europe/Zurich"), json!({"spec": {"pinVersionWindow": pin}}))
}

/// When each upgrade is pinned, and when it starts.
fn upgrades(objects: &[Value]) -> Vec<[Time; 2]> {
    let calendar = call("upgrade.calendar", &json!({"objects": objects, "from": EARLIER, "until": UNTIL}));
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
            let releases = (0..120 * 24).map(|hour| time(EARLIER) + Duration::from_secs(hour * 3600));
            let too_early = releases.filter_map(|release| {
                first_with(&later, release)
                    .filter(|start| *start >= time(FROM))
                    .filter(|start| first_with(&earlier, release).is_none_or(|first| first + gap > *start))
            });

            let clusters =
                json!([{"name": "production", "objects": production}, {"name": "eu-staging", "objects": staging}]);
            let request = json!({"clusters": clusters, "stages": ["staging", "production"], "gap": gap, "from": FROM, "until": UNTIL});
            let order = call("upgrade.checkOrder", &request);
            let named = items(&order["breaches"]).iter().map(|breach| time(text(&breach["window"]["startAfter"])));
            assert_eq!(named.collect::<BTreeSet<_>>(), too_early.collect(), "{request}");
            assert_eq!(order["checked"], later.iter().filter(|[_, start]| *start >= time(FROM)).count());
            verdicts.insert(order["ordered"] == true);
        }
    }
    assert_eq!(verdicts.len(), 2);
}

/// A Monday. Staging runs on Tuesdays, and production two days later, with what was on offer then.
const MONDAY: &str = "2027-02-01T00:00:00Z";

fn staged(now: &str, staging: &[Value], production: &[Value]) -> Value {
    let cluster =
        |name, schedule: Value, others: &[Value]| json!({"name": name, "objects": ([&[schedule], others].concat())});
    json!({
        "clusters": [
            cluster("staging", schedule("0 10 * * 2", "", "0s"), staging),
            cluster("production", schedule("0 10 * * 4", "", "48h"), production),
        ],
        "stages": ["staging", "production"], "gap": "48h", "from": now, "until": "2027-02-14T00:00:00Z",
    })
}

fn breaches(request: &Value) -> Vec<String> {
    items(&call("upgrade.checkOrder", request)["breaches"]).iter().map(|it| text(&it["message"]).into()).collect()
}

fn openshift(rest: Value) -> Value {
    patched(
        json!({"apiVersion": "config.openshift.io/v1", "kind": "ClusterVersion", "metadata": {"name": "version"}}),
        rest,
    )
}

fn job(start: &str, rest: Value) -> Value {
    let spec = json!({
        "startAfter": start, "startBefore": start, "desiredVersion": {"version": "4.18.20"}, "config": {"upgradeTimeout": "2h"},
    });
    patched(appuio("UpgradeJob", "by-hand", spec), rest)
}

#[test]
fn a_stage_does_not_vouch_for_a_channel_that_is_ahead_of_its_own() {
    let on = |channel| [openshift(json!({"spec": {"channel": channel}}))];
    for (staging, production, count) in [
        ("stable-4.18", "stable-4.18", 0),
        ("fast-4.18", "stable-4.18", 0),
        ("stable-4.18", "eus-4.18", 0),
        ("stable-4.18", "fast-4.18", 2),
        ("fast-4.9", "stable-4.10", 2),
    ] {
        let found = breaches(&staged(MONDAY, &on(staging), &on(production)));
        assert_eq!(found.len(), count, "{staging} before {production}");
        assert!(found.iter().all(|it| it.ends_with(&format!("which is behind {production}"))), "{found:?}");
    }
}

#[test]
fn a_stage_does_not_vouch_for_a_version_that_it_does_not_get() {
    let pinned = [job("2027-02-06T00:00:00Z", json!({"metadata": {"creationTimestamp": MONDAY}}))];
    let offered = |version| [openshift(json!({"status": {"availableUpdates": [{"version": version}]}}))];
    assert_eq!(breaches(&staged(MONDAY, &offered("4.18.20"), &pinned)), [""; 0]);
    let found = breaches(&staged(MONDAY, &offered("4.18.12"), &pinned));
    assert!(matches!(&found[..], [only] if only.ends_with("is not offered 4.18.20")), "{found:?}");

    let started = json!({"status": {"conditions": [{"type": "Started", "status": "True"}]}});
    let hanging = [job("2027-01-25T00:00:00Z", started), offered("4.18.21")[0].clone()];
    assert_eq!(breaches(&staged(MONDAY, &hanging, &pinned)).len(), 1);

    let offline = openshift(json!({"status": {"conditions": [{"type": "RetrievedUpdates", "status": "False"}]}}));
    let found = breaches(&staged(MONDAY, &[offline], &[]));
    assert!(matches!(&found[..], [only] if only.ends_with("cannot retrieve updates")), "{found:?}");
}

#[test]
fn a_run_whose_time_to_pin_has_passed_is_checked_by_its_schedule() {
    let mut request = staged("2027-02-03T00:00:00Z", &[], &[]);
    let order = call("upgrade.checkOrder", &request);
    assert_eq!((&order["ordered"], &order["checked"]), (&json!(true), &json!(2)));
    assert_eq!(order["warnings"][0]["reason"], "JobsMissing");
    request["gap"] = json!("49h");
    assert_eq!(breaches(&request).len(), 2);
}

#[test]
fn no_cluster_of_a_later_stage_goes_unchecked() {
    let mut request = staged(MONDAY, &[], &[]);
    let early = json!({"name": "EU_Production2", "objects": [schedule("0 10 * * 1", "", "0s")]});
    request["clusters"].as_array_mut().unwrap().push(early);
    assert_eq!(breaches(&request).len(), 2);
    request["clusters"][2]["objects"] = json!([openshift(json!({}))]);
    let refusal = native("upgrade.checkOrder", &request).to_string();
    assert!(refusal.contains("among the objects of EU_Production2"), "{refusal}");
}
