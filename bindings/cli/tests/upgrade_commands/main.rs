//! `reckon calendar` and `reckon metrics`, run as people run them.

mod calendar;
mod ics;
mod metrics;

use std::io::Write;
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};

/// Runs in the repository's root, with the objects on standard input and a host zone that must play no part.
fn run(arguments: &str, objects: &[Value]) -> Output {
    let mut child = Command::new(env!("CARGO_BIN_EXE_reckon"))
        .args(arguments.split(' '))
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
        .envs([("NO_COLOR", "1"), ("TZ", "Pacific/Kiritimati"), ("TZDIR", "examples")])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    if !objects.is_empty() {
        let list = json!({"apiVersion": "v1", "kind": "List", "items": objects});
        write!(child.stdin.take().unwrap(), "{list:#}").unwrap();
    }
    child.wait_with_output().unwrap()
}

fn output(arguments: &str, objects: &[Value]) -> String {
    let Output { status, stdout, stderr } = run(arguments, objects);
    assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

/// The command, what it prints, and its exit status.
fn transcript(arguments: &str, objects: &[Value]) -> String {
    let Output { status, stdout, stderr } = run(arguments, objects);
    let printed = String::from_utf8([stdout, stderr].concat()).unwrap();
    format!("$ reckon {arguments}\n{printed}[{}]\n", status.code().unwrap())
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
