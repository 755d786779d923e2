//! The whole corpus against the core, and the properties that hold for every reconciler.

use std::collections::BTreeSet;

use reckon_tests::case::{CORPUS, Case, all_cases, native, result_of};
use reckon_tests::world::{World, identity, items, text};
use serde_json::{Value, json};

fn assert_all<'a>(cases: impl Iterator<Item = &'a Case>, check: impl Fn(&Case) -> Result<(), String>) {
    let outcomes: Vec<_> = cases.map(|case| check(case).map_err(|why| format!("{}: {why}", case.name))).collect();
    let failures: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.clone().err()).collect();
    assert!(!outcomes.is_empty(), "no case was run");
    assert!(
        failures.is_empty(),
        "{} of {} failed:\n{}",
        failures.len(),
        outcomes.len(),
        failures[..failures.len().min(20)].join("\n")
    );
}

fn reconciler_cases() -> impl Iterator<Item = &'static Case> {
    all_cases().filter(|case| case.is_reconciler())
}

fn same(want: &Value, got: &Value) -> Result<(), String> {
    if want == got { Ok(()) } else { Err(format!("want {want}\n got {got}")) }
}

#[test]
fn every_case_passes() {
    for (file, cases) in CORPUS.iter() {
        println!("{file}: {} cases", cases.len());
    }
    assert_all(all_cases(), |case| case.check(&mut native));
}

#[test]
fn the_order_of_objects_never_matters() {
    let is_indexed = |case: &&Case| case.is_reconciler() || case.op == "triggers";
    assert_all(all_cases().filter(is_indexed), |case| {
        let reversed = items(&case.request["objects"]).iter().rev().cloned().collect();
        same(&native(&case.op, &case.request), &native(&case.op, &case.request_with(reversed)))
    });
}

#[test]
fn loading_only_what_reads_asks_for_gives_the_same_plan() {
    assert_all(reconciler_cases(), |case| {
        let request = json!({"op": case.op, "target": case.request["target"], "settings": case.request["settings"]});
        same(&native(&case.op, &case.request), &native(&case.op, &case.request_with(load(case, "reads", request)?)))
    });
}

fn trigger_cases() -> impl Iterator<Item = &'static Case> {
    all_cases().filter(|case| case.op == "triggers" && case.expect.get("result").is_some())
}

#[test]
fn loading_only_what_trigger_reads_asks_for_wakes_the_same() {
    assert_all(trigger_cases(), |case| {
        let loaded = load(case, "triggerReads", case.request.clone())?;
        same(&native(&case.op, &case.request), &native(&case.op, &case.request_with(loaded)))
    });
}

#[test]
fn only_a_watched_object_wakes_a_reconciler() {
    assert_all(trigger_cases(), |Case { request, expect, .. }| {
        items(&expect["result"]["reconcile"]).iter().try_for_each(|woken| {
            let area = text(&woken["op"]).split('.').next().unwrap_or_default();
            let settings = if request["op"].is_null() { &request["settings"][area] } else { &request["settings"] };
            let watches = result_of(native("watches", &json!({"op": woken["op"], "settings": settings})))?;
            let is_watched = |query| answers(&request["old"], query) || answers(&request["new"], query);
            items(&watches["queries"]).iter().any(is_watched).then_some(()).ok_or(format!("not among {watches}"))
        })
    });
}

/// Runs the queries that `op` gives against the case's objects, as a host would, until none is new.
fn load(case: &Case, op: &str, mut request: Value) -> Result<Value, String> {
    let (mut loaded, mut asked) = (World::default(), BTreeSet::new());
    loop {
        request["objects"] = loaded.objects();
        let reads = result_of(native(op, &request))?;
        let new: Vec<_> = items(&reads["queries"]).iter().filter(|query| asked.insert(query.to_string())).collect();
        if new.is_empty() {
            return Ok(loaded.objects());
        }
        let found =
            items(&case.request["objects"]).iter().filter(|object| new.iter().any(|query| answers(object, query)));
        loaded.0.extend(World::of(found).0);
    }
}

fn answers(object: &Value, query: &Value) -> bool {
    let (found, wanted) = (identity(object), identity(query));
    let terms = |selector: &str| text(&query[selector]).split(',').filter_map(|term| term.split_once('='));
    found[..2] == wanted[..2]
        && (2..4).all(|part| wanted[part].is_empty() || wanted[part] == found[part])
        && terms("labelSelector").all(|(key, value)| object["metadata"]["labels"][key] == value)
        && terms("fieldSelector")
            .all(|(path, value)| path.split('.').fold(object, |parent, field| &parent[field]) == value)
}
