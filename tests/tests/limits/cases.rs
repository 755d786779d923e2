//! A request just past each limit.

use std::io::Write;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::write::GzEncoder;
use reckon_core::kube::Time;
use reckon_core::limits;
use reckon_tests::world::patched;
use serde_json::{Value, json};

pub const NOW: &str = "2027-01-05T21:00:00Z";

pub struct Case {
    pub limit: &'static str,
    pub value: usize,
    pub op: &'static str,
    /// Given one more than the limit.
    pub request: fn(usize) -> String,
    pub outcome: Outcome,
}

#[derive(Clone, Copy)]
pub enum Outcome {
    /// `LimitExceeded`, with a message that gives the limit.
    Error,
    /// The same as the failure of the last step.
    StepFailure,
    /// The failure `InvalidJqSelector`, with such a message.
    InvalidJq,
    /// The pod is spared, with a warning that holds this.
    Spared(&'static str),
}

macro_rules! cases {
    ($($limit:ident, $op:literal, $outcome:expr, $request:expr;)*) => {{
        use Outcome::*;
        &[$(Case {
            limit: stringify!($limit),
            value: limits::$limit as usize,
            op: $op,
            request: |past| written($request, past),
            outcome: $outcome,
        }),*]
    }};
}

fn written<T: ToString>(request: fn(usize) -> T, past: usize) -> String {
    request(past).to_string()
}

pub const CASES: &[Case] = cases! {
    REQUEST_BYTES, "plan", Error, |bytes| format!("\"{}\"", "a".repeat(bytes - 2));
    NESTING, "plan", Error, |levels| nested("[", "", "]", levels);
    LIST_ELEMENTS, "hpa.simulate", Error, |elements| simulation(&list("0", elements));
    OBJECTS, "plan", Error, |objects| format!(r#"{{"now": "{NOW}", "objects": {}}}"#, list("{}", objects));
    PASSES, "plan", StepFailure, suspended_runs;

    ZONES, "worker.distribute", Error, |zones| json!({"value": 1, "zoneCount": zones});
    MACHINE_STATE_BYTES, "worker.reconcile", Error, machine_state;

    ROLLED_MACHINES, "worker.rollout", Error, |machines| json!({"replicas": machines, "joinTime": "5m", "drainTime": "10m"});
    MAINTENANCE_STEPS, "worker.maintain", Error, maintenance;

    REVIEWED_VALUES, "admission.review", Error, |values| shoot_review(json!({"extensions": vec![0; values]}));
    REVIEWED_POOLS, "admission.review", Error, |pools| shoot_review(json!({"provider": workers(pools)}));
    REVIEWED_COPIES, "admission.review", Error, |bytes| {
        shoot_review(json!({"provider": workers(1000), "kubernetes": {"padding": "x".repeat(bytes / 1000)}}))
    };

    RUNS, "upgrade.nextRuns", Error, |runs| json!({"cron": "@daily", "after": NOW, "count": runs});
    CALENDAR_DAYS, "upgrade.calendar", Error, |days| calendar(Vec::new(), days * 24 * 60);
    CALENDAR_WINDOWS, "upgrade.calendar", Error, |windows| calendar(vec![every_minute()], windows + 1);
    // Each run looks at every window three times.
    CALENDAR_STEPS, "upgrade.calendar", Error, |steps| {
        let spec = json!({"configSelector": {}, "jobSelector": {}});
        let windows = (0..2000).map(|number| appuio("UpgradeSuspensionWindow", &format!("w{number}"), spec.clone()));
        calendar(windows.chain([every_minute()]).collect(), steps / (3 * 2000) + 2)
    };
    GENERATED_BYTES, "upgrade.reconcileClusterVersion", Error, previews;
    GENERATED_BYTES, "upgrade.reconcileJob", Error, |bytes| hooks(1, bytes / ENVIRONMENT_BYTES);
    HOOK_JOBS_BYTES, "upgrade.reconcileJob", Error, |bytes| hooks(bytes / ENVIRONMENT_BYTES, 1);

    JQ_BYTES, "upgrade.reconcileForceDrain", InvalidJq, |bytes| drain(&format!("{:bytes$}", "true"), json!(0));
    JQ_NESTING, "upgrade.reconcileForceDrain", InvalidJq, |levels| drain(&nested("(", "true", ")", levels), json!(0));
    JQ_OPERATORS, "upgrade.reconcileForceDrain", InvalidJq, |commas| drain(&nested(".,", "true", "", commas), json!(0));
    JQ_PIPES, "upgrade.reconcileForceDrain", InvalidJq, |pipes| drain(&nested(".|", "true", "", pipes), json!(0));
    JQ_VALUE_NESTING, "upgrade.reconcileForceDrain", Spared("nested too deeply"), |levels| {
        drain("true", (1..levels).fold(json!(0), |inner, _| json!([inner])))
    };
    JQ_STEPS, "upgrade.reconcileForceDrain", Spared("too many steps"), |steps| {
        drain("[.data[]] != null", json!(vec![0; steps]))
    };

    SAMPLES, "hpa.simulate", Error, |samples| simulation(&list("0", samples));
    // No pod ever arrives, so the nth sample looks at n orders.
    SIMULATION_STEPS, "hpa.simulate", Error, |steps| {
        simulation(&json!(Vec::from_iter(1..=(2 * steps).isqrt() + 1)).to_string())
    };
    REPLICAS, "hpa.recommend", Error, |replicas| json!({
        "usage": one_sample(60), "lag": "1m", "podCpu": 1, "maxReplicas": replicas, "now": NOW,
        "settings": {"window": "1m"},
    });
    AUTOSCALER_RULES, "hpa.replay", Error, |metrics| replay(json!({"metrics": vec![json!({}); metrics]}), 15);
    AUTOSCALER_RULES, "hpa.replay", Error, |policies| {
        replay(json!({"behavior": {"scaleUp": {"policies": vec![json!({"type": "Pods"}); policies]}}}), 15)
    };
    REPLAY_PASSES, "hpa.replay", Error, |passes| replay(json!({}), passes * 15);
    REPLAY_READINGS, "hpa.replay", Error, |readings| {
        let mut request = replay(json!({"metrics": vec![json!({}); 100]}), readings.div_ceil(100) * 15);
        request["objects"][1]["spec"] = json!({"template": {"spec": {"containers": [{"resources": {"limits": {"cpu": 1}}}]}}});
        request
    };
};

pub fn list(item: &str, length: usize) -> String {
    format!("[{}{item}]", format!("{item},").repeat(length - 1))
}

fn nested(open: &str, inside: &str, close: &str, levels: usize) -> String {
    format!("{}{inside}{}", open.repeat(levels), close.repeat(levels))
}

fn minutes_from_now(minutes: i64) -> Time {
    Time::from_unix(NOW.parse::<Time>().unwrap().unix() + 60 * minutes)
}

fn object(api_version: &str, kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"namespace": "default", "name": name}, "spec": spec})
}

