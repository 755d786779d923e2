use insta::assert_snapshot;
use reckon_core::api;
use serde_json::Value;

use crate::test_dir::TestDir;

#[test]
fn one_call_from_a_pipe_or_a_file() {
    let dir = TestDir::empty().piping(r#"{"value": 5, "zoneCount": 3}"#);
    dir.write("request.yaml", "value: 25%\nzoneCount: 3\ntotal: 10\n");
    dir.write("cut.json", "{\"value\": 5,");
    assert_snapshot!(dir.transcript(&[
        "call worker.distribute",
        "call worker.distribute -f request.yaml",
        "call worker.distribute -f cut.json",
        "call worker.diskSize",
    ]));
}

#[test]
fn every_line_gets_its_answer() {
    let lines = "{\"op\":\"worker.diskSize\",\"request\":{\"size\":\"2Ti\"}}\r\n\nnonsense\n{\"op\":\"plan\"}\n{\"op\":\"x\",\"request\":{}}";
    assert_snapshot!(TestDir::empty().piping(lines).transcript(&["call --lines"]));
}

#[test]
fn every_operation_is_listed_completed_and_has_its_schemas() {
    let dir = TestDir::empty();
    let (listed, script) = (dir.output("ops"), dir.output("completions bash"));
    for op in api::operations().map(|op| op.name) {
        assert!(listed.contains(op) && script.contains(op), "{op}");
        let schemas: Value = serde_json::from_str(&dir.output(&format!("schema {op}"))).unwrap();
        assert_eq!([&schemas["request"]["type"], &schemas["result"]["type"]], ["object"; 2], "{op}");
    }
}

#[test]
fn the_version_names_the_time_zone_database() {
    assert!(TestDir::empty().output("--version").contains(api::time_zone_database()));
}
