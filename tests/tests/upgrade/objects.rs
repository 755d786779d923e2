//! Objects to start from.

use reckon_core::kube::Time;
use reckon_tests::case::{native, result_of};
use serde_json::{Value, json};

pub const LOCK: &str = "managedupgrade.appuio.io/upgrade-job";

pub fn time(text: &str) -> Time {
    text.parse().unwrap()
}

pub fn call(op: &str, request: &Value) -> Value {
    result_of(native(op, request)).unwrap()
}

pub fn appuio(kind: &str, name: &str, spec: Value) -> Value {
    json!({
        "apiVersion": "managedupgrade.appuio.io/v1beta1",
        "kind": kind,
        "metadata": {"namespace": "ops", "name": name, "uid": name},
        "spec": spec,
    })
}

pub fn release(version: &str) -> Value {
    json!({"version": version, "image": format!("registry.example.com/release:{version}")})
}

pub fn cluster_version() -> Value {
    json!({
        "apiVersion": "config.openshift.io/v1",
        "kind": "ClusterVersion",
        "metadata": {"name": "version"},
        "spec": {"channel": "stable-4.18"},
        "status": {"availableUpdates": [release("4.18.9"), release("4.18.12")]},
    })
}

pub fn pool(name: &str, machines: u32) -> Value {
    json!({
        "apiVersion": "machineconfiguration.openshift.io/v1",
        "kind": "MachineConfigPool",
        "metadata": {"name": name, "labels": {"pool": name}},
        "status": {"machineCount": machines, "updatedMachineCount": machines},
    })
}

pub fn hook(name: &str, events: &[&str]) -> Value {
    let pod = json!({"containers": [{"name": "main", "image": "registry.example.com/hook"}]});
    appuio("UpgradeJobHook", name, json!({"events": events, "template": {"spec": {"template": {"spec": pod}}}}))
}

pub fn delay(pool: &str, min: &str, max: &str) -> Value {
    json!({"matchLabels": {"matchLabels": {"pool": pool}}, "delayUpgrade": {"delayMin": min, "delayMax": max}})
}

pub fn job_config() -> Value {
    json!({
        "upgradeTimeout": "12h",
        "preUpgradeHealthChecks": {"timeout": "1h"},
        "postUpgradeHealthChecks": {"timeout": "1h"},
    })
}

/// It may start in the hour from 2027-01-05T21:00:00Z.
pub fn job(name: &str) -> Value {
    let spec = json!({
        "startAfter": "2027-01-05T21:00:00Z",
        "startBefore": "2027-01-05T22:00:00Z",
        "desiredVersion": release("4.18.12"),
        "config": job_config(),
    });
    appuio("UpgradeJob", name, spec)
}

pub fn config(name: &str, cron: &str, iso_week: &str, location: &str) -> Value {
    let schedule = json!({"cron": cron, "isoWeek": iso_week, "location": location});
    appuio("UpgradeConfig", name, json!({"schedule": schedule, "jobTemplate": {"spec": {"config": job_config()}}}))
}