fn cluster_wide(api_version: &str, kind: &str, name: &str, spec: Value) -> Value {
    patched(object(api_version, kind, name, spec), json!({"metadata": {"namespace": null}}))
}

fn appuio(kind: &str, name: &str, spec: Value) -> Value {
    object("managedupgrade.appuio.io/v1beta1", kind, name, spec)
}

fn maintenance(steps: usize) -> String {
    let (pools, versions) = (list("{}", steps.isqrt() + 1), list(r#"{"version": "1"}"#, steps.isqrt() + 1));
    let shoot = format!(r#"{{"spec": {{"cloudProfileName": "big", "provider": {{"workers": {pools}}}}}}}"#);
    let profile = format!(r#"{{"metadata": {{"name": "big"}}, "spec": {{"kubernetes": {{"versions": {versions}}}}}}}"#);
    format!(r#"{{"now": "{NOW}", "shoot": {shoot}, "cloudProfile": {profile}}}"#)
}

fn cluster_version() -> Value {
    cluster_wide("config.openshift.io/v1", "ClusterVersion", "version", json!({}))
}

/// Over the first object.
fn pass(objects: Vec<Value>) -> Value {
    json!({"target": {"namespace": "default", "name": objects[0]["metadata"]["name"]}, "now": NOW, "objects": objects})
}

fn every_minute() -> Value {
    appuio("UpgradeConfig", "often", json!({"schedule": {"cron": "* * * * *"}}))
}

/// A suspended config passes over one run in each pass.
fn suspended_runs(runs: usize) -> Value {
    let overdue = json!({
        "metadata": {"creationTimestamp": minutes_from_now(-(runs as i64))},
        "spec": {"schedule": {"suspend": true}, "maxSchedulingDelay": "1000h"},
    });
    json!({"now": NOW, "objects": [patched(every_minute(), overdue), cluster_version()]})
}

fn machine_state(bytes: usize) -> Value {
    let gzipped = |bytes| {
        let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
        gzip.write_all(&vec![b' '; bytes]).and_then(|()| gzip.finish()).unwrap()
    };
    let state = BASE64_STANDARD.encode([gzipped(1 << 20).repeat(bytes >> 20), gzipped(bytes % (1 << 20))].concat());
    let restoring = json!({
        "metadata": {"annotations": {"gardener.cloud/operation": "restore"}},
        "status": {"state": {"state": state}},
    });
    let gardener = "extensions.gardener.cloud/v1alpha1";
    let shoot = json!({"spec": {"kubernetes": {"version": "1.33.5"}}});
    pass(vec![
        patched(object(gardener, "Worker", "prod", json!({"type": "local", "region": "local"})), restoring),
        cluster_wide(gardener, "Cluster", "default", json!({"shoot": shoot, "cloudProfile": {}})),
    ])
}

fn workers(count: usize) -> Value {
    json!({"workers": vec![json!({}); count]})
}

fn shoot_review(spec: Value) -> Value {
    let kind = json!({"group": "core.gardener.cloud", "kind": "Shoot"});
    let shoot = object("core.gardener.cloud/v1beta1", "Shoot", "prod", spec);
    json!({"request": {"operation": "CREATE", "kind": kind, "object": shoot}})
}

fn calendar(objects: Vec<Value>, minutes: usize) -> Value {
    json!({"objects": objects, "from": NOW, "until": minutes_from_now(minutes as i64)})
}

fn previews(bytes: usize) -> Value {
    let spec = json!({"template": {"spec": {"channel": "x".repeat(bytes / 1000)}}, "overlays": vec![json!({}); 1000]});
    pass(vec![appuio("ClusterVersion", "version", spec), cluster_version()])
}

const ENVIRONMENT_BYTES: usize = 1 << 18;

/// The job's annotation is in the environment twice, and the rest is little.
fn hooks(count: usize, containers: usize) -> Value {
    let annotated = json!({"metadata": {"annotations": {"padding": "x".repeat(ENVIRONMENT_BYTES / 2)}}});
    let template = json!({"spec": {"template": {"spec": {"containers": vec![json!({}); containers]}}}});
    let hook =
        |number| appuio("UpgradeJobHook", &format!("h{number}"), json!({"events": ["Create"], "template": template}));
    let job = patched(appuio("UpgradeJob", "weekly", json!({})), annotated);
    pass([job].into_iter().chain((0..count).map(hook)).collect())
}

/// `data` is a member of the only pod.
fn drain(program: &str, data: Value) -> Value {
    let draining = json!({"metadata": {"annotations": {"machineconfiguration.openshift.io/desiredDrain": "drain"}}});
    pass(vec![
        appuio("NodeForceDrain", "all", json!({"podJQSelector": program})),
        patched(cluster_wide("v1", "Node", "node", json!({})), draining),
        patched(object("v1", "Pod", "pod", json!({"nodeName": "node"})), json!({"data": data})),
    ])
}

fn one_sample(seconds: usize) -> Value {
    json!({"start": NOW, "step": format!("{seconds}s"), "values": [1]})
}

fn simulation(values: &str) -> String {
    let usage = format!(r#"{{"start": "{NOW}", "step": "1s", "values": {values}}}"#);
    format!(r#"{{"usage": {usage}, "lag": "1000h", "podCpu": 1, "min": 1, "max": 100000, "target": 91}}"#)
}

fn replay(spec: Value, seconds: usize) -> Value {
    let target = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"});
    let spec = patched(spec, json!({"scaleTargetRef": target, "maxReplicas": 10}));
    let request = pass(vec![
        object("autoscaling/v2", "HorizontalPodAutoscaler", "web", spec),
        object("apps/v1", "Deployment", "web", json!({})),
    ]);
    patched(request, json!({"now": null, "usage": one_sample(seconds), "lag": "1m"}))
}

/// The plan of as many Workers as fit in a request, and their number.
pub fn largest_seed() -> (String, usize) {
    let request: Value = serde_json::from_str(include_str!("../../install/request.json")).unwrap();
    let objects = request["objects"].to_string();
    let shoot = |number: usize| objects[1..objects.len() - 1].replace("shop--prod", &format!("{number:010}"));
    let workers = (limits::REQUEST_BYTES - 100) / (shoot(0).len() + 1);
    let shoots: Vec<_> = (0..workers).map(shoot).collect();
    (format!(r#"{{"now":"{NOW}","objects":[{}]}}"#, shoots.join(",")), workers)
}
