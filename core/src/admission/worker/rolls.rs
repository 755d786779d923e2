//! The rules on whether an edit reaches a pool's running nodes.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::pools::{Pair, Pools};
use crate::admission::catalogue::Rule;
use crate::admission::fault::Faults;
use crate::admission::gathered;
use crate::kube::json::FieldMask::{self, Whole, Within};
use crate::kube::json::same;
use crate::kube::{Json, Kind, Time, listed, quoted};
use crate::worker::hash::{Hasher, Inputs};
use crate::worker::impact::{ACKNOWLEDGEMENT, Fields, Outlook, impact_alone};
use crate::worker::maintenance::Steps;
use crate::worker::objects::{Pool, Shoot, ShootWorker};
use crate::worker::profile::Offer;
use crate::worker::provider::{CloudFacts, Provider};
use crate::worker::{HashScheme, PoolEffect, PoolImpact};

const PREVIEWED: &[FieldMask] = &[Within("metadata", &[Whole("annotations deletionTimestamp")]), Whole("spec status")];

/// What goes into a pool's hash, but for what only its infrastructure knows.
pub(super) struct Key(Inputs);

impl Key {
    /// `made_of` is what decides the key of a Shoot's pool.
    pub(super) fn of(hasher: &Hasher<'_>, provider: Provider, pool: &Pool, made_of: Option<Inputs>) -> Option<Self> {
        let data = provider.hash_data(pool, &CloudFacts::default()).ok()?;
        hasher.inputs(HashScheme::default_for(pool), pool, made_of, data).ok().map(Self)
    }
}

/// Each array is before and after.
pub(super) struct Roll<'a> {
    pub(super) pools: &'a Pools,
    pub(super) pair: Pair<'a>,
    pub(super) keys: [Option<Key>; 2],
    /// `None` in a Worker.
    pub(super) shoots: Option<[(&'a Shoot, &'a ShootWorker); 2]>,
    pub(super) is_acknowledged: bool,
}

/// Works out the edit's impact, as `diff` does, once it is asked for.
pub(super) struct Preview<'a> {
    kind: Kind<'static>,
    sides: [&'a Json; 2],
    offers: [Option<&'a Offer>; 2],
    now: Option<Time>,
    pools: OnceCell<BTreeMap<String, PoolImpact>>,
}

impl<'a> Preview<'a> {
    pub(super) fn new(
        kind: Kind<'static>,
        sides: [&'a Json; 2],
        offers: [Option<&'a Offer>; 2],
        now: Option<Time>,
    ) -> Self {
        Self { kind, sides, offers, now, pools: OnceCell::new() }
    }

    fn of(&self, pool: &str) -> Option<&PoolImpact> {
        let Self { kind, sides, offers, now, .. } = *self;
        let pools = || {
            let outlook =
                Outlook { offers, has_new_offer: false, now, knows_what_runs: false, steps: &Steps::default() };
            let sides = sides.map(|side| side.masked(PREVIEWED));
            impact_alone(kind, sides.each_ref(), &outlook).into_iter().flat_map(|impact| impact.pools)
        };
        self.pools.get_or_init(|| gathered(pools().map(|pool| (pool.name.clone(), pool)))).get(pool)
    }
}

impl Roll<'_> {
    /// Keys alone do not show what an annotation or the infrastructure does, so `preview` is given where one of those
    /// may matter. A manifest also leaves out what the server would fill in, so there the preview overrules the keys.
    pub(super) fn check(&self, preview: Option<&Preview<'_>>, is_manifest: bool, faults: &mut Faults) {
        let Pair { old, new, index, .. } = self.pair;
        let path = self.pools.path_of(index);
        self.check_taints(&path, faults);
        let previewed = |effects: [PoolEffect; 2]| preview?.of(&new.name).filter(|pool| effects.contains(&pool.effect));
        let previewed_causes = || {
            let (pool, own) =
                (previewed([PoolEffect::Roll, PoolEffect::InPlace])?, format!("{}[{}].", self.pools.path, new.name));
            Some(pool.causes.iter().map(|cause| cause.strip_prefix(&own).unwrap_or(cause).into()).collect())
        };
        let is_overruled = || is_manifest && previewed([PoolEffect::None, PoolEffect::Scale]).is_some();
        if let Some(causes) = self.changed_fields(&path).filter(|_| !is_overruled()).or_else(previewed_causes) {
            let causes = listed(causes);
            let fate = if new.update_strategy.is_in_place() { "updated in place" } else { "replaced" };
            let (name, most) = (quoted(&new.name), old.maximum);
            let message = format!("every node of pool {name} (up to {most}) will be {fate}, because of {causes}");
            let fix = format!(
                "leave {causes} as before, or to accept that, give the annotation {ACKNOWLEDGEMENT} a new value"
            );
            if !self.is_acknowledged {
                faults.add(Rule::PoolRolls, path, message, fix);
            }
        } else if self.keys.iter().all(Option::is_some) {
            self.check_config(&path, faults);
        }
    }

    /// `None` unless the keys differ. The pool's own fields count from the pool.
    fn changed_fields(&self, path: &str) -> Option<Vec<String>> {
        let [Some(Key(before)), Some(Key(after))] = &self.keys else {
            return None;
        };
        let (parts, pools) = (before.changes_to(after)?, [self.pair.old, self.pair.new]);
        if pools[0].update_strategy.is_in_place() != pools[1].update_strategy.is_in_place() {
            return Some(vec!["updateStrategy".into()]);
        }
        let (fields, own) =
            (Fields { pool_path: path, pools, shoots: self.shoots, is_legacy: false }, format!("{path}."));
        let causes = parts.into_iter().flat_map(|part| fields.changed(part));
        let mut causes: Vec<String> = causes.map(|cause| cause.strip_prefix(&own).unwrap_or(&cause).into()).collect();
        causes.dedup();
        Some(causes)
    }

    fn check_config(&self, path: &str, faults: &mut Faults) {
        let Pair { old, new, .. } = self.pair;
        let [old_config, config] = [old, new].map(|pool| pool.provider_config.as_ref().map(Json::raw));
        let is_rolling = [old, new].iter().all(|pool| !pool.update_strategy.is_in_place());
        if !self.pools.is_of_known_provider() || !is_rolling || same(old_config, config) {
            return;
        }
        let name = quoted(&new.name);
        let unknown = listed(self.pools.provider.unknown_changes(old, new).iter().map(|key| quoted(key)));
        let (message, fix) = match unknown.is_empty() {
            true => (
                format!("this change does not roll pool {name}, so only new nodes will get it"),
                "roll the pool as well, if its running nodes need it",
            ),
            false => (
                format!("reckon does not know {unknown}: the provider may replace every node of pool {name} for it"),
                "look the field up in the provider's documentation",
            ),
        };
        faults.add(Rule::ConfigNotRolled, format!("{path}.providerConfig"), message, fix);
    }

    fn check_taints(&self, path: &str, faults: &mut Faults) {
        let Pair { old, new, .. } = self.pair;
        let taints = listed(old.evicting_taints(new).unwrap_or_default().iter().map(|taint| quoted(taint)));
        if !taints.is_empty() && old.maximum > 0 {
            let name = quoted(&new.name);
            let message = format!(
                "every node of pool {name} gets {taints} at once, and loses each pod that does not tolerate it"
            );
            let fix = "use the effect NoSchedule and drain the nodes one by one, or add the tolerations first";
            faults.add(Rule::PoolEvicts, format!("{path}.taints"), message, fix);
        }
    }
}
