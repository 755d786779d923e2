//! Compares the pools of an edit's two sides, deployment by deployment.

use std::collections::{BTreeMap, BTreeSet};

use super::edit::{Edit, Side};
use super::refusals::refused;
use super::running::Running;
use super::{Fields, Impact, PoolEffect, PoolImpact, ZoneImpact, chosen};
use crate::Result;
use crate::kube::error::At;
use crate::worker::HashScheme;
use crate::worker::hash::{Hasher, Inputs, Part, key_inputs};
use crate::worker::objects::{OPERATION, Pool, ShootWorker};
use crate::worker::provider::{Placement, Provider};

/// One pool of one side, spread over its zones.
struct Spread<'a> {
    pool: &'a Pool,
    /// Where the side is a Shoot.
    worker: Option<&'a ShootWorker>,
    scheme: HashScheme,
    inputs: Inputs,
    /// Each with the inputs that it has in place of the pool's.
    deployments: Vec<(Placement<'a>, Option<Inputs>)>,
}

/// What the zones of a pool have shown so far.
struct Findings {
    /// `None` while no zone's hash changes.
    differing: Option<BTreeSet<Part>>,
    open: BTreeSet<Part>,
    /// The changed keys of `providerConfig` that reckon does not know.
    unknown_keys: BTreeSet<String>,
}

impl Edit {
    pub(crate) fn impact(&self, running: &Running<'_>) -> Result<Impact> {
        let (olds, news) = (self.spread(&self.before).at("before")?, self.spread(&self.after).at("after")?);
        let pairs = paired(&olds, &news, |spread| &spread.pool.name);
        let pools =
            pairs.into_iter().map(|(name, old, new)| self.pool(name, old, new, running)).collect::<Result<Vec<_>>>()?;
        let mut impact = Impact { disruptive: false, deferred: self.is_deferred, pools };
        impact.recount();
        Ok(impact)
    }

