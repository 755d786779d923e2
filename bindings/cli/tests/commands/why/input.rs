use insta::assert_snapshot;
use serde_json::{Value, json};

use super::dump::{Dump, condition, conditions};
use crate::test_dir::TestDir;

const NOW: &str = "--now 2027-01-05T12:00:00Z";

#[test]
fn what_cannot_be_explained_is_never_well() {
    let dir = TestDir::with("upgrade");
    dir.write("notes.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: notes}\n");
    dir.write("empty.yaml", "");
    dir.edit("cluster.yaml", "malformed.yaml", &[("machineCount: 6", "machineCount: six")]);
    dir.edit("cluster.yaml", "manifest.yaml", &[("status:", "x:")]);
    let runs = [
        "why -f notes.yaml",
        "why -f cluster.yaml empty.yaml",
        "why -f malformed.yaml",
        "why -f manifest.yaml",
        "why -f schedule.yaml",
        "why mcp/infra -f cluster.yaml",
        "why worker -f cluster.yaml",
        "why configmap/notes -f notes.yaml",
        "why mcp/ -f cluster.yaml",
        "why -f cluster.yaml mcp/worker",
        "why -f cluster.yaml lost/pools.yaml",
    ];
    let runs = runs.map(|run| format!("{run} {NOW}"));
    assert_snapshot!(dir.transcript(&runs.each_ref().map(String::as_str)));
}

#[test]
fn messages_show_no_credential_and_steer_no_terminal() {
    let message = "Get \"https://me:made-up@updates.example.com/graph\": \u{1b}[2J\nrefused token=made-up";
    let failure = conditions([condition("RetrievedUpdates", "False", "RemoteFailed", message, "2027-01-04T08:00:00Z")]);
    let dir = Dump::of(&["upgrade/cluster.yaml"]).patch("ClusterVersion", "", failure).saved();
    let [text, json] = ["text", "json"].map(|format| dir.transcript(&[&format!("why -f . {NOW} -o {format}")]));
    assert!(text.contains(r"Get (hidden) \u{1b}[2J refused token=(hidden)"), "{text}");
    assert!(!json.contains("made-up"), "{json}");
}

#[test]
fn json_has_the_same_as_the_text() {
    let paused =
        Dump::of(&["upgrade/cluster.yaml"]).patch("MachineConfigPool", "worker", json!({"spec": {"paused": true}}));
    let answer: Value = serde_json::from_str(&paused.saved().output(&format!("why -f . {NOW} -o json"))).unwrap();
    assert_snapshot!(serde_json::to_string_pretty(&answer).unwrap());
}
