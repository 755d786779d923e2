//! The rules on what a Shoot's two annotations ask Gardener to do.

use std::collections::BTreeSet;

use super::Shoot;
use super::versions::complete;
use crate::admission::catalogue::Rule;
use crate::admission::context::Context;
use crate::admission::fault::{Faults, annotation};
use crate::admission::gathered;
use crate::kube::json::Raw;
use crate::kube::quoted;
use crate::worker::objects::Credential::{AccountKey, All, Authorities, EtcdKey};
use crate::worker::objects::ShootOperation::{Complete, Plain, Release, Rollout, Solitary, Start, Unknown};
use crate::worker::objects::{Credential, MAINTENANCE_OPERATION, OPERATION, RECONCILE, ROTATE_ETCD};
use crate::worker::objects::{Rotation, ShootOperation, ShootStatus};

/// `old` is `None` for a creation.
pub(super) fn check(old: Option<&Shoot>, new: &Shoot, context: &Context<'_>, faults: &mut Faults) {
    let mut found = Asked::of(old, new, context).faults();
    if let Some(old) = old {
        if !found.is_empty() {
            found.mark_old(&new.json, &Asked::of(Some(old), old, context).faults(), &old.json);
        }
        check_hibernation(old, new, faults);
    }
    faults.append(found);
}

fn check_hibernation(old: &Shoot, new: &Shoot, faults: &mut Faults) {
    let is_changing =
        |rotation: &Rotation| matches!(&*rotation.phase, "Preparing" | "PreparingWithoutWorkersRollout" | "Completing");
    let mut keys = rotations(&old.known.status).into_iter().filter(|(credential, ..)| *credential != Authorities);
    if new.known.is_hibernating()
        && !old.known.is_hibernating()
        && let Some((_, key, rotation)) = keys.find(|(.., rotation)| is_changing(rotation))
    {
        let message =
            format!("the rotation of its {key} is in the phase {}, and needs the cluster awake", rotation.phase);
        faults.add(Rule::HibernationInRotation, "spec.hibernation.enabled", message, "wait until that phase is over");
    }
}

