//! The edits that catch people, and the promise that a prediction and the real class names agree.

use proptest::prelude::*;
use reckon_tests::case::{native, result_of};
use reckon_tests::world::{items, patched};
use serde_json::{Value, json};

use crate::seed::{cluster, pool, worker};

fn shoot(kubernetes: Value, changes: Value) -> Value {
    let web = json!({
        "name": "web", "machine": {"type": "large", "image": {"name": "linux", "version": "1.0.0"}},
        "cri": {"name": "containerd"}, "volume": {"size": "50Gi"}, "minimum": 3, "maximum": 6, "zones": ["a", "b", "c"],
    });
    let reserved =
        json!({"version": "1.33.5", "kubelet": {"kubeReserved": {"cpu": "80m", "memory": "1Gi", "pid": "20k"}}});
    json!({
        "apiVersion": "core.gardener.cloud/v1beta1", "kind": "Shoot", "metadata": {"name": "prod"},
        "spec": {"kubernetes": patched(reserved, kubernetes), "provider": {"type": "aws", "workers": [patched(web, changes)]}},
        "status": {"technicalID": "prod"},
    })
}

fn plain() -> Value {
    shoot(json!({}), json!({}))
}

fn impact(before: &Value, after: &Value, objects: Value) -> Value {
    result_of(native("worker.impact", &json!({"before": before, "after": after, "objects": objects}))).unwrap()["pools"]
        [0]
    .take()
}

fn column(pool: &Value, field: &str) -> Value {
    items(&pool["zones"]).iter().map(|zone| zone[field].clone()).collect()
}

#[test]
fn more_reserved_memory_rolls() {
    let web = impact(&plain(), &shoot(json!({"kubelet": {"kubeReserved": {"memory": "2Gi"}}}), json!({})), json!([]));
    assert_eq!([&web["effect"], &web["causes"]], [&json!("roll"), &json!(["spec.kubernetes.kubelet.kubeReserved"])]);
}

#[test]
fn defaults_and_patch_versions_do_not_roll() {
    let terse = shoot(json!({"kubelet": null, "version": "1.33.1"}), json!({"cri": null}));
    assert_eq!(impact(&terse, &plain(), json!([]))["effect"], "none");
}

#[test]
fn new_zones_take_nodes_from_the_old_one() {
    let (before, after) =
        (shoot(json!({}), json!({"maximum": 30, "zones": ["a"]})), shoot(json!({}), json!({"maximum": 30})));
    let running = json!([{
        "apiVersion": "machine.sapcloud.io/v1alpha1", "kind": "MachineDeployment",
        "metadata": {"name": "prod-web-z1"}, "spec": {"replicas": 12},
    }]);
    let web = impact(&before, &after, running);
    assert_eq!((column(&web, "maximum"), &web["affected"]), (json!([10, 10, 10]), &json!(2)));
}

#[test]
fn a_surge_of_one_leaves_two_zones_without() {
    let web = impact(&plain(), &shoot(json!({}), json!({"maxSurge": 1, "maxUnavailable": 0})), json!([]));
    assert_eq!([column(&web, "maxSurge"), column(&web, "maxUnavailable")], [json!([1, 0, 0]), json!([0, 1, 1])]);
}

#[test]
fn reordered_zones_are_refused() {
    let web = impact(&plain(), &shoot(json!({}), json!({"zones": ["b", "a", "c"]})), json!([]));
    assert_eq!(web["refused"], json!(["spec.provider.workers[web].zones"]));
}

#[test]
fn a_fleet_is_paired_by_name_and_one_fault_stops_no_other() {
    let named = |name, changes| patched(shoot(json!({}), changes), json!({"metadata": {"name": name}}));
    let before = [named("kept", json!({})), named("gone", json!({})), named("bad", json!({}))];
    let after = [
        named("new", json!({})),
        named("bad", json!({"maximum": 1})),
        named("kept", json!({"volume": {"size": "60Gi"}})),
    ];
    let diff = result_of(native("worker.diff", &json!({"before": before, "after": after}))).unwrap();
    let outcome =
        |edit: &Value| json!([edit["object"]["name"], edit["impact"]["pools"][0]["effect"], edit["failure"]["path"]]);
    assert_eq!(
        items(&diff["edits"]).iter().map(outcome).collect::<Value>(),
        json!([
            ["new", "create", null],
            ["bad", null, "after.spec.provider.workers[0].maximum"],
            ["kept", "roll", null],
            ["gone", "delete", null],
        ])
    );
}

fn of_each_edit(request: Value, read: fn(&Value) -> Value) -> Value {
    items(&result_of(native("worker.diff", &request)).unwrap()["edits"]).iter().map(read).collect()
}

fn effects(before: Value, after: Value) -> Value {
    of_each_edit(json!({"before": before, "after": after}), |edit| edit["impact"]["pools"][0]["effect"].clone())
}

#[test]
fn only_an_object_on_both_sides_waits_for_its_window() {
    let confined = json!({"maintenance": {"confineSpecUpdateRollout": true}});
    let named = |name| patched(plain(), json!({"metadata": {"name": name}, "spec": confined}));
    let request = json!({"before": [named("kept"), named("gone")], "after": [named("kept"), named("new")]});
    assert_eq!(
        of_each_edit(request, |edit| json!([edit["inBefore"], edit["inAfter"], edit["impact"]["deferred"]])),
        json!([[true, true, true], [false, true, false], [true, false, false]])
    );
}

