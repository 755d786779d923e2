//! Each command gives from the cluster what it gives from files.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::Value;

use crate::api_server::{NOW, ROOT, SERVER, SHOOT};

/// With every cluster that the examples need.
const EVERYTHING: &str = "-A --user-context storefront=admin";

fn edited(example: &str, name: &str, old: &str, new: &str) -> String {
    let text = fs::read_to_string(format!("{ROOT}/examples/{example}")).unwrap();
    assert!(text.contains(old), "{example} has no {old}");
    SERVER.write(name, &text.replace(old, new));
    name.into()
}

#[test]
fn a_dump_gives_the_same_bytes_as_the_cluster() {
    for (scope, format) in [(EVERYTHING, "json"), (&format!("-n {SHOOT}"), "yaml")] {
        let (dump, file) = (SERVER.reckon(&format!("dump {scope} {NOW} -o {format}")), format!("dump.{format}"));
        assert_eq!(dump.status, 0, "{}", dump.err);
        SERVER.write(&file, &dump.out);
        for question in ["plan -v", "plan -o json", "why", "why -o json", "calendar"] {
            let question = format!("{question} {NOW}");
            let [live, saved] = [format!("--live {scope}"), format!("-f {file}")]
                .map(|source| SERVER.reckon(&format!("{question} {source}")));
            assert!(!live.out.is_empty(), "{question} {scope}: {}", live.err);
            assert_eq!((live.status, live.out), (saved.status, saved.out), "{question} {scope}");
        }
    }
}

