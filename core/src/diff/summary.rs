//! The verdict on a set of edits.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::EditImpact;
use crate::worker::{PoolEffect, PoolImpact};

/// What a set of edits comes to. A pool that a Shoot and its Worker both have counts once.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DiffSummary {
    /// True only if everything could be compared, no running machine is affected, no pod is evicted, and nothing is refused.
    pub harmless: bool,
    /// Pools that were compared.
    pub pools: u32,
    /// Running machines that are replaced, updated or removed.
    pub affected: i64,
    /// The pools that those are in.
    pub affected_pools: u32,
    /// True if `affected` is an upper bound, since the present size of such a pool is not known.
    pub estimated: bool,
    /// Pools whose effect is `unknown`.
    pub unknown_pools: u32,
    /// Pools with a change that Gardener refuses.
    pub refused_pools: u32,
    /// How many of `pools` are new.
    pub created_pools: u32,
    /// Pools whose pods a new taint evicts.
    pub evicting_pools: u32,
    /// Shoots and Workers whose edit an admission rule denies.
    pub denied: u32,
    /// Shoots and Workers that only `after` has, so that there was nothing to compare them with.
    pub created: u32,
    /// Shoots and Workers that could not be compared.
    pub failed: u32,
}

impl DiffSummary {
    pub(super) fn of(edits: &[EditImpact]) -> Self {
        let count = |is_meant| distinct_pools(edits, is_meant).len() as u32;
        let hit = distinct_pools(edits, |pool| pool.affected > 0);
        let unknown_pools = count(|pool| pool.effect == PoolEffect::Unknown);
        let refused_pools = count(|pool| !pool.refused.is_empty());
        let evicting_pools = count(|pool| !pool.evicting_taints.is_empty());
        let count_edits = |is_meant: fn(&&EditImpact) -> bool| edits.iter().filter(is_meant).count() as u32;
        let (denied, failed) =
            (count_edits(|edit| !edit.denials.is_empty()), count_edits(|edit| edit.failure.is_some()));
        Self {
            harmless: hit.is_empty() && [unknown_pools, refused_pools, evicting_pools, denied, failed] == [0; 5],
            pools: count(|_| true),
            created_pools: count(|pool| pool.effect == PoolEffect::Create),
            affected: hit.iter().map(|pool| pool.affected).fold(0, i64::saturating_add),
            affected_pools: hit.len() as u32,
            estimated: hit.iter().any(|pool| pool.estimated),
            unknown_pools,
            refused_pools,
            evicting_pools,
            denied,
            created: count_edits(|edit| !edit.in_before),
            failed,
        }
    }
}

/// Of two views of one pool, the one counts in which more is affected.
fn distinct_pools(edits: &[EditImpact], is_meant: fn(&PoolImpact) -> bool) -> Vec<&PoolImpact> {
    let mut pools = BTreeMap::new();
    for edit in edits {
        for pool in edit.impact.iter().flat_map(|impact| &impact.pools).filter(|pool| is_meant(pool)) {
            let counted = pools.entry((edit.shoot.as_ref().unwrap_or(&edit.object), &pool.name)).or_insert(pool);
            if pool.affected > counted.affected {
                *counted = pool;
            }
        }
    }
    pools.into_values().collect()
}
