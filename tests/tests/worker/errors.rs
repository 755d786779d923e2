//! What bad requests are told.

use insta::assert_snapshot;
use reckon_tests::case::native;
use reckon_tests::world::{patched, text};
use serde_json::{Value, json};

use crate::seed::{NAMESPACE, NOW, cluster, pool, worker};

fn refusals(requests: &[(&str, Value)]) -> String {
    let line = |(op, request): &(&str, Value)| {
        let error = &native(op, request)["error"];
        format!("{op}: {}: {}\n", text(&error["code"]), text(&error["message"]))
    };
    requests.iter().map(line).collect()
}

#[test]
fn errors_name_the_place_and_the_cause() {
    let with_pool =
        |changes| ("worker.machineDeployments", json!({"worker": worker(vec![pool(changes)]), "cluster": cluster()}));
    let reconcile = |more| {
        ("worker.reconcile", patched(json!({"target": {"namespace": NAMESPACE, "name": "prod"}, "now": NOW}), more))
    };
    let kubelet = json!({"version": "1.33.5", "kubelet": {"kubeReserved": {"memory": "lots"}}});
    assert_snapshot!(refusals(&[
        ("worker.distribute", json!({"value": "25", "zoneCount": 3})),
        ("worker.distribute", json!({"value": 1, "zoneCount": 2000})),
        ("worker.diskSize", json!({"size": "Gi"})),
        ("worker.poolHash", json!({"pool": {}, "scheme": "v3"})),
        ("worker.poolHash", json!({"pool": {}, "scheme": "v1"})),
        ("worker.nodeAgentKey", json!({"shoot": {"spec": {"kubernetes": kubelet, "provider": {"workers": [{}]}}}})),
        with_pool(json!({"minimum": -1})),
        with_pool(json!({"volume": null})),
        with_pool(json!({"labels": ["a"]})),
        with_pool(json!({"kubernetesVersion": 1.3})),
        with_pool(json!({"machineControllerManager": {"machineDrainTimeout": "1d"}})),
        with_pool(json!({"providerConfig": {"iamInstanceProfile": {}}})),
        reconcile(json!({"settings": {"deleteEmptySets": true}})),
        reconcile(json!({"wanted": [{"name": "a"}, {"name": "a"}]})),
        reconcile(json!({"wanted": [{"name": "a", "machineConfiguration": {"drainTimout": "1h"}}]})),
        ("worker.impact", json!({"before": worker(vec![]), "after": cluster()})),
        (
            "worker.impact",
            json!({"before": worker(vec![]), "after": worker(vec![]), "settings": {"scheme": "inPlace"}})
        ),
        ("worker.hash", json!({})),
    ]));
}
