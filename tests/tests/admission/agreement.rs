//! `admission.check` and `worker.diff` say the same of every edit of a Shoot or a Worker in the corpus.

use std::collections::BTreeSet;

use reckon_core::admission::{CheckRequest, Severity, check};
use reckon_core::kube::Json;
use reckon_core::worker::{DiffRequest, PoolEffect, diff};
use reckon_tests::case::all_cases;

fn edits() -> impl Iterator<Item = (&'static str, Vec<Json>, Vec<Json>)> {
    all_cases().filter_map(|case| {
        let (request, admission) = (&case.request, &case.request["request"]);
        let sides = match case.op.as_str() {
            "worker.impact" => [&request["before"], &request["after"]],
            "admission.review" => [&admission["oldObject"], &admission["object"]],
            _ => return None,
        };
        let is_edit = ["Shoot", "Worker"].iter().any(|kind| sides.iter().all(|side| side["kind"] == *kind));
        let [before, after] = sides.map(|side| vec![Json::from_value(side).unwrap()]);
        is_edit.then_some((case.name.as_str(), before, after))
    })
}

#[test]
fn check_sees_each_roll_and_both_refuse_the_same() {
    let (mut rolls, mut refusals, mut disagreements) = (0, 0, Vec::new());
    for (name, before, after) in edits() {
        let mut request = CheckRequest::new(after.clone());
        request.old.clone_from(&before);
        let (Ok(checked), Ok(diffed)) = (check(&request), diff(&DiffRequest::new(before, after))) else {
            continue;
        };
        let ([edit], true) = (diffed.edits.as_slice(), checked.updated == 1) else {
            continue;
        };
        let findings: Vec<_> = checked.results.iter().flat_map(|result| &result.findings).collect();
        let warned: BTreeSet<_> =
            findings.iter().filter(|it| it.rule == "worker.pool-rolls").map(|it| &it.path).collect();
        let pools = edit.impact.iter().flat_map(|impact| &impact.pools).zip(0..);
        for (_, index) in pools.filter(|(pool, _)| matches!(pool.effect, PoolEffect::Roll | PoolEffect::InPlace)) {
            rolls += 1;
            let is_seen = warned.iter().any(|path| path.ends_with(&format!("[{index}]")));
            disagreements.extend((!is_seen).then(|| format!("{name}: check misses the roll of pool {index}")));
        }
        let is_denied = findings.iter().any(|finding| finding.severity == Severity::Deny);
        let is_refused = diffed.summary.denied + diffed.summary.refused_pools > 0;
        refusals += usize::from(is_denied);
        if is_denied != is_refused && edit.failure.is_none() {
            disagreements.push(format!("{name}: denied {is_denied}, refused {is_refused}"));
        }
    }
    assert_eq!(disagreements, [""; 0]);
    assert!(rolls > 100 && refusals > 30, "{rolls} rolls, {refusals} refusals");
}
