//! A small cluster with a ladder of policies and one workload, and a host that runs controllers in it.

use reckon_core::kube::Time;
use reckon_tests::case::{native, result_of};
use reckon_tests::world::{World, items, merge_patch, text};
use serde_json::{Value, json};

pub const HOUR: i64 = 3600;

#[derive(Clone)]
pub struct Cluster {
    pub world: World,
    pub settings: Value,
    /// In Unix time.
    pub clock: i64,
}

pub fn policy(name: &str, risk: i64, cut: i64, target: i64) -> Value {
    json!({"apiVersion": "ottoscaler.io/v1alpha1", "kind": "Policy", "metadata": {"name": name},
        "spec": {"riskIndex": risk, "minReplicaPercentageCut": cut, "targetUtilization": target}})
}

pub fn deployment(namespace: &str, name: &str) -> Value {
    json!({"apiVersion": "apps/v1", "kind": "Deployment",
        "metadata": {"namespace": namespace, "name": name, "uid": "1",
            "annotations": {"ottoscalr.io/max-pods": "20", "ottoscalr.io/enable-hpa-enforcement": "true"}},
        "spec": {"replicas": 9, "template": {"metadata": {"labels": {"app": name}}}}})
}

impl Cluster {
    pub fn new(autoscaler: &str) -> Self {
        let pod = json!({"apiVersion": "v1", "kind": "Pod",
            "metadata": {"namespace": "shop", "name": "cart-a", "labels": {"app": "cart"}},
            "spec": {"containers": [{"resources": {"limits": {"cpu": "1"}}}]}});
        let objects = [
            policy("still", 1, 0, 4),
            policy("half", 2, 50, 5),
            policy("whole", 3, 100, 5),
            policy("warm", 4, 100, 30),
            policy("hot", 5, 100, 60),
            deployment("shop", "cart"),
            pod,
        ];
        let clock = "2027-01-05T00:00:00Z".parse::<Time>().unwrap().unix();
        Self { world: World::of(&objects), settings: json!({"window": "8m", "autoscaler": autoscaler}), clock }
    }

    /// The workload is registered, has had its first run, and has its autoscaler.
    pub fn enforced(autoscaler: &str) -> Self {
        let mut cluster = Self::new(autoscaler);
        cluster.pass("hpa.reconcileRegistration", json!({}));
        cluster.run(false);
        cluster.pass("hpa.reconcileEnforcement", json!({}));
        cluster
    }

    pub fn now(&self) -> Value {
        json!(Time::from_unix(self.clock))
    }

    /// The plan of one pass over `shop/cart`. `more` is merged into the request.
    pub fn plan(&self, op: &str, more: Value) -> Value {
        let mut request = json!({"target": {"namespace": "shop", "name": "cart"}, "now": self.now(),
            "objects": self.world.objects(), "settings": self.settings});
        merge_patch(&mut request, &more);
        result_of(native(op, &request)).unwrap()
    }

    pub fn pass(&mut self, op: &str, more: Value) -> Value {
        let plan = self.plan(op, more);
        self.world.apply(&plan, &self.now()).unwrap();
        plan
    }

    /// Usage for which 4 to 20 replicas at 49% are recommended.
    pub fn metrics(&self, has_breached: bool) -> Value {
        let start = Time::from_unix(self.clock - 7 * 60);
        json!({"lag": "1m", "usage": {"start": start, "step": "1m", "values": [2.1, 2.4, 3.3, 4.6, 6.1, 6.4, 5.2, 3.1]},
            "breaches": {"start": self.now(), "step": "30s", "values": [has_breached.then_some(0.9)]}})
    }

    pub fn run(&mut self, has_breached: bool) -> Value {
        self.pass("hpa.reconcileRecommendation", self.metrics(has_breached))
    }

    pub fn find(&self, kind: &str) -> Option<&Value> {
        self.world.0.values().find(|object| object["kind"] == kind)
    }

    pub fn change(&mut self, kind: &str, name: &str, patch: Value) {
        let found = self.world.0.iter_mut().find(|([_, of_kind, _, named], _)| of_kind == kind && named == name);
        merge_patch(found.unwrap().1, &patch);
    }
}

/// A line for each action, and for the way that the pass ended.
pub fn summary(plan: &Value) -> String {
    let action = |action: &Value| {
        let kind = action.get("target").unwrap_or(&action["object"])["kind"].clone();
        let [verb, kind, reason, message] = [&action["verb"], &kind, &action["reason"], &action["message"]].map(text);
        format!("{verb} {kind} ({reason}): {message}\n")
    };
    let ending = |field: &str| {
        plan.get(field).map(|it| format!("{field} ({}): {}\n", text(&it["reason"]), text(&it["message"])))
    };
    items(&plan["actions"]).iter().map(action).chain(ending("waiting")).chain(ending("failure")).collect()
}
