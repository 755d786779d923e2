//! The verdict on a set of edits.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{DiffRequest, EditImpact};
use crate::kube::{Duration, Reference};
use crate::worker::{MaintenanceProblemKind, PoolEffect, PoolImpact};

/// What a set of edits comes to. A pool that a Shoot and its Worker both have counts once.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DiffSummary {
    /// True only if everything could be compared, no running machine is affected, no pod is evicted, and nothing is refused.
    pub harmless: bool,
    /// As `harmless`, but acknowledged rolls do not count, and neither do up to `maxMachines` others. The deletion of a
    /// pool that has machines always counts.
    pub acceptable: bool,
    /// The request's, or 0.
    pub max_machines: u32,
    /// Pools that were compared.
    pub pools: u32,
    /// Running machines that are replaced, updated or removed.
    pub affected: i64,
    /// How many of those are in a roll that is acknowledged.
    pub acknowledged: i64,
    /// The most machines that the affected pools have at once, if all roll together.
    pub peak: i64,
    /// The affected machines and the peak by zone, sorted.
    pub zones: Vec<ZoneTotal>,
    /// The pools that the affected machines are in.
    pub affected_pools: u32,
    /// True if `affected` is an upper bound, since the present size of such a pool is not known.
    pub estimated: bool,
    /// Pools that go dark, wholly or in some zone.
    pub dark_pools: u32,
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
    /// Shoots whose maintenance will be refused, or will have no valid target, because of the edit.
    pub stuck: u32,
    /// Shoots and Workers that were not compared, since `after` does not have them and they stay.
    pub kept: u32,
    /// The profiles of `after` that had an earlier state to be compared with.
    pub profiles: u32,
    /// Edited profiles whose effect is unknown, since no Shoot that uses them was given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unchecked_profiles: Vec<Reference>,
    /// The time to join that the rolls were worked out with.
    pub join_time: Duration,
    /// The time to drain, likewise.
    pub drain_time: Duration,
}

/// What the edits come to in one zone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ZoneTotal {
    /// Empty for machines without a zone.
    pub zone: String,
    /// Running machines that are replaced, updated or removed.
    pub affected: i64,
    /// The most machines that the affected pools have there at once.
    pub peak: i64,
}

impl DiffSummary {
    pub(super) fn of(edits: &[EditImpact], unchecked_profiles: Vec<Reference>, request: &DiffRequest) -> Self {
        let count = |is_meant: fn(&PoolImpact) -> bool| distinct_pools(edits, |_, pool| is_meant(pool)).len() as u32;
        let sum = |pools: &[&PoolImpact], of: fn(&PoolImpact) -> i64| {
            pools.iter().map(|it| of(it)).fold(0, i64::saturating_add)
        };
        let hit = distinct_pools(edits, |_, pool| pool.affected > 0);
        let is_meant =
            |edit: &EditImpact, effect| edit.acknowledged && matches!(effect, PoolEffect::Roll | PoolEffect::InPlace);
        let unmeant = sum(&distinct_pools(edits, |edit, pool| !is_meant(edit, pool.effect)), |pool| pool.affected);
        let affected = sum(&hit, |pool| pool.affected);

        let unknown_pools = count(|pool| pool.effect == PoolEffect::Unknown);
        let refused_pools = count(|pool| !pool.refused.is_empty());
        let evicting_pools = count(|pool| !pool.evicting_taints.is_empty());
        let count_edits = |is_meant: fn(&&EditImpact) -> bool| edits.iter().filter(is_meant).count() as u32;
        let (denied, failed) =
            (count_edits(|edit| !edit.denials.is_empty()), count_edits(|edit| edit.failure.is_some()));
        let is_sound = [unknown_pools, refused_pools, evicting_pools, denied, failed] == [0; 5]
            && unchecked_profiles.is_empty()
            && edits.iter().all(|edit| edit.problems.is_empty());
        let deletes = count(|pool| pool.effect == PoolEffect::Delete && pool.affected > 0) > 0;
        let (max_machines, pace) = (request.max_machines.unwrap_or_default(), request.settings.pace());
        Self {
            harmless: is_sound && hit.is_empty(),
            acceptable: is_sound && !deletes && unmeant <= max_machines.into(),
            max_machines,
            pools: count(|_| true),
            created_pools: count(|pool| pool.effect == PoolEffect::Create),
            affected,
            acknowledged: affected - unmeant,
            peak: sum(&hit, |pool| pool.peak),
            zones: by_zone(&hit),
            affected_pools: hit.len() as u32,
            estimated: hit.iter().any(|pool| pool.estimated),
            dark_pools: count(|pool| pool.zones.iter().any(|zone| zone.dark)),
            unknown_pools,
            refused_pools,
            evicting_pools,
            denied,
            created: count_edits(|edit| !edit.in_before),
            failed,
            stuck: count_edits(|edit| {
                edit.problems.iter().any(|problem| problem.kind != MaintenanceProblemKind::Unknown)
            }),
            kept: 0,
            profiles: 0,
            unchecked_profiles,
            join_time: pace.join_time,
            drain_time: pace.drain_time,
        }
    }
}

fn by_zone(pools: &[&PoolImpact]) -> Vec<ZoneTotal> {
    let mut totals = BTreeMap::<_, (i64, i64)>::new();
    for zone in pools.iter().flat_map(|pool| &pool.zones) {
        let (affected, peak) = totals.entry(zone.zone.as_deref().unwrap_or_default()).or_default();
        (*affected, *peak) = (affected.saturating_add(zone.affected()), peak.saturating_add(zone.peak()));
    }
    totals.into_iter().map(|(zone, (affected, peak))| ZoneTotal { zone: zone.into(), affected, peak }).collect()
}

/// Of two views of one pool, the one counts in which more is affected.
fn distinct_pools(edits: &[EditImpact], is_meant: impl Fn(&EditImpact, &PoolImpact) -> bool) -> Vec<&PoolImpact> {
    let mut pools = BTreeMap::new();
    for edit in edits {
        for pool in edit.impact.iter().flat_map(|impact| &impact.pools).filter(|pool| is_meant(edit, pool)) {
            let counted = pools.entry((edit.shoot.as_ref().unwrap_or(&edit.object), &pool.name)).or_insert(pool);
            if pool.affected > counted.affected {
                *counted = pool;
            }
        }
    }
    pools.into_values().collect()
}
