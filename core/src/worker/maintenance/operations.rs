//! The operations that a maintenance asks gardenlet for.

use std::collections::BTreeSet;

use crate::Result;
use crate::kube::error::At;
use crate::kube::json::Deferred;
use crate::kube::{Duration, Time, is_true};
use crate::worker::objects::{MAINTAIN, MAINTENANCE_OPERATION, OPERATION, RECONCILE, RETRY};
use crate::worker::objects::{Period, ROTATE_ETCD, ROTATE_OBSERVABILITY, ROTATE_SSH, Rotation, Shoot};

const NEEDS_RETRY: &str = "maintenance.shoot.gardener.cloud/needs-retry-operation";
const USUAL_PERIOD: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// The items of `gardener.cloud/operation` after a maintenance. Errors are placed within the Shoot.
pub(super) fn operations(shoot: &Shoot, at: Time) -> Result<BTreeSet<&str>> {
    let mut items = BTreeSet::new();
    if shoot.has_failed() && is_true(shoot.metadata.annotation(NEEDS_RETRY)) {
        items.insert(RETRY);
    } else if shoot.has_last_operation() && !shoot.has_failed() {
        items.extend(shoot.operations(MAINTENANCE_OPERATION).chain([RECONCILE]));
        let starts_etcd = items.contains("rotate-etcd-encryption-key-start");
        items.extend(due_rotations(shoot, at)?.into_iter().filter(|item| !(starts_etcd && *item == ROTATE_ETCD)));
    } else if !shoot.asks_for(MAINTAIN) {
        items.extend(shoot.operations(OPERATION));
    }
    Ok(items)
}

fn due_rotations(shoot: &Shoot, at: Time) -> Result<Vec<&'static str>> {
    let periods = shoot.spec.maintenance.auto_rotation.or_default().at("spec.maintenance.autoRotation")?.credentials;
    let rotations = shoot.status.credentials.clone().unwrap_or_default().rotation;
    // A rotation's state, if its period is over.
    let overdue = |key: &str, period: &Option<Period>, state: &Deferred<Rotation>| -> Result<Option<Rotation>> {
        let period = period.as_ref().map_or(Duration::ZERO, |it| it.rotation_period.unwrap_or(USUAL_PERIOD));
        let place = format_args!("status.credentials.rotation.{key}");
        let state = state.or_default().at(place)?;
        let last = state.last_completion_time.get().at("lastCompletionTime").at(place)?;
        let is_over = last.or(shoot.metadata.creation_timestamp).is_none_or(|last| at - last > period);
        Ok((period != Duration::ZERO && is_over).then_some(state))
    };
    let provider = &shoot.spec.provider;
    let ssh_access = provider.workers_settings.or_default().at("spec.provider.workersSettings")?.ssh_access;
    let has_ssh = !provider.workers.is_empty() && ssh_access.is_none_or(|access| access.enabled);
    let due = [
        overdue("observability", &periods.observability, &rotations.observability)?.map(|_| ROTATE_OBSERVABILITY),
        overdue("sshKeypair", &periods.ssh_keypair, &rotations.ssh_keypair)?.filter(|_| has_ssh).map(|_| ROTATE_SSH),
        overdue("etcdEncryptionKey", &periods.etcd_encryption_key, &rotations.etcd_encryption_key)?
            .filter(|state| state.is_idle() && !shoot.is_hibernating())
            .map(|_| ROTATE_ETCD),
    ];
    Ok(due.into_iter().flatten().collect())
}
