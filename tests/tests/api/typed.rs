//! The calls that only Rust has, and what is saved from one release to the next.

use std::fs;

use reckon_core::api::{self, ReadsRequest, WholePlan};
use reckon_core::kube::{Json, Time};
use reckon_core::plan::{Plan, PlanVerdict};
use reckon_core::worker::Diff;
use reckon_tests::case::{all_cases, native, read_cases, result_of};
use reckon_tests::compare::normal;
use reckon_tests::world::{World, items};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

fn typed<T: DeserializeOwned>(value: &Value) -> T {
    Json::from_value(value).unwrap().decode().unwrap()
}

#[test]
fn applying_a_plan_gives_what_the_stand_in_for_an_api_server_gives() {
    let mut writes = 0;
    for case in all_cases().filter(|case| case.is_reconciler()) {
        let (plan, now) = (result_of(native(&case.op, &case.request)).unwrap(), &case.request["now"]);
        let mut world = World::of(items(&case.request["objects"]));
        let applied = typed::<Plan>(&plan).apply_to(&typed::<Vec<Json>>(&world.objects()), typed::<Time>(now)).unwrap();
        world.apply(&plan, now).unwrap();
        let applied: Vec<Value> = applied.iter().map(|object| object.decode().unwrap()).collect();
        let [want, got] = [world, World::of(&applied)]
            .map(|world| world.0.into_values().map(|object| normal(&object, &[], "")).collect::<Vec<_>>());
        assert_eq!(got, want, "{}", case.name);
        writes += items(&plan["actions"]).len();
    }
    assert!(writes > 1000, "{writes}");
}

#[test]
fn an_action_that_a_server_would_refuse_is_an_error() {
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "namespace": "shop", "name": "web-0"});
    let refusal = |action: Value| {
        let action = reckon_tests::world::patched(json!({"reason": "Test", "message": "test"}), action);
        typed::<Plan>(&json!({"actions": [action]})).apply_to(&[], Time::from_unix(0)).unwrap_err().to_string()
    };
    assert_eq!(refusal(json!({"verb": "delete", "target": pod})), "actions[0]: there is no Pod shop/web-0");
    assert_eq!(refusal(json!({"verb": "patch", "target": pod})), "actions[0].patch: is required");
}

#[test]
fn loading_asks_each_query_once_and_passes_a_hosts_error_on() {
    let case = all_cases()
        .find(|case| case.op == "hpa.reconcileEnforcement" && !items(&case.expect["changed"]).is_empty())
        .unwrap();
    let (request, mut asked) = (ReadsRequest::new(&case.op, typed(&case.request["target"])), Vec::new());
    let objects: Vec<Json> = typed(&case.request["objects"]);
    let loaded = api::load(request.clone(), |query| {
        assert!(!asked.contains(query), "{query:?}");
        asked.push(query.clone());
        Ok::<_, reckon_core::Error>(objects.clone())
    });
    assert_eq!(loaded.unwrap(), objects);
    assert!(asked.len() > 2, "{asked:?}");
    let refused = api::load::<Box<dyn std::error::Error>>(request, |_| Err("forbidden".into()));
    assert_eq!(refused.unwrap_err().to_string(), "forbidden");
}

#[test]
fn a_result_that_was_saved_without_its_summary_gets_it_back() {
    let saved = |op| {
        all_cases().filter(move |case| case.op == op).filter_map(|case| {
            let whole = result_of(native(&case.op, &case.request)).ok()?;
            Some((reckon_tests::world::patched(whole.clone(), json!({"summary": null})), whole["summary"].clone()))
        })
    };
    let verdicts: Vec<_> = saved("plan").map(|(plan, summary)| (typed::<WholePlan>(&plan).summary, summary)).collect();
    assert!(verdicts.iter().all(|(read, summary)| json!(read) == *summary));
    assert!(verdicts.iter().any(|(read, _)| read.verdict == PlanVerdict::Changes));
    // No diff that was saved without a summary has compared profiles.
    let verdicts: Vec<_> = saved("worker.diff")
        .filter(|(_, summary)| summary["profiles"] == 0)
        .map(|(diff, summary)| (typed::<Diff>(&diff).summary, summary))
        .collect();
    assert!(verdicts.iter().all(|(read, summary)| json!(read) == *summary));
    assert!(verdicts.iter().any(|(read, _)| !read.harmless));
}

#[test]
fn a_file_of_cases_that_would_test_nothing_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text, cause) in [
        ("a.yaml", "[]", "is neither"),
        ("b.json", "[]", "has no case"),
        ("c.json", r#"[{"name": "n", "op": "plan", "request": {}, "expect": {"results": {}}}]"#, "expects no result"),
        ("d.json", r#"[{"name": "n", "op": "plan", "request": {}, "expected": {}}]"#, "unknown field `expected`"),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
        let error = read_cases(&folder.path().join(name)).unwrap_err().to_string();
        assert!(error.contains(cause), "{name}: {error}");
    }
}
