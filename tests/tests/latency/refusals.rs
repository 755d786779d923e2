//! A refusal tells the way forward.

use insta::assert_snapshot;
use reckon_tests::case::native;
use reckon_tests::world::text;
use serde_json::{Value, json};

use crate::cluster::{Cluster, LOW, MEDIUM, config_map, grace_period, settings};

#[test]
fn default_to_low_is_rejected_with_the_way_through_medium() {
    let mut cluster = Cluster { profile: LOW, ..Cluster::new() };
    let rejection = cluster.check("latency.checkRejection");
    assert_eq!((&rejection["rejected"], &rejection["fromProfile"]), (&json!(true), &json!("Default")));
    assert_snapshot!(text(&rejection["message"]), @r#"a running cluster cannot go from "Default" to "LowUpdateSlowReaction" in one step: go to "MediumUpdateAverageReaction", wait until it is complete, then go on to "LowUpdateSlowReaction"; or go back to "Default" to recover"#);
    assert_eq!(cluster.reconcile()["failure"]["message"], rejection["message"]);
}

#[test]
fn default_to_low_is_fine_while_the_cluster_is_installed() {
    let cluster = Cluster { profile: LOW, nodes: [0; 3], ..Cluster::new() };
    assert_eq!(cluster.check("latency.checkRejection"), json!({"rejected": false}));
}

#[test]
fn a_rejection_offers_no_way_forward_where_the_table_has_none() {
    let settings = json!({
        "latencyConfigs": [{"configPath": ["period"], "profileConfigValues": {"Fast": "1s", "Slow": "9s"}}],
        "rejectionScenarios": [{"toProfile": "Slow"}, {"fromProfile": "Fast", "toProfile": "Slow"}],
        "targetNamespace": "openshift-kube-controller-manager",
    });
    let request =
        json!({"profile": "Slow", "revisions": [1], "objects": [config_map(1, &json!({}))], "settings": settings});
    assert_snapshot!(text(&native("latency.checkRejection", &request)["result"]["message"]), @r#"a running cluster cannot go from no profile to "Slow" in one step: go back to no profile to recover"#);
}

#[test]
fn a_rollout_names_every_revision_that_lags() {
    let revisions = ["40s", "40s", "2m0s"].map(grace_period).into();
    let cluster = Cluster { profile: MEDIUM, revisions, nodes: [2, 3, 1], ..Cluster::new() };
    assert_snapshot!(cluster.check("latency.matchRevisions"), @r#"{"lagging":[1,2],"match":false,"message":"revisions 1 and 2 lack the arguments of \"MediumUpdateAverageReaction\"","reason":"RevisionsDiffer"}"#);
}

#[test]
fn an_unreadable_revision_counts_only_before_the_first_that_lags() {
    let ask = |revisions: [i32; 2]| {
        let objects = [config_map(1, &grace_period("40s"))];
        let request = json!({"profile": MEDIUM, "revisions": revisions, "objects": objects, "settings": settings()});
        native("latency.matchRevisions", &request)
    };
    assert_eq!(ask([1, 2])["result"]["lagging"], json!([1]));
    assert_snapshot!(ask([2, 1]), @r#"{"error":{"code":"InvalidRequest","message":"objects: cannot read revision 2: ConfigMap openshift-kube-controller-manager/config-2 is missing","path":"objects"}}"#);
}

#[test]
fn bad_settings_are_named() {
    let own = |paths: Value| {
        let configs: Value = paths.as_array().unwrap().iter().map(|path| json!({"configPath": path})).collect();
        json!({"latencyConfigs": configs, "targetNamespace": "operand"})
    };
    let errors = [
        json!({}),
        json!({"operator": "etcd"}),
        json!({"operator": "kube-apiserver", "latencyConfigs": []}),
        json!({"operator": "kube-apiserver", "rejectionScenarios": [{}]}),
        json!({"latencyConfigs": [{"configPath": ["a"]}]}),
        own(json!([])),
        own(json!([[]])),
        own(json!([["a"], ["b"], ["b", "c"]])),
        own(json!([["a", "b"], ["a"]])),
        own(json!([vec!["a"; 101]])),
        own(json!([["a"]])),
    ]
    .map(|settings| {
        let error = &native("latency.observe", &json!({"settings": settings}))["error"];
        format!("{}: {}", text(&error["code"]), text(&error["message"]))
    });
    assert_snapshot!(errors.join("\n"));
}
