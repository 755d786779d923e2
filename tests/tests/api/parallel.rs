//! Threads change no answer.

use std::collections::BTreeMap;

use reckon_core::api::{self, ExplainRequest, PlanRequest, Threads};
use reckon_core::kube::Json;
use reckon_tests::case::{Case, all_cases};
use reckon_tests::world::{items, text};
use serde_json::{Value, json};

/// Enough for three jobs.
const NAMESPACES: usize = 200;

/// Runs the last job first.
struct Backwards(usize);

impl Threads for Backwards {
    fn count(&self) -> usize {
        self.0
    }

    fn run(&self, jobs: usize, job: &(dyn Fn(usize) + Sync)) {
        (0..jobs).rev().for_each(job);
    }
}

/// The objects of the target's namespace, and one that is named after it, in namespace `number`.
fn moved(case: &Case, number: usize) -> impl Iterator<Item = Json> {
    let namespace = text(&case.request["target"]["namespace"]);
    let is_own = move |object: &&Value| ["namespace", "name"].iter().any(|key| object["metadata"][key] == namespace);
    let moved = move |object: &Value| object.to_string().replace(&format!("\"{namespace}"), &format!("\"n{number}"));
    items(&case.request["objects"]).iter().filter(is_own).map(move |object| moved(object).parse().unwrap())
}

/// Whether the work was shared out for good. If not, the count of targets done starts again.
fn plans_alike(request: &PlanRequest) -> bool {
    let (mut last, mut is_shared) = (0, true);
    let parallel =
        api::plan_in_parallel(request, &Backwards(3), |done, _| (last, is_shared) = (done, is_shared && done > last));
    assert_eq!(parallel.unwrap(), api::plan(request).unwrap());
    is_shared
}

fn writing_cases() -> impl Iterator<Item = &'static Case> {
    all_cases().filter(|case| {
        case.is_reconciler()
            && case.request["target"]["namespace"].is_string()
            && !items(&case.expect["changed"]).is_empty()
    })
}

#[test]
fn the_workers_of_a_seed_are_independent_whatever_state_each_is_in() {
    let cases: Vec<_> = writing_cases().filter(|case| case.op == "worker.reconcile").collect();
    let objects = (0..NAMESPACES).flat_map(|number| moved(cases[number * cases.len() / NAMESPACES], number));
    let request = PlanRequest::new(objects.collect(), text(&cases[0].request["now"]).parse().unwrap());
    assert!(plans_alike(&request));

    let request = ExplainRequest::new(request.objects, request.now);
    let alone = api::explain(&request).unwrap();
    assert!(alone.explanations.len() > NAMESPACES / 4);
    assert_eq!(api::explain_in_parallel(&request, &Backwards(3)).unwrap(), alone);
}

/// In some of these worlds all namespaces want the same ClusterVersion, or to delete the same pod.
#[test]
fn targets_that_bear_on_each_other_are_planned_as_on_one_thread() {
    let one_of_each: BTreeMap<_, _> = writing_cases().map(|case| (&case.op, case)).collect();
    let is_shared = |case: &Case| {
        let namespace = &case.request["target"]["namespace"];
        let is_common = |object: &&Value| ["namespace", "name"].iter().all(|key| object["metadata"][key] != *namespace);
        let common = items(&case.request["objects"]).iter().filter(is_common).map(|it| Json::from_value(it).unwrap());
        let objects: Vec<_> = (0..NAMESPACES).flat_map(|number| moved(case, number)).chain(common).collect();
        let area = case.op.split('.').next().unwrap();
        let request =
            json!({"now": case.request["now"], "settings": {area: case.request["settings"]}, "objects": objects});
        plans_alike(&Json::from_value(&request).unwrap().decode().unwrap())
    };
    let outcomes: BTreeMap<_, _> = one_of_each.into_iter().map(|(op, case)| (op, is_shared(case))).collect();
    assert!(outcomes.values().any(|is_shared| !is_shared), "{outcomes:?}");
}
