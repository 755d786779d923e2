//! The upgrade itself, between its two health checks.

use super::pass::{Pass, TICK};
use crate::engine::{Flow, Stop, View, why};
use crate::kube::or_zero_time;
use crate::upgrade::objects::{ClusterVersion, HealthCheck, JobConfig, MachineConfigPool, Release, condition};

/// One of the two health checks.
pub(super) struct Checkpoint {
    when: &'static str,
    condition: &'static str,
    failure: &'static str,
    settings: fn(&JobConfig) -> HealthCheck,
}

pub(super) const BEFORE_UPGRADE: Checkpoint = Checkpoint {
    when: "before the upgrade",
    condition: condition::PRE_HEALTH_CHECK_DONE,
    failure: "PreHealthCheckFailed",
    settings: |config| config.pre_upgrade_health_checks,
};

pub(super) const AFTER_UPGRADE: Checkpoint = Checkpoint {
    when: "after the upgrade",
    condition: condition::POST_HEALTH_CHECK_DONE,
    failure: "PostHealthCheckFailed",
    settings: |config| config.post_upgrade_health_checks,
};

impl Pass<'_, '_> {
    pub(super) fn check_health(&mut self, checkpoint: &Checkpoint, cluster: &ClusterVersion) -> Flow {
        let &Checkpoint { when, condition, failure, settings } = checkpoint;
        let check = settings(&self.job.spec.config);
        if self.job.is(condition) {
            return Ok(());
        }
        if check.skip_degraded_operators_check || !cluster.is_degraded() {
            return self.set(condition, true, "Completed", format!("the health check {when} has passed"));
        }
        if self.condition(condition).is_none() {
            self.set(condition, false, "InProgress", format!("the cluster is degraded {when}"))?;
        }
        let deadline =
            or_zero_time(self.condition(condition).and_then(|begun| begun.last_transition_time)) + check.timeout;
        if self.now > deadline {
            return self.fail(failure, format!("the cluster was degraded for more than {} {when}", check.timeout));
        }
        self.draft.requeue_at(deadline + TICK);
        let awaited = format!("the cluster to stop being degraded {when}");
        Err(Stop::wait_until("ClusterDegraded", awaited, deadline.min(self.timeout())))
    }

    /// Checked on every pass, so a `desiredUpdate` that someone changes meanwhile is put back.
    pub(super) fn request_upgrade(&mut self, cluster: &mut View<ClusterVersion>) -> Flow {
        let Some(release) = self.job.spec.desired_version.as_ref().map(Release::spelt_out) else {
            return Ok(());
        };
        if cluster.spec.desired_update.as_ref().is_some_and(|asked| asked.spelt_out() == release) {
            return Ok(());
        }
        if self.job.spec.desired_version_check_availability != Some(false) && !cluster.offers(&release) {
            let message = format!("no available update has the version and image of {}", release.title());
            return self.fail("UpgradeWithdrawn", message);
        }
        let why = why("UpgradeRequested", format!("upgrade the cluster to {}", release.title()));
        self.draft.edit(cluster, why, |cluster| cluster.spec.desired_update = Some(release))?;
        Ok(())
    }

    pub(super) fn await_upgrade(&mut self, cluster: &ClusterVersion, pools: &[View<MachineConfigPool>]) -> Flow {
        let pending = self.job.spec.desired_version.clone().filter(|_| !self.job.is(condition::UPGRADE_COMPLETED));
        let Some(release) = pending else {
            return Ok(());
        };
        let title = release.title();
        if self.condition(condition::UPGRADE_COMPLETED).is_none() {
            self.set(condition::UPGRADE_COMPLETED, false, "InProgress", format!("upgrading to {title}"))?;
        }
        if !cluster.has_reached(&release) {
            return Err(Stop::wait_until("Upgrading", format!("the cluster to reach {title}"), self.timeout()));
        }
        self.await_rolling_pools(pools)?;
        self.set(condition::UPGRADE_COMPLETED, true, "Completed", format!("the cluster has reached {title}"))
    }

    pub(super) fn succeed(&mut self) -> Flow {
        let message = "the job has succeeded";
        self.draft.note(message);
        self.set(condition::SUCCEEDED, true, "Succeeded", message)
    }
}
