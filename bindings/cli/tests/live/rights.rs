//! What the command asks of a cluster, and what it says when it may not.

use serde_json::{Value, json};

use crate::api_server::{NOW, ROOT, SERVER, SHOOT};
use crate::proxy::Proxy;

#[test]
fn the_audit_log_shows_only_reading() {
    let files = format!("{ROOT}/examples/worker");
    let usage = format!("--usage {ROOT}/examples/usage/prometheus.json");
    let commands = [
        format!("plan -f {files}"),
        format!("check -f {files}"),
        format!("diff {files}"),
        format!("recommend {usage}"),
        format!("replay {usage}"),
    ];
    for command in commands.iter().map(String::as_str).chain(["why", "audit", "calendar", "dump"]) {
        let scope = if command.ends_with(&usage) { "-n storefront" } else { "-A" };
        let run = SERVER.reckon(&format!("{command} {scope} --context audited --user-context storefront=audited"));
        assert!(!run.out.is_empty(), "{command}: {}", run.err);
    }
    let log = SERVER.read("audit.log");
    let events: Vec<Value> = log.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let mut verbs: Vec<_> = events.iter().map(|event| event["verb"].as_str().unwrap()).collect();
    verbs.sort();
    verbs.dedup();
    assert_eq!(verbs, ["get", "list"]);
    assert!(events.iter().all(|event| event["userAgent"].as_str().unwrap().starts_with("reckon/")));
}

#[test]
fn of_secrets_only_the_metadata_is_asked_for() {
    let proxy = Proxy::new(|_| None);
    SERVER.write("secret.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: old-class}}");
    let plan = SERVER.reckon(&format!("plan -n {SHOOT} -f secret.yaml {NOW} {}", proxy.flag));
    assert_eq!(plan.status, 0, "{}", plan.err);
    let requests = proxy.requests("/secrets");
    assert_eq!(requests.len(), 2, "{requests:?}");
    for head in requests {
        let accept = head.lines().find(|line| line.starts_with("accept:")).unwrap();
        assert!(accept.contains("as=PartialObjectMetadata") && !accept.contains(','), "{head}");
    }
}

#[test]
fn the_flags_for_files_touch_no_network() {
    let proxy = Proxy::new(|_| None);
    let run = SERVER.reckon(&format!("plan -f {ROOT}/examples/worker -n {SHOOT} --live=false {}", proxy.flag));
    assert_eq!((run.status, proxy.requests("").len()), (0, 0));
}

/// Each message is turned into the role that it describes, until the tenant has all that a plan needs.
#[test]
fn the_rules_in_the_messages_are_the_ones_that_are_lacking() {
    let plan = |context| SERVER.reckon(&format!("plan -n {SHOOT} --context {context} {NOW} --exit-code"));
    let mut granted = 0;
    for _ in 0..10 {
        let run = plan("tenant");
        if run.status != 2 {
            assert!(granted > 8, "{granted}");
            return assert_eq!(run, plan("admin"));
        }
        assert!(run.out.contains("Plan: 0 to create, 0 to change, 0 to delete"), "{}", run.out);
        assert!(run.out.contains("The plan is incomplete"), "{}", run.out);
        for line in run.err.lines().filter(|line| line.starts_with("error:")) {
            let (role, rule) = line.split_once("the user needs a ").unwrap().1.split_once(" with the rule ").unwrap();
            let (kind, namespace) = role.split_once(" in ").map_or((role, None), |(kind, name)| (kind, Some(name)));
            granted += 1;
            grant(kind, json!({"name": format!("tenant-{granted}"), "namespace": namespace}), rule);
        }
    }
    panic!("the rules never sufficed");
}

fn grant(kind: &str, metadata: Value, rule: &str) {
    const GROUP: &str = "rbac.authorization.k8s.io";
    let (version, rule) = (format!("{GROUP}/v1"), serde_saphyr::from_str::<Value>(rule).unwrap());
    SERVER.create([
        json!({"apiVersion": version, "kind": kind, "metadata": metadata, "rules": [rule]}),
        json!({
            "apiVersion": version, "kind": format!("{kind}Binding"), "metadata": metadata,
            "roleRef": {"apiGroup": GROUP, "kind": kind, "name": metadata["name"]},
            "subjects": [{"apiGroup": GROUP, "kind": "User", "name": "tenant"}],
        }),
    ]);
}

#[test]
fn no_gate_passes_on_what_is_forbidden_nor_on_its_dump() {
    let shoot = format!("{ROOT}/examples/worker/shoot.yaml");
    for command in ["plan", "why", "audit", "calendar", &format!("check -f {shoot}"), &format!("diff {shoot}")] {
        let run = SERVER.reckon(&format!("{command} -A --context stranger"));
        assert!(run.status == 2 && run.err.contains("it is forbidden; the user needs"), "{command}: {run:?}");
    }
    let dump = SERVER.reckon("dump -A --context stranger");
    SERVER.write("forbidden.json", &dump.out);
    let plan = SERVER.reckon("plan -f forbidden.json");
    assert_eq!((dump.status, plan.status), (2, 2));
    assert_eq!(plan.err.replace("forbidden.json", "context stranger"), dump.err);
}
