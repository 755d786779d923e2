//! `hpa.recommend` beyond the corpus: full-size traces, the reasons to fall back, and refusals.

use std::fs::File;
use std::path::Path;

use flate2::read::GzDecoder;
use insta::assert_snapshot;
use reckon_core::hpa::{RecommendRequest, Search, recommend};
use reckon_tests::case::native;
use reckon_tests::world::{merge_patch, text};
use serde_json::{Value, json};

fn answer(change: Value) -> Value {
    let mut request = json!({"lag": "1m", "podCpu": 1, "maxReplicas": 20, "now": "2027-01-05T21:00:00Z",
        "usage": {"start": "2027-01-05T20:53:00Z", "step": "1m", "values": [2.1, 2.4, 3.3, 4.6, 6.1, 6.4, 5.2, 3.1]},
        "settings": {"window": "8m"}});
    merge_patch(&mut request, &change);
    native("hpa.recommend", &request)
}

#[test]
fn four_weeks_of_usage_give_ottoscalrs_answers_and_the_optimum() {
    for (max, ottoscalr, optimum) in [(30, (5, 55), (5, 55)), (200, (24, 49), (25, 49)), (1000, (268, 46), (268, 46))] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("go/bench/traces/max-{max}.json.gz"));
        let trace = std::io::read_to_string(GzDecoder::new(File::open(path).unwrap())).unwrap();
        let mut request: RecommendRequest = serde_json::from_str(&trace).unwrap();
        for (search, expected) in [(Search::Ottoscalr, ottoscalr), (Search::Exact, optimum)] {
            request.settings.search = search;
            assert_eq!(recommend(&request).map(|config| (config.min, config.target)), Ok(expected));
        }
    }
}

#[test]
fn every_fallback_has_its_reason() {
    let changes = [
        json!({"settings": {"window": "1h"}}),
        json!({"excluded": [{"start": "2027-01-05T20:00:00Z", "end": "2027-01-05T22:00:00Z"}]}),
        json!({"podCpu": 0}),
        json!({"maxReplicas": 0}),
        json!({"settings": {"minTarget": 61}}),
        json!({"maxReplicas": 8}),
        json!({"maxReplicas": 9, "usage": {"values": [6.5, 6.5, 6.5]}}),
    ];
    let line = |change| {
        let result = &answer(change)["result"];
        assert_eq!(result["min"], result["max"]);
        format!("{}: {}\n", text(&result["fallback"]["reason"]), text(&result["fallback"]["message"]))
    };
    assert_snapshot!(changes.map(line).concat());
}

#[test]
fn filled_gaps_pass_for_coverage_but_not_for_real_samples() {
    let result = &answer(json!({"usage": {"values": [2, null, null, null, null, null, null, 3]}}))["result"];
    assert_eq!(result.get("fallback"), None);
    assert_eq!([&result["coveragePercent"], &result["realSamplesPercent"]], [100, 25]);
}

#[test]
fn refusals_name_the_field_and_the_cause() {
    let changes = [
        json!({"usage": {"step": "1500ms"}}),
        json!({"usage": {"values": [1, "2"]}}),
        json!({"usage": {"values": [1, 1e308]}}),
        json!({"usage": {"start": "2026-01-01T00:00:00Z"}}),
        json!({"lag": "-1s"}),
        json!({"podCpu": -1}),
        json!({"podCpu": 1e-300}),
        json!({"maxReplicas": -1}),
        json!({"maxReplicas": 100_001}),
        json!({"settings": {"window": "30s"}}),
        json!({"settings": {"redLine": 0}}),
        json!({"settings": {"maxTarget": 200}}),
        json!({"settings": {"search": "exact", "minTarget": -9, "maxTarget": 0}}),
    ];
    let line = |change| {
        let error = &answer(change)["error"];
        format!("{} {}\n", text(&error["code"]), text(&error["message"]))
    };
    assert_snapshot!(changes.map(line).concat());
}
