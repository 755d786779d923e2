//! What the controllers do together, in which order, and what they tell people.

use insta::assert_snapshot;
use reckon_tests::case::{native, result_of};
use reckon_tests::world::{World, items, text};
use serde_json::{Value, json};

use crate::cluster::{Cluster, HOUR, deployment, summary};

const RUN: &str = "hpa.reconcileRecommendation";
const ENFORCE: &str = "hpa.reconcileEnforcement";

#[test]
fn a_workload_climbs_the_ladder_steps_down_after_a_breach_and_climbs_again() {
    let mut cluster = Cluster::new("hpa/v2");
    let mut story = summary(&cluster.pass("hpa.reconcileRegistration", json!({})));
    story += &summary(&cluster.pass(ENFORCE, json!({})));
    for round in 0..9 {
        let has_breached = round == 6;
        story += &format!("\n{}\n", text(&cluster.now()));
        if has_breached {
            story += &summary(&cluster.pass("hpa.checkBreach", json!({"breaches": cluster.metrics(true)["breaches"]})));
        }
        story += text(&cluster.run(has_breached)["events"][1]["message"]);
        cluster.pass(ENFORCE, json!({}));
        let spec = &cluster.find("HorizontalPodAutoscaler").unwrap()["spec"];
        let target = &spec["metrics"][0]["resource"]["target"]["averageUtilization"];
        story += &format!("\nHPA: {} to {} at {target}\n", spec["minReplicas"], spec["maxReplicas"]);
        cluster.clock += 3 * HOUR;
    }
    assert_snapshot!(story);
}

#[test]
fn an_interrupted_registration_is_finished_if_the_settings_say_so() {
    const REGISTER: &str = "hpa.reconcileRegistration";
    let (mut cluster, finish) = (Cluster::new("hpa/v2"), json!({"settings": {"finishRegistration": true}}));
    cluster.pass(REGISTER, json!({}));
    cluster.change("PolicyRecommendation", "cart", json!({"status": null}));
    cluster.run(false);
    cluster.pass(REGISTER, json!({}));
    cluster.pass(ENFORCE, json!({}));
    assert!(cluster.find("HorizontalPodAutoscaler").is_none());

    cluster.pass(REGISTER, finish.clone());
    cluster.pass(ENFORCE, json!({}));
    assert!(cluster.find("HorizontalPodAutoscaler").is_some());
    cluster.clock += HOUR;
    assert_eq!(cluster.plan(REGISTER, finish)["actions"], json!([]));
}

#[test]
fn a_failed_run_says_what_is_missing() {
    let fresh = Cluster::enforced("hpa/v2");
    let failure = |spoil: &dyn Fn(&mut Cluster, &mut Value)| {
        let (mut cluster, mut metrics) = (fresh.clone(), fresh.metrics(false));
        spoil(&mut cluster, &mut metrics);
        let plan = cluster.plan(RUN, metrics);
        assert_eq!(items(&plan["actions"]).len(), 1);
        format!("{}: {}\n", text(&plan["failure"]["reason"]), text(&plan["failure"]["message"]))
    };
    let without = |kinds: &[&str]| failure(&|cluster, _| cluster.world.0.retain(|key, _| !kinds.contains(&&*key[1])));
    let with = |kind, patch: Value| failure(&|cluster, _| cluster.change(kind, "cart", patch.clone()));
    let failures = [
        failure(&|_, metrics| metrics["usage"] = Value::Null),
        failure(&|_, metrics| metrics["lag"] = Value::Null),
        failure(&|_, metrics| metrics["settings"] = json!({"minTarget": 2, "maxTarget": 3})),
        without(&["Pod"]),
        without(&["Policy"]),
        without(&["Deployment", "HorizontalPodAutoscaler"]),
        with("Deployment", json!({"spec": {"template": null}})),
        with("Deployment", json!({"metadata": {"annotations": {"ottoscalr.io/max-pods": "9223372036854775807"}}})),
        with("PolicyRecommendation", json!({"spec": {"workload": {"kind": "Rollout"}}})),
    ];
    assert_snapshot!(failures.concat());
}

