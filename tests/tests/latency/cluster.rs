//! A control plane of three nodes, and the parts of an operator that reckon leaves to its host.

use reckon_tests::case::{native, result_of};
use reckon_tests::world::{World, items, text};
use serde_json::{Value, json};

pub const DEFAULT: &str = "Default";
pub const MEDIUM: &str = "MediumUpdateAverageReaction";
pub const LOW: &str = "LowUpdateSlowReaction";
pub const NOW: &str = "2027-01-05T21:00:00Z";

pub fn settings() -> Value {
    json!({"operator": "kube-controller-manager"})
}

pub fn grace_period(period: &str) -> Value {
    json!({"extendedArguments": {"node-monitor-grace-period": [period]}})
}

pub fn config_map(revision: usize, config: &Value) -> Value {
    json!({
        "apiVersion": "v1", "kind": "ConfigMap",
        "metadata": {"namespace": "openshift-kube-controller-manager", "name": format!("config-{revision}")},
        "data": {"config.yaml": config.to_string()},
    })
}

/// The kube-controller-manager's operator.
pub struct Cluster {
    pub profile: &'static str,
    /// The config of revision 1, 2 and so on. The last is the observed one.
    pub revisions: Vec<Value>,
    pub nodes: [usize; 3],
    pub conditions: Value,
}

impl Cluster {
    /// At rest on the default profile.
    pub fn new() -> Self {
        Self { profile: DEFAULT, revisions: vec![grace_period("40s")], nodes: [1; 3], conditions: json!([]) }
    }

    fn operator(&self) -> Value {
        let node = |(name, revision)| json!({"nodeName": name, "currentRevision": revision});
        let nodes: Value = ["cp-a", "cp-b", "cp-c"].into_iter().zip(self.nodes).map(node).collect();
        json!({
            "apiVersion": "operator.openshift.io/v1", "kind": "KubeControllerManager", "metadata": {"name": "cluster"},
            "spec": {"observedConfig": self.revisions.last()},
            "status": {"nodeStatuses": nodes, "conditions": self.conditions},
        })
    }

    pub fn objects(&self) -> Vec<Value> {
        let node_config = json!({
            "apiVersion": "config.openshift.io/v1", "kind": "Node", "metadata": {"name": "cluster"},
            "spec": {"workerLatencyProfile": self.profile},
        });
        let config_maps = self.revisions.iter().zip(1..).map(|(config, revision)| config_map(revision, config));
        config_maps.chain([node_config, self.operator()]).collect()
    }

    /// Asks one of the two checks about the desired profile and the active revisions.
    pub fn check(&self, op: &str) -> Value {
        let request = json!({"profile": self.profile, "revisions": self.nodes, "objects": self.objects(), "settings": settings()});
        result_of(native(op, &request)).unwrap()
    }

    /// Runs the observer, and cuts a new revision if the config changes.
    pub fn observe(&mut self) -> Value {
        let request = json!({"objects": self.objects(), "settings": settings()});
        let observation = result_of(native("latency.observe", &request)).unwrap();
        if self.revisions.last() != Some(&observation["config"]) {
            self.revisions.push(observation["config"].clone());
        }
        observation
    }

    /// Brings one node to the newest revision, and says whether there was one to bring.
    pub fn install(&mut self) -> bool {
        let newest = self.revisions.len();
        self.nodes.iter_mut().find(|revision| **revision != newest).map(|revision| *revision = newest).is_some()
    }

    /// Runs the reconciler and applies its plan.
    pub fn reconcile(&mut self) -> Value {
        let request =
            json!({"target": {"name": "cluster"}, "now": NOW, "objects": self.objects(), "settings": settings()});
        let plan = result_of(native("latency.reconcile", &request)).unwrap();
        let mut world = World::of([&self.operator()]);
        world.apply(&plan, &json!(NOW)).unwrap();
        self.conditions = world.objects()[0]["status"]["conditions"].clone();
        plan
    }

    /// The conditions that are true, without their common prefix.
    pub fn state(&self) -> Vec<&str> {
        let holding = items(&self.conditions).iter().filter(|condition| condition["status"] == "True");
        holding.map(|condition| text(&condition["type"]).trim_start_matches("WorkerLatencyProfile")).collect()
    }
}
