//! A seed cluster with one shoot, and a machine controller that does at once what it is asked.

use reckon_tests::case::{native, result_of};
use reckon_tests::world::{World, items, patched, text};
use serde_json::{Value, json};

pub const NAMESPACE: &str = "shoot--shop--prod";
pub const NOW: &str = "2027-01-05T21:00:00Z";
const MACHINES: &str = "machine.sapcloud.io/v1alpha1";

pub fn pool(changes: Value) -> Value {
    let pool = json!({
        "name": "web", "machineType": "large", "machineImage": {"name": "linux", "version": "1.0.0"},
        "kubernetesVersion": "1.33.5", "nodeAgentSecretName": "key-1", "volume": {"size": "50Gi"},
        "minimum": 3, "maximum": 6, "maxSurge": 2, "maxUnavailable": 0, "zones": ["a", "b"],
    });
    patched(pool, changes)
}

pub fn worker(pools: Vec<Value>) -> Value {
    let nodes = |zone| json!({"purpose": "nodes", "zone": zone});
    json!({
        "apiVersion": "extensions.gardener.cloud/v1alpha1", "kind": "Worker",
        "metadata": {"name": "prod", "namespace": NAMESPACE, "generation": 1},
        "spec": {
            "type": "aws", "region": "north", "pools": pools,
            "secretRef": {"name": "cloudprovider", "namespace": NAMESPACE},
            "infrastructureProviderStatus": {
                "iam": {"instanceProfiles": [nodes("")]},
                "vpc": {"securityGroups": [nodes("")], "subnets": (["a", "b", "c", "d"].map(nodes))},
            },
        },
    })
}

pub fn cluster() -> Value {
    let images =
        json!([{"name": "linux", "versions": [{"version": "1.0.0", "regions": [{"name": "north", "ami": "ami-1"}]}]}]);
    json!({
        "apiVersion": "extensions.gardener.cloud/v1alpha1", "kind": "Cluster", "metadata": {"name": NAMESPACE},
        "spec": {
            "shoot": {"spec": {"kubernetes": {"version": "1.33.5"}}, "status": {"technicalID": NAMESPACE}},
            "cloudProfile": {"spec": {"machineTypes": [{"name": "large"}], "providerConfig": {"machineImages": images}}},
        },
    })
}

pub struct Seed(pub World);

impl Seed {
    pub fn with(pools: Vec<Value>) -> Self {
        Self(World::of(&[worker(pools), cluster()]))
    }

    pub fn all(&self, kind: &str) -> Vec<Value> {
        self.0.0.values().filter(|object| object["kind"] == kind).cloned().collect()
    }

    pub fn put(&mut self, object: Value) {
        self.0.0.extend(World::of([&object]).0);
    }

    pub fn patch_all(&mut self, kind: &str, patch: Value) {
        self.all(kind).into_iter().for_each(|object| self.put(patched(object, patch.clone())));
    }

    pub fn plan(&self) -> Value {
        let request =
            json!({"target": {"namespace": NAMESPACE, "name": "prod"}, "now": NOW, "objects": self.0.objects()});
        result_of(native("worker.reconcile", &request)).unwrap()
    }

    pub fn pass(&mut self) -> Value {
        let plan = self.plan();
        self.0.apply(&plan, &json!(NOW)).unwrap();
        plan
    }

    /// Gives each deployment its class, a set of that class, its machines and a healthy status.
    pub fn run_machine_controller(&mut self) {
        for deployment in self.all("MachineDeployment") {
            let (name, spec) = (text(&deployment["metadata"]["name"]), &deployment["spec"]);
            let (class, replicas) =
                (&spec["template"]["spec"]["class"]["name"], spec["replicas"].as_i64().unwrap_or(0));
            let object = |kind, own: String, spec| {
                let metadata = json!({"namespace": NAMESPACE, "name": own, "labels": {"name": name}});
                json!({"apiVersion": MACHINES, "kind": kind, "metadata": metadata, "spec": spec})
            };
            self.put(object("MachineClass", text(class).into(), json!({})));
            self.put(object(
                "MachineSet",
                format!("{name}-set"),
                json!({"replicas": replicas, "template": spec["template"]}),
            ));
            for number in 0..replicas {
                self.put(object(
                    "Machine",
                    format!("{name}-{number}"),
                    json!({"providerID": format!("vm-{name}-{number}")}),
                ));
            }
            let conditions = json!([{"type": "Available", "status": "True"}]);
            let status = json!({"replicas": replicas, "updatedReplicas": replicas, "conditions": conditions});
            self.put(patched(deployment, json!({"status": status})));
        }
    }

    pub fn settle(&mut self) {
        for _ in 0..3 {
            self.pass();
            self.run_machine_controller();
        }
    }
}

/// One line for each action, and one for how the pass ends.
pub fn story(plan: &Value) -> String {
    let line = |action: &Value| {
        let (kind, name) = match &action["target"] {
            Value::Null => (&action["object"]["kind"], &action["object"]["metadata"]["name"]),
            target => (&target["kind"], &target["name"]),
        };
        format!("{} {} {}: {}\n", text(&action["verb"]), text(kind), text(name), text(&action["message"]))
    };
    let ending = ["waiting", "failure"].into_iter().filter(|field| !plan[field].is_null());
    let ending = ending.map(|field| format!("{field}: {}\n", text(&plan[field]["message"])));
    items(&plan["actions"]).iter().map(line).chain(ending).collect()
}