#[test]
fn a_run_that_falls_back_says_why() {
    let cluster = Cluster::enforced("hpa/v2");
    let mut metrics = cluster.metrics(false);
    metrics["settings"] = json!({"window": "1h"});
    assert_snapshot!(
        text(&cluster.plan(RUN, metrics)["events"][1]["message"]),
        @"20 to 20 replicas at 4% CPU under policy still, on the way to 20 to 20 replicas at 5% CPU (a fallback: the samples span 13% of the window of 1h0m0s, under 25%)"
    );
}

#[test]
fn withdrawing_restores_the_replicas_before_it_deletes() {
    let mut cluster = Cluster::enforced("keda");
    cluster.settings["whitelistMode"] = json!(false);
    cluster.change(
        "Deployment",
        "cart",
        json!({"metadata": {"annotations": {"ottoscalr.io/skip-hpa-enforcement": "1"}}}),
    );
    let plan = cluster.plan(ENFORCE, json!({}));
    assert_eq!(plan["actions"][1]["propagationPolicy"], "Foreground");
    assert_snapshot!(summary(&plan));
}

#[test]
fn a_terminating_policy_queues_its_users_before_it_lets_go() {
    let mut cluster = Cluster::enforced("hpa/v2");
    let terminating = json!({"deletionTimestamp": cluster.now(), "finalizers": ["finalizer.ottoscaler.io"]});
    cluster.change("Policy", "still", json!({"metadata": terminating}));
    assert_snapshot!(summary(
        &cluster.plan("hpa.reconcilePolicy", json!({"target": {"namespace": null, "name": "still"}}))
    ));
}

#[test]
fn taking_over_from_ottoscalr_changes_only_times() {
    for autoscaler in ["hpa/v1", "hpa/v2", "keda"] {
        let mut cluster = Cluster::enforced(autoscaler);
        let mut conditions = cluster.find("PolicyRecommendation").unwrap()["status"]["conditions"].clone();
        conditions.as_array_mut().unwrap().iter_mut().for_each(|it| it["message"] = json!("In other words"));
        cluster.change("PolicyRecommendation", "cart", json!({"status": {"conditions": conditions}}));
        cluster.clock += HOUR;
        for plan in [cluster.run(false), cluster.pass(ENFORCE, json!({}))] {
            let actions = items(&plan["actions"]);
            assert!(!actions.is_empty() && actions.iter().all(|action| action["bookkeeping"] == true), "{plan}");
        }
    }
}

fn whole_plan(cluster: &Cluster) -> Vec<Value> {
    let request =
        json!({"objects": cluster.world.objects(), "now": cluster.now(), "settings": {"hpa": cluster.settings}});
    items(&result_of(native("plan", &request)).unwrap()["steps"]).into()
}

#[test]
fn the_whole_plan_registers_enforces_and_waits_for_metrics() {
    let mut cluster = Cluster::enforced("hpa/v2");
    cluster.world.0.retain(|key, _| key[1] != "HorizontalPodAutoscaler" && (key[1] != "Policy" || key[3] == "still"));
    cluster.world.0.extend(World::of(&[deployment("shop", "search"), deployment("kube-system", "dns")]).0);
    let step = |step: &Value| format!("{} {}\n{}", text(&step["op"]), text(&step["target"]["name"]), summary(step));
    assert_snapshot!(whole_plan(&cluster).iter().map(step).collect::<Vec<_>>().join("\n"));

    cluster.settings["enforcerExcludedNamespaces"] = json!(["shop"]);
    assert!(whole_plan(&cluster).iter().all(|step| step["op"] != ENFORCE));
}

#[test]
fn the_whole_plan_leaves_workloads_alone_where_ottoscalr_is_not_installed() {
    let cluster = Cluster { world: World::of(&[deployment("shop", "cart")]), ..Cluster::new("hpa/v2") };
    assert_eq!(whole_plan(&cluster), [] as [Value; 0]);
}
