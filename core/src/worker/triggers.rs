//! The changes that wake the two controllers.

use serde::Deserialize;

use super::Settings;
use super::objects::{CANDIDATE, Cluster, Machine, MachineDeployment, WORKER_LABEL, Worker, kinds};
use crate::Result;
use crate::engine::{Change, Object, Store};
use crate::kube::json::patch;
use crate::kube::{Json, Kind};
use crate::plan::{Query, Target};

pub(super) fn watched(settings: &Settings) -> Result<Vec<Query>> {
    let cluster = settings.ignore_operation_annotation.then_some(kinds::CLUSTER);
    Ok(Query::all_of([kinds::WORKER, kinds::MACHINE].into_iter().chain(cluster)))
}

pub(super) fn triggers(change: &Change, world: &Store, settings: &Settings) -> Result<Vec<Target>> {
    let mut targets = Vec::new();
    for worker in candidates(change, world, settings)? {
        if is_ours(&worker.decode()?, settings) && is_shoot_alive(worker.namespace(), world)? {
            targets.push(worker.target());
        }
    }
    Ok(targets)
}

pub(super) fn is_ours(worker: &Worker, settings: &Settings) -> bool {
    settings.serves_type(&worker.spec.r#type) && settings.serves_class(worker.spec.class.as_deref())
}

/// Only a shoot's namespace has a Cluster to ask.
fn is_shoot_alive(namespace: &str, world: &Store) -> Result<bool> {
    let metadata = world.object(Kind::NAMESPACE, "", namespace).map(Object::metadata).transpose()?;
    if metadata.is_none_or(|metadata| metadata.label("gardener.cloud/role") != Some("shoot")) {
        return Ok(true);
    }
    Ok(world.get::<Cluster>("", namespace)?.is_some_and(|cluster| !cluster.has_failed_shoot()))
}

fn candidates<'a>(change: &'a Change, world: &'a Store, settings: &Settings) -> Result<Vec<&'a Object>> {
    let changed = change.object();
    if change.is(kinds::WORKER) && needs_a_pass(change, settings)? {
        return Ok(vec![changed]);
    }
    if change.is(kinds::CLUSTER) && settings.ignore_operation_annotation {
        return Ok(world.objects(kinds::WORKER, Some(changed.name())).collect());
    }
    let mut workers = Vec::new();
    if change.is(kinds::MACHINE) && moves_a_manual_update(change, world)? {
        for machine in change.sides() {
            let named = machine.metadata()?.labels.remove(WORKER_LABEL);
            workers.extend(named.and_then(|name| world.object(kinds::WORKER, machine.namespace(), &name)));
        }
    }
    Ok(workers)
}

fn needs_a_pass(change: &Change, settings: &Settings) -> Result<bool> {
    let worker: Worker = change.object().decode()?;
    let is_asked = matches!(worker.requested(), Some("reconcile" | "restore" | "migrate"));
    Ok(match change {
        Change::Deleted(_) => false,
        Change::Created(_) => {
            let is_settled = worker.status.last_operation.as_ref().is_some_and(|last| last.has_succeeded());
            settings.ignore_operation_annotation || is_asked || worker.metadata.is_deleting() || !is_settled
        }
        Change::Updated { old, .. } if settings.ignore_operation_annotation => {
            has_new_generation(old, change.object())?
        }
        // The controller's own status writes must not wake it, or a failing deletion would spin.
        Change::Updated { old, new } => is_asked || (worker.metadata.is_deleting() && has_same_status(old, new)?),
    })
}

fn has_new_generation(old: &Object, new: &Object) -> Result<bool> {
    Ok(old.metadata()?.generation() != new.metadata()?.generation())
}

fn has_same_status(old: &Object, new: &Object) -> Result<bool> {
    #[derive(Deserialize)]
    struct WithStatus {
        status: Option<Json>,
    }
    let status = |object: &Object| object.decode().map(|WithStatus { status }| patch::pruned(&status?));
    Ok(status(old)? == status(new)?)
}

fn moves_a_manual_update(change: &Change, world: &Store) -> Result<bool> {
    let machine: Machine = change.object().decode()?;
    let has_moved = match change {
        Change::Created(_) => true,
        Change::Updated { old, .. } => {
            machine.is_picked() && old.decode::<Machine>()?.update_reason() == Some(CANDIDATE)
        }
        Change::Deleted(_) => false,
    };
    let Some(name) = machine.metadata.label("name").filter(|_| has_moved) else {
        return Ok(false);
    };
    let deployment = world.get::<MachineDeployment>(change.object().namespace(), name)?;
    Ok(deployment.is_some_and(|deployment| deployment.spec.strategy.is_manual()))
}

pub(super) fn state_woken(change: &Change, world: &Store, settings: &Settings) -> Result<Vec<Target>> {
    if !changes_the_state(change)? {
        return Ok(Vec::new());
    }
    let workers = world.list::<Worker>(Some(change.object().namespace()))?;
    let ours = workers.iter().filter(|worker| settings.serves_type(&worker.spec.r#type));
    Ok(ours.map(|worker| worker.object().target()).collect())
}

fn changes_the_state(change: &Change) -> Result<bool> {
    let vm = |object: &Object| -> Result<_> {
        let mut machine: Machine = object.decode()?;
        Ok((machine.status.node, machine.metadata.labels.remove("node").unwrap_or_default(), machine.spec.provider_id))
    };
    Ok(match change {
        _ if !change.is(kinds::MACHINE) && !change.is(kinds::SET) => false,
        Change::Updated { old, new } => {
            has_new_generation(old, new)? || (change.is(kinds::MACHINE) && vm(old)? != vm(new)?)
        }
        Change::Created(_) | Change::Deleted(_) => true,
    })
}
