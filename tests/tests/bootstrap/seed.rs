//! The objects of a seed cluster.

use reckon_tests::case::{native, result_of};
use reckon_tests::world::patched;
use serde_json::{Value, json};

pub const NOW: &str = "2027-01-05T21:00:00Z";
pub const REQUEST: &str = "kubermatic.io/initial-machinedeployment-request";
pub const OPERATING_SYSTEMS: [&str; 5] = ["ubuntu", "amzn2", "rhel", "flatcar", "rockylinux"];

/// Each provider, and its key in clusters and datacenters.
pub const PROVIDERS: [(&str, &str); 13] = [
    ("alibaba", "alibaba"),
    ("anexia", "anexia"),
    ("aws", "aws"),
    ("azure", "azure"),
    ("baremetal", "baremetal"),
    ("digitalocean", "digitalocean"),
    ("gce", "gcp"),
    ("hetzner", "hetzner"),
    ("kubevirt", "kubevirt"),
    ("nutanix", "nutanix"),
    ("openstack", "openstack"),
    ("vmware-cloud-director", "vmwareclouddirector"),
    ("vsphere", "vsphere"),
];

fn for_each_provider(section: &Value) -> Value {
    PROVIDERS.iter().map(|(_, key)| (*key, section.clone())).collect()
}

pub fn wish(provider: &str, operating_system: &str, spec: Value) -> Value {
    let value = json!({"cloudProvider": provider, "operatingSystem": operating_system, "cloudProviderSpec": spec});
    json!({"spec": {"replicas": 2, "template": {"spec": {"providerSpec": {"value": value}}}}})
}

pub fn hetzner_wish() -> Value {
    wish("hetzner", "ubuntu", json!({"serverType": "cpx41"}))
}

/// Healthy, and with a section for every provider.
pub fn cluster(name: &str, request: &Value) -> Value {
    let components =
        ["apiserver", "controller", "scheduler", "etcd", "cloudProviderInfrastructure", "userClusterControllerManager"];
    let health: Value =
        components.into_iter().chain(["machineController"]).map(|name| (name, "HealthStatusUp")).collect();
    let cloud = for_each_provider(&json!({"network": "team-net", "securityGroupID": "sg-1", "tinkerbell": {}}));
    json!({
        "apiVersion": "kubermatic.k8c.io/v1", "kind": "Cluster",
        "metadata": {
            "name": name, "uid": format!("uid-{name}"),
            "labels": {"project-id": "shop"}, "annotations": {REQUEST: request.to_string()},
        },
        "spec": {"version": "1.33.4", "cloud": patched(cloud, json!({"dc": "north"}))},
        "status": {"namespaceName": format!("cluster-{name}"), "extendedHealth": health},
    })
}

pub fn datacenter() -> Value {
    let by_system =
        |prefix: &str| -> Value { OPERATING_SYSTEMS.iter().map(|os| (*os, format!("{prefix}-{os}"))).collect() };
    let sections = for_each_provider(&json!({
        "region": "north-1", "location": "north", "locationID": "loc-1", "zoneSuffixes": ["b"], "rootPath": "/vm",
        "images": by_system("image"), "templates": by_system("image"),
    }));
    json!({"spec": patched(sections, json!({"operatingSystemProfiles": by_system("profile")}))})
}

/// A Cluster, and all else that a pass needs to create its deployment.
pub fn objects(cluster: Value) -> Vec<Value> {
    let seed = json!({
        "apiVersion": "kubermatic.k8c.io/v1", "kind": "Seed",
        "metadata": {"namespace": "kubermatic", "name": "kubermatic"},
        "spec": {"datacenters": {"north": datacenter()}},
    });
    let webhook = json!({
        "apiVersion": "apps/v1", "kind": "Deployment",
        "metadata": {"namespace": cluster["status"]["namespaceName"], "name": "machine-controller-webhook"},
        "status": {"replicas": 1, "readyReplicas": 1, "updatedReplicas": 1},
    });
    vec![cluster, seed, webhook]
}

/// The whole response.
pub fn try_complete(wish: &Value) -> Value {
    let request = json!({"machineDeployment": wish, "cluster": cluster("alpha", wish), "datacenter": datacenter()});
    native("bootstrap.complete", &request)
}

pub fn complete(wish: &Value) -> Value {
    result_of(try_complete(wish)).unwrap()["machineDeployment"].take()
}

pub fn provider_spec(deployment: &Value) -> &Value {
    &deployment["spec"]["template"]["spec"]["providerSpec"]["value"]["cloudProviderSpec"]
}

pub fn reconcile(objects: impl Into<Value>) -> Value {
    let request = json!({"target": {"name": "alpha"}, "now": NOW, "objects": objects.into()});
    result_of(native("bootstrap.reconcile", &request)).unwrap()
}
