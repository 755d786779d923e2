//! `hpa.replay` against a cluster that is played second by second, with real objects and a call of `hpa.decide` a pass.

use proptest::prelude::*;
use proptest::{collection, option};
use serde_json::{Value, json};

use super::fixtures::*;

#[derive(Debug)]
struct Scenario {
    spec: Value,
    settings: Value,
    /// Millicores, as are `limit` and `usage`.
    request: u32,
    limit: Option<u32>,
    usage: Vec<Option<u32>>,
    step: i64,
    lag: i64,
    replicas: usize,
}

#[derive(Debug, Default, PartialEq)]
struct Outcome {
    replicas: Vec<usize>,
    pod_seconds: usize,
    seconds_short: usize,
    seconds_at_max: usize,
    seconds_unknown: usize,
    direction_changes: usize,
}

impl Scenario {
    fn pod_spec(&self) -> Value {
        pod_spec(Some(&format!("{}m", self.request)), self.limit.map(|limit| format!("{limit}m")).as_deref())
    }

    fn replayed(&self) -> Outcome {
        let request = json!({
            "target": web(),
            "objects": [autoscaler(self.spec.clone()), deployment(1, &self.pod_spec())],
            "usage": series(self.step, self.usage.iter().map(|sample| sample.map(|milli| f64::from(milli) / 1000.0))),
            "lag": format!("{}s", self.lag),
            "replicas": self.replicas,
            "timeline": true,
            "settings": self.settings,
        });
        let replay = result("hpa.replay", &request);
        let scaled = |field: &str, factor: f64| (replay[field].as_f64().unwrap() * factor).round() as usize;
        Outcome {
            replicas: serde_json::from_value(replay["timeline"]["replicas"].clone()).unwrap(),
            pod_seconds: scaled("podHours", 3600.0),
            seconds_short: scaled("minutesShort", 60.0),
            seconds_at_max: scaled("minutesAtMax", 60.0),
            seconds_unknown: scaled("minutesUnknown", 60.0),
            direction_changes: scaled("directionChanges", 1.0),
        }
    }

    fn decided(&self) -> Outcome {
        let (mut outcome, mut history, mut moves) = (Outcome::default(), json!({}), Vec::new());
        let mut ready_at = vec![0; self.replicas];
        for now in 0..self.step * self.usage.len() as i64 {
            let sample = self.usage[(now / self.step) as usize];
            if now % 15 == 0 {
                let objects = self.objects(&ready_at, now, sample);
                let request = json!({"target": web(), "now": at(now), "objects": objects, "history": history, "settings": self.settings});
                let mut decision = result("hpa.decide", &request);
                let desired = decision["desiredReplicas"].as_u64().unwrap() as usize;
                moves.extend(Some(desired.cmp(&ready_at.len())).filter(|direction| direction.is_ne()));
                ready_at.resize(desired, now + self.lag);
                history = decision["history"].take();
            }
            let capacity = ready_count(&ready_at, now) * self.limit.unwrap_or(self.request);
            outcome.pod_seconds += ready_at.len();
            outcome.seconds_short += usize::from(sample.is_some_and(|usage| usage > capacity));
            outcome.seconds_at_max += usize::from(self.spec["maxReplicas"] == ready_at.len());
            outcome.seconds_unknown += usize::from(sample.is_none());
            outcome.replicas.extend(((now + 1) % self.step == 0).then_some(ready_at.len()));
        }
        Outcome { direction_changes: moves.windows(2).filter(|pair| pair[0] != pair[1]).count(), ..outcome }
    }

    fn objects(&self, ready_at: &[i64], now: i64, sample: Option<u32>) -> Vec<Value> {
        let spec = self.pod_spec();
        let share = sample
            .map(|usage| u64::from(usage) * 1_000_000)
            .map(|nano| nano.div_ceil(ready_count(ready_at, now).into()));
        let throttled = share.map(|nano| self.limit.map_or(nano, |limit| nano.min(u64::from(limit) * 1_000_000)));
        let mut objects = vec![autoscaler(self.spec.clone()), deployment(ready_at.len(), &spec)];
        for (index, due) in ready_at.iter().enumerate() {
            objects.push(pod(index, &spec, *due <= now));
            objects.extend(throttled.filter(|_| *due <= now).map(|nano| pod_metrics(index, &format!("{nano}n"))));
        }
        objects
    }
}

fn ready_count(ready_at: &[i64], now: i64) -> u32 {
    ready_at.iter().filter(|due| **due <= now).count() as u32
}

fn scaling_rules() -> impl Strategy<Value = Value> {
    let policy = prop_oneof![(Just("Pods"), 1..5, 1..120), (Just("Percent"), 1..150, 1..120)]
        .prop_map(|(r#type, value, period)| json!({"type": r#type, "value": value, "periodSeconds": period}));
    let select = prop_oneof![4 => Just("Max"), 4 => Just("Min"), 1 => Just("Disabled")];
    let window = prop_oneof![0..100, Just(30), Just(0)];
    (option::of(window), select, option::of(collection::vec(policy, 1..3)), option::of(0..300)).prop_map(
        |(window, select, policies, tolerance)| {
            let tolerance = tolerance.map(|milli| format!("{milli}m"));
            json!({"stabilizationWindowSeconds": window, "selectPolicy": select, "policies": policies, "tolerance": tolerance})
        },
    )
}

fn metric() -> impl Strategy<Value = Value> {
    let average = |milli| json!({"type": "Resource", "resource": {"name": "cpu", "target": {"averageValue": format!("{milli}m")}}});
    prop_oneof![3 => (20..160).prop_map(cpu), 1 => (200..900).prop_map(average)]
}

prop_compose! {
    fn scenario()(
        (min, extra, above) in (1..4usize, 0..12usize, 0..12usize),
        metrics in collection::vec(metric(), 1..3),
        behavior in option::weighted(0.7, (scaling_rules(), scaling_rules())),
        (down_window, gate) in (prop_oneof![0..120, Just(45)], any::<bool>()),
        (request, headroom) in (200..1200u32, option::of(0..1500u32)),
        first in 0..6000u32,
        rest in collection::vec(option::weighted(0.85, 0..6000u32), 4..16),
        step in prop_oneof![Just(15), Just(30), 4..50i64],
        lag in prop_oneof![Just(0), Just(30), 1..100i64],
    ) -> Scenario {
        let behavior = behavior.map(|(up, down)| json!({"scaleUp": up, "scaleDown": down}));
        Scenario {
            spec: json!({"minReplicas": min, "maxReplicas": min + extra, "metrics": metrics, "behavior": behavior}),
            settings: json!({"downscaleStabilization": format!("{down_window}s"), "featureGates": {"HPAConfigurableTolerance": gate}}),
            request,
            limit: headroom.map(|headroom| request + headroom),
            usage: [Some(first)].into_iter().chain(rest).collect(),
            step,
            lag,
            replicas: min + above.min(extra),
        }
    }
}

proptest! {
    #![proptest_config(reckon_tests::seeded(96))]

    #[test]
    fn a_replay_is_one_decision_after_another(scenario in scenario()) {
        prop_assert_eq!(scenario.replayed(), scenario.decided());
    }
}
