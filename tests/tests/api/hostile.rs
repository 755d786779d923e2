//! Whatever a request holds, the answer is a result or an error that blames the request.

use std::{env, panic};

use reckon_core::api;
use reckon_tests::hostile;
use serde_json::{Value, json};

/// `HOSTILE_ROUNDS=50` searches further.
fn rounds() -> usize {
    env::var("HOSTILE_ROUNDS").map_or(2, |rounds| rounds.parse().expect("a number of rounds"))
}

fn fault(op: &str, request: &Value) -> Option<String> {
    let request = request.to_string();
    let response = panic::catch_unwind(|| api::call(op, request.as_bytes())).unwrap_or_else(|_| "a panic".into());
    let is_sound = serde_json::from_str::<Value>(&response).is_ok() && !response.contains(r#":"Internal""#);
    (!is_sound).then(|| format!("{op} gives {response:.300} for {request:.6000}"))
}

#[test]
fn no_value_causes_a_panic_or_an_internal_error() {
    let mut faults = Vec::new();
    for (case, request) in hostile::requests(rounds()) {
        faults.extend(fault(&case.op, &request));
        if case.is_reconciler() {
            faults.extend(fault("plan", &json!({"objects": request["objects"], "now": request["now"]})));
            let reads = json!({"op": case.op, "target": request["target"], "objects": request["objects"]});
            faults.extend(fault("reads", &reads));
        }
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults[..faults.len().min(10)].join("\n"));
}
