//! The traps that catch people, and the calendar's agreement with the controllers that it predicts.

use reckon_tests::case::native;
use reckon_tests::world::{items, patched, text};
use serde_json::{Value, json};

use crate::cluster::{Cluster, Weather};
use crate::objects::{appuio, call, cluster_version, config, time};

fn calendar(objects: &[Value], from: &str, until: &str) -> Value {
    call("upgrade.calendar", &json!({"objects": objects, "from": from, "until": until}))
}

fn column<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    items(list).iter().map(|item| text(&item[field])).collect()
}

#[test]
fn a_run_in_a_skipped_hour_is_lost() {
    let nightly = config("nightly", "0 2 * * *", "", "America/Los_Angeles");
    let calendar = calendar(&[nightly], "2025-03-08T00:00:00Z", "2025-03-11T00:00:00Z");
    assert_eq!(column(&calendar["windows"], "localTime"), ["2025-03-08T02:00:00-08:00", "2025-03-10T02:00:00-07:00"]);
    assert_eq!(
        column(&calendar["notices"], "message"),
        ["a run is skipped by the clock change: there is no 02:00 on 2025-03-09 in America/Los_Angeles"]
    );
}

#[test]
fn a_run_in_a_repeated_hour_comes_twice() {
    let weekly = config("weekly", "30 2 * * 0", "", "Europe/Zurich");
    let calendar = calendar(&[weekly], "2027-10-30T00:00:00Z", "2027-11-01T00:00:00Z");
    assert_eq!(column(&calendar["windows"], "startAfter"), ["2027-10-31T00:30:00Z", "2027-10-31T01:30:00Z"]);
    assert_eq!(
        column(&calendar["notices"], "message"),
        ["the clock change repeats 02:30 on 2027-10-31 in Europe/Zurich, which gives a pair of runs, at \
          2027-10-31T00:30:00Z and 2027-10-31T01:30:00Z"]
    );
}

#[test]
fn week_53_upsets_odd_and_even_weeks() {
    for (week, runs, effect) in [
        ("@odd", ["2026-12-29T22:00:00Z", "2027-01-05T22:00:00Z"], "odd weeks are one week apart"),
        ("@even", ["2026-12-22T22:00:00Z", "2027-01-12T22:00:00Z"], "even weeks are three weeks apart"),
    ] {
        let calendar =
            calendar(&[config("prod", "0 22 * * 2", week, "UTC")], "2026-12-20T00:00:00Z", "2027-01-15T00:00:00Z");
        assert_eq!(column(&calendar["windows"], "startAfter"), runs);
        assert_eq!(
            column(&calendar["notices"], "message"),
            [format!("2026 has a week 53, so at the turn of the year {effect}, not two")]
        );
    }
}

#[test]
fn a_schedule_that_never_fires_and_one_that_does_not_parse() {
    let objects = [config("a", "0 0 30 2 *", "", "UTC"), config("b", "TZ=UTC", "", "UTC")];
    let calendar = calendar(&objects, "2027-01-01T00:00:00Z", "2028-01-01T00:00:00Z");
    assert_eq!(calendar["windows"], json!([]));
    assert_eq!(
        column(&calendar["notices"], "message"),
        [
            "the schedule never fires: it has no run in the next 50 years",
            r#"spec.schedule.cron: must have a space and a schedule after its time zone, got "TZ=UTC""#
        ]
    );
}

#[test]
fn five_days_of_missed_hours_do_not_stop_the_schedule() {
    let status = json!({"status": {"lastScheduledUpgrade": "2027-01-01T12:00:00Z"}});
    let objects = [patched(config("hourly", "0 * * * *", "", "UTC"), status), cluster_version()];
    let now = "2027-01-06T12:30:00Z";

    let calendar = calendar(&objects, now, "2027-01-06T13:30:00Z");
    assert_eq!(column(&calendar["windows"], "startAfter"), ["2027-01-06T12:00:00Z", "2027-01-06T13:00:00Z"]);
    assert_eq!(column(&calendar["notices"], "kind"), ["tooManyMissed"]);

    let target = json!({"namespace": "ops", "name": "hourly"});
    let plan = call("upgrade.reconcileConfig", &json!({"target": target, "now": now, "objects": objects}));
    assert_eq!(plan["actions"][0]["object"]["spec"]["startAfter"], "2027-01-06T12:00:00Z");
}

#[test]
fn the_controllers_do_what_the_calendar_says() {
    let (from, until) = ("2027-03-26T00:00:00Z", "2027-04-02T00:00:00Z");
    let freeze = |name, selector: &str, start, end| {
        appuio("UpgradeSuspensionWindow", name, json!({"start": start, "end": end, selector: {}}))
    };
    let settings = json!({
        "metadata": {"creationTimestamp": from},
        "spec": {"pinVersionWindow": "4h", "successfulJobsHistoryLimit": 0},
    });
    let objects = [
        patched(config("nightly", "30 2 * * *", "", "Europe/Zurich"), settings),
        freeze("no-new-jobs", "configSelector", "2027-03-29T12:00:00Z", "2027-03-30T12:00:00Z"),
        freeze("no-starts", "jobSelector", "2027-03-31T00:00:00Z", "2027-03-31T12:00:00Z"),
        patched(cluster_version(), json!({"status": {"availableUpdates": null}})),
    ];
    let calendar = calendar(&objects, from, until);
    assert_eq!(
        column(&calendar["windows"], "outcome"),
        ["missed", "scheduled", "scheduled", "frozen", "skipped", "scheduled"]
    );

    let mut cluster = Cluster::new(&objects, Weather::default(), time(from));
    cluster.run_until(time("2027-04-01T12:00:00Z"));
    let happened = cluster.all("UpgradeJob").into_iter().map(|job| {
        let was_skipped = items(&job["status"]["conditions"]).iter().any(|condition| condition["reason"] == "Skipped");
        json!([job["metadata"]["creationTimestamp"], job["spec"]["startAfter"], was_skipped])
    });
    let with_jobs =
        items(&calendar["windows"]).iter().filter(|window| !matches!(text(&window["outcome"]), "missed" | "frozen"));
    let predicted =
        with_jobs.map(|window| json!([window["pinAt"], window["startAfter"], window["outcome"] == "skipped"]));
    assert_eq!(happened.collect::<Vec<_>>(), predicted.collect::<Vec<_>>());
}

#[test]
fn years_of_idle_seconds_cost_nothing() {
    let settings = json!({"metadata": {"creationTimestamp": "2036-12-31T23:59:57Z"}});
    let late = patched(config("late", "@every 1s", "", "UTC"), settings);
    let calendar = calendar(&[late], "2027-01-01T00:00:00Z", "2037-01-01T00:00:00Z");
    assert_eq!(column(&calendar["windows"], "startAfter"), ["2036-12-31T23:59:58Z", "2036-12-31T23:59:59Z"]);
}

#[test]
fn a_calendar_that_is_too_much_work_is_refused() {
    let freezes = (0..2000)
        .map(|number| appuio("UpgradeSuspensionWindow", &format!("freeze-{number}"), json!({"configSelector": {}})));
    let objects: Vec<_> = freezes.chain([config("hourly", "@hourly", "", "UTC")]).collect();
    let request = json!({"objects": objects, "from": "2027-01-01T00:00:00Z", "until": "2028-01-01T00:00:00Z"});
    assert_eq!(native("upgrade.calendar", &request)["error"]["code"], "LimitExceeded");
}
