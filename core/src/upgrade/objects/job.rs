//! UpgradeJob: one upgrade. The spec is written in the form that Go gives it, since hooks see that form.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Release, appuio};
use crate::engine::Resource;
use crate::kube::{Conditions, Duration, Kind, LabelSelector, ObjectMeta, Time, is_zero, or_zero_time};

/// The types of a job's conditions.
pub(crate) mod condition {
    pub(crate) const STARTED: &str = "Started";
    pub(crate) const POOLS_PAUSED: &str = "MachineConfigPoolsPaused";
    pub(crate) const PRE_HEALTH_CHECK_DONE: &str = "PreHealthCheckDone";
    pub(crate) const UPGRADE_COMPLETED: &str = "UpgradeCompleted";
    pub(crate) const POST_HEALTH_CHECK_DONE: &str = "PostHealthCheckDone";
    pub(crate) const PAUSED: &str = "Paused";
    pub(crate) const SUCCEEDED: &str = "Succeeded";
    pub(crate) const FAILED: &str = "Failed";
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct UpgradeJob {
    #[serde(skip_serializing)]
    pub(crate) metadata: ObjectMeta,
    #[serde(skip_serializing)]
    pub(crate) spec: JobSpec,
    pub(crate) status: JobStatus,
}

impl Resource for UpgradeJob {
    const KIND: Kind<'static> = appuio("UpgradeJob");
}

impl UpgradeJob {
    pub(crate) const SKIPPED: &str = "Skipped";
    pub(crate) const PAUSED_ON_FAILURE: &str = "PausedOnFailure";

    pub(crate) fn start_after(&self) -> Time {
        or_zero_time(self.spec.start_after)
    }

    pub(crate) fn start_before(&self) -> Time {
        or_zero_time(self.spec.start_before)
    }

    /// Whether the condition of this type is `True`.
    pub(crate) fn is(&self, condition: &str) -> bool {
        self.status.conditions.is_true(condition)
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.is(condition::SUCCEEDED) || self.is(condition::FAILED)
    }

    /// When it succeeded or failed.
    pub(crate) fn ended_at(&self) -> Option<Time> {
        let verdicts = [condition::SUCCEEDED, condition::FAILED].map(|r#type| self.status.conditions.get(r#type));
        verdicts.into_iter().flatten().find(|verdict| verdict.is_true())?.last_transition_time
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.is(condition::FAILED) && !self.is(condition::SUCCEEDED)
    }

    pub(crate) fn failure_reason(&self) -> &str {
        self.reason_for(condition::FAILED).filter(|reason| !reason.is_empty()).unwrap_or(condition::FAILED)
    }

    /// The predicate of a sentence about a job that failed before `now`. One that fails at that moment has an event.
    pub(crate) fn past_failure(&self, now: Time) -> Option<String> {
        let when = self.ended_at().map(|time| format!(" at {time}")).unwrap_or_default();
        (self.has_failed() && self.ended_at() != Some(now)).then(|| format!("failed{when} ({})", self.failure_reason()))
    }

    /// Whether a freeze ended it, which counts as a success.
    pub(crate) fn is_skipped(&self) -> bool {
        self.reason_for(condition::SUCCEEDED) == Some(Self::SKIPPED)
    }

    pub(crate) fn has_paused_on_failure(&self) -> bool {
        self.reason_for(condition::POOLS_PAUSED) == Some(Self::PAUSED_ON_FAILURE)
    }

    /// Of a condition that is `True`.
    fn reason_for(&self, condition: &str) -> Option<&str> {
        self.status.conditions.get(condition).filter(|found| found.is_true()).map(|found| found.reason())
    }

    /// It counts from `startAfter`, however late the job started.
    pub(crate) fn timeout(&self) -> Time {
        self.start_after() + self.spec.config.upgrade_timeout
    }

    /// What the lock annotation says while this job holds it.
    pub(crate) fn lock_value(&self) -> String {
        format!("{}/{}", self.metadata.namespace, self.metadata.name)
    }
}

#[skip_serializing_none]
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct JobSpec {
    pub(crate) start_after: Option<Time>,
    pub(crate) start_before: Option<Time>,
    pub(crate) desired_version: Option<Release>,
    pub(crate) desired_version_check_availability: Option<bool>,
    pub(crate) config: JobConfig,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct JobConfig {
    pub(crate) upgrade_timeout: Duration,
    pub(crate) pre_upgrade_health_checks: HealthCheck,
    pub(crate) post_upgrade_health_checks: HealthCheck,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) machine_config_pools: Vec<PoolDelay>,
    pub(crate) pause_machine_config_pools_on_failure: PauseOnFailure,
}

impl JobConfig {
    /// The CRD's default.
    pub(crate) const UPGRADE_TIMEOUT: &str = "12h";

    /// The entries of `machineConfigPools` that have a selector and a delay, with their positions.
    pub(crate) fn delays(&self) -> impl Iterator<Item = (usize, &LabelSelector, DelayRange)> {
        let entries = self.machine_config_pools.iter().enumerate().filter(|(_, entry)| !is_zero(&entry.delay_upgrade));
        entries.filter_map(|(position, entry)| Some((position, entry.match_labels.as_ref()?, entry.delay_upgrade)))
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct HealthCheck {
    pub(crate) timeout: Duration,
    pub(crate) skip_degraded_operators_check: bool,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct PoolDelay {
    /// A whole selector, in spite of its name.
    pub(crate) match_labels: Option<LabelSelector>,
    pub(crate) delay_upgrade: DelayRange,
}

/// Both count from the job's `startAfter`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct DelayRange {
    pub(crate) delay_min: Duration,
    pub(crate) delay_max: Duration,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct PauseOnFailure {
    pub(crate) enabled: bool,
    pub(crate) selector: LabelSelector,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct JobStatus {
    #[serde(skip_serializing_if = "Conditions::is_empty")]
    pub(crate) conditions: Conditions,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) hook_tracker: Vec<TrackedHook>,
}

/// The state of one hook's Job, which outlives that Job once it has finished.
#[serde_with::apply(_ => #[serde(skip_serializing_if = "is_zero")])]
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct TrackedHook {
    pub(crate) upgrade_job_hook: String,
    pub(crate) hook_event: String,
    pub(crate) tracking_key: String,
    pub(crate) status: String,
    pub(crate) message: String,
}

impl TrackedHook {
    pub(crate) const ACTIVE: &str = "active";
    pub(crate) const COMPLETE: &str = "complete";
    pub(crate) const FAILED: &str = "failed";
}
