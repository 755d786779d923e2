//! The rules on a Shoot's pools whose nodes are updated where they stand.

use super::Shoot;
use super::compare::same;
use super::pools::Pair;
use super::shoot::Entry;
use crate::admission::catalogue::Rule;
use crate::admission::fault::Faults;
use crate::kube::{Json, Version, quoted};
use crate::worker::hash::dns_needs_new_nodes;
use crate::worker::impact::{NODE_LOCAL_DNS, frozen_fields};
use crate::worker::objects::{OPERATION, Pool};

const FORCE: &str = "force-in-place-update";

pub(super) fn check(old: &Shoot, new: &Shoot, faults: &mut Faults) {
    if !old.workers().iter().chain(new.workers()).any(|worker| worker.update_strategy.is_in_place()) {
        return;
    }
    check_node_local_dns(old, new, faults);
    let (old_entries, entries) = (old.entries(), new.entries());
    let [old_kubelet, kubelet] = [old, new].map(|shoot| shoot.raw("spec.kubernetes.kubelet"));
    let is_forced =
        new.known.metadata.annotation(OPERATION).is_some_and(|all| all.split(';').any(|it| it.trim() == FORCE));
    for pair in new.pools.paired_with(&old.pools) {
        let (Some(&was), Some(&is)) = (old_entries.get(pair.old_index), entries.get(pair.index)) else {
            continue;
        };
        let (path, name) = (new.pools.path_of(pair.index), &pair.new.name);
        faults.within(&path, |faults| check_change(was, is, new.pools.is_of_known_provider(), faults));

        let is_pending =
            new.pending.auto_in_place_update.contains(name) || new.pending.manual_in_place_update.contains(name);
        // A pool's own kubelet hides the Shoot's, and is part of its entry.
        let has_new_kubelet = || is.worker.kubernetes.kubelet.is_none() && !same(old_kubelet, kubelet);
        if is_pending
            && !is_forced
            && pair.new.update_strategy.is_in_place()
            && (!is.is_same_as(was) || has_new_version(pair) || has_new_kubelet())
        {
            let message =
                format!("pool {} has not finished its last update in place, and cannot take another", quoted(name));
            let fix = format!("wait until it leaves status.inPlaceUpdates, or annotate the Shoot {OPERATION}: {FORCE}");
            faults.add(Rule::InPlacePending, path, message, fix);
        }
    }
}

fn version(pool: &Pool) -> Option<Version> {
    pool.kubernetes_version.as_ref()?.parse().ok()
}

fn has_new_version(Pair { old, new, .. }: Pair<'_>) -> bool {
    old.kubernetes_version != new.kubernetes_version && version(old).is_some() && version(new).is_some()
}

fn check_change(
    Entry { worker: old, .. }: Entry<'_>,
    Entry { worker: new, .. }: Entry<'_>,
    is_of_known_provider: bool,
    faults: &mut Faults,
) {
    const FIX: &str = "undo that, or add a new pool and move the workload there";
    let (name, is_in_place) = (quoted(&new.name), new.update_strategy.is_in_place());
    if old.update_strategy.is_in_place() != is_in_place {
        let message = format!("pool {name} cannot switch between rolling updates and updates in place");
        faults.add(Rule::InPlaceChange, "updateStrategy", message, FIX);
    }
    let mut fields =
        if is_in_place && old.update_strategy == new.update_strategy { frozen_fields(old, new) } else { Vec::new() };
    if is_in_place && is_of_known_provider {
        let [old_config, config] = [old, new].map(|worker| worker.provider_config.as_ref().map(Json::raw));
        fields.extend((!same(old_config, config)).then_some("providerConfig"));
        fields.extend((old.data_volumes != new.data_volumes).then_some("dataVolumes"));
    }
    for field in fields {
        let message = format!("pool {name} is updated in place, and a running machine cannot change its {field}");
        faults.add(Rule::InPlaceChange, field, message, FIX);
    }
}

fn check_node_local_dns(old: &Shoot, new: &Shoot, faults: &mut Faults) {
    let needs_new_nodes = |pool: &&Pool| {
        pool.update_strategy.is_in_place()
            && version(pool).map_or(old.known.uses_ipvs(), |version| dns_needs_new_nodes(&version, &old.known))
    };
    if old.known.has_node_local_dns() != new.known.has_node_local_dns()
        && let Some(pool) = old.pools.list.iter().find(needs_new_nodes)
    {
        let message =
            format!("switching node-local DNS needs new nodes, but pool {} is updated in place", quoted(&pool.name));
        let fix = "leave it until every such pool runs Kubernetes 1.34 and kube-proxy does not use IPVS";
        faults.add(Rule::InPlaceChange, NODE_LOCAL_DNS, message, fix);
    }
}
