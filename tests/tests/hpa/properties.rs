//! What holds for any usage and any ladder. That the search equals the plain one is tested beside it, in the core.

use proptest::prelude::*;
use proptest::sample::select;
use reckon_core::hpa::{RecommendRequest, Search, Series, SimulateRequest, recommend, simulate};
use reckon_core::kube::{Duration, Time};
use reckon_tests::case::native;
use reckon_tests::world::{World, items, text};
use serde_json::json;

use crate::cluster::{Cluster, HOUR, policy};

fn extreme_integer() -> impl Strategy<Value = i64> {
    select(&[i64::MIN, -1, 0, 1, 7, 100, i64::MAX][..])
}

proptest! {
    #![proptest_config(reckon_tests::seeded(64))]

    #[test]
    fn a_recommendation_never_breaches_and_the_exact_one_saves_no_less(
        values in prop::collection::vec(prop::option::weighted(0.8, 1.0..6.0), 20..60),
        lag in 0..200i64,
        pod_cpu in select(&[0.3, 1.0, 1.2][..]),
    ) {
        let usage = Series::new(Time::from_unix(0), Duration::from_secs(30), values);
        let mut request = RecommendRequest::new(usage, Duration::from_secs(lag), pod_cpu, 40, Time::from_unix(1800));
        request.settings.window = Duration::from_secs(1800);
        let [ottoscalr, exact] = [Search::Ottoscalr, Search::Exact].map(|search| {
            request.settings.search = search;
            let config = recommend(&request).unwrap();
            simulate(&SimulateRequest::new(request.usage.clone(), request.lag, pod_cpu, config.min, 40, config.target)).unwrap()
        });
        prop_assert_eq!((ottoscalr.breaches, exact.breaches), (0, 0));
        prop_assert!(exact.savings_percent >= ottoscalr.savings_percent);
    }

    #[test]
    fn extreme_numbers_get_a_finite_answer_or_a_refusal(
        values in prop::collection::vec(select(&[None, Some(0.0), Some(5e-324), Some(1.0), Some(-1e60), Some(1e60)][..]), 1..9),
        [pod_cpu, red_line] in prop::array::uniform2(select(&[1e-60, 1.0, 1e60][..])),
        [min, max] in prop::array::uniform2(extreme_integer()),
        [step, lag] in prop::array::uniform2(select(&["1s", "2562047h"][..])),
        now in select(&["0001-01-01T00:00:00Z", "9999-01-01T00:00:00Z"][..]),
    ) {
        let usage = json!({"start": now, "step": step, "values": values});
        let settings = json!({"redLine": red_line, "window": "2562047h", "minCoveragePercent": 0});
        let simulated = native("hpa.simulate", &json!({"usage": usage, "lag": lag, "podCpu": pod_cpu,
            "min": min, "max": max, "target": 50, "settings": settings}));
        let recommended = native("hpa.recommend", &json!({"usage": usage, "lag": lag, "podCpu": pod_cpu,
            "maxReplicas": max, "now": now, "settings": settings}));
        for response in [simulated, recommended] {
            // JSON has null where a float is not finite.
            prop_assert!(!response.to_string().contains("null") && response["error"]["code"] != "Internal", "{}", response);
        }
    }

    #[test]
    fn a_run_climbs_at_most_one_rung_and_never_past_the_default_or_after_a_breach(
        rungs in prop::collection::vec((prop_oneof![Just(100), extreme_integer()], 1..70i64), 1..6),
        default in 1..8usize,
        runs in prop::collection::vec((1..5i64, prop::bool::weighted(0.2)), 1..10),
    ) {
        let mut cluster = Cluster::new("hpa/v2");
        cluster.world.0.retain(|key, _| key[1] != "Policy");
        for (risk, (cut, target)) in [(100, 1)].into_iter().chain(rungs).enumerate() {
            let mut policy = policy(&risk.to_string(), risk as i64, cut, target);
            policy["spec"]["isDefault"] = json!(risk == default);
            cluster.world.0.extend(World::of([&policy]).0);
        }
        cluster.pass("hpa.reconcileRegistration", json!({}));
        let mut rung = 0;
        for (hours, has_breached) in runs {
            cluster.clock += hours * HOUR;
            prop_assert!(cluster.run(has_breached).get("failure").is_none());
            let next: usize = text(&cluster.find("PolicyRecommendation").unwrap()["spec"]["policy"]).parse().unwrap();
            let highest = if has_breached && rung > 0 { rung - 1 } else { default.min(rung + 1) };
            prop_assert!(next <= highest, "from {} to {}", rung, next);
            rung = next;
        }
    }

    #[test]
    fn enforcement_loses_nothing_to_a_crash(
        autoscaler in select(&["hpa/v1", "hpa/v2", "keda"][..]),
        min in 0..30,
        consent in select(&["true", "false"][..]),
        done in 0..3usize,
    ) {
        let mut whole = Cluster::enforced(autoscaler);
        whole.change("PolicyRecommendation", "cart", json!({"spec": {"currentHPAConfig": {"min": min}}}));
        whole.change("Deployment", "cart", json!({"metadata": {"annotations": {"ottoscalr.io/enable-hpa-enforcement": consent}}}));
        let mut crashed = whole.clone();
        let plan = whole.pass("hpa.reconcileEnforcement", json!({}));
        for action in items(&plan["actions"]).iter().take(done) {
            crashed.world.apply_action(action, &whole.now()).unwrap();
        }
        crashed.pass("hpa.reconcileEnforcement", json!({}));
        prop_assert_eq!(crashed.world, whole.world);
    }
}
