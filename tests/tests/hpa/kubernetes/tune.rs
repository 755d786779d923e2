//! `hpa.tune` from outside. The core's own tests hold its search against trying everything.

use insta::{assert_json_snapshot, assert_snapshot};
use serde_json::{Value, json};

use super::fixtures::*;

/// [`hill`], with a blip of two minutes on its way up.
fn request(allow_short: &str) -> Value {
    let mut usage = hill();
    usage[40..44].fill(40.0);
    let mut request = advice_request(&[labelled_deployment(&[container("app", "2", "2")])]);
    (request["usage"], request["allowShort"]) = (series(30, usage), allow_short.into());
    request
}

#[test]
fn a_blip_sets_the_bill_only_while_no_shortfall_is_allowed() {
    let [strict, lenient] = ["0s", "2m"].map(|allowed| result("hpa.tune", &request(allowed)));
    assert_eq!([&strict["replay"]["minutesShort"], &lenient["replay"]["minutesShort"]], [0, 2]);
    assert_eq!([&strict["decidedBy"]["time"], &strict["decidedBy"]["cores"]], [&json!(at(40 * 30)), &json!(40)]);
    assert_json_snapshot!(lenient);
}

#[test]
fn every_figure_is_that_of_a_replay() {
    let (request, tuning) = (request("2m"), result("hpa.tune", &request("2m")));
    for point in tuning["tradeOff"].as_array().unwrap().iter().chain([&tuning["decidedBy"]["cheaper"]]) {
        let metrics = [cpu(point["target"].as_i64().unwrap() as i32)];
        let objects = json!([
            autoscaler(json!({"minReplicas": point["min"], "maxReplicas": 30, "metrics": metrics})),
            request["objects"][0]
        ]);
        let replay =
            result("hpa.replay", &json!({"target": web(), "objects": objects, "usage": request["usage"], "lag": "1m"}));
        for figure in ["podHours", "minutesShort", "minutesOverRedLine"] {
            assert_eq!(point[figure], replay[figure], "{figure} of {point}");
        }
    }
}

#[test]
fn the_range_of_targets_is_ottoscalr_s_only_if_it_is_asked_for() {
    let mut request = request("1h");
    assert_eq!(result("hpa.tune", &request)["target"], 90, "the highest that a throttled pod exceeds by a tenth");
    request["settings"]["maxTarget"] = 60.into();
    assert_eq!(result("hpa.tune", &request)["target"], 60);
}

#[test]
fn an_idle_workload_gets_the_target_that_scales_up_at_the_red_line() {
    let mut request = request("0s");
    request["usage"] = series(30, [0.01; 241]);
    let tuning = result("hpa.tune", &request);
    assert_eq!(json!([tuning["min"], tuning["target"], tuning["decidedBy"]]), json!([3, 68, null]));
}

#[test]
fn a_budget_that_the_maximum_cannot_keep_gives_nothing_to_apply() {
    let mut request = request("1m");
    request["maxReplicas"] = 15.into();
    let tuning = result("hpa.tune", &request);
    assert_eq!((&tuning["autoscaler"], reasons(&tuning)), (&Value::Null, vec!["MaxTooLow"]));
    assert_snapshot!(tuning["fallback"]["message"], @r#""even with the maximum of 15 throughout, usage is above capacity for 2 min and over the red line for 2 min""#);
    request["settings"].take();
    assert_eq!(result("hpa.tune", &request)["fallback"]["reason"], "LowCoverage");
}

#[test]
fn refusals_name_the_field() {
    let changed = |field: &str, value: Value| {
        let mut request = request("1m");
        request[field] = value;
        refusal("hpa.tune", &request)
    };
    let refusals = [
        changed("allowShort", Value::Null),
        changed("allowOverRedLine", "-1m".into()),
        changed("kind", "Pod".into()),
        changed("excluded", json!([{"start": at(60), "end": at(0)}])),
        changed("excluded", json!([{"start": at(-1), "end": at(9000)}])),
        changed("settings", json!({"redLine": "high"})),
    ];
    assert_snapshot!(refusals.join("\n"));
}
