use std::path::Path;

use insta::assert_snapshot;
use reckon_core::api::{self, PlanRequest};
use reckon_core::kube::Json;
use serde_json::Value;

use crate::test_dir::{EXAMPLES, TestDir};

pub const PLAN: &str = "plan --now 2027-01-05T21:00:00Z";

#[test]
fn the_demo() {
    assert_snapshot!(TestDir::with("worker").transcript(&[&format!("{PLAN} -f .")]));
}

#[test]
fn verbose_unfolds_the_bookkeeping() {
    assert_snapshot!(TestDir::with("worker").transcript(&[&format!("{PLAN} -f . -v")]));
}

#[test]
fn all_five_systems_give_one_plan() {
    assert_snapshot!(TestDir::empty().output(&format!("{PLAN} -f {EXAMPLES}")));
}

#[test]
fn a_forced_drain_gives_each_reason_once() {
    for flags in ["", " -v"] {
        let plan = TestDir::with("upgrade").output(&format!("{PLAN} -f drain.yaml{flags}"));
        assert_eq!(plan.matches("is still on node app-7f2c").count(), 2, "{plan}");
        assert!(plan.contains("2 to delete") && !plan.contains("warning"), "{plan}");
    }
}

#[test]
fn a_missing_setting_is_blamed_on_the_settings_file() {
    let table = "latency: {targetNamespace: a, latencyConfigs: [{configPath: [a], profileConfigValues: {Default: a}}]}";
    let dir = TestDir::with("latency").piping(table);
    for (command, label) in [("plan", "failed:"), ("why", "cause   ")] {
        let text = dir.transcript(&[&format!("{command} -f . --settings -")]);
        assert!(text.contains(&format!("{label} --settings: operatorKind: is required")), "{text}");
    }
}

#[test]
fn json_and_yaml_say_the_same() {
    let dir = TestDir::with("worker");
    let json: Value = serde_json::from_str(&dir.output(&format!("{PLAN} -f . -o json"))).unwrap();
    assert_eq!(json["steps"][0]["op"], "worker.reconcile");
    assert_eq!(serde_saphyr::from_str::<Value>(&dir.output(&format!("{PLAN} -f . -o yaml"))).unwrap(), json);
}

#[test]
fn the_exit_status_tells_changes_from_failures_from_bad_input() {
    let dir = TestDir::with("worker");
    dir.write("other/settings.yaml", "worker:\n  providerType: gcp\n");
    dir.edit("worker.yaml", "other/failing.yaml", &[("m7i.xlarge", "m7i.huge")]);
    dir.edit("worker.yaml", "other/malformed.yaml", &[("minimum: 4", "minimum: four")]);
    let status = |arguments| dir.status(&format!("{PLAN} -f cluster.yaml {arguments}"));
    assert_eq!(status("-f worker.yaml"), 0);
    assert_eq!(status("-f worker.yaml --exit-code"), 1);
    assert_eq!(status("-f worker.yaml --exit-code --settings other/settings.yaml"), 0);
    assert_eq!(status("-f other/failing.yaml"), 1);
    assert_eq!(status("-f other/malformed.yaml"), 2);
}

#[test]
fn an_outdated_worker_is_told_all_that_it_lacks() {
    let dir = TestDir::with("worker");
    dir.edit("worker.yaml", "worker.yaml", &[("nodeAgentSecretName", "userData")]);
    dir.edit("cluster.yaml", "cluster.yaml", &[("machineTypes", "volumeTypes"), ("technicalID", "uid")]);
    assert_snapshot!(dir.transcript(&[&format!("{PLAN} -f .")]));
}

#[test]
fn users_text_cannot_steer_the_terminal_and_credentials_are_not_shown() {
    let dir = TestDir::with("worker");
    let extra = "- name: \"w\\e[2J\\u202eb\"\n      annotations: {api-token: hunter2, note: '{\"key\": \"hunter2\"}'}";
    dir.edit("worker.yaml", "worker.yaml", &[("- name: web", extra)]);
    let printed = dir.output(&format!("{PLAN} -f . -v"));
    assert!(printed.contains(r"w\u{1b}[2J\u{202e}b") && printed.contains("api-token: (hidden)"), "{printed}");
    assert!(!printed.contains(['\u{1b}', '\u{202e}']) && !printed.contains("hunter2"), "{printed}");
}

fn upgrade_job(name: &str, rest: &str) -> String {
    format!(
        "---\napiVersion: managedupgrade.appuio.io/v1beta1\nkind: UpgradeJob\n\
         metadata: {{name: {name}, namespace: cluster-upgrades, labels: {{stage: {name}}}}}\n\
         spec: {{startAfter: '2027-02-02T17:00:00Z', startBefore: '2027-02-02T18:00:00Z', {rest}}}\n"
    )
}

