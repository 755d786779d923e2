//! Every surface gives the core's bytes: for each call that the corpus makes, and for input that the corpus lacks.
//!
//! The programs come from `make drivers`. One that is missing fails its test.

use std::sync::LazyLock;

use reckon_core::{api, limits};
use reckon_tests::case::all_cases;
use reckon_tests::hostile;
use reckon_tests::program::{Cap, Program, line};
use serde_json::json;

const CAP: Cap = Cap { mebibytes: 2048, cpu_seconds: 600 };

struct Exchange {
    name: String,
    line: String,
    response: String,
}

impl Exchange {
    fn new(name: &str, op: &str, request: &str) -> Self {
        Self { name: name.into(), line: line(op, request), response: api::call(op, request.as_bytes()) }
    }
}

static EXCHANGES: LazyLock<Vec<Exchange>> = LazyLock::new(|| {
    let hostile = hostile::requests(1).map(|(case, request)| Exchange::new(&case.name, &case.op, &request.to_string()));
    corpus().into_iter().chain(oddities()).chain(hostile).collect()
});

/// Every call of every case, a reconciler's later passes included.
fn corpus() -> Vec<Exchange> {
    let mut exchanges = Vec::new();
    for case in all_cases() {
        let outcome = case.check(&mut |op, request| {
            let exchange = Exchange::new(&case.name, op, &request.to_string());
            let response = serde_json::from_str(&exchange.response).expect("a response is JSON");
            exchanges.push(exchange);
            response
        });
        assert_eq!(outcome, Ok(()), "{}", case.name);
        if case.is_reconciler() {
            let request = json!({"objects": case.request["objects"], "now": "2027-01-05T21:00:00Z"});
            exchanges.push(Exchange::new(&format!("the whole plan of {}", case.name), "plan", &request.to_string()));
        }
    }
    assert!(!exchanges.is_empty(), "the corpus is empty");
    exchanges
}

fn oddities() -> Vec<Exchange> {
    let nested = |levels| format!("{}{}", "[".repeat(levels), "]".repeat(levels));
    let world = |data: &str| {
        let object = format!(r#"{{"apiVersion":"v1","kind":"ConfigMap","metadata":{{"name":"a"}},"data":{data}}}"#);
        format!(r#"{{"now":"2027-01-05T21:00:00Z","objects":[{object}]}}"#)
    };
    let reordered = Exchange {
        line: "{\"request\":{\"op\":\"}\"} ,\t\"op\":\"plan\"}\r\n".into(),
        ..Exchange::new("members in another order", "plan", r#"{"op":"}"}"#)
    };
    let mut exchanges = vec![
        reordered,
        Exchange::new("an unknown operation", "worker.größe", "{}"),
        Exchange::new("escapes", "plan", r#"{"a\"\\\u0000\n,]}é😀\\": 1}"#),
        Exchange::new("a number out of range", "plan", &world("1e999")),
        Exchange::new("nesting within the limit", "plan", &world(&nested(limits::NESTING - 3))),
        Exchange::new("nesting far past the limit", "plan", &world(&nested(100_000))),
        Exchange::new("a long line", "plan", &world(&format!("\"{}\"", "x".repeat(4 << 20)))),
    ];
    for operation in api::operations() {
        exchanges.extend(["{}", "[]", "7"].map(|request| Exchange::new(operation.name, operation.name, request)));
    }
    exchanges
}

fn assert_same_bytes(program: Program) {
    let mut running = program.start(CAP);
    for Exchange { name, line, response } in EXCHANGES.iter() {
        assert_eq!(&running.ask(name, line), response, "{name} (is `make drivers` due?)");
    }
    running.finish();
    println!("{}: {} responses", program.path, EXCHANGES.len());
}

#[test]
fn the_command() {
    assert_same_bytes(Program::COMMAND);
}

#[test]
fn c() {
    assert_same_bytes(Program::C);
}

#[test]
fn go_over_cgo() {
    assert_same_bytes(Program::GO_OVER_CGO);
}

#[test]
fn go_over_wasm() {
    assert_same_bytes(Program::GO_OVER_WASM);
}

#[test]
fn javascript() {
    assert_same_bytes(Program::JAVASCRIPT);
}
