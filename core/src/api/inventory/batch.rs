//! Joins many narrow queries into a few wide ones.

use std::collections::BTreeSet;

use super::InventoryQuery;
use crate::kube::Kind;
use crate::plan::Query;

/// Up to so many queries for a kind are sent as they are, since they need fewer rights and find less.
const FEW: usize = 3;

/// What is still to be asked for the sake of `wanted`.
pub(super) fn unasked(wanted: &BTreeSet<Query>, asked: &[Query]) -> Vec<InventoryQuery> {
    let mut new: Vec<_> = wanted.iter().filter(|query| asked.iter().all(|it| !it.covers(query))).collect();
    new.sort_by_key(|query| &query.cluster);
    let of_one_kind =
        new.chunk_by(|a, b| (&a.cluster, &a.api_version, &a.kind) == (&b.cluster, &b.api_version, &b.kind));
    let to_ask =
        |query: Query| InventoryQuery { metadata_only: Kind::SECRET.is(&query.api_version, &query.kind), query };
    of_one_kind.flat_map(joined).map(to_ask).collect()
}

/// Gives up as little as leaves few queries.
fn joined(queries: &[&Query]) -> Vec<Query> {
    let widenings: [fn(Query) -> Query; 5] = [
        |query| query,
        |query| Query { name: None, field_selector: None, ..query },
        |query| query.in_every_namespace(),
        |query| Query { namespace: None, name: None, field_selector: None, ..query },
        |query| query.whole_kind(),
    ];
    let widened = |widen: fn(Query) -> Query| {
        let distinct: BTreeSet<_> = queries.iter().copied().cloned().map(widen).collect();
        let widest: Vec<_> =
            distinct.iter().filter(|it| it.name.is_none() && it.namespace.is_none()).take(FEW).collect();
        let is_needed = |query: &&Query| widest.iter().all(|wide| wide == query || !wide.covers(query));
        let needed: Vec<_> = distinct.iter().filter(is_needed).take(FEW * FEW).collect();
        let is_own = |query: &&&Query| needed.iter().all(|other| other == *query || !other.covers(query));
        let own: Vec<_> = needed.iter().filter(is_own).map(|query| (*query).clone()).collect();
        (needed.len() < FEW * FEW && own.len() <= FEW).then_some(own)
    };
    widenings.into_iter().find_map(widened).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn joins(wanted: impl IntoIterator<Item = Query>) -> Vec<Query> {
        unasked(&wanted.into_iter().collect(), &[]).into_iter().map(|asked| asked.query).collect()
    }

    fn in_shoots(query: impl Fn(&str) -> Query) -> Vec<Query> {
        joins((0..50).map(|number| query(&format!("shoot-{number}"))))
    }

    #[test]
    fn a_join_keeps_what_the_queries_have_in_common() {
        let everywhere = Query::list(Kind::POD, None);
        assert_eq!(
            in_shoots(|namespace| Query::get(Kind::POD, namespace, "manager")),
            [everywhere.clone().with_field("metadata.name", "manager")]
        );
        assert_eq!(
            in_shoots(|namespace| Query::list(Kind::POD, Some(namespace)).with_label("role", "manager")),
            [everywhere.clone().with_label("role", "manager")]
        );
        assert_eq!(in_shoots(|name| Query::get(Kind::POD, "shop", name)), [Query::list(Kind::POD, Some("shop"))]);
        assert_eq!(in_shoots(|name| Query::get(Kind::POD, name, name)), [everywhere]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn few_queries_cover_all_that_is_wanted(parts in prop::collection::vec([0..6u8, 0..6u8, 0..6u8, 0..6u8], 1..40)) {
            let query = |parts: &[u8; 4]| {
                let [namespace, name, label, field] = parts.map(|part| (part > 1).then(|| part.to_string()));
                let list = Query::list(Kind::POD, namespace.as_deref());
                match name.filter(|_| namespace.is_some()) {
                    Some(name) => Query { name: Some(name), ..list },
                    None => Query { label_selector: label, field_selector: field, ..list },
                }
            };
            let joined = joins(parts.iter().map(query));
            prop_assert!(joined.len() <= FEW);
            prop_assert!(parts.iter().all(|parts| joined.iter().any(|wide| wide.covers(&query(parts)))));
        }
    }
}
