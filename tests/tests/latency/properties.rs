//! What holds for any table and any order of events.

use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::sample::select;
use reckon_tests::case::native;
use reckon_tests::world::merge_patch;
use serde_json::{Value, json};

use crate::cluster::{Cluster, DEFAULT, LOW, MEDIUM, config_map, grace_period};

#[derive(Clone, Debug)]
enum Event {
    Pick(&'static str),
    Observe,
    Install,
}

fn events() -> impl Strategy<Value = Vec<Event>> {
    let pick = select(&["", DEFAULT, MEDIUM, LOW, "Unheard"][..]).prop_map(Event::Pick);
    vec(prop_oneof![1 => pick, 1 => Just(Event::Observe), 2 => Just(Event::Install)], 0..40)
}

impl Cluster {
    fn meet(&mut self, event: &Event) {
        match event {
            Event::Pick(profile) => self.profile = profile,
            Event::Observe => drop(self.observe()),
            Event::Install => drop(self.install()),
        }
    }
}

proptest! {
    #![proptest_config(reckon_tests::seeded(64))]

    #[test]
    fn no_order_of_events_puts_nodes_at_both_extremes(events in events()) {
        let mut cluster = Cluster::new();
        for event in &events {
            cluster.meet(event);
            let running = cluster.nodes.map(|revision| cluster.revisions[revision - 1].clone());
            let is_quick = running.contains(&grace_period("40s")) || running.contains(&json!({}));
            prop_assert!(!(is_quick && running.contains(&grace_period("5m0s"))));
        }
    }

    #[test]
    fn one_pass_settles_the_conditions(events in events()) {
        let mut cluster = Cluster::new();
        events.iter().for_each(|event| cluster.meet(event));
        let plan = cluster.reconcile();
        prop_assert_eq!(cluster.state().len(), 1);
        prop_assert_eq!(cluster.state() == ["Degraded"], plan["failure"].is_object());
        prop_assert_eq!(cluster.state() == ["Progressing"], plan["waiting"].is_object());
        prop_assert_eq!(&cluster.reconcile()["actions"], &json!([]));
    }

    #[test]
    fn medium_can_be_reached_from_anywhere(events in events()) {
        let mut cluster = Cluster::new();
        events.iter().for_each(|event| cluster.meet(event));
        cluster.profile = MEDIUM;
        for _ in 0..2 {
            cluster.observe();
            while cluster.install() {}
        }
        cluster.reconcile();
        prop_assert_eq!(cluster.state(), ["Complete"]);
    }

    #[test]
    fn what_the_observer_gives_matches_under_any_table(
        paths in btree_set(vec("[ab.\"]", 3), 1..6),
        value in ".{0,8}",
    ) {
        let entry = |path| json!({"configPath": path, "profileConfigValues": {MEDIUM: value}});
        let settings = json!({
            "latencyConfigs": paths.iter().map(entry).collect::<Value>(),
            "targetNamespace": "openshift-kube-controller-manager",
            "operatorKind": "KubeControllerManager",
        });
        let objects = Cluster { profile: MEDIUM, ..Cluster::new() }.objects();
        let mut config = native("latency.observe", &json!({"objects": objects, "settings": settings}))["result"]["config"].take();
        merge_patch(&mut config, &json!({"other": 1, "a": {"other": [2]}}));
        let request = json!({"profile": MEDIUM, "revisions": [4], "objects": [config_map(4, &config)], "settings": settings});
        prop_assert_eq!(&native("latency.matchRevisions", &request)["result"]["match"], true);
    }
}
