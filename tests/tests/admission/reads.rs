use std::collections::BTreeSet;

use reckon_core::admission::{reads, review, review_loading};
use reckon_core::kube::{Json, Reference};
use reckon_core::plan::Query;

use crate::requests;

fn answers(object: &Json, query: &Query) -> bool {
    Reference::of(object).is_ok_and(|found| {
        found.kind == query.kind
            && query.api_version.split('/').next() == Some(found.group())
            && query.namespace.as_ref().is_none_or(|namespace| *namespace == found.namespace)
            && query.name.as_ref().is_none_or(|name| *name == found.name)
    })
}

#[test]
fn loading_only_what_is_asked_for_gives_the_same_review() {
    for (name, mut request) in requests() {
        let (want, queries) = (review(&request).unwrap(), reads(&request).unwrap().queries);
        let (cluster, mut asked) = (std::mem::take(&mut request.objects), BTreeSet::new());
        let got = review_loading(&request, |query| {
            assert!(asked.insert(query.clone()), "{name}: {query:?} is asked twice");
            cluster.iter().rev().filter(|object| answers(object, query)).cloned().collect()
        });
        assert_eq!(got.unwrap(), want, "{name}");
        assert!(queries.iter().all(|query| asked.contains(query)), "{name}");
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
