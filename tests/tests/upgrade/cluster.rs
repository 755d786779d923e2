//! A cluster on a simulated clock. As in a real controller, a pass runs only when `triggers` names it,
//! when its `requeueAfter` is up, or as the retry of a failure. So a missing watch or timer shows as a hang.

use std::collections::BTreeMap;

use reckon_core::kube::{Duration, Time};
use reckon_tests::world::{Identity, World, identity, items, merge_patch, patched, text};
use serde_json::{Value, json};

use crate::objects::call;

/// OpenShift and the hooks' Jobs move on once in this time, and a failed pass is retried after it.
const BEAT: Duration = Duration::from_secs(600);

/// How the parts that reckon does not control behave.
#[derive(Clone, Debug, Default)]
pub struct Weather {
    pub upgrade_hangs: bool,
    pub pools_hang: bool,
    /// The beats, counted from the start, in which the cluster is degraded.
    pub degraded: std::ops::Range<u32>,
    /// The Jobs of hooks with these names fail.
    pub failing_hooks: Vec<String>,
}

pub struct Cluster {
    pub world: World,
    pub log: Vec<String>,
    weather: Weather,
    now: Time,
    beats: u32,
    next_beat: Time,
    /// When each reconciler is next due for each target, which is kept as JSON text.
    queue: BTreeMap<(String, String), Time>,
    last_wait: BTreeMap<String, Value>,
}

impl Cluster {
    pub fn new(objects: &[Value], weather: Weather, now: Time) -> Self {
        let mut cluster = Self {
            world: World::default(),
            log: Vec::new(),
            weather,
            now,
            beats: 0,
            next_beat: now + BEAT,
            queue: BTreeMap::new(),
            last_wait: BTreeMap::new(),
        };
        cluster.change(|world| *world = World::of(objects));
        cluster
    }

    pub fn all(&self, kind: &str) -> Vec<Value> {
        self.world.0.values().filter(|object| object["kind"] == kind).cloned().collect()
    }

    pub fn run_until(&mut self, end: Time) {
        for _ in 0..10_000 {
            let due = self.queue.iter().min_by_key(|(_, due)| **due).map(|(pass, due)| (pass.clone(), *due));
            match due.filter(|(_, due)| *due < self.next_beat && *due <= end) {
                Some((pass, due)) => self.reconcile(pass, due),
                None if self.next_beat <= end => self.beat(),
                None => return,
            }
        }
        panic!("the controllers never come to rest:\n{}", self.log.join("\n"));
    }

    fn reconcile(&mut self, pass: (String, String), now: Time) {
        self.now = now;
        self.queue.remove(&pass);
        let target: Value = serde_json::from_str(&pass.1).unwrap();
        let plan = call(&pass.0, &json!({"target": target, "now": now, "objects": self.world.objects()}));
        for action in items(&plan["actions"]) {
            let [_, kind, _, name] = identity(action.get("object").unwrap_or(&action["target"]));
            self.say(format!("{} {kind} {name}: {}", text(&action["verb"]), text(&action["message"])));
        }
        let waiting = &plan["waiting"];
        if self.last_wait.insert(pass.1.clone(), waiting.clone()).as_ref() != Some(waiting) && !waiting.is_null() {
            let until = waiting["until"].as_str().map(|until| format!(", until {until}")).unwrap_or_default();
            self.say(format!("{} waits for {}{until}", text(&target["name"]), text(&waiting["message"])));
        }
        self.change(|world| world.apply(&plan, &json!(now)).unwrap());
        let retry = plan.get("failure").map(|_| BEAT);
        if let Some(delay) = retry.or(plan["requeueAfter"].as_str().map(|delay| delay.parse().unwrap())) {
            self.wake(pass, now + delay);
        }
    }

    fn wake(&mut self, pass: (String, String), time: Time) {
        self.queue.entry(pass).and_modify(|due| *due = time.min(*due)).or_insert(time);
    }

    fn say(&mut self, line: String) {
        self.log.push(format!("{}  {line}", self.now));
    }

    /// Changes the world, and wakes those who watch what changed.
    fn change(&mut self, change: impl FnOnce(&mut World)) {
        let before = self.world.clone();
        change(&mut self.world);
        let keys: Vec<Identity> = before.0.keys().filter(|key| !self.world.0.contains_key(*key)).cloned().collect();
        for key in keys.into_iter().chain(self.world.0.keys().cloned().collect::<Vec<_>>()) {
            let (old, new) = (before.0.get(&key), self.world.0.get(&key));
            if old != new {
                let woken = call("triggers", &json!({"old": old, "new": new, "objects": self.all("ClusterVersion")}));
                for pass in items(&woken["reconcile"]) {
                    self.wake((text(&pass["op"]).into(), pass["target"].to_string()), self.now);
                }
            }
        }
    }

    fn beat(&mut self) {
        (self.now, self.next_beat, self.beats) = (self.next_beat, self.next_beat + BEAT, self.beats + 1);
        self.finish_hook_jobs();
        self.update_one_machine_of_each_pool();
        self.upgrade_control_plane();
        self.report_health();
    }

    fn set_status(&mut self, object: &Value, status: Value) {
        self.change(|world| merge_patch(world.0.get_mut(&identity(object)).unwrap(), &json!({"status": status})));
    }

    fn finish_hook_jobs(&mut self) {
        for job in self.all("Job").iter().filter(|job| job["status"].is_null()) {
            let hook = text(&job["metadata"]["labels"]["upgradejobs.managedupgrade.appuio.io/upgradejobhook"]);
            let outcome =
                if self.weather.failing_hooks.iter().any(|name| name == hook) { "Failed" } else { "Complete" };
            self.set_status(job, json!({"conditions": [{"type": outcome, "status": "True"}]}));
        }
    }

    fn update_one_machine_of_each_pool(&mut self) {
        for pool in self.all("MachineConfigPool") {
            let [updated, all] = ["updatedMachineCount", "machineCount"].map(|count| pool["status"][count].as_u64());
            if updated < all && pool["spec"]["paused"] != true && !self.weather.pools_hang {
                self.set_status(&pool, json!({"updatedMachineCount": updated.unwrap() + 1}));
            }
        }
    }

    /// A new release first leaves every pool behind, and is reached a beat later.
    fn upgrade_control_plane(&mut self) {
        let cluster = &self.all("ClusterVersion")[0];
        let (asked, latest) = (&cluster["spec"]["desiredUpdate"], &cluster["status"]["history"][0]);
        let history = |state| json!({"history": [patched(asked.clone(), json!({"state": state}))]});
        if asked["version"] != latest["version"] {
            self.say(format!("(OpenShift starts on {})", text(&asked["version"])));
            self.set_status(cluster, history("Partial"));
            for pool in self.all("MachineConfigPool") {
                self.set_status(&pool, json!({"updatedMachineCount": 0}));
            }
        } else if latest["state"] == "Partial" && !self.weather.upgrade_hangs {
            self.say(format!("(OpenShift reaches {})", text(&asked["version"])));
            self.set_status(cluster, history("Completed"));
        }
    }

    fn report_health(&mut self) {
        let degraded = if self.weather.degraded.contains(&self.beats) { "True" } else { "False" };
        let cluster = &self.all("ClusterVersion")[0];
        self.set_status(cluster, json!({"conditions": [{"type": "Degraded", "status": degraded}]}));
    }
}
