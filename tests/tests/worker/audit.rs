//! An audit of seeds whose keys and classes the other operations have made.

use reckon_tests::case::{native, result_of};
use reckon_tests::world::{items, patched};
use serde_json::{Value, json};

use crate::seed::{cluster, pool, worker};

/// A Cluster, its Worker, and the deployments that a provider with this scheme has made of them.
fn seed(scheme: &str) -> Vec<Value> {
    let mut pool = pool(json!({"kubernetesVersion": "1.34.3", "kubernetes": {"version": "1.34.3"}}));
    let machine = json!({"type": pool["machineType"], "image": pool["machineImage"]});
    let own = patched(pool.clone(), json!({"machine": machine, "cri": {"name": "containerd"}}));
    let cluster =
        patched(cluster(), json!({"spec": {"shoot": {"spec": {"provider": {"type": "aws", "workers": [own]}}}}}));
    let keys = result_of(native("worker.nodeAgentKey", &json!({"shoot": cluster["spec"]["shoot"]}))).unwrap();
    pool["nodeAgentSecretName"] =
        if scheme == "v2" { keys["pools"][0]["nodeAgentSecretName"].clone() } else { Value::Null };
    let worker = worker(vec![pool]);
    let request = json!({"worker": worker, "cluster": cluster, "settings": {"scheme": scheme}});
    let wanted = result_of(native("worker.machineDeployments", &request)).unwrap();
    let deployment = |wanted: &Value| {
        let labels = json!({"worker.gardener.cloud/pool": wanted["poolName"]});
        json!({
            "apiVersion": "machine.sapcloud.io/v1alpha1", "kind": "MachineDeployment",
            "metadata": {"name": wanted["name"], "namespace": worker["metadata"]["namespace"], "labels": labels},
            "spec": {"replicas": 2, "template": {"spec": {"class": {"name": wanted["className"]}}}},
            "status": {"replicas": 2, "updatedReplicas": 2},
        })
    };
    [cluster, worker.clone()].into_iter().chain(items(&wanted["machineDeployments"]).iter().map(deployment)).collect()
}

fn audited(objects: &[Value], scheme: Option<&str>) -> Value {
    result_of(native("worker.audit", &json!({"objects": objects, "settings": {"scheme": scheme}}))).unwrap()
}

fn with(position: usize, path: &str, value: Value) -> Vec<Value> {
    let mut objects = seed("v2");
    let (parent, key) = path.rsplit_once('/').unwrap();
    objects[position].pointer_mut(parent).unwrap()[key] = value;
    objects
}

const OWN: &str = "/spec/shoot/spec/provider/workers/0";

#[test]
fn a_seed_is_reproduced_under_its_own_scheme_and_rolls_under_another() {
    for own in ["legacy", "v1", "v2"] {
        assert_eq!(
            [None, Some(own)].map(|scheme| audited(&seed(own), scheme)["passed"].clone()),
            [true, true],
            "{own}"
        );
        let other = audited(&seed(own), Some(if own == "v2" { "v1" } else { "v2" }));
        assert_eq!([&other["rolling"], &other["unverified"]], [1, 0], "{own}");
    }
}

#[test]
fn every_broken_link_is_named() {
    let without =
        |position| seed("v2").into_iter().enumerate().filter(|(at, _)| *at != position).map(|(_, it)| it).collect();
    let seeds: [(&str, Vec<Value>); 13] = [
        ("another volume in the Shoot", with(0, &format!("{OWN}/volume/size"), json!("99Gi"))),
        (
            "a rotation",
            with(
                0,
                "/spec/shoot/status/credentials",
                json!({"rotation": {"serviceAccountKey": {"lastInitiationTime": "2027-01-01T00:00:00Z"}}}),
            ),
        ),
        ("the pool renamed in the Shoot", with(0, &format!("{OWN}/name"), json!("other"))),
        ("a Shoot without workers", with(0, "/spec/shoot/spec/provider", Value::Null)),
        ("an encrypted volume in the Worker", with(1, "/spec/pools/0/volume/encrypted", json!(true))),
        ("a key that is not known", with(1, "/spec/pools/0/providerConfig", json!({"somethingNew": 1}))),
        ("a malformed Worker", with(1, "/spec/pools/0/minimum", json!("two"))),
        ("another class", with(2, "/spec/template/spec/class/name", json!("other"))),
        ("a roll under way", with(2, "/status/updatedReplicas", json!(1))),
        ("no Cluster", without(0)),
        ("no Worker", without(1)),
        ("a deployment missing", without(2)),
        ("only a Cluster", seed("v2")[..1].into()),
    ];
    let line = |(name, objects): (_, Vec<Value>)| {
        let audit = audited(&objects, None);
        assert_eq!([&audit["passed"], &audit["reproduced"]], [&json!(false), &json!(0)], "{name}");
        let pools = items(&audit["pools"])
            .iter()
            .map(|pool| format!("\n  {} {} {}", pool["name"], pool["verdict"], pool["causes"]));
        format!("{name}:{}", pools.collect::<String>())
    };
    insta::assert_snapshot!(seeds.map(line).join("\n"));
}

#[test]
fn what_the_gardens_shoot_has_yet_to_apply_counts() {
    let names = json!({"name": "prod", "namespace": "garden-shop"});
    let audit = |changes| {
        let mut objects = seed("v2");
        let head =
            json!({"apiVersion": "core.gardener.cloud/v1beta1", "kind": "Shoot", "metadata": names, "status": null});
        objects.push(patched(patched(objects[0]["spec"]["shoot"].clone(), head), changes));
        let audit = audited(&objects, None);
        ["reproduced", "rolling", "otherShoots"].map(|count| audit[count].as_u64().unwrap())
    };
    assert_eq!(audit(json!({})), [1, 0, 0]);
    assert_eq!(audit(json!({"spec": {"kubernetes": {"kubelet": {"cpuManagerPolicy": "static"}}}})), [0, 1, 0]);
    assert_eq!(audit(json!({"metadata": {"annotations": {"gardener.cloud/operation": "rotate-ca-start"}}})), [0, 1, 0]);
    assert_eq!(audit(json!({"metadata": {"name": "elsewhere"}})), [1, 0, 1]);
}

#[test]
fn a_plan_does_not_rest_on_a_key_that_the_shoot_contradicts() {
    let summary = |objects| {
        let plan = result_of(native("plan", &json!({"objects": objects, "now": "2027-01-05T21:00:00Z"}))).unwrap();
        (plan["summary"]["contradicted"].clone(), plan["steps"][0]["warnings"][0].clone())
    };
    assert_eq!(summary(seed("v2")), (Value::Null, Value::Null));
    let (count, warning) = summary(with(0, &format!("{OWN}/volume/size"), json!("99Gi")));
    assert!(count == 1 && warning.as_str().unwrap().contains("will roll"), "{warning}");
}
