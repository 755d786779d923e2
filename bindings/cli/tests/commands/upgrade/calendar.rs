use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{appuio, config, freeze, output, transcript};
use crate::test_dir::TestDir;

#[test]
fn the_example() {
    let arguments = "calendar -f . --from 2027-01-02T09:00:00Z";
    let text = transcript(&format!("{arguments} --until 2027-03-01"), &[]);
    assert_snapshot!(text + &transcript(&format!("{arguments} --until 2027-01-06 -o yaml"), &[]));
}

#[test]
fn traps_are_spelled_out() {
    let manual = json!({"startAfter": "2027-10-30T12:00:30Z", "startBefore": "2027-10-30T13:00:00Z"});
    let runs = [
        ("--from 2025-03-08 --until 2025-03-11", vec![config("nightly", "0 2 * * *", "America/Los_Angeles")]),
        (
            "--from 2027-10-30 --until 2027-11-01",
            vec![config("weekly", "30 2 * * 0", "Europe/Zurich"), appuio("UpgradeJob", "manual", manual)],
        ),
        ("--from 2027-01-01", vec![config("leap", "0 0 30 2 *", "UTC"), config("cut-off", "TZ=UTC", "UTC")]),
        ("--from 2027-01-01 --until 2027-01-03", vec![config("\u{1b}[2Jlocal", "@daily", "Local")]),
    ];
    assert_snapshot!(runs.map(|(span, objects)| transcript(&format!("calendar -f - {span}"), &objects)).join("\n"));
}

#[test]
fn bad_input_names_the_flag_or_the_line() {
    let daily = || config("daily", "@daily", "UTC");
    let mut in_days = daily();
    in_days["spec"]["pinVersionWindow"] = "1d".into();
    let runs = [
        transcript("calendar -f - --from 2027-01-01 --until 2026-01-01", &[daily()]),
        transcript("calendar -f - --from 2027-01-01 --until 2047-01-01", &[daily()]),
        transcript("calendar -f . --from tomorrow", &[]),
        transcript("calendar -f - --from 2027-01-01", &[in_days]),
        transcript("calendar -f - --from 2027-01-01", &[config("busy", "* * * * *", "UTC")]),
    ];
    assert_snapshot!(runs.join("\n"));
}

fn windows(flags: &str, objects: &[Value]) -> Vec<Value> {
    let calendar: Value = serde_json::from_str(&output(&format!("calendar -f - -o json{flags}"), objects)).unwrap();
    calendar["windows"].as_array().unwrap().clone()
}

#[test]
fn the_default_span_is_the_year_from_now() {
    let monthly = [config("monthly", "@monthly", "UTC")];
    assert_eq!(windows("", &monthly).len(), 12);
    assert_eq!(windows(" --from 2027-06-01T00:00:01Z", &monthly)[11]["startAfter"], "2028-06-01T00:00:00Z");
}

#[test]
fn a_freeze_without_a_namespace_goes_where_the_flag_says() {
    let mut monthly = config("monthly", "@monthly", "UTC");
    monthly["metadata"]["namespace"] = "ops".into();
    let objects = [monthly, freeze("winter", "2027-01-01T00:00:00Z", "2027-03-01T00:00:00Z")];
    assert_eq!(windows(" --from 2027-01-15", &objects)[0]["outcome"], "scheduled");
    assert_eq!(windows(" --from 2027-01-15 -n ops", &objects)[0]["outcome"], "frozen");
    assert!(transcript("calendar -f -", &objects).contains("has no namespace, so it is in default, not in"));
}

#[test]
fn the_operation_fills_in_the_namespace_as_the_command_does() {
    let mut monthly = config("monthly", "@monthly", "UTC");
    monthly["metadata"]["namespace"] = "default".into();
    let objects = [monthly, freeze("winter", "2027-01-01T00:00:00Z", "2027-03-01T00:00:00Z")];
    let request = json!({"objects": objects, "from": "2027-01-15T00:00:00Z", "until": "2027-02-15T00:00:00Z"});
    let response = reckon_core::api::call("upgrade.calendar", request.to_string().as_bytes());
    assert_eq!(serde_json::from_str::<Value>(&response).unwrap()["result"]["windows"][0]["outcome"], "frozen");
}

#[test]
fn manifests_without_a_schedule_get_a_warning() {
    let objects = [freeze("winter", "2027-01-01T00:00:00Z", "2027-03-01T00:00:00Z")];
    assert!(transcript("calendar -f -", &objects).contains("warning: there is no UpgradeConfig"));
}

#[test]
fn past_runs_of_the_span_are_listed() {
    let dir = TestDir::with("upgrade");
    let recorded = "creationTimestamp: \"2027-01-02T09:00:00Z\"\n  labels:\n    stage: production\n";
    let status = format!("{recorded}status:\n  lastScheduledUpgrade: \"2027-02-02T21:00:00Z\"\n");
    dir.edit("schedule.yaml", "schedule.yaml", &[(recorded, &status)]);
    assert_snapshot!(dir.transcript(&[
        "calendar -f schedule.yaml --from 2026-12-01 --now 2027-02-20 --until 2027-03-10",
        "calendar -f schedule.yaml --from 2027-02-02 --until 2027-02-04",
        "calendar -f schedule.yaml --now 2027-02-10 --from 2027-03-01 --until 2027-03-10",
    ]));
}

#[test]
fn a_span_without_a_window_is_still_a_valid_ics_file() {
    let ics = TestDir::with("upgrade").output("calendar -f schedule.yaml --now 2027-01-06 --until 2027-01-09 -o ics");
    let calendar = ical::IcalParser::new(ics.as_bytes()).next().unwrap().unwrap();
    assert_eq!((calendar.events.len(), calendar.timezones.len()), (0, 1));
}
