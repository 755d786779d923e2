//! Whether the machine controller has caught up with the wanted deployments.

use std::collections::BTreeSet;

use super::reconcile::refuse_failures;
use super::{MANAGER_FINALIZER, MANAGER_POD_LABEL, Pass};
use crate::Result;
use crate::engine::{Flow, Stop, View, why};
use crate::kube::{Duration, Kind};
use crate::worker::objects::{
    DeploymentStatus, Machine, MachineDeployment, MachineSet, SetsByDeployment, kinds, owners,
};

/// A working machine controller makes a deployment's set well within this time.
const SET_OVERDUE: Duration = Duration::from_secs(120);

impl Pass<'_, '_> {
    /// `existed` names the deployments that were there before they were deployed.
    pub(super) fn await_availability(
        &mut self,
        deployments: &[View<MachineDeployment>],
        existed: &BTreeSet<String>,
        is_hibernating: bool,
    ) -> Flow {
        let sets = self.draft.list::<MachineSet>(Some(self.namespace))?;
        let sets = SetsByDeployment::new(&sets);
        let outcome = if is_hibernating {
            self.await_no_machines(deployments)
        } else {
            self.await_machines(deployments, &sets, existed)
        };
        if matches!(outcome, Err(Stop::Fail(_))) {
            self.restart_stuck_manager(&sets)?;
        }
        outcome
    }

    fn await_no_machines(&self, deployments: &[View<MachineDeployment>]) -> Flow {
        deployments.iter().try_for_each(|deployment| refuse_failures(deployment))?;
        match total(deployments, |status| status.replicas) {
            0 => Ok(()),
            left => Err(self.wait("MachinesRemain", format!("the hibernating shoot's machines to go ({left} left)"))),
        }
    }

    fn await_machines(
        &self,
        deployments: &[View<MachineDeployment>],
        sets: &SetsByDeployment<'_>,
        existed: &BTreeSet<String>,
    ) -> Flow {
        // Under a manual strategy, machines stay in their old sets until someone picks them.
        let mut old_sets = Vec::new();
        for deployment in deployments {
            refuse_failures(deployment)?;
            let own = sets.of(deployment.name());
            let latest = self.latest_set(deployment, own, existed.contains(deployment.name()))?;
            if deployment.spec.strategy.is_manual() {
                old_sets.extend(own.iter().copied().filter(|set| set.name() != latest));
            }
        }
        if let Some(deployment) = deployments.iter().find(|deployment| !self.is_healthy(deployment)) {
            return Err(self.wait("DeploymentUnavailable", format!("{} to become available", deployment.name())));
        }
        let left_behind: i64 = old_sets.iter().map(|set| i64::from(set.status.replicas)).sum();
        let (updated, all) =
            (total(deployments, |status| status.updated_replicas), total(deployments, |status| status.replicas));
        if updated + left_behind != all {
            return Err(self.wait("MachinesOutdated", format!("all machines to be updated ({updated} of {all} are)")));
        }
        if let Some(machine) = self.machine_in_update(&old_sets)? {
            return Err(self.wait("UpdateInProgress", format!("machine {machine} to be updated in place")));
        }
        let unavailable = total(deployments, |status| status.unavailable_replicas);
        if unavailable > total(deployments, |status| status.preserved_failed_replicas) {
            return Err(self.wait(
                "MachinesUnavailable",
                format!("all machines to be available ({unavailable} of {all} are not)"),
            ));
        }
        Ok(())
    }

    fn latest_set<'s>(
        &self,
        deployment: &View<MachineDeployment>,
        sets: &[&'s View<MachineSet>],
        existed: bool,
    ) -> Flow<&'s str> {
        let (name, class) = (deployment.name(), deployment.class());
        let Some(latest) = sets.iter().find(|set| set.class() == class) else {
            return Err(
                self.wait("SetMissing", format!("the machine controller to create a MachineSet of class {class}"))
            );
        };
        if existed && sets.len() < 2 && self.draft.object(kinds::CLASS, self.namespace, class).is_none() {
            let awaited = format!("a rollout of {name} to begin, since there is no MachineClass {class}");
            return Err(self.wait("RolloutNotStarted", awaited));
        }
        Ok(latest.name())
    }

    fn is_healthy(&self, deployment: &View<MachineDeployment>) -> bool {
        let DeploymentStatus { observed_generation, conditions, .. } = &deployment.status;
        !self.respecified.contains(deployment.name())
            && *observed_generation >= deployment.metadata.generation()
            && conditions.is_true("Available")
            && conditions.get("Progressing").is_none_or(|condition| condition.is_true())
            && ["ReplicaFailure", "Frozen"]
                .into_iter()
                .all(|bad| conditions.get(bad).is_none_or(|condition| condition.is_false()))
    }

    fn machine_in_update(&self, old_sets: &[&View<MachineSet>]) -> Result<Option<String>> {
        if old_sets.is_empty() {
            return Ok(None);
        }
        let old_sets: BTreeSet<_> = old_sets.iter().map(|set| set.name()).collect();
        let is_in_update =
            |machine: &Machine| machine.is_picked() && !owners(&machine.metadata, kinds::SET).is_disjoint(&old_sets);
        let machines = self.draft.list::<Machine>(Some(self.namespace))?;
        Ok(machines.iter().find(|machine| is_in_update(machine)).map(|machine| machine.name().into()))
    }

    fn restart_stuck_manager(&mut self, sets: &SetsByDeployment<'_>) -> Result<()> {
        let overdue = Some(self.draft.now() - SET_OVERDUE);
        let deployments = self.draft.list::<MachineDeployment>(Some(self.namespace))?;
        let neglected = deployments.iter().find(|deployment| {
            deployment.metadata.has_finalizer(MANAGER_FINALIZER)
                && deployment.metadata.creation_timestamp <= overdue
                && sets.of(deployment.name()).iter().all(|set| set.class() != deployment.class())
        });
        if let Some(deployment) = neglected {
            let message = format!("the machine controller seems stuck: it has made no set for {}", deployment.name());
            for pod in self.labelled(Kind::POD, &[MANAGER_POD_LABEL])? {
                self.draft.delete(&pod, why("ManagerStuck", &message));
            }
        }
        Ok(())
    }
}

fn total(deployments: &[View<MachineDeployment>], counter: impl Fn(&DeploymentStatus) -> i32) -> i64 {
    deployments.iter().map(|deployment| i64::from(counter(&deployment.status))).sum()
}
