//! The quick replay against the plain one, and the search against trying everything.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use proptest::{collection, option};
use serde_json::{Value, json};

use super::search::Search;
use super::space::WORK;
use super::trial::Trials;
use super::*;
use crate::kube::Json;

const DAY: usize = 2880;

fn seeded(cases: u32) -> ProptestConfig {
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { ProptestConfig::default().cases } else { cases };
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(16), failure_persistence: None, ..ProptestConfig::default() }
}

fn series(step: usize, values: impl IntoIterator<Item = Option<f64>>) -> Value {
    json!({"start": "2027-01-04T00:00:00Z", "step": format!("{step}s"), "values": Vec::from_iter(values)})
}

/// For a Deployment with these containers, and an HPA with this spec. `rest` has the usage and the budget.
fn request(containers: &Value, mut spec: Value, mut rest: Value) -> TuneRequest {
    let metadata = json!({"namespace": "shop", "name": "web"});
    spec["scaleTargetRef"] = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"});
    rest["objects"] = json!([
        {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata,
            "spec": {"template": {"spec": {"containers": containers}}}},
        {"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler", "metadata": metadata, "spec": spec},
    ]);
    rest["target"] = metadata;
    rest["settings"]["minCoveragePercent"] = 0.into();
    Json::from_value(&rest).unwrap().decode().unwrap()
}

fn container(name: &str, request: u32, limit: Option<u32>) -> Value {
    let requests = json!({"cpu": format!("{request}m"), "memory": "1000"});
    json!({"name": name, "resources": {"requests": requests, "limits": {"cpu": limit.map(|it| format!("{it}m"))}}})
}

fn with_space<T>(request: &TuneRequest, work: impl FnOnce(&Space<'_>, &Trials<'_>) -> T) -> T {
    let open = |case: &Case<'_>, _| {
        let space = Space::new(case, &request.settings)?;
        space.on(case.stage, |trials| work(&space, trials))
    };
    Case::open(&request.clone().without_budget(), open).unwrap()
}

/// Pod-seconds, and minutes short and over the red line.
fn plainly(case: &Case<'_>, Candidate { min, target }: Candidate) -> (i64, [f64; 2]) {
    let replay = case.replay(case.stage, Config { min, max: case.max, target }).unwrap();
    ((replay.pod_hours * 3600.0).round() as i64, [replay.minutes_short, replay.minutes_over_red_line])
}

