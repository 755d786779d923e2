//! The rules on whether an edit reaches a pool's running nodes.

use super::compare::same;
use super::pools::{Pair, Pools};
use crate::admission::catalogue::Rule;
use crate::admission::fault::{Faults, listed};
use crate::kube::{Json, quoted};
use crate::worker::HashScheme;
use crate::worker::hash::{Hasher, Inputs};
use crate::worker::impact::Fields;
use crate::worker::objects::{Pool, Shoot, ShootWorker};
use crate::worker::provider::{CloudFacts, Provider};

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
}

impl Roll<'_> {
    pub(super) fn check(&self, faults: &mut Faults) {
        let [Some(Key(before)), Some(Key(after))] = &self.keys else {
            return;
        };
        let Pair { old, new, index, .. } = self.pair;
        let [was_in_place, is_in_place] = [old, new].map(|pool| pool.update_strategy.is_in_place());
        if let Some(parts) = before.changes_to(after) {
            let path = self.pools.path_of(index);
            let fields = Fields { pool_path: &path, pools: [old, new], shoots: self.shoots, is_legacy: false };
            let mut causes = match was_in_place == is_in_place {
                true => parts.into_iter().flat_map(|part| fields.changed(part)).collect(),
                false => vec![format!("{path}.updateStrategy")],
            };
            causes.dedup();
            let own = format!("{path}.");
            let causes = listed(causes.iter().map(|cause| cause.strip_prefix(&own).unwrap_or(cause)));
            let (name, fate) = (quoted(&new.name), if is_in_place { "updated in place" } else { "replaced" });
            let message =
                format!("every node of pool {name} (up to {}) will be {fate}, because of {causes}", old.maximum);
            faults.add(Rule::PoolRolls, path, message, format!("if that is not meant, leave {causes} as before"));
        } else if self.pools.is_of_known_provider() && !was_in_place && !is_in_place {
            let [old_config, config] = [old, new].map(|pool| pool.provider_config.as_ref().map(Json::raw));
            if !same(old_config, config) {
                let message =
                    format!("this change does not roll pool {}, so only new nodes will get it", quoted(&new.name));
                let path = format!("{}.providerConfig", self.pools.path_of(index));
                faults.add(Rule::ConfigNotRolled, path, message, "roll the pool as well, if its running nodes need it");
            }
        }
    }
}
