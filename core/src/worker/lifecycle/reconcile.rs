//! The steps of Create and Reconcile, with which Restore ends too.

use std::collections::BTreeSet;

use super::deploy::Scaling;
use super::{CLASS_SECRET_LABEL, MANAGER, Pass};
use crate::Result;
use crate::engine::{Flow, Object, Stop, why};
use crate::kube::error::At;
use crate::kube::objects::Workload;
use crate::kube::{Kind, Labels};
use crate::worker::hash::in_place_hash;
use crate::worker::impact::require_whole;
use crate::worker::objects::{DeploymentBounds, MachineDeployment, MachineSet, POOL_LABEL, Pool, Shoot, kinds};
use crate::worker::wanted::{WantedDeployment, WantedNames};

impl Pass<'_, '_> {
    pub(super) fn reconcile(&mut self, wanted: &[WantedDeployment], pools: &[Pool], shoot: &Shoot) -> Flow {
        let existed = self.all(kinds::DEPLOYMENT).iter().map(|deployment| deployment.name().to_owned()).collect();
        let scaling = Scaling {
            is_hibernating: shoot.is_hibernating(),
            has_autoscaler: pools.iter().any(|pool| pool.maximum > pool.minimum),
        };
        let deployments = self.deploy(wanted.iter().map(|entry| (entry, entry.minimum)), scaling)?;
        self.publish_bounds(wanted)?;
        self.warn_if_cut_short(wanted, &existed);
        self.await_availability(&deployments, &existed, shoot.is_hibernating())?;
        self.publish_in_place_hashes(pools, shoot)?;
        self.delete_unwanted(&WantedNames::of(wanted))?;
        if self.settings.delete_empty_machine_sets {
            self.delete_empty_sets()?;
        }
        if shoot.is_hibernating() {
            self.scale_manager(0, "the shoot is hibernating and its machines are gone")?;
        }
        Ok(())
    }

    /// A file that ends early loses pools or zones, and their deployments would go.
    fn warn_if_cut_short(&mut self, wanted: &[WantedDeployment], existed: &BTreeSet<String>) {
        if wanted.is_empty() && !existed.is_empty() {
            self.draft
                .warn("the Worker has no pools, so all its deployments go; if its file is cut short, get it again");
        } else if wanted.len() < existed.len()
            && let Err(error) = require_whole(self.worker.object(), None)
        {
            self.draft.warn(error);
        }
    }

    fn publish_bounds(&mut self, wanted: &[WantedDeployment]) -> Result<()> {
        let bounds = |entry: &WantedDeployment| DeploymentBounds {
            name: entry.name.clone(),
            minimum: Some(entry.minimum),
            maximum: Some(entry.maximum),
            priority: entry.priority,
        };
        if !wanted.is_empty() {
            let now = self.draft.now();
            let why = why("BoundsPublished", "tell the autoscaler each deployment's bounds");
            self.draft.edit(self.worker, why, |worker| {
                worker.status.machine_deployments = Some(wanted.iter().map(bounds).collect());
                worker.status.machine_deployments_last_update_time = Some(now);
            })?;
        }
        Ok(())
    }

    /// Gardenlet learns from these hashes that an update in place is complete.
    fn publish_in_place_hashes(&mut self, pools: &[Pool], shoot: &Shoot) -> Flow {
        let updates = self.worker.status.in_place_updates.as_ref();
        let published = updates.map(|updates| updates.worker_pool_to_hash_map.clone()).unwrap_or_default();
        let lagging = if pools.iter().any(|pool| pool.update_strategy.is_manual()) {
            self.lagging_pools()?
        } else {
            BTreeSet::new()
        };
        let mut hashes = Labels::new();
        for (index, pool) in pools.iter().enumerate().filter(|(_, pool)| pool.update_strategy.is_in_place()) {
            let hash = if pool.update_strategy.is_manual() && lagging.contains(&pool.name) {
                published.get(&pool.name).cloned()
            } else {
                let hash = in_place_hash(pool, shoot).at(format_args!("spec.pools[{index}]"));
                Some(hash.map_err(|error| Stop::at_fault("InvalidObject", self.worker.object(), error))?)
            };
            hashes.extend(hash.map(|hash| (pool.name.clone(), hash)));
        }
        if hashes != published {
            let why = why("InPlaceHashesPublished", "report which updates in place are complete");
            self.draft.edit(self.worker, why, |worker| {
                worker.status.in_place_updates.get_or_insert_default().worker_pool_to_hash_map = hashes;
            })?;
        }
        Ok(())
    }