#[test]
fn an_audit_follows_a_seeds_clusters_to_their_shoots() {
    let dump = SERVER.reckon("dump --for audit -A --garden-context admin");
    assert_eq!(dump.out.matches(r#""name": "prod""#).count(), 4, "as a query, a Cluster's Shoot, a Shoot and a Worker");
    assert!(!dump.out.contains("garden-data"));
    SERVER.write("for-audit.json", &dump.out);
    let live = SERVER.reckon("audit -A --garden-context admin");
    assert!(live.out.contains("pool web will roll: 9 machines"), "{live:?}");
    assert_eq!(live, SERVER.reckon("audit -f for-audit.json"));
}

#[test]
fn a_dump_answers_only_what_it_was_made_for() {
    let shoot = edited("worker/shoot.yaml", "disk.yaml", "type: gp3", "type: gp2");
    for (made_for, question) in [
        ("recommend", "plan -f narrow.json".into()),
        ("audit", "why -f narrow.json".into()),
        ("recommend", "calendar -f narrow.json".into()),
        ("audit", format!("diff narrow.json {shoot}")),
        ("audit", format!("check -f {shoot} --old narrow.json")),
    ] {
        SERVER.write("narrow.json", &SERVER.reckon(&format!("dump --for {made_for} -A")).out);
        let run = SERVER.reckon(&question);
        assert!(run.status == 2 && run.err.contains("this dump was made without"), "{question}: {run:?}");
    }
    SERVER.write("narrow.json", &SERVER.reckon(&format!("dump --for diff,check -f {shoot}")).out);
    for (saved, live) in [
        (format!("diff narrow.json {shoot}"), format!("diff --live {shoot}")),
        (format!("check -f {shoot} --old narrow.json"), format!("check --live -f {shoot}")),
    ] {
        assert_eq!(SERVER.reckon(&format!("{saved} {NOW}")), SERVER.reckon(&format!("{live} {NOW}")));
    }
}

#[test]
fn a_dump_holds_only_the_credentials_that_an_answer_needs_and_says_so() {
    let dump = SERVER.reckon(&format!("dump {EVERYTHING} {NOW}"));
    assert!(dump.out.contains(r#""name": "old-class""#) && dump.out.contains(r#""value": "REDACTED""#));
    assert!(!dump.out.contains("made-up") && !dump.out.contains("bWFkZS11cA"));
    insta::assert_snapshot!(dump.err);
}

#[test]
fn the_answers_are_those_for_the_files() {
    let example = |path: &str| format!("{ROOT}/examples/{path}");
    let usage = format!("--usage {}", example("usage/prometheus.json"));
    let workload = format!("{} {}", example("usage/deployment.yaml"), example("usage/hpa.yaml"));
    for (question, namespace, files) in [
        (format!("calendar {NOW}"), "cluster-upgrades", example("upgrade/schedule.yaml")),
        (format!("recommend {usage}"), "storefront", workload.clone()),
        (format!("replay {usage}"), "storefront", workload),
    ] {
        let (live, saved) = (format!("{question} --live -n {namespace}"), format!("{question} -f {files}"));
        let (live, saved) = (SERVER.reckon(&live), SERVER.reckon(&saved));
        assert!(live.status < 2, "{question}: {}", live.err);
        assert_eq!((live.status, live.out), (saved.status, saved.out), "{question}");
    }
}

#[test]
fn edits_are_judged_against_the_cluster() {
    let shoot = edited("worker/shoot.yaml", "larger.yaml", "type: gp3", "type: gp2");
    let profile = edited("maintenance/cloudprofile.yaml", "profile.yaml", "2027-", "2026-");
    let worker = edited("worker/worker.yaml", "worker.yaml", "maximum: 11", "maximum: 20");
    let latency =
        edited("latency/node-config.yaml", "node.yaml", "MediumUpdateAverageReaction", "LowUpdateSlowReaction");
    let rival = edited("usage/hpa.yaml", "rival.yaml", "metadata:\n  name: checkout", "metadata:\n  name: rival");
    let runs = [
        format!("diff --live {shoot} --exit-code {NOW}"),
        format!("diff --live {profile} --exit-code {NOW}"),
        format!("diff --live {ROOT}/examples/worker/shoot.yaml --exit-code {NOW}"),
        format!("check --live -f {rival} {latency} {NOW}"),
        format!("plan --live -n {SHOOT} -f {worker} {NOW}"),
    ];
    let transcript = runs.map(|line| {
        let run = SERVER.reckon(&line);
        let out: String = run.out.lines().take(16).map(|line| format!("{line}\n")).collect();
        format!("$ reckon {}\n{out}{}[{}]\n", line.replace(ROOT, "."), run.err, run.status)
    });
    insta::assert_snapshot!(transcript.join("\n"));
}

#[test]
fn another_cluster_is_unknown_until_its_context_is_named() {
    let unknown = SERVER.reckon(&format!("plan --live {NOW}"));
    assert_eq!(unknown.status, 2);
    assert!(unknown.err.contains("--user-context storefront=NAME"), "{}", unknown.err);
    assert!(unknown.out.contains("Cluster storefront is not planned"), "{}", unknown.out);

    let known = SERVER.reckon(&format!("plan --user-context storefront=admin {NOW}"));
    assert_eq!((known.status, &*known.err), (0, ""));
    assert!(known.out.contains("waiting for"), "{}", known.out);

    let garden = SERVER.reckon("audit -A --garden-context stranger");
    assert!(garden.status == 2 && garden.err.contains("of the cluster garden cannot be read"), "{garden:?}");
}

#[test]
fn several_contexts_are_a_fleet() {
    let run =
        SERVER.reckon(&format!("plan --context admin --context nowhere --context stranger -n {SHOOT} {NOW} -o json"));
    let fleet: Value = serde_json::from_str(&run.out).unwrap();
    let member = |name: &str| fleet["clusters"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap();
    assert_eq!(run.status, 2);
    assert_eq!(member("admin")["result"]["summary"]["verdict"], "changes");
    assert_eq!(member("stranger")["result"]["summary"]["verdict"], "invalid");
    assert!(member("nowhere")["errors"][0].to_string().contains("has no context"));
}

#[test]
fn as_a_plugin_of_kubectl_it_reads_the_cluster_unless_told_not_to() {
    symlink(env!("CARGO_BIN_EXE_reckon"), SERVER.folder.join("kubectl-reckon")).unwrap();
    let question = format!("why -n cluster-upgrades {NOW}");
    let plugin = SERVER.kubectl(&format!("reckon {question}"));
    assert!(plugin.out.contains("UpgradeConfig cluster-upgrades/production: stuck"), "{plugin:?}");
    assert_eq!(plugin, SERVER.reckon(&format!("{question} --live")));

    let on_files = format!("plan -f {ROOT}/examples/worker {NOW}");
    assert_eq!(SERVER.kubectl(&format!("reckon {on_files} --live=false")), SERVER.reckon(&on_files));
}

#[test]
fn flags_that_do_not_go_together_are_named() {
    let lines = [
        "plan",
        "plan --live --fleet .",
        "plan --context admin --context admin",
        "plan --context admin --garden-context nowhere",
        "plan --kubeconfig missing",
        "plan --live -n empty",
        "check --live",
        "check --live -f a --old b",
        "diff --live a b",
        "calendar --live --order a,b",
        "dump --context admin --context tenant",
        "dump --for diff",
    ];
    let transcript = lines.map(|line| {
        let run = SERVER.reckon(line);
        format!("$ reckon {line}\n{}{}[{}]\n", run.out, run.err, run.status)
    });
    insta::assert_snapshot!(transcript.join("\n"));
}
