//! The steps of Delete, which ends the machines, and of Migrate, which leaves them running.

use super::reconcile::refuse_failures;
use super::{CLASS_SECRET_LABEL, MANAGER, MANAGER_FINALIZER, OLD_CLASS_SECRET_LABEL, Pass};
use crate::Result;
use crate::engine::{Flow, Object, Stop, why};
use crate::kube::{Kind, Metadata, is_true};
use crate::worker::objects::{MachineDeployment, kinds};

const FORCE_DELETION: &str = "confirmation.gardener.cloud/force-deletion";
/// The finalizer of a machine controller that runs beside the manager.
const PROVIDER_FINALIZER: &str = "machine.sapcloud.io/machine-controller";

impl Pass<'_, '_> {
    pub(super) fn delete(&mut self) -> Flow {
        let shoot = self.cluster.spec.shoot.as_ref();
        if is_true(shoot.and_then(|shoot| shoot.metadata.annotation(FORCE_DELETION))) {
            return Ok(());
        }
        let mut doomed = [self.all(kinds::DEPLOYMENT), self.all(kinds::CLASS)].concat();
        // Unheld credentials could vanish before the machine controller has deleted the VMs with them.
        if !self.are_credentials_held()? && !are_all_deleting(&doomed)? {
            return Err(self.wait("CredentialsNotHeld", "the machine controller to take hold of the cloud credentials"));
        }
        self.mark_machines("the Worker is being deleted")?;
        doomed.extend(self.labelled(Kind::SECRET, &[CLASS_SECRET_LABEL])?);
        for object in &doomed {
            self.draft.delete(object, why("WorkerDeleted", "the Worker is being deleted"));
        }
        self.await_removal()
    }

    fn await_removal(&self) -> Flow {
        let deployments = self.draft.list::<MachineDeployment>(Some(self.namespace))?;
        deployments.iter().try_for_each(|deployment| refuse_failures(deployment))?;
        if let [first, others @ ..] = self.machine_objects(&[CLASS_SECRET_LABEL])?.as_slice() {
            let others = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
            return Err(self.wait("ObjectsRemain", format!("{}{others} to be deleted", first.reference())));
        }
        let credentials = &self.worker.spec.secret_ref;
        let are_there = self.draft.object(Kind::SECRET, &credentials.namespace, &credentials.name).is_some();
        if are_there && self.are_credentials_held()? {
            return Err(self.wait("CredentialsHeld", "the machine controller to release the cloud credentials"));
        }
        Ok(())
    }

    fn are_credentials_held(&self) -> Flow<bool> {
        let credentials = &self.worker.spec.secret_ref;
        let Some(secret) = self.draft.object(Kind::SECRET, &credentials.namespace, &credentials.name) else {
            let message =
                format!("the Secret {}/{} of spec.secretRef is missing", credentials.namespace, credentials.name);
            return Err(Stop::fail("CredentialsMissing", message));
        };
        let metadata = secret.metadata()?;
        Ok(metadata.has_finalizer(MANAGER_FINALIZER) || metadata.has_finalizer(PROVIDER_FINALIZER))
    }

    /// Today gardenlet saves and removes the machine objects itself.
    pub(super) fn migrate(&mut self) -> Flow {
        if !self.settings.shallow_delete_on_migrate {
            return Ok(());
        }
        if let Some(manager) = self.draft.object(Kind::DEPLOYMENT, self.namespace, MANAGER).cloned() {
            self.draft.delete(&manager, why("Migrated", "a running machine controller would delete the VMs"));
        }
        if self.draft.object(Kind::DEPLOYMENT, self.namespace, MANAGER).is_some() {
            return Err(self.wait("ManagerRemains", "the machine controller to be deleted"));
        }
        let why = why("Migrated", "another seed takes over, and the VMs live on");
        for object in self.machine_objects(&[CLASS_SECRET_LABEL, OLD_CLASS_SECRET_LABEL])? {
            self.draft
                .edit(&mut object.view::<Metadata>()?, why.clone(), |object| object.metadata.finalizers.clear())?;
            self.draft.delete(&object, why.clone());
        }
        Ok(())
    }

    /// Each before what it depends on.
    fn machine_objects(&self, secret_labels: &[(&str, &str)]) -> Result<Vec<Object>> {
        let own =
            [kinds::MACHINE, kinds::SET, kinds::DEPLOYMENT, kinds::CLASS].into_iter().flat_map(|kind| self.all(kind));
        Ok(own.chain(self.labelled(Kind::SECRET, secret_labels)?).collect())
    }
}

fn are_all_deleting(objects: &[Object]) -> Result<bool> {
    objects.iter().try_fold(true, |so_far, object| Ok(so_far && object.metadata()?.is_deleting()))
}