    fn spread<'a>(&self, side: &'a Side) -> Result<Vec<Spread<'a>>> {
        let Side { shoot, region, cloud, pools } = side;
        let hasher = Hasher::new(shoot);
        let spread = |(index, (pool, scheme)): (usize, &'a (Pool, HashScheme))| {
            let worker = shoot.spec.provider.workers.get(index).filter(|_| self.is_of_shoots);
            let key = worker.map(|worker| key_inputs(shoot, index, worker, pool)).transpose()?;
            let inputs_in = |zone, key| hasher.inputs_in(cloud, zone, *scheme, pool, key);
            let with_own_inputs = |placement: Placement<'a>| {
                let own = cloud.own_subnet(placement.zone).map(|_| inputs_in(placement.zone, key.clone()));
                Ok((placement, own.transpose()?))
            };
            let place = format_args!("{}[{index}]", self.pools_path());
            let placements = cloud.provider.placements(pool, region, cloud.is_zoned()).at(place)?;
            let deployments = placements.into_iter().map(with_own_inputs).collect::<Result<_>>().at(place)?;
            Ok(Spread { pool, worker, scheme: *scheme, inputs: inputs_in(None, key).at(place)?, deployments })
        };
        pools.iter().enumerate().map(spread).collect()
    }

    fn pool(
        &self,
        name: &str,
        old: Option<&Spread<'_>>,
        new: Option<&Spread<'_>>,
        running: &Running<'_>,
    ) -> Result<PoolImpact> {
        let provider = self.after.cloud.provider;
        let mut findings = Findings {
            open: old.zip(new).map(|(old, new)| self.open_parts(old, new)).unwrap_or_default(),
            unknown_keys: old
                .zip(new)
                .map(|(old, new)| provider.unknown_changes(old.pool, new.pool))
                .unwrap_or_default(),
            differing: None,
        };
        let (mut zones, mut estimated, mut has_pool_changed) = (Vec::new(), false, None);
        let [olds, news] = [old, new].map(|side| side.map_or(&[][..], |side| &side.deployments));
        for (_, was, is) in paired(olds, news, |(placement, _)| &placement.suffix) {
            let mut current = 0;
            if let Some((old, (placement, _))) = old.zip(was) {
                let known = self.current(old.pool, placement, running)?;
                estimated |= known.is_none() && placement.minimum < placement.maximum;
                current = known.unwrap_or(placement.maximum);
            }
            let Some((new, (placement, own))) = new.zip(is) else {
                zones.extend(was.map(|(placement, _)| ZoneImpact::deleted(placement, current)));
                continue;
            };
            let old_placement = was.map(|(placement, _)| placement);
            let mut zone =
                ZoneImpact::sized(old_placement, placement, new.pool, current, self.after.shoot.is_hibernating())?;
            if let Some((old, (_, old_own))) = old.zip(was) {
                let (before, after) = (old_own.as_ref().unwrap_or(&old.inputs), own.as_ref().unwrap_or(&new.inputs));
                let mut compare = || findings.compare(before, after, self.is_dns_open);
                let is_like_pool = old_own.is_none() && own.is_none();
                let has_changed = if is_like_pool { *has_pool_changed.get_or_insert_with(compare) } else { compare() };
                if has_changed || is_rehashed(old, new) || self.is_forced(new) {
                    zone.effect =
                        if new.scheme == HashScheme::InPlace { PoolEffect::InPlace } else { PoolEffect::Roll };
                } else if !findings.open.is_empty() || !findings.unknown_keys.is_empty() || zone.zone_before.is_some() {
                    zone.effect = PoolEffect::Unknown;
                }
            }
            zones.push(zone);
        }

        let path = format!("{}[{name}]", self.pools_path());
        let stays = zones.iter().any(|zone| zone.current > 0 && zone.desired > 0);
        let evicting = old.zip(new).filter(|_| stays).map(|(old, new)| old.pool.evicting_taints(new.pool)).transpose();
        let evicting_taints = evicting.at(&path).at("after")?.unwrap_or_default();
        let (effect, causes, refused) = match (old, new) {
            (Some(old), Some(new)) => {
                let (effect, fields) = (worst(&zones), self.fields(&path, old, new));
                (effect, self.causes(effect, &fields, [old, new], &findings), refused(&fields, provider))
            }
            (None, _) => (PoolEffect::Create, vec![path], Vec::new()),
            (_, None) => (PoolEffect::Delete, vec![path], Vec::new()),
        };
        Ok(PoolImpact {
            name: name.into(),
            effect,
            causes,
            changes: Vec::new(),
            refused,
            evicting_taints,
            affected: 0,
            peak: 0,
            peak_cpus: None,
            peak_memory: None,
            estimated,
            manual: effect == PoolEffect::InPlace && new.is_some_and(|new| new.pool.update_strategy.is_manual()),
            rollout: None,
            dark: false,
            zones,
        })
    }

    /// The open values that feed the pool's inputs.
    fn open_parts(&self, old: &Spread<'_>, new: &Spread<'_>) -> BTreeSet<Part> {
        let mut open = self.open.get(&new.pool.name).cloned().unwrap_or_default();
        open.retain(|part| *part != Part::KubeReserved || new.scheme.is_by_key());
        if self.after.cloud.provider == Provider::Generic {
            // Such a provider may hash any of these.
            let encrypted = |pool: &Pool| pool.volume.as_ref().and_then(|volume| volume.encrypted);
            open.extend(chosen([
                (Part::VolumeEncrypted, encrypted(old.pool) != encrypted(new.pool)),
                (Part::DataVolumes, old.pool.data_volumes != new.pool.data_volumes),
                (Part::RawConfig, old.pool.provider_config != new.pool.provider_config),
            ]));
        }
        open
    }

    fn is_forced(&self, new: &Spread<'_>) -> bool {
        new.scheme != HashScheme::InPlace && (self.forced.contains(&new.pool.name) || self.forced.contains("*"))
    }

    /// `None` if nothing tells.
    fn current(&self, pool: &Pool, placement: &Placement<'_>, running: &Running<'_>) -> Result<Option<i32>> {
        let Side { shoot, region, cloud, .. } = &self.before;
        let asleep = shoot.is_hibernating().then_some(0);
        if running.is_unknown() {
            return Ok(asleep);
        }
        let zone =
            placement.zone.filter(|_| !pool.zones.is_empty()).map(|zone| cloud.provider.zone_label(region, zone));
        let replicas = running.replicas(&format!("{}-{}{}", self.id, pool.name, placement.suffix))?;
        let zones = pool.zones.iter().map(|zone| cloud.provider.zone_label(region, zone));
        // An id ends in the Shoot's name.
        let id = if self.id.is_empty() { &shoot.metadata.name } else { &self.id };
        Ok(replicas.or_else(|| running.nodes(id, &pool.name, zone.as_deref(), zones)).or(asleep))
    }

    fn fields<'a>(&'a self, pool_path: &'a str, old: &Spread<'a>, new: &Spread<'a>) -> Fields<'a> {
        Fields {
            pool_path,
            pools: [old.pool, new.pool],
            shoots: old.worker.zip(new.worker).map(|(old, new)| [(&self.before.shoot, old), (&self.after.shoot, new)]),
            is_legacy: new.scheme == HashScheme::Legacy,
        }
    }

    fn causes(
        &self,
        effect: PoolEffect,
        fields: &Fields<'_>,
        [old, new]: [&Spread<'_>; 2],
        findings: &Findings,
    ) -> Vec<String> {
        if effect == PoolEffect::None {
            return Vec::new();
        }
        let own = |field| format!("{}.{field}", fields.pool_path);
        let sizes = chosen([
            ("minimum", old.pool.minimum != new.pool.minimum),
            ("maximum", old.pool.maximum != new.pool.maximum),
            ("zones", old.pool.zones != new.pool.zones),
        ]);
        let mut causes: Vec<_> = sizes.into_iter().map(own).collect();
        if self.before.shoot.is_hibernating() != self.after.shoot.is_hibernating() {
            causes.push("spec.hibernation.enabled".into());
        }
        match effect {
            PoolEffect::Unknown => {
                causes.extend(findings.open.iter().flat_map(|part| fields.of(*part)));
                causes.extend(findings.unknown_keys.iter().map(|key| format!("{}.{key}", own("providerConfig"))));
            }
            PoolEffect::Roll | PoolEffect::InPlace => {
                causes.extend(self.is_forced(new).then(|| format!("metadata.annotations[{OPERATION}]")));
                if old.scheme == new.scheme {
                    causes.extend(findings.differing.iter().flatten().flat_map(|part| fields.changed(*part)));
                } else if [old.scheme, new.scheme].contains(&HashScheme::InPlace) {
                    causes.push(own("updateStrategy"));
                } else if findings.differing.is_some() || is_rehashed(old, new) {
                    causes.push(
                        self.settings
                            .scheme_before
                            .map_or_else(|| own("nodeAgentSecretName"), |_| "settings.scheme".into()),
                    );
                }
            }
            _ => {}
        }
        causes.sort();
        causes.dedup();
        causes
    }
}

