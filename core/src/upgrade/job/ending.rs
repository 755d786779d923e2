//! Winding up a job that has ended. No hook is waited for, and no failure keeps the lock from being released.

use super::pass::Pass;
use crate::engine::{Flow, Resource, Stop, View, why, worst};
use crate::kube::ObjectMeta;
use crate::upgrade::hooks::Firing;
use crate::upgrade::objects::{ClusterVersion, HookEvent, MachineConfigPool, UpgradeConfig, UpgradeJob, condition};

impl Pass<'_, '_> {
    pub(super) fn wind_up_success(&mut self) -> Flow {
        worst([
            self.announce(HookEvent::Success, condition::SUCCEEDED),
            self.announce(HookEvent::Finish, condition::SUCCEEDED),
            self.hand_back_pools(),
            self.release_lock(),
        ])
    }

    /// Pools that a delay has paused stay paused: their nodes should not follow an upgrade that failed.
    pub(super) fn wind_up_failure(&mut self) -> Flow {
        worst([
            self.announce(HookEvent::Failure, condition::FAILED),
            self.announce(HookEvent::Finish, condition::FAILED),
            self.pause_pools_on_failure(),
            self.release_lock(),
        ])
    }

    /// A config tells of its own last job.
    pub(super) fn note_failure(&mut self) {
        let is_given = |name: &str| self.draft.object(UpgradeConfig::KIND, self.job.namespace(), name).is_some();
        if !self.job.metadata.controller().is_some_and(|config| is_given(&config.name))
            && let Some(failure) = self.job.past_failure(self.now)
        {
            self.draft.note(format_args!("the job {failure}"));
        }
    }

    fn announce(&mut self, event: HookEvent, verdict: &str) -> Flow {
        let verdict = self.condition(verdict).cloned().unwrap_or_default();
        let firing = Firing { happened_at: verdict.last_transition_time, ..Firing::of(event, verdict.reason()) };
        self.launch_hooks(firing).map(drop)
    }

    fn hand_back_pools(&mut self) -> Flow {
        let pools = self.draft.list_where(MachineConfigPool::KIND, None, |pool| self.has_locked(pool))?;
        worst(pools.into_iter().map(|pool| self.hand_back(pool)))
    }

    fn hand_back(&mut self, mut pool: View<MachineConfigPool>) -> Flow {
        if pool.is_paused() {
            self.launch_hooks(Firing::unpausing(pool.name(), "Completed"))?;
        }
        self.draft.edit(&mut pool, why("PoolReleased", "hand the pool back, since the job has succeeded"), |pool| {
            pool.metadata.annotations.remove(ClusterVersion::LOCK);
            pool.spec.paused = pool.spec.paused.map(|_| false);
        })?;
        Ok(())
    }

    /// Done once only, so that whoever looks into the failure can unpause a pool again.
    fn pause_pools_on_failure(&mut self) -> Flow {
        let policy = self.job.spec.config.pause_machine_config_pools_on_failure.clone();
        if !policy.enabled || self.job.has_paused_on_failure() {
            return Ok(());
        }
        let selector = policy.selector.checked().map_err(|error| {
            let field = "spec.config.pauseMachineConfigPoolsOnFailure.selector";
            Stop::at_fault("InvalidSelector", self.job.object(), error.at(field))
        })?;
        let mut pools: Vec<View<MachineConfigPool>> =
            self.draft.list_where(MachineConfigPool::KIND, None, |pool| selector.matches(&pool.labels))?;
        for pool in pools.iter_mut().filter(|pool| pool.is_behind()) {
            let why = why(
                UpgradeJob::PAUSED_ON_FAILURE,
                format!("stop the pool's update, since job {} failed", self.job.name()),
            );
            self.draft.edit(pool, why, |pool| pool.spec.paused = Some(true))?;
        }
        self.flag(
            condition::POOLS_PAUSED,
            true,
            UpgradeJob::PAUSED_ON_FAILURE,
            "the pools that were updating are paused",
        )
    }

    fn release_lock(&mut self) -> Flow {
        let mut cluster = self.settings.upstream(self.draft)?;
        if self.has_locked(&cluster.metadata) {
            let why = why("LockReleased", format!("release the lock, since job {} has ended", self.job.lock_value()));
            self.draft.edit(&mut cluster, why, |cluster| {
                cluster.metadata.annotations.remove(ClusterVersion::LOCK);
            })?;
        }
        Ok(())
    }

    fn has_locked(&self, object: &ObjectMeta) -> bool {
        object.annotation(ClusterVersion::LOCK).is_some_and(|holder| holder == self.job.lock_value())
    }
}