fn direction() -> impl Strategy<Value = Value> {
    let policy = prop_oneof![(Just("Pods"), 1..5, 1..200), (Just("Percent"), 5..150, 1..200)]
        .prop_map(|(r#type, value, period)| json!({"type": r#type, "value": value, "periodSeconds": period}));
    let select = prop_oneof![6 => Just("Max"), 3 => Just("Min"), 1 => Just("Disabled")];
    let parts = (option::of(prop_oneof![0..400, Just(0), Just(15)]), select, option::of(collection::vec(policy, 1..3)));
    (parts, option::weighted(0.3, 0..300)).prop_map(|((window, select, policies), tolerance)| {
        let tolerance = tolerance.map(|milli| format!("{milli}m"));
        json!({"stabilizationWindowSeconds": window, "selectPolicy": select, "policies": policies,
            "tolerance": tolerance})
    })
}

/// Plateaus, ramps and gaps, with noise, of up to about `most`.
fn load(most: f64, pieces: usize) -> impl Strategy<Value = Vec<Option<f64>>> {
    let noise = prop_oneof![Just(0.0), Just(0.03), Just(0.2)];
    let piece = (
        option::weighted(0.92, 0.0..most),
        prop_oneof![Just(0.0), -0.02..0.02],
        noise,
        collection::vec(-1.0..1.0, 1..60),
    );
    let drawn = |(level, slope, noise, jitter): (Option<f64>, f64, f64, Vec<f64>)| {
        let sample = move |(jitter, step): (f64, i32)| {
            level.map(|level| {
                (level * (1.0 + slope * f64::from(step) + noise * jitter) * 1000.0).round().max(0.0) / 1000.0
            })
        };
        jitter.into_iter().zip(0..).map(sample)
    };
    collection::vec(piece, 2..=pieces)
        .prop_map(move |pieces| [Some(most / 4.0)].into_iter().chain(pieces.into_iter().flat_map(drawn)).collect())
}

fn other_metric() -> impl Strategy<Value = Value> {
    let external = |target| json!({"type": "External", "external": {"metric": {"name": "queue"}, "target": target}});
    prop_oneof![
        Just(external(json!({"type": "AverageValue", "averageValue": "1000"}))),
        Just(external(json!({"type": "Value", "value": "6000"}))),
        Just(json!({"type": "Resource", "resource": {"name": "memory", "target": {"averageUtilization": 70}}})),
        Just(json!({"type": "ContainerResource",
                "containerResource": {"name": "cpu", "container": "app", "target": {"averageUtilization": 90}}})),
    ]
}

prop_compose! {
    fn scenario(max: i32, pieces: usize)(
        max in 4..=max,
        usage in load(f64::from(max) * 0.6, pieces),
        (cpu, headroom) in (400..1200u32, option::weighted(0.8, 0..600u32)),
        sidecar in option::weighted(0.3, (option::of(50..400u32), load(1.5, pieces))),
        other in option::weighted(0.3, (other_metric(), load(8000.0, pieces))),
        behavior in option::weighted(0.6, (direction(), direction())),
        step in prop_oneof![Just(30), Just(60), 4..100usize],
        lag in prop_oneof![Just(0), Just(120), 1..200],
        budget in prop_oneof![(0..900).prop_map(|it| (Some(it), None)), (0..1800).prop_map(|it| (None, Some(it))),
            Just((Some(60), Some(900)))],
    ) -> TuneRequest {
        let mut containers = vec![container("app", cpu, headroom.map(|headroom| cpu + headroom))];
        let (mut metrics, mut given) = (Vec::new(), Vec::new());
        if let Some((limit, own)) = sidecar {
            containers.push(container("proxy", 50, limit));
            given.push(json!({"metric": "cpu", "container": "proxy", "series": series(step, own)}));
        }
        if let Some((metric, own)) = other {
            let cpu = json!({"type": "Resource", "resource": {"name": "cpu", "target": {"averageUtilization": 50}}});
            metrics.extend([cpu, metric]);
            let own = series(2 * step, own);
            given.extend(["queue", "memory"].map(|name| json!({"metric": name, "series": own})));
        }
        let behavior = behavior.map(|(up, down)| json!({"scaleUp": up, "scaleDown": down}));
        let [short, over] = [budget.0, budget.1].map(|seconds: Option<i32>| seconds.map(|it| format!("{it}s")));
        request(&containers.into(), json!({"maxReplicas": max, "metrics": metrics, "behavior": behavior}), json!({
            "usage": series(step, usage), "metrics": given, "lag": format!("{lag}s"),
            "allowShort": short, "allowOverRedLine": over, "settings": {"minRequiredReplicas": 1},
        }))
    }
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn skipping_the_calm_passes_changes_no_figure(request in scenario(60, 10), picks in collection::vec((0.0..1.0, 0.2..1.0), 3)) {
        with_space(&request, |space, trials| {
            for (min, target) in picks {
                let scaled = |share: f64, most: i32| (share * f64::from(most)) as i32 + 1;
                let candidate = Candidate { min: scaled(min * min, space.case.max), target: scaled(target, *space.targets.end()) };
                let quick = trials.measured(candidate);
                let figures = (quick.pod_seconds, quick.harm.map(minutes));
                assert_eq!(figures, plainly(space.case, candidate), "{candidate:?}");
            }
        });
    }
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn the_answer_is_the_cheapest_of_all_replays_within_the_budget(request in scenario(6, 3)) {
        let allowed = budget_of(&request).unwrap().map(|allowed| allowed.map_or(f64::MAX, minutes));
        let is_within = |harm: [f64; 2]| harm.iter().zip(allowed).all(|(harm, allowed)| *harm <= allowed);
        let cheapest = with_space(&request, |space, _| {
            let all = space.targets.clone().flat_map(|target| (1..=space.case.max).map(move |min| Candidate { min, target }));
            all.map(|it| plainly(space.case, it)).filter(|(_, harm)| is_within(*harm)).map(|(cost, _)| cost).min()
        });
        let Tuning { replay, fallback, .. } = tune(&request).unwrap();
        prop_assert_eq!(fallback.is_none().then(|| (replay.pod_hours * 3600.0).round() as i64), cheapest);
        prop_assert_eq!(fallback.is_none(), is_within([replay.minutes_short, replay.minutes_over_red_line]));
    }
}

/// In shares of the maximum, at 30 seconds, with noise of 3%.
fn long_load(name: &str, days: usize) -> Vec<f64> {
    let mut state = 16u64;
    let mut random = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 11) as f64 / (1u64 << 53) as f64
    };
    let (samples, daily) =
        (days * DAY, |at: usize| (1.0 - (at as f64 / DAY as f64 * std::f64::consts::TAU).cos()) / 2.0);
    let base = |at: usize| match name {
        "batch" if at % 720 < 80 => 0.4,
        "batch" => 0.08,
        "growing" => (0.08 + 0.25 * daily(at)) * (1.0 + at as f64 / samples as f64),
        _ => 0.08 + 0.35 * daily(at) * if at / DAY % 7 < 5 { 1.0 } else { 0.75 },
    };
    let mut load: Vec<_> = (0..samples).map(base).collect();
    for _ in 0..if name == "spiky" { days * 3 / 2 } else { 0 } {
        let (at, length, factor) =
            ((random() * samples as f64) as usize, 4 + (random() * 30.0) as usize, 1.2 + random() * 0.8);
        load.iter_mut().skip(at).take(length).for_each(|share| *share *= factor);
    }
    load.iter_mut()
        .skip(samples * 3 / 4 + 750)
        .take(if name == "one-blip" { 4 } else { 0 })
        .for_each(|share| *share = 0.7);
    load.iter().map(|share| share * (1.0 + 0.06 * (random() + random() + random() - 1.5))).collect()
}