#[test]
fn an_outcome_without_a_change_is_noted() {
    let dir = TestDir::with("upgrade");
    dir.write("jobs.yaml", upgrade_job("production", "config: {}"));
    dir.write("idle.yaml", upgrade_job("idle", "config: {}"));
    assert_snapshot!(dir.transcript(&[
        "plan -f schedule.yaml -f cluster.yaml --now 2027-02-02T17:30:00Z",
        "plan -f idle.yaml -f cluster.yaml --now 2027-02-02T17:30:00Z",
        "plan -f idle.yaml -f cluster.yaml --now 2027-02-02T18:30:00Z",
    ]));
    let frozen = dir.output("plan -f schedule.yaml -f cluster.yaml -f jobs.yaml --now 2027-02-02T17:30:00Z");
    assert!(frozen.contains("note: the job is skipped because of the suspension window annual-audit"), "{frozen}");
}

#[test]
fn standing_back_from_a_users_autoscaler_is_noted_once() {
    let dir = TestDir::with("hpa");
    dir.edit("transcoder.yaml", "transcoder.yaml", &[("created-by", "team")]);
    let printed = dir.output(&format!("{PLAN} -f ."));
    let note = "note: the config of 6 to 40 replicas at 30% CPU is not enforced: the workload has an autoscaler";
    assert_eq!(printed.matches(note).count(), 1, "{printed}");
}

#[test]
fn a_warning_does_not_repeat_the_failure() {
    let printed = TestDir::with("bootstrap").transcript(&[&format!("{PLAN} -f storefront.yaml")]);
    assert_eq!(printed.matches("Seed kubermatic/kubermatic is missing").count(), 1, "{printed}");
    assert!(printed.contains("failed:"), "{printed}");
}

#[test]
fn a_default_is_filled_in_only_where_its_parent_is() {
    let dir = TestDir::with("upgrade");
    dir.edit(
        "cluster.yaml",
        "cluster.yaml",
        &[("  history:", "  conditions: [{type: Degraded, status: 'True'}]\n  history:")],
    );
    let plan = |rest| {
        dir.write("job.yaml", upgrade_job("manual", rest));
        dir.output("plan -f job.yaml -f cluster.yaml --now 2027-02-02T17:30:00Z")
    };
    assert!(plan("config: {preUpgradeHealthChecks: {}}").contains("(until 2027-02-02T18:30:00Z)"));
    assert!(plan("config: {upgradeTimeout: null}").contains("(until 2027-02-02T17:30:00Z)"));
    assert!(plan("config: {upgradeTimeout: 1m}").contains("upgradeTimeout of 1m"));
    assert!(plan("config: null").contains("upgradeTimeout of 0s"));

    dir.edit("schedule.yaml", "schedule.yaml", &[("        upgradeTimeout: 12h\n", "")]);
    let created = dir.output(&format!("{PLAN} -f schedule.yaml -f cluster.yaml -v"));
    assert!(created.contains(r#"upgradeTimeout: "12h""#), "{created}");
}

/// Large enough for every core to read, plan and print a part.
#[test]
fn a_seed_gives_the_bytes_that_one_thread_gives() {
    let request: Value = serde_json::from_str(include_str!("../../../../tests/install/request.json")).unwrap();
    let shoot = |number| request["objects"].to_string().replace("shop--prod", &format!("shop--{number}"));
    let objects: Vec<Value> =
        (0..1100).flat_map(|it| serde_json::from_str::<Vec<Value>>(&shoot(it)).unwrap()).collect();
    let dir = TestDir::empty();
    for objects in [&objects[..], &objects[..1]] {
        let list = serde_json::json!({"apiVersion": "v1", "items": objects, "kind": "List"});
        dir.write("seed.json", serde_json::to_string_pretty(&list).unwrap());
        let objects = objects.iter().map(|object| Json::from_value(object).unwrap()).collect();
        let alone = api::plan(&PlanRequest::new(objects, "2027-01-05T21:00:00Z".parse().unwrap())).unwrap();
        let printed = dir.output(&format!("{PLAN} -f seed.json -o json"));
        assert!(printed == serde_json::to_string_pretty(&alone).unwrap() + "\n", "{printed:.2000}");
    }
}

#[test]
fn a_repeated_key_in_json_is_read_as_in_yaml() {
    let dir = TestDir::with("hpa");
    let clean = dir.output(&format!("{PLAN} -f . -o json"));
    let objects = reckon_cli::read_manifests(&[Path::new(EXAMPLES).join("hpa")]).unwrap();
    let doubled = |object: &Json| object.to_string().replacen('{', "{\n\"spec\": {\n},\n\"metadata\": null, ", 1);
    let texts: Vec<_> = objects.iter().filter(|it| it.to_string().contains("\"spec\"")).map(doubled).collect();
    assert_eq!(texts.len(), objects.len());
    let dir = TestDir::empty();
    dir.write("doubled.json", texts.join("\n"));
    let printed = dir.run(&format!("{PLAN} -f doubled.json -o json"));
    assert_eq!(String::from_utf8_lossy(&printed.stdout), clean);
    dir.write("settings.json", r#"{"worker": {"providerType": "aws", "providerType": "gcp"}}"#);
    let refusal = dir.transcript(&["plan -f doubled.json --settings settings.json"]);
    assert!(refusal.contains(r#"error: settings.json: "providerType" is given twice"#), "{refusal}");
    let warning = "warning: doubled.json:2: \"spec\" is given twice, so its earlier value is lost\n";
    assert!(printed.stderr.starts_with(warning.as_bytes()), "{}", String::from_utf8_lossy(&printed.stderr));
}