    fn lagging_pools(&self) -> Result<BTreeSet<String>> {
        let deployments = self.draft.list::<MachineDeployment>(Some(self.namespace))?;
        let lagging =
            deployments.iter().filter(|deployment| deployment.status.updated_replicas < deployment.status.replicas);
        Ok(lagging.filter_map(|deployment| deployment.metadata.label(POOL_LABEL)).map(Into::into).collect())
    }

    fn delete_unwanted(&mut self, wanted: &WantedNames<'_>) -> Flow {
        let candidates = [
            (self.all(kinds::DEPLOYMENT), &wanted.deployments, "no pool has this deployment any more"),
            (self.all(kinds::CLASS), &wanted.classes, "no deployment uses this class any more"),
            (
                self.labelled(Kind::SECRET, &[CLASS_SECRET_LABEL])?,
                &wanted.secrets,
                "no class uses this secret any more",
            ),
        ];
        for (objects, names, message) in candidates {
            for object in objects.iter().filter(|object| !names.contains(object.name())) {
                self.draft.delete(object, why("NotWanted", message));
            }
        }

        // Without a running manager nothing would ever finish their deletion.
        let manager = self.draft.get_as::<Workload>(Kind::DEPLOYMENT, self.namespace, MANAGER)?;
        if manager.is_none_or(|manager| manager.spec.replicas.unwrap_or_default() <= 0) {
            return Ok(());
        }
        let mut left = self.draft.objects(kinds::DEPLOYMENT, Some(self.namespace));
        let Some(left) = left.find(|deployment| !wanted.deployments.contains(deployment.name())) else {
            return Ok(());
        };
        refuse_failures(&left.decode()?)?;
        Err(self.wait("DeploymentsRemain", format!("{} to be deleted", left.name())))
    }

    fn delete_empty_sets(&mut self) -> Result<()> {
        for set in self.draft.list::<MachineSet>(Some(self.namespace))? {
            if set.spec.replicas == 0 && set.status.replicas == 0 {
                self.draft.delete(set.object(), why("EmptySet", "the set has no machines left"));
            }
        }
        Ok(())
    }

    pub(super) fn scale_manager(&mut self, replicas: i32, message: &str) -> Result<()> {
        if let Some(mut manager) = self.draft.get_as::<Workload>(Kind::DEPLOYMENT, self.namespace, MANAGER)? {
            let why = why("ManagerScaled", message);
            self.draft.edit(&mut manager, why, |manager| manager.spec.replicas = Some(replicas))?;
        }
        Ok(())
    }

    /// The objects of a kind in the Worker's namespace.
    pub(super) fn all(&self, kind: Kind<'_>) -> Vec<Object> {
        self.draft.objects(kind, Some(self.namespace)).cloned().collect()
    }

    /// Those of them that have any of the labels.
    pub(super) fn labelled(&self, kind: Kind<'_>, labels: &[(&str, &str)]) -> Result<Vec<Object>> {
        let mut found = Vec::new();
        for object in self.all(kind) {
            let metadata = object.metadata()?;
            if labels.iter().any(|(key, value)| metadata.label(key) == Some(value)) {
                found.push(object);
            }
        }
        Ok(found)
    }
}

pub(super) fn refuse_failures(deployment: &MachineDeployment) -> Flow {
    deployment.failures().map_or(Ok(()), |failures| Err(Stop::fail("MachinesFailed", failures)))
}
