//! The edits of a pool that Gardener rejects. This is not its whole validation.

use super::{Fields, chosen};
use crate::kube::json::same;
use crate::kube::{Json, Version};
use crate::worker::hash::dns_needs_new_nodes;
use crate::worker::objects::{Pool, Shoot, ShootWorker};
use crate::worker::provider::Provider;

pub(crate) const NODE_LOCAL_DNS: &str = "spec.systemComponents.nodeLocalDNS.enabled";
pub(crate) const STRATEGY: &str = "updateStrategy";

pub(super) fn refused(fields: &Fields<'_>, provider: Provider) -> Vec<String> {
    let Some([(old_shoot, old), (new_shoot, new)]) = fields.shoots else {
        return Vec::new();
    };
    let mut own = refused_in_place(old, new, provider);
    // Where the strategy changes, a preview names none of the fields that depend on it.
    own.retain(|field| old.update_strategy == new.update_strategy || *field == STRATEGY);
    own.extend((provider != Provider::Generic && !new.zones.starts_with(&old.zones)).then_some("zones"));
    let own = own.into_iter().map(|field| format!("{}.{field}", fields.pool_path));
    let dns = blocks_dns_switch(fields.pools[0], old_shoot, new_shoot).then(|| NODE_LOCAL_DNS.into());
    let mut refused: Vec<_> = own.chain(dns).collect();
    refused.sort();
    refused
}

/// The fields of a worker whose change is refused because it is, or was, updated in place.
pub(crate) fn refused_in_place(old: &ShootWorker, new: &ShootWorker, provider: Provider) -> Vec<&'static str> {
    let is_in_place = new.update_strategy.is_in_place();
    // Gardener itself checks nothing while a pool goes from auto to manual, or back. The providers do.
    let by_gardener = is_in_place && old.update_strategy == new.update_strategy;
    let by_provider = is_in_place && provider != Provider::Generic;
    let [old_config, config] = [old, new].map(|worker| worker.provider_config.as_ref().map(Json::raw));
    let images = old.machine.image.as_ref().zip(new.machine.image.as_ref());
    chosen([
        (STRATEGY, old.update_strategy.is_in_place() != is_in_place),
        ("machine.type", by_gardener && old.machine.r#type != new.machine.r#type),
        ("machine.image.name", by_gardener && images.is_some_and(|(old, new)| old.name != new.name)),
        ("cri.name", by_gardener && old.runtime() != new.runtime()),
        ("volume", by_gardener && old.volume != new.volume),
        ("providerConfig", by_provider && !same(old_config, config)),
        ("dataVolumes", by_provider && old.data_volumes != new.data_volumes),
    ])
}

/// Whether the edit switches node-local DNS although this pool of `old` would need new nodes, and cannot get them.
pub(crate) fn blocks_dns_switch(pool: &Pool, old: &Shoot, new: &Shoot) -> bool {
    let needs_new_nodes = |version: Version| dns_needs_new_nodes(&version, old);
    old.has_node_local_dns() != new.has_node_local_dns()
        && pool.update_strategy.is_in_place()
        && pool.version().map_or(old.uses_ipvs(), needs_new_nodes)
}