/// The quick replay stands in for the plain one, which would take hours. `RECKON_TUNE_DAYS=28` runs the full size.
#[test]
fn the_search_is_within_a_hundredth_of_trying_everything() {
    let days = std::env::var("RECKON_TUNE_DAYS").ok().map(|days| days.parse().unwrap());
    let (maxima, days) = days.map_or((&[30][..], 1), |days| (&[30, 200, 1000][..], days));
    let loads = ["daily", "spiky", "batch", "growing", "one-blip"];
    for (&max, name, allowed) in
        maxima.iter().flat_map(|max| loads.map(|name| (max, name, if name == "one-blip" { 0 } else { days })))
    {
        let usage = series(30, long_load(name, days).into_iter().map(|share| Some(share * f64::from(max))));
        let rest = json!({"usage": usage, "lag": "2m", "allowShort": format!("{allowed}m")});
        let request = request(&json!([container("app", 1000, Some(1000))]), json!({"maxReplicas": max}), rest);
        let budget = budget_of(&request).unwrap();
        let (found, cheapest) = with_space(&request, |space, trials| {
            let work = WORK * space.case.stage.history.passes() as u64;
            let found = Search::new(trials, 3, space.targets.clone()).thoroughly(budget, work).unwrap().pod_seconds;
            // A minimum costs at least itself throughout.
            let mins = 3..=(found / (days * DAY * 30) as i64) as i32;
            let all = space.targets.clone().flat_map(|target| mins.clone().map(move |min| Candidate { min, target }));
            (found, all.filter_map(|it| trials.within(budget, it)).map(|it| it.pod_seconds).min().unwrap())
        });
        let excess = (found as f64 / cheapest as f64 - 1.0) * 100.0;
        println!("{name}, at most {max}, {allowed} min short: {excess:.2}% above the cheapest");
        assert!(excess <= 1.0, "{name}, at most {max}, {allowed} min short: {excess}%");
    }
}
