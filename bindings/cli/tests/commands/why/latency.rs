use insta::assert_snapshot;
use serde_json::{Value, json};

use super::dump::{Dump, condition, conditions, scenes};

const NOW: &str = "2027-01-05T21:00:00Z";

fn on_nodes(nodes: Value) -> Dump {
    let dump = Dump::of(&["latency/node-config.yaml", "latency/kube-controller-manager.yaml"]);
    dump.patch("KubeControllerManager", "", json!({"status": {"nodeStatuses": nodes}})).run(NOW)
}

#[test]
fn the_refused_step_and_what_lags() {
    let low = json!({"spec": {"workerLatencyProfile": "LowUpdateSlowReaction"}});
    let refused = on_nodes(json!([{"nodeName": "a", "currentRevision": 6}])).patch("Node", "", low).run(NOW);
    let failing = json!([{
        "nodeName": "a", "currentRevision": 6, "targetRevision": 7,
        "lastFailedRevision": 7, "lastFailedRevisionErrors": ["installer: no space left on device"],
    }]);
    let pool = json!({
        "apiVersion": "machineconfiguration.openshift.io/v1", "kind": "MachineConfigPool", "metadata": {"name": "worker"},
        "spec": {"paused": true}, "status": {"machineCount": 6, "updatedMachineCount": 0},
    });
    let done = on_nodes(json!([{"nodeName": "a", "currentRevision": 7}]));
    assert_snapshot!(scenes([
        ("a step that is refused", refused.why(NOW)),
        ("by the node config", refused.why_of("node/cluster", NOW)),
        ("nodes that lag", Dump::of(&["latency"]).run(NOW).why(NOW)),
        ("an installer that fails", on_nodes(failing).why_of("kubecontrollermanager/cluster", NOW)),
        ("a paused pool", done.clone().with(pool).why_of("node.config/cluster", NOW)),
        ("without the revisions", done.without(&["ConfigMap"]).why_of("kubecontrollermanager/cluster", NOW)),
    ]));
}

#[test]
fn a_rollout_of_many_hours_is_stuck() {
    let installing = conditions([condition("NodeInstallerProgressing", "True", "", "1 node is at revision 6", NOW)]);
    let lagging = Dump::of(&["latency"]).run(NOW).patch("KubeControllerManager", "", installing);
    assert_eq!(lagging.worst("2027-01-05T21:30:00Z"), "progressing ProfileUpdateTriggered");
    assert_eq!(lagging.worst("2027-01-06T07:00:00Z"), "stuck RolloutOverdue");
}