#[test]
fn nodes_count_for_a_shoot_and_a_worker_only_if_it_is_that_shoots() {
    let labels = json!({"worker.gardener.cloud/pool": "web", "topology.kubernetes.io/zone": "a"});
    let node = json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n", "labels": labels}});
    let in_namespace = |namespace: Option<&str>| {
        let web = patched(worker(vec![pool(json!({}))]), json!({"metadata": {"namespace": namespace, "name": "prod"}}));
        let request = json!({"before": [plain(), web], "after": [plain(), web], "objects": [node]});
        of_each_edit(request, |edit| json!([edit["shoot"]["name"], edit["impact"]["pools"][0]["estimated"]]))
    };
    assert_eq!(in_namespace(Some("prod")), json!([[null, false], ["prod", false]]));
    assert_eq!(in_namespace(None), json!([[null, false], ["prod", false]]));
    assert_eq!(in_namespace(Some("other")), json!([[null, true], [null, true]]));
}

#[test]
fn a_missing_namespace_still_pairs_and_another_name_does_not() {
    let named =
        |namespace: Option<&str>, name| patched(plain(), json!({"metadata": {"namespace": namespace, "name": name}}));
    let served = json!([named(Some("x"), "a"), named(Some("x"), "b")]);
    assert_eq!(effects(served, json!([named(None, "b"), named(None, "a")])), json!(["none", "none"]));
    assert_eq!(effects(json!([named(None, "prod")]), json!([named(None, "dev")])), json!(["create", "delete"]));
    let namesakes = json!([named(Some("x"), "a"), named(Some("y"), "a")]);
    assert_eq!(effects(namesakes, json!([named(None, "a")])), json!(["create", "delete", "delete"]));
}

#[test]
fn manifests_without_a_version_are_compared_where_it_plays_no_part() {
    let without = |changes| json!([shoot(json!({"version": null}), changes)]);
    let edits = [json!({}), json!({"maximum": 9}), json!({"machine": {"type": "huge"}})];
    assert_eq!(edits.map(|edit| effects(without(json!({})), without(edit))[0].take()), ["none", "scale", "roll"]);
    assert_eq!(effects(without(json!({})), json!([plain()])), json!(["unknown"]));
}

#[test]
fn a_worker_is_compared_with_its_own_sides_cluster() {
    let asleep = patched(cluster(), json!({"spec": {"shoot": {"spec": {"hibernation": {"enabled": true}}}}}));
    let web = worker(vec![pool(json!({}))]);
    assert_eq!(effects(json!([web, cluster()]), json!([web, asleep])), json!(["scale"]));
}

#[test]
fn only_what_is_given_of_a_first_image_is_open() {
    let imageless = shoot(json!({}), json!({"machine": {"image": null}}));
    let web = impact(
        &imageless,
        &shoot(json!({}), json!({"machine": {"image": {"version": null}}, "maxSurge": 1.0})),
        json!([]),
    );
    assert_eq!(web["causes"], json!(["spec.provider.workers[web].machine.image.name"]));
}

/// The class of the first zone, by way of the Worker that gardenlet would write.
fn class_name(shoot: &Value) -> Value {
    let key = &result_of(native("worker.nodeAgentKey", &json!({"shoot": shoot}))).unwrap()["pools"][0];
    let web = &shoot["spec"]["provider"]["workers"][0];
    let written = pool(json!({
        "nodeAgentSecretName": key["nodeAgentSecretName"], "kubernetesVersion": shoot["spec"]["kubernetes"]["version"],
        "volume": web["volume"], "dataVolumes": web["dataVolumes"], "providerConfig": web["providerConfig"],
    }));
    let listed = native("worker.machineDeployments", &json!({"worker": worker(vec![written]), "cluster": cluster()}));
    result_of(listed).unwrap()["machineDeployments"][0]["className"].take()
}

fn edited() -> impl Strategy<Value = Value> {
    let of_shoot = vec![
        json!({"version": "1.33.9"}),
        json!({"version": "1.34.0"}),
        json!({"kubelet": {"kubeReserved": {"memory": "1024Mi"}}}),
        json!({"kubelet": {"evictionHard": {"memoryAvailable": "5%"}}}),
        json!({"kubelet": {"maxPods": 64}}),
    ];
    let of_worker = vec![
        json!({"volume": {"encrypted": true}}),
        json!({"dataVolumes": [{"name": "data", "size": "10Gi"}]}),
        json!({"providerConfig": {"volume": {"iops": 3000}}}),
        json!({"providerConfig": {"cpuOptions": {"amdSevSnp": "enabled"}}}),
        json!({"labels": {"team": "shop"}}),
        json!({"maximum": 9}),
    ];
    let some =
        |edits| prop::sample::subsequence(edits, 0..=1).prop_map(|edits| edits.into_iter().fold(json!({}), patched));
    (some(of_shoot), some(of_worker)).prop_map(|(kubernetes, changes)| shoot(kubernetes, changes))
}

proptest! {
    #![proptest_config(reckon_tests::seeded(256))]

    #[test]
    fn a_roll_is_predicted_exactly_when_the_class_changes(before in edited(), after in edited()) {
        let web = impact(&before, &after, json!([]));
        prop_assert_eq!(web["effect"] == "roll", class_name(&before) != class_name(&after));
        prop_assert_eq!(web["effect"] == "none", items(&web["causes"]).is_empty());
    }
}