impl Findings {
    /// Whether the hash changes.
    fn compare(&mut self, before: &Inputs, after: &Inputs, is_dns_open: bool) -> bool {
        let is_open = is_dns_open && after.has(Part::NodeLocalDns);
        self.open.extend(is_open.then_some(Part::NodeLocalDns));
        let changes = match is_open && !before.has(Part::NodeLocalDns) {
            true => before.changes_to(&after.clone().without(Part::NodeLocalDns)),
            false => before.changes_to(after),
        };
        changes.map(|parts| self.differing.get_or_insert_default().extend(parts)).is_some()
    }
}

/// Only `legacy` and `v1` can give one and the same hash.
fn is_rehashed(old: &Spread<'_>, new: &Spread<'_>) -> bool {
    old.scheme != new.scheme && (old.scheme.is_by_key() || new.scheme.is_by_key())
}

fn worst(zones: &[ZoneImpact]) -> PoolEffect {
    let mut grave = [PoolEffect::Roll, PoolEffect::InPlace, PoolEffect::Unknown].into_iter();
    let is_idle = zones.iter().all(|zone| zone.effect == PoolEffect::None);
    let otherwise = if is_idle { PoolEffect::None } else { PoolEffect::Scale };
    grave.find(|effect| zones.iter().any(|zone| zone.effect == *effect)).unwrap_or(otherwise)
}

/// The elements of `after` with their namesakes, then those that only `before` has.
pub(crate) fn paired<'a, T, K: Ord + Clone>(
    before: &'a [T],
    after: &'a [T],
    key: impl Fn(&'a T) -> K,
) -> Vec<(K, Option<&'a T>, Option<&'a T>)> {
    if before.iter().map(&key).eq(after.iter().map(&key)) {
        return before.iter().zip(after).map(|(old, new)| (key(new), Some(old), Some(new))).collect();
    }
    let olds: BTreeMap<_, _> = before.iter().rev().map(|old| (key(old), old)).collect();
    let news: BTreeSet<_> = after.iter().map(&key).collect();
    let kept = after.iter().map(|new| (key(new), olds.get(&key(new)).copied(), Some(new)));
    kept.chain(before.iter().filter(|old| !news.contains(&key(old))).map(|old| (key(old), Some(old), None))).collect()
}
