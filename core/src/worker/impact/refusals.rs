//! The edits of a pool that Gardener rejects. This is not its whole validation.

use super::Fields;
use crate::kube::Version;
use crate::worker::hash::dns_needs_new_nodes;
use crate::worker::objects::ShootWorker;
use crate::worker::provider::Provider;

pub(crate) const NODE_LOCAL_DNS: &str = "spec.systemComponents.nodeLocalDNS.enabled";

pub(super) fn refused(fields: &Fields<'_>, provider: Provider) -> Vec<String> {
    let Some([(old_shoot, old), (new_shoot, new)]) = fields.shoots else {
        return Vec::new();
    };
    let (was_in_place, is_known) = (old.update_strategy.is_in_place(), provider != Provider::Generic);
    let mut own = chosen([
        ("zones", is_known && !new.zones.starts_with(&old.zones)),
        ("updateStrategy", was_in_place != new.update_strategy.is_in_place()),
    ]);
    if was_in_place && old.update_strategy == new.update_strategy {
        own.extend(frozen_fields(old, new));
        own.extend(chosen([
            ("dataVolumes", is_known && old.data_volumes != new.data_volumes),
            ("providerConfig", is_known && old.provider_config != new.provider_config),
        ]));
    }
    let version = fields.pools[0].kubernetes_version.as_ref().and_then(|version| version.parse::<Version>().ok());
    let needs_new_nodes = old_shoot.has_node_local_dns() != new_shoot.has_node_local_dns()
        && version.is_some_and(|version| dns_needs_new_nodes(&version, old_shoot));
    let own = own.into_iter().map(|field| format!("{}.{field}", fields.pool_path));
    let mut refused: Vec<_> = own.chain((was_in_place && needs_new_nodes).then(|| NODE_LOCAL_DNS.into())).collect();
    refused.sort();
    refused
}

/// The fields that differ although no update in place can change them.
pub(crate) fn frozen_fields(old: &ShootWorker, new: &ShootWorker) -> Vec<&'static str> {
    let images = old.machine.image.as_ref().zip(new.machine.image.as_ref());
    chosen([
        ("machine.type", old.machine.r#type != new.machine.r#type),
        ("machine.image.name", images.is_some_and(|(old, new)| old.name != new.name)),
        ("cri.name", old.cri != new.cri),
        ("volume", old.volume != new.volume),
    ])
}

pub(super) fn chosen<T, const N: usize>(candidates: [(T, bool); N]) -> Vec<T> {
    candidates.into_iter().filter(|(_, is_chosen)| *is_chosen).map(|(candidate, _)| candidate).collect()
}
