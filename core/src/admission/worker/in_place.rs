//! The rules on a Shoot's pools whose nodes are updated where they stand.

use super::Shoot;
use super::pools::Pair;
use crate::admission::catalogue::Rule;
use crate::admission::fault::Faults;
use crate::kube::json::same;
use crate::kube::quoted;
use crate::worker::impact::refusals::{NODE_LOCAL_DNS, STRATEGY, blocks_dns_switch, refused_in_place};
use crate::worker::objects::{FORCE_IN_PLACE, OPERATION, Pool, ShootWorker};
use crate::worker::provider::Provider;

pub(super) fn check(old: &Shoot, new: &Shoot, faults: &mut Faults) {
    if !old.workers().iter().chain(new.workers()).any(|worker| worker.update_strategy.is_in_place()) {
        return;
    }
    check_node_local_dns(old, new, faults);
    for Pair { old_index, index, .. } in new.pools.paired_with(&old.pools) {
        if let Some((was, is)) = old.workers().get(old_index).zip(new.workers().get(index)) {
            faults.within(new.pools.path_of(index), |faults| check_change(was, is, new.pools.provider, faults));
        }
    }
    check_pending(old, new, faults);
}

fn check_pending(old: &Shoot, new: &Shoot, faults: &mut Faults) {
    let is_pending = |pool: &Pool| pool.update_strategy.is_in_place() && new.pending.has(&pool.name);
    if new.known.asks_for(FORCE_IN_PLACE) || !new.pools.list.iter().any(is_pending) {
        return;
    }
    let (old_entries, entries) = (old.entries(), new.entries());
    let has_new_kubelet = !same(old.raw("spec.kubernetes.kubelet"), new.raw("spec.kubernetes.kubelet"));
    for pair in new.pools.paired_with(&old.pools).filter(|pair| is_pending(pair.new)) {
        let (Some(&was), Some(&is)) = (old_entries.get(pair.old_index), entries.get(pair.index)) else {
            continue;
        };
        // A pool's own kubelet hides the Shoot's, and is part of its entry.
        if !is.is_same_as(was) || has_new_version(pair) || (has_new_kubelet && is.worker.kubernetes.kubelet.is_none()) {
            let name = quoted(&pair.new.name);
            let message = format!("pool {name} has not finished its last in-place update, and cannot start another");
            let fix = format!(
                "wait until it leaves status.inPlaceUpdates, or annotate the Shoot {OPERATION}: {FORCE_IN_PLACE}"
            );
            faults.add(Rule::InPlacePending, new.pools.path_of(pair.index), message, fix);
        }
    }
}

fn has_new_version(Pair { old, new, .. }: Pair<'_>) -> bool {
    old.kubernetes_version != new.kubernetes_version && old.version().is_some() && new.version().is_some()
}

fn check_change(old: &ShootWorker, new: &ShootWorker, provider: Provider, faults: &mut Faults) {
    for field in refused_in_place(old, new, provider) {
        let name = quoted(&new.name);
        let message = match field {
            STRATEGY => format!("pool {name} cannot switch between rolling and in-place updates"),
            _ => format!("pool {name} is updated in place, and a running machine cannot change its {field}"),
        };
        faults.add(Rule::InPlaceChange, field, message, "undo that, or add a new pool and move the workload there");
    }
}

fn check_node_local_dns(old: &Shoot, new: &Shoot, faults: &mut Faults) {
    if let Some(pool) = old.pools.list.iter().find(|pool| blocks_dns_switch(pool, &old.known, &new.known)) {
        let message =
            format!("switching node-local DNS needs new nodes, but pool {} is updated in place", quoted(&pool.name));
        let fix = "leave it until every such pool runs Kubernetes 1.34 and kube-proxy does not use IPVS";
        faults.add(Rule::InPlaceChange, NODE_LOCAL_DNS, message, fix);
    }
}
