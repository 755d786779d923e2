use std::cell::RefCell;
use std::collections::BTreeSet;

use reckon_core::admission::{Reviewer, reads, review};
use reckon_core::kube::{Json, Reference};
use reckon_core::plan::Query;

use crate::requests;

fn answers(object: &Json, query: &Query) -> bool {
    Reference::of(object).is_ok_and(|found| {
        found.kind == query.kind
            && query.api_version.rsplit_once('/').map_or("", |(group, _)| group) == found.group()
            && query.namespace.as_ref().is_none_or(|namespace| *namespace == found.namespace)
            && query.name.as_ref().is_none_or(|name| *name == found.name)
    })
}

#[test]
fn loading_only_what_is_asked_for_gives_the_same_review() {
    for (name, request) in requests() {
        let asked = RefCell::new(BTreeSet::new());
        let load = |query: &Query| {
            assert!(asked.borrow_mut().insert(query.clone()), "{name}: {query:?} is asked twice");
            request.objects.iter().rev().filter(|object| answers(object, query)).cloned().collect()
        };
        let reviewer = Reviewer::new(&request.settings, request.now, load).unwrap();
        for _ in 0..2 {
            assert_eq!(reviewer.review(&request.request).unwrap(), review(&request).unwrap(), "{name}");
        }
        assert_eq!(Vec::from_iter(asked.take()), reads(&request).unwrap().queries, "{name}");
    }
}

#[test]
fn a_target_that_is_no_workload_is_not_asked_for() {
    let (_, mut request) = requests().find(|(name, _)| *name == "hpa/valid").unwrap();
    let kinds = |request: &_| reads(request).unwrap().queries.into_iter().map(|it| it.kind).collect::<Vec<_>>();
    assert_eq!(kinds(&request), ["Deployment", "HorizontalPodAutoscaler", "ScaledObject"]);
    let secret = r#"{"object": {"spec": {"scaleTargetRef": {"apiVersion": "v1", "kind": "Secret"}}}}"#;
    request.request = request.request.patched(&secret.parse().unwrap());
    assert_eq!(kinds(&request), ["HorizontalPodAutoscaler", "ScaledObject"]);
}
