//! The `kubeReserved` that Gardener gives a Shoot which does not say all of it.

use std::collections::{BTreeMap, BTreeSet};

use crate::Result;
use crate::kube::Quantity;
use crate::kube::error::At;
use crate::kube::json::Deferred;
use crate::worker::hash::Part;
use crate::worker::objects::{Kubelet, Reserved, Shoot};
use crate::worker::profile::{Offer, OfferedType};

const MIB: i64 = 1 << 20;
const GIB: i64 = 1 << 30;

/// Fills in both sides, and says by pool what is open.
pub(super) fn complete(
    before: &mut Shoot,
    after: &mut Shoot,
    offer: &Offer,
) -> Result<BTreeMap<String, BTreeSet<Part>>> {
    let mut open = BTreeMap::new();
    let is_by_type = reserves_by_machine_type(before);
    if !is_by_type {
        fill_shoot_wide(before);
    }
    if !is_by_type || reserved(&after.spec.kubernetes.kubelet).is_some() {
        fill_shoot_wide(after);
        return Ok(open);
    }
    let olds: BTreeMap<_, _> = before.spec.provider.workers.iter().map(|worker| (&worker.name, worker)).collect();
    for worker in &mut after.spec.provider.workers {
        let own = worker.kubernetes.kubelet.get_or_insert_default().kube_reserved.get_or_insert_default();
        match offer.machine_type(&worker.machine.r#type) {
            _ if is_whole(own) => {}
            Some(machine) => {
                fill_by_type(own, machine).at(format_args!("the profile's spec.machineTypes[{}]", machine.name))?
            }
            None => {
                *own = olds
                    .get(&worker.name)
                    .and_then(|old| reserved(&old.kubernetes.kubelet))
                    .cloned()
                    .unwrap_or_default();
                open.insert(worker.name.clone(), [Part::KubeReserved].into());
            }
        }
    }
    Ok(open)
}

/// The landscape's setting cannot be seen, but its work can.
fn reserves_by_machine_type(shoot: &Shoot) -> bool {
    let workers = &shoot.spec.provider.workers;
    reserved(&shoot.spec.kubernetes.kubelet).is_none()
        && !workers.is_empty()
        && workers.iter().all(|worker| reserved(&worker.kubernetes.kubelet).is_some_and(is_whole))
}

fn reserved(kubelet: &Option<Kubelet>) -> Option<&Reserved> {
    kubelet.as_ref()?.kube_reserved.as_ref()
}

fn is_whole(reserved: &Reserved) -> bool {
    [&reserved.cpu, &reserved.memory, &reserved.pid].iter().all(|amount| !amount.is_absent())
}

fn fill_shoot_wide(shoot: &mut Shoot) {
    fill(shoot.spec.kubernetes.kubelet.get_or_insert_default().kube_reserved.get_or_insert_default(), 80, GIB);
}

fn fill_by_type(reserved: &mut Reserved, machine: &OfferedType) -> Result<()> {
    let millicores = machine.cpu.get().at("cpu")?.map_or(0, |cpu| cpu.milli());
    let bytes = machine.memory.get().at("memory")?.map_or(0, |memory| memory.value());
    fill(reserved, cpu_for(millicores), memory_for(bytes));
    Ok(())
}

fn fill(reserved: &mut Reserved, millicores: i64, bytes: i64) {
    let defaults = [
        (&mut reserved.cpu, Quantity::from_milli(millicores)),
        (&mut reserved.memory, Quantity::from_bytes(bytes)),
        (&mut reserved.pid, Quantity::from_milli(20_000_000)),
    ];
    for (amount, default) in defaults.into_iter().filter(|(amount, _)| amount.is_absent()) {
        *amount = Deferred::from(&default);
    }
}

fn cpu_for(millicores: i64) -> i64 {
    let cores = millicores / 1000;
    let tiers = [(0, 60), (1000, 10), (2000, 5 * (cores.min(4) - 2)), (4000, (cores - 4) * 5 / 2)];
    tiers.into_iter().filter(|(above, _)| millicores > *above).map(|(_, amount)| amount).sum()
}

fn memory_for(bytes: i64) -> i64 {
    if bytes < GIB {
        return 255 * MIB;
    }
    let between = |low: i64, high: i64| bytes.clamp(low * GIB, high * GIB) - low * GIB;
    let above = (bytes - 128 * GIB).max(0);
    between(0, 4) / 4 + between(4, 8) / 5 + between(8, 16) / 10 + between(16, 128) / 100 * 6 + above / 100 * 2
}
