//! What a review costs in Kubewarden's host, beside a policy that only parses the request and accepts it.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use reckon_policy_tests::{Cluster, POLICY, Policy, module};
use serde_json::{Value, json};

const BASELINE: &str = "target/wasm32-unknown-unknown/wasm/examples/accept.wasm";
const ROUNDS: usize = 2000;
const BUDGET: f64 = 3.0;

fn shoot(machine_type: &str) -> Value {
    let pool = |name, machine_type| {
        json!({
            "name": name, "minimum": 3, "maximum": 30, "maxSurge": 3, "maxUnavailable": 0,
            "machine": {"type": machine_type, "image": {"name": "gardenlinux", "version": "1801.4.0"}},
            "cri": {"name": "containerd"}, "volume": {"type": "gp3", "size": "50Gi"},
            "zones": ["eu-north-1a", "eu-north-1b", "eu-north-1c"],
        })
    };
    json!({
        "apiVersion": "core.gardener.cloud/v1beta1", "kind": "Shoot",
        "metadata": {"namespace": "garden-retail", "name": "shop"},
        "spec": {
            "cloudProfile": {"name": "aws"}, "credentialsBindingName": "cloud", "region": "eu-north-1",
            "kubernetes": {"version": "1.33.3", "kubelet": {"kubeReserved": {"cpu": "80m", "memory": "1Gi"}}},
            "networking": {"type": "calico", "nodes": "10.40.0.0/16"},
            "provider": {
                "type": "aws",
                "workers": [pool("web", machine_type), pool("batch", "c7i.xlarge"), pool("data", "r7i.large")],
            },
        },
    })
}

fn main() -> ExitCode {
    let policies = [POLICY, BASELINE].map(|path| Policy::compile(&module(path)));
    let rows = [
        ("create", "CREATE", Value::Null),
        ("update, no pool edited", "UPDATE", shoot("m7i.large")),
        ("update, one pool rolls", "UPDATE", shoot("m6i.large")),
    ];
    println!("A three-pool Shoot, with a new instance for each request; medians of {ROUNDS}");
    println!("{:<24} {:>10} {:>10} {:>6}", "", "reckon", "baseline", "ratio");
    let mut is_within_budget = true;
    for (name, operation, old) in rows {
        let kind = json!({"group": "core.gardener.cloud", "version": "v1beta1", "kind": "Shoot"});
        let request = json!({"operation": operation, "kind": kind, "object": shoot("m7i.large"), "oldObject": old});
        let [ours, baseline] = medians(&policies, json!({"request": request, "settings": {}}).to_string().as_bytes());
        let ratio = ours.div_duration_f64(baseline);
        println!("{name:<24} {ours:>10.0?} {baseline:>10.0?} {ratio:>6.2}");
        is_within_budget &= ratio <= BUDGET;
    }
    if !is_within_budget {
        eprintln!("a ratio is above {BUDGET}");
    }
    ExitCode::from(u8::from(!is_within_budget))
}

/// The policies take turns, so that a busy machine slows both.
fn medians(policies: &[Policy; 2], payload: &[u8]) -> [Duration; 2] {
    let (cluster, mut times) = (Cluster::default(), [Vec::new(), Vec::new()]);
    for _ in 0..ROUNDS {
        for (policy, times) in policies.iter().zip(&mut times) {
            let start = Instant::now();
            let answer = policy.call("validate", payload, &cluster);
            times.push(start.elapsed());
            assert!(answer.starts_with(br#"{"accepted":true"#));
        }
    }
    times.map(|mut times| *times.select_nth_unstable(ROUNDS / 2).1)
}
