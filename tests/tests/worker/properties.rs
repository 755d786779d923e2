//! What holds for any pools.

use proptest::prelude::*;
use reckon_core::kube::IntOrPercent;
use reckon_core::worker::{DistributeRequest, distribute};
use reckon_tests::case::{native, result_of};
use reckon_tests::world::{items, patched};
use serde_json::{Value, json};

use crate::seed::{NOW, Seed, pool};

fn pools() -> impl Strategy<Value = Vec<Value>> {
    let strategy = prop::sample::select(&["AutoRollingUpdate", "AutoInPlaceUpdate", "ManualInPlaceUpdate"][..]);
    let surge =
        prop_oneof![(0..4).prop_map(|count| json!(count)), (0..100).prop_map(|percent| json!(format!("{percent}%")))];
    let one = (0..4, 0..4, 1..=4usize, surge, strategy).prop_map(|(minimum, room, zones, surge, strategy)| {
        let zones = &["a", "b", "c", "d"][..zones];
        pool(json!({"minimum": minimum, "maximum": minimum + room, "zones": zones, "maxSurge": surge, "updateStrategy": strategy}))
    });
    let named = |(index, pool)| patched(pool, json!({"name": format!("pool-{index}")}));
    prop::collection::vec(one, 1..3).prop_map(move |pools| pools.into_iter().enumerate().map(named).collect())
}

fn settled(pools: Vec<Value>) -> Seed {
    let mut seed = Seed::with(pools);
    seed.settle();
    seed
}

fn whole_plan(objects: Value, now: &str) -> Value {
    result_of(native("plan", &json!({"now": now, "objects": objects}))).unwrap()
}

proptest! {
    #![proptest_config(reckon_tests::seeded(32))]

    #[test]
    fn shares_add_up_and_differ_by_at_most_one(value in prop_oneof![0..50, 0..=i32::MAX], zones in 1..=1024) {
        let shares = distribute(&DistributeRequest::new(IntOrPercent::Int(value), zones)).unwrap().zones;
        let shares: Vec<i64> = shares.iter().map(|share| share.to_string().parse().unwrap()).collect();
        prop_assert_eq!(shares.iter().sum::<i64>(), i64::from(value));
        prop_assert!(shares.is_sorted_by(|a, b| a >= b) && shares[0] - shares[shares.len() - 1] <= 1);
    }

    #[test]
    fn the_order_of_objects_never_matters(before in pools(), after in pools(), turns in any::<[u8; 64]>()) {
        let mut seed = settled(before);
        seed.patch_all("Worker", json!({"spec": {"pools": after}}));
        let objects = seed.0.objects();
        let mut shuffled: Vec<_> = items(&objects).iter().zip(turns.into_iter().cycle()).collect();
        shuffled.sort_by_key(|(_, turn)| *turn);
        let shuffled = shuffled.into_iter().map(|(object, _)| object.clone()).collect();
        prop_assert_eq!(whole_plan(shuffled, NOW), whole_plan(objects, NOW));
    }

    #[test]
    fn a_settled_world_gives_nothing_but_bookkeeping(pools in pools()) {
        let plan = whole_plan(settled(pools).0.objects(), "2027-02-01T00:00:00Z");
        let [step] = items(&plan["steps"]) else { panic!("{plan}") };
        prop_assert!(step["waiting"].is_null() && step["failure"].is_null());
        prop_assert!(items(&step["actions"]).iter().all(|action| action["bookkeeping"] == true));
    }

    #[test]
    fn unknown_fields_survive(pools in pools(), key in "x[a-z]{1,8}", value in "[ -~]{1,12}") {
        let mut seed = settled(pools.clone());
        let unknown = json!({&key: {"kept": value}});
        let spec = patched(json!({"template": {"spec": unknown}, "strategy": unknown}), unknown.clone());
        seed.patch_all("MachineDeployment", json!({"spec": spec}));
        let edit = |pool| patched(pool, json!({"nodeAgentSecretName": "key-2", "taints": [{"key": "a", "effect": "NoSchedule"}]}));
        seed.patch_all("Worker", json!({"spec": {"pools": pools.into_iter().map(edit).collect::<Value>()}, "status": unknown}));
        let before = seed.all("MachineDeployment");
        seed.settle();
        for (old, new) in before.iter().zip(seed.all("MachineDeployment")) {
            let spec = &new["spec"];
            prop_assert_ne!(&old["spec"], spec);
            prop_assert_eq!([&spec[&key], &spec["strategy"][&key], &spec["template"]["spec"][&key]], [&unknown[&key]; 3]);
        }
        prop_assert_eq!(&seed.all("Worker")[0]["status"][&key], &unknown[&key]);
    }

    #[test]
    fn a_crash_after_any_write_loses_nothing(before in pools(), after in pools(), written in 0..8usize) {
        let mut seed = settled(before);
        seed.patch_all("Worker", json!({"spec": {"pools": after}}));
        let mut crashed = Seed(seed.0.clone());
        for action in items(&seed.plan()["actions"]).iter().take(written) {
            crashed.0.apply_action(action, &json!(NOW)).unwrap();
        }
        seed.settle();
        crashed.settle();
        prop_assert_eq!(crashed.all("MachineDeployment"), seed.all("MachineDeployment"));
    }
}
