//! `make bench-live`: the released command on a live seed, beside `kubectl get` and a plan of what that prints.

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/live/api_server.rs"]
mod api_server;

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use reckon_tests::world::{items, patched};
use serde_json::{Value, json};

use crate::api_server::{NOW, ROOT, SERVER, SHOOT};

const WORKERS: usize = 5000;
const ROUNDS: usize = 3;
const GOAL: f64 = 2.0;

/// Only those that have objects here, which favours kubectl.
const KINDS: &str = "workers,clusters.extensions.gardener.cloud,machinedeployments.machine.sapcloud.io";

fn main() {
    let request = fs::read_to_string(format!("{ROOT}/tests/install/request.json")).unwrap();
    let names: Vec<_> = (0..WORKERS).map(|number| format!("{SHOOT}{number}")).collect();
    SERVER
        .create(names.iter().map(|name| json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})));
    SERVER.create(names.iter().flat_map(|name| {
        let request: Value = serde_json::from_str(&request.replace(SHOOT, name)).unwrap();
        let new = |object: &Value| patched(object.clone(), json!({"metadata": {"resourceVersion": null}}));
        items(&request["objects"]).iter().map(new).collect::<Vec<_>>()
    }));

    let plan = |source: &str| {
        let run = SERVER.run(Path::new(&format!("{ROOT}/target/release/reckon")), &format!("plan {source} {NOW}"), "");
        assert!(run.status == 0 && run.out.matches("Worker shoot--").count() >= WORKERS, "{}", run.err);
    };
    let mut rounds: Vec<_> = (0..ROUNDS)
        .map(|_| {
            let live = timed(|| plan("-A --user-context storefront=admin"));
            let get = timed(|| SERVER.write("seed.json", &SERVER.kubectl(&format!("get {KINDS} -A -o json")).out));
            let saved = timed(|| plan("-f seed.json"));
            (live.div_duration_f64(get + saved), live, get, saved)
        })
        .collect();
    rounds.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (ratio, live, get, saved) = rounds[ROUNDS / 2];
    println!("reckon plan --live on {WORKERS} Workers: {live:.1?}; kubectl get {get:.1?}, and its plan {saved:.1?}");
    println!("ratio {ratio:.2}, goal {GOAL}: {}", if ratio <= GOAL { "met" } else { "missed" });
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}
