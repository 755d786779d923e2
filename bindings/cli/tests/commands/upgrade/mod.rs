//! `reckon calendar` and `reckon metrics`.

mod calendar;
mod ics;
mod metrics;

use serde_json::{Value, json};

use crate::test_dir::TestDir;

/// The example, with these objects on standard input.
fn dir(objects: &[Value]) -> TestDir {
    let list = json!({"apiVersion": "v1", "kind": "List", "items": objects});
    TestDir::with("upgrade").piping(format!("{list:#}"))
}

fn output(arguments: &str, objects: &[Value]) -> String {
    dir(objects).output(arguments)
}

fn transcript(arguments: &str, objects: &[Value]) -> String {
    dir(objects).transcript(&[arguments])
}

fn appuio(kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": "managedupgrade.appuio.io/v1beta1", "kind": kind, "metadata": {"name": name}, "spec": spec})
}

fn config(name: &str, cron: &str, location: &str) -> Value {
    appuio("UpgradeConfig", name, json!({"schedule": {"cron": cron, "location": location}}))
}

fn freeze(name: &str, start: &str, end: &str) -> Value {
    appuio("UpgradeSuspensionWindow", name, json!({"start": start, "end": end, "configSelector": {}}))
}
