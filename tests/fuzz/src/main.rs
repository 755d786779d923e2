//! libFuzzer targets, picked by `RECKON_FUZZ`. They share one program, so that the core is instrumented once.

#![no_main]

use std::sync::LazyLock;
use std::{env, fs, process};

use reckon_core::api;
use reckon_core::hpa::{SumUsageRequest, UsagePiece, sum_usage};
use reckon_core::kube::Duration;
use reckon_input::{Manifests, usage};
use serde_json::{Value, json};

static TARGET: LazyLock<fn(&str)> = LazyLock::new(|| match env::var("RECKON_FUZZ").as_deref() {
    Ok("call") => call,
    Ok("cron") => cron,
    Ok("duration") => duration,
    Ok("jq") => jq,
    Ok("manifests") => manifests,
    Ok("prometheus") => prometheus,
    Ok("quantity") => quantity,
    Ok("shoot") => shoot,
    Ok("usage") => usage_file,
    Ok("version") => version,
    other => panic!("RECKON_FUZZ names no target: {other:?}"),
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(&String::from_utf8_lossy(bytes)));

/// Whatever is asked, the answer is JSON and blames no fault of ours.
fn answer(op: &str, request: &str) -> Value {
    let response: Value = serde_json::from_str(&api::call(op, request.as_bytes())).expect("a response is JSON");
    assert_ne!(response["error"]["code"], "Internal", "{response}");
    response
}

fn ask(op: &str, request: Value) -> Value {
    answer(op, &request.to_string())["result"].take()
}

/// An operation's name, a line break, and its request.
fn call(text: &str) {
    let (op, request) = text.split_once('\n').unwrap_or(("plan", text));
    answer(op, request);
}

/// The expression, the week and the location, one a line.
fn cron(text: &str) {
    const AFTER: &str = "2027-03-27T21:00:00Z";
    let mut lines = text.split('\n');
    let [cron, week, location] = [(); 3].map(|()| lines.next().unwrap_or_default());
    let result = ask(
        "upgrade.nextRuns",
        json!({"cron": cron, "isoWeek": week, "location": location, "after": AFTER, "count": 3}),
    );
    let runs = result["runs"].as_array().into_iter().flatten().map(|run| run.as_str().expect("a time"));
    assert!([AFTER].into_iter().chain(runs).is_sorted_by(|earlier, later| earlier < later), "{result}");
}

fn duration(text: &str) {
    if let Ok(duration) = text.parse::<Duration>() {
        assert_eq!(duration.to_string().parse(), Ok(duration));
    }
}

/// Once to be printed, and once to be computed with.
fn quantity(text: &str) {
    let kubernetes = json!({"version": "1.33", "kubelet": {"kubeReserved": {"memory": text}}});
    ask("worker.nodeAgentKey", json!({"shoot": {"spec": {"kubernetes": kubernetes, "provider": {"workers": [{}]}}}}));
    let worker = |config| {
        let pool = json!({"nodeAgentSecretName": "key", "kubernetesVersion": "1.35", "zones": ["a"], "providerConfig": config});
        json!({"apiVersion": "extensions.gardener.cloud/v1alpha1", "kind": "Worker", "spec": {"type": "gcp", "region": "north", "pools": [pool]}})
    };
    let sized = worker(json!({"nodeTemplate": {"capacity": {"cpu": text}}}));
    ask("worker.impact", json!({"before": worker(Value::Null), "after": sized}));
}

/// A kubelet's and a control plane's, one a line.
fn version(text: &str) {
    let (kubelet, control_plane) = text.split_once('\n').unwrap_or((text, "1.33.0"));
    let deployment = json!({"spec": {"template": {"spec": {"versions": {"kubelet": kubelet}}}}});
    ask("bootstrap.validate", json!({"machineDeployment": deployment, "controlPlaneVersion": control_plane}));
}

/// The program meets one pod on a node that has been draining for too long.
fn jq(program: &str) {
    let drain = json!({
        "apiVersion": "managedupgrade.appuio.io/v1beta1", "kind": "NodeForceDrain", "metadata": {"namespace": "a", "name": "a"},
        "spec": {"nodeDrainGracePeriod": "1m", "podJQSelector": program},
        "status": {"lastObservedNodeDrain": [{"nodeName": "a", "drainID": "old", "observedTime": "2027-01-05T20:00:00Z"}]},
    });
    let annotations = json!({
        "machineconfiguration.openshift.io/desiredDrain": "drain-new",
        "machineconfiguration.openshift.io/lastAppliedDrain": "old",
    });
    let node = json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "a", "annotations": annotations}});
    let pod = json!({
        "apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": "a", "name": "é-0", "labels": {"app": "web"}},
        "spec": {"nodeName": "a", "priority": 7, "containers": [{"name": "web", "args": ["-v", "1.5"]}, {"name": "log"}]},
    });
    let request = json!({"target": {"namespace": "a", "name": "a"}, "now": "2027-01-05T21:00:00Z", "objects": [drain, node, pod]});
    let plan = ask("upgrade.reconcileForceDrain", request);
    assert!(program != "true" || plan.to_string().contains(r#""verb":"delete""#), "the program is not reached: {plan}");
}

fn usage_file(text: &str) {
    if let Ok(file) = usage::parse(text, &usage::Locale::default()) {
        let pieces =
            file.series.into_iter().zip(0..).map(|(series, part)| UsagePiece::new(part, "usage", series.points));
        drop(sum_usage(&SumUsageRequest::new(pieces.collect())));
    }
}

/// YAML or JSON, as a file. Each object that is read has a line, and so has each of its fields.
fn manifests(text: &str) {
    let path = env::temp_dir().join(format!("reckon-fuzz-{}.yaml", process::id()));
    fs::write(&path, text).expect("a temporary file");
    let read = Manifests::read(std::slice::from_ref(&path));
    fs::remove_file(&path).expect("the temporary file");
    for (manifests, position) in read.iter().flat_map(|all| (0..all.objects.len()).map(move |position| (all, position)))
    {
        let place = manifests.place(position, "spec.pools[0].name");
        assert!(
            place.rsplit(':').next().is_some_and(|line| line.parse::<usize>().is_ok_and(|line| line > 0)),
            "{place}"
        );
    }
}

fn prometheus(text: &str) {
    ask("hpa.readPrometheus", json!({"text": text}));
}

/// An image's `kubeletVersionConstraint`, and the beginning and end of a Shoot's `timeWindow`, one a line.
fn shoot(text: &str) {
    let mut lines = text.split('\n');
    let [constraint, begin, end] = [(); 3].map(|()| lines.next().unwrap_or_default());
    let image = |version| json!({"version": version, "kubeletVersionConstraint": constraint});
    let profile = json!({
        "apiVersion": "core.gardener.cloud/v1beta1", "kind": "CloudProfile", "metadata": {"name": "a"},
        "spec": {
            "kubernetes": {"versions": [{"version": "1.33.5"}]}, "machineTypes": [{"name": "a"}],
            "machineImages": [{"name": "a", "versions": [image("1.0.0"), image("1.1.0")]}],
        },
    });
    let machine = json!({"type": "a", "image": {"name": "a", "version": "1.0.0"}});
    let shoot = json!({
        "apiVersion": "core.gardener.cloud/v1beta1", "kind": "Shoot", "metadata": {"namespace": "garden-a", "name": "a"},
        "spec": {
            "cloudProfile": {"name": "a"}, "region": "a", "kubernetes": {"version": "1.33.5"},
            "maintenance": {"timeWindow": {"begin": begin, "end": end}, "autoUpdate": {"machineImageVersion": true}},
            "provider": {"type": "local", "workers": [{"name": "a", "machine": machine, "minimum": 1, "maximum": 1, "zones": ["a"]}]},
        },
    });
    let request = json!({"objects": [profile, shoot], "from": "2027-01-05T00:00:00Z", "until": "2027-01-08T00:00:00Z"});
    let calendar = ask("worker.calendar", request);
    assert!(
        text != ">= 1.33\n220000+0100\n230000+0100" || calendar.to_string().contains("1.1.0"),
        "nothing is reached: {calendar}"
    );
}
