//! The observer and the reconciler together, over a whole rollout.

use insta::{assert_json_snapshot, assert_snapshot};
use reckon_tests::case::native;
use reckon_tests::world::{items, text};
use serde_json::json;

use crate::cluster::{Cluster, DEFAULT, LOW, MEDIUM, NOW, grace_period};

#[test]
fn the_way_from_default_to_low_and_back() {
    let (mut cluster, mut log) = (Cluster::new(), Vec::new());
    for profile in [LOW, DEFAULT, MEDIUM, LOW, "", MEDIUM, ""] {
        cluster.profile = profile;
        log.push(format!("set {profile:?}"));
        loop {
            let observation = cluster.observe();
            cluster.reconcile();
            let period = text(&observation["config"]["extendedArguments"]["node-monitor-grace-period"][0]);
            let held = text(&observation["suppressedBy"]);
            log.push(format!("  {:?} {period:<5} {held:<18} {}", cluster.nodes, cluster.state().join(" ")));
            if !cluster.install() {
                break;
            }
        }
    }
    assert_snapshot!(log.join("\n"));
}

#[test]
fn the_whole_plan_picks_each_operators_table() {
    let revisions = ["40s", "2m0s"].map(grace_period).into();
    let mut objects = Cluster { profile: MEDIUM, revisions, nodes: [2, 1, 1], ..Cluster::new() }.objects();
    let tolerations =
        json!({"default-not-ready-toleration-seconds": ["60"], "default-unreachable-toleration-seconds": ["60"]});
    objects.extend([
        json!({
            "apiVersion": "operator.openshift.io/v1", "kind": "KubeAPIServer", "metadata": {"name": "cluster"},
            "status": {"nodeStatuses": [{"nodeName": "cp-a", "currentRevision": 9}]},
        }),
        json!({
            "apiVersion": "v1", "kind": "ConfigMap",
            "metadata": {"namespace": "openshift-kube-apiserver", "name": "config-9"},
            "data": {"config.yaml": json!({"apiServerArguments": tolerations}).to_string()},
        }),
    ]);
    assert_json_snapshot!(native("plan", &json!({"objects": objects, "now": NOW})));

    let only = json!({"objects": objects, "now": NOW, "settings": {"latency": {"operator": "kube-apiserver"}}});
    let plan = native("plan", &only);
    let kinds: Vec<_> = items(&plan["result"]["steps"]).iter().map(|step| text(&step["object"]["kind"])).collect();
    assert_eq!(kinds, ["KubeAPIServer"]);
}