/// Each with its key in the status.
fn rotations(status: &ShootStatus) -> [(Credential, &'static str, Rotation); 3] {
    let all = status.credentials.clone().unwrap_or_default().rotation;
    [
        (Authorities, "certificateAuthorities", all.certificate_authorities),
        (AccountKey, "serviceAccountKey", all.service_account_key),
        (EtcdKey, "etcdEncryptionKey", all.etcd_encryption_key.or_default().unwrap_or_default()),
    ]
}

/// The operations as Gardener's validation gets them.
struct Asked<'a> {
    shoot: &'a Shoot,
    /// What has the status. A new Shoot has none.
    served: Option<&'a Shoot>,
    /// At once, and in the next maintenance.
    lists: [Vec<&'a str>; 2],
    /// False where a manifest replaces a manifest.
    knows_state: bool,
}

impl<'a> Asked<'a> {
    fn of(old: Option<&'a Shoot>, new: &'a Shoot, context: &Context<'_>) -> Self {
        let mut lists = [OPERATION, MAINTENANCE_OPERATION].map(|key| new.known.operations(key).collect::<Vec<_>>());
        // An update is tidied first, and a `reconcile` that has done its work is dropped.
        for (list, is_first) in
            lists.iter_mut().zip([true, false]).filter(|(list, _)| old.is_some() && !list.is_empty())
        {
            let mut seen = BTreeSet::new();
            list.retain(|item| seen.insert(*item));
            if is_first && list.contains(&RECONCILE) && old.is_some_and(|old| takes_up_reconcile(old, new)) {
                list.retain(|item| *item != RECONCILE);
            }
            if *list == [""] {
                list.clear();
            }
        }
        let knows_state = !context.is_manifest() || old.is_none_or(|old| old.known.has_last_operation());
        Self { shoot: new, served: old, lists, knows_state }
    }

    fn faults(&self) -> Faults {
        let mut faults = Faults::default();
        let [now, later] = &self.lists;
        for (key, own, other) in
            [(OPERATION, now, later), (MAINTENANCE_OPERATION, later, now)].into_iter().filter(|it| !it.1.is_empty())
        {
            // No maintenance comes to a Shoot that is being deleted.
            let will_run = key == OPERATION || !self.shoot.known.metadata.is_deleting();
            let [distinct, other]: [BTreeSet<_>; 2] = [own, other].map(|list| gathered(list.iter().copied()));
            let [rivals, other_rivals] = [&distinct, &other].map(rotations_among);
            for item in distinct {
                let operation = ShootOperation::of(item);
                let mut add = |rule, fault: Option<String>, fix: &str| {
                    if let Some(fault) = fault {
                        let fault = faults.add(rule, annotation(key), format!("{} {fault}", quoted(item)), fix);
                        fault.warn_unless(rule != Rule::OperationUntimely || self.knows_state);
                    }
                };
                let is_in_both = key == OPERATION && other.contains(item);
                let invalid =
                    self.misuse(item, own.len() > 1, is_in_both).or_else(|| clash(item, &rivals, &other_rivals));
                add(Rule::OperationInvalid, invalid, "correct or remove that item");
                add(
                    Rule::RolloutInvalid,
                    self.pools_fault(operation).filter(|_| will_run),
                    "name each pool once, separated by commas",
                );
                add(Rule::OperationHibernated, self.hibernation_fault(operation), "wake the cluster up first");
                let untimely =
                    self.encryption_fault(operation).or_else(|| self.state_fault(operation).filter(|_| will_run));
                match self.knows_state {
                    true => add(Rule::OperationUntimely, untimely, "ask again once that has changed"),
                    false => add(
                        Rule::OperationUntimely,
                        untimely.map(|_| "depends on the Shoot's status, which the old manifest lacks".into()),
                        "compare with the Shoot from the cluster",
                    ),
                }
            }
        }
        faults
    }

    /// From 1.34 on, etcd's key is rotated in one go.
    fn has_one_step_etcd(&self) -> bool {
        let version = &self.shoot.known.spec.kubernetes.version;
        complete(version)
            .or_else(|| complete(&format!("{version}.0")))
            .is_some_and(|version| version.release() >= (1, 34))
    }

    fn misuse(&self, item: &str, is_accompanied: bool, is_in_both: bool) -> Option<String> {
        Some(match ShootOperation::of(item) {
            Unknown => "is not a Gardener operation".into(),
            Solitary if is_accompanied => "cannot be combined with other operations".into(),
            Start { of: EtcdKey, .. } | Complete(EtcdKey) if item != ROTATE_ETCD && self.has_one_step_etcd() => {
                format!("is replaced by {ROTATE_ETCD} from Kubernetes 1.34 on")
            }
            _ if is_in_both => format!("is also in {MAINTENANCE_OPERATION}"),
            _ => return None,
        })
    }

    fn pools_fault(&self, operation: ShootOperation<'_>) -> Option<String> {
        let (Rollout(names) | Release(names)) = operation else {
            return None;
        };
        let (workers, is_forced) = (self.shoot.workers(), matches!(operation, Rollout(_)));
        let names: Vec<_> = match names {
            "*" if is_forced => workers.iter().map(|worker| worker.name.as_str()).collect(),
            _ => names.split(',').collect(),
        };
        let mut seen = BTreeSet::new();
        names.into_iter().find_map(|name| {
            let fault = match workers.iter().find(|worker| worker.name == name) {
                None => "is not a pool of this Shoot",
                Some(_) if !seen.insert(name) => "is named twice",
                Some(worker) if is_forced && worker.update_strategy.is_in_place() => "is updated in place",
                Some(_) => return None,
            };
            Some(format!("cannot roll {}, which {fault}", quoted(name)))
        })
    }

    fn hibernation_fault(&self, operation: ShootOperation<'_>) -> Option<String> {
        let is_asleep = self.shoot.known.is_hibernating() || self.served.is_some_and(|old| old.known.status.hibernated);
        let needs_cluster = match operation {
            Start { of, .. } | Complete(of) => of != Authorities,
            Rollout(_) | Release(_) => true,
            Plain | Solitary | Unknown => false,
        };
        (is_asleep && needs_cluster).then(|| "is not possible while the Shoot is hibernated or waking up".into())
    }

    fn encryption_fault(&self, operation: ShootOperation<'_>) -> Option<String> {
        let resources = |list: Option<Raw<'_>>| -> BTreeSet<String> {
            gathered(
                list.into_iter()
                    .flat_map(Raw::items)
                    .filter_map(Raw::as_str)
                    .map(|name| name.trim_end_matches('.').into()),
            )
        };
        let is_changing = || {
            resources(self.shoot.raw("spec.kubernetes.kubeAPIServer.encryptionConfig.resources"))
                != resources(self.served.and_then(|old| old.raw("status.credentials.encryptionAtRest.resources")))
        };
        let rewrites_etcd = matches!(operation, Start { of: EtcdKey | All, is_deferred: false });
        (rewrites_etcd && is_changing()).then(|| "must wait until the changed encryptionConfig has been applied".into())
    }

    fn state_fault(&self, operation: ShootOperation<'_>) -> Option<String> {
        let nothing = ShootStatus::default();
        let status = self.served.map_or(&nothing, |old| &old.known.status);
        let mut rotations = rotations(status).into_iter();
        let wrong_phase = |(_, key, rotation): (_, &str, Rotation), wanted: &str| {
            let phase = if rotation.phase.is_empty() { "none".into() } else { quoted(&rotation.phase) };
            format!("needs the rotation of its {key} to be {wanted}, but its phase is {phase}")
        };
        match operation {
            Start { of, .. } => {
                let last = &status.last_operation;
                let is_ready = last.r#type == "Reconcile"
                    || (matches!(&*last.r#type, "Create" | "Restore") && last.state == "Succeeded");
                let is_updating = of != EtcdKey && self.served.is_some_and(|old| !old.pending.is_empty());
                let busy = rotations.find(|(credential, _, rotation)| of.covers(*credential) && !rotation.is_idle());
                let unready = (!is_ready)
                    .then(|| "needs a Shoot that has been created, and is not being deleted or moved".into());
                unready
                    .or(busy.map(|busy| wrong_phase(busy, "Completed")))
                    .or(is_updating.then(|| "must wait for the pools in status.inPlaceUpdates".into()))
            }
            Complete(of) => {
                let counts = |credential| {
                    of.covers(credential) && !(of == All && credential == EtcdKey && self.has_one_step_etcd())
                };
                let unprepared =
                    rotations.find(|(credential, _, rotation)| counts(*credential) && rotation.phase != "Prepared");
                unprepared.map(|unprepared| wrong_phase(unprepared, "Prepared"))
            }
            Release(_) => (!rotations.take(2).any(|(.., rotation)| rotation.waits_for_workers()))
                .then(|| "needs a rotation in the phase WaitingForWorkersRollout".into()),
            _ => None,
        }
    }
}

/// Gardener does so unless the edit starts a reconciliation by itself.
fn takes_up_reconcile(old: &Shoot, new: &Shoot) -> bool {
    let is_started = match new.known.spec.maintenance.confine_spec_update_rollout {
        true => old.known.is_hibernating() != new.known.is_hibernating(),
        false => !new.has_same_spec(old),
    };
    !is_started && old.known.has_last_operation() && !old.known.has_failed()
}

fn rotations_among<'a>(items: &BTreeSet<&'a str>) -> Vec<&'a str> {
    items.iter().copied().filter(|item| matches!(ShootOperation::of(item), Start { .. } | Complete(_))).collect()
}

/// `own` and `other` are the starts and completions of the item's annotation and of the other one.
fn clash(item: &str, own: &[&str], other: &[&str]) -> Option<String> {
    let operation = ShootOperation::of(item);
    let within = own.iter().find(|rival| match (operation, ShootOperation::of(rival)) {
        (Start { of: EtcdKey, .. }, Start { of: EtcdKey, .. }) => item < **rival,
        (Start { of, is_deferred: true }, Start { of: theirs, is_deferred: false }) => {
            theirs != EtcdKey && (of.covers(theirs) || theirs.covers(of))
        }
        _ => false,
    });
    let across = other.iter().find(|rival| match (operation, ShootOperation::of(rival)) {
        (Start { of: All, .. }, Start { of, .. }) | (Complete(All), Complete(of)) => of != All,
        _ => false,
    });
    within.or(across).map(|rival| format!("cannot be combined with {}", quoted(rival)))
}
