//! What a Shoot's operations do to the inputs of its pools' hashes.

use std::collections::BTreeSet;

use crate::kube::{Duration, Time};
use crate::worker::objects::{Credential, PendingRollout, Rotations, Shoot, ShootOperation};

/// Starts rotations and releases pools in the Shoot's status. Returns the pools that are forced to roll; `*` for all.
///
/// With `allows_manifests`, a Shoot without a status is taken to have a rotation that waits for the pools released.
pub(super) fn apply(items: &[&str], shoot: &mut Shoot, allows_manifests: bool) -> BTreeSet<String> {
    let is_manifest = allows_manifests && !shoot.has_last_operation();
    let rotations = &mut shoot.status.credentials.get_or_insert_default().rotation;
    let Rotations { certificate_authorities: authorities, service_account_key: account_key, .. } = rotations;
    // Any instant will do that differs from the last.
    let another = |last: Option<Time>| Some(last.unwrap_or(Time::from_unix(0)) + Duration::from_nanos(1));
    let (mut forced, mut released) = (BTreeSet::new(), BTreeSet::new());
    for item in items {
        match ShootOperation::of(item) {
            ShootOperation::Start { of, is_deferred: false } => {
                for (credential, rotation) in
                    [(Credential::Authorities, &mut *authorities), (Credential::AccountKey, account_key)]
                {
                    if of.covers(credential) {
                        rotation.last_initiation_time = another(rotation.last_initiation_time);
                    }
                }
            }
            ShootOperation::Release(pools) => released.extend(pools.split(',')),
            ShootOperation::Rollout(pools) => forced.extend(pools.split(',').map(String::from)),
            _ => {}
        }
    }
    if is_manifest && authorities.phase.is_empty() && account_key.phase.is_empty() && !released.is_empty() {
        let last_initiation_time = another(authorities.last_initiation_time);
        let pending = released.iter().map(|name| PendingRollout { name: (*name).into(), last_initiation_time });
        authorities.pending_workers_rollouts = pending.collect::<Vec<_>>().into();
    }
    for rotation in [authorities, account_key].into_iter().filter(|rotation| rotation.waits_for_workers()) {
        rotation.pending_workers_rollouts.retain(|pending| !released.contains(pending.name.as_str()));
    }
    forced
}
