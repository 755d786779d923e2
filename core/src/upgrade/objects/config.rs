//! UpgradeConfig: a schedule, and the template of the jobs that it creates.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{JobConfig, appuio};
use crate::Result;
use crate::engine::Resource;
use crate::kube::error::At;
use crate::kube::{Duration, Json, Kind, ObjectMeta, Time};
use crate::upgrade::schedule::Schedule;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct UpgradeConfig {
    #[serde(skip_serializing)]
    pub(crate) metadata: ObjectMeta,
    #[serde(skip_serializing)]
    pub(crate) spec: ConfigSpec,
    pub(crate) status: ConfigStatus,
}

impl Resource for UpgradeConfig {
    const KIND: Kind<'static> = appuio("UpgradeConfig");
}

impl UpgradeConfig {
    /// Whether the job with this metadata is one of this config's. The caller sees to the namespace.
    pub(crate) fn owns(&self, job: &ObjectMeta) -> bool {
        job.controller().is_some_and(|owner| owner.uid == self.metadata.uid)
    }

    /// The template's `config`, which is otherwise copied unread.
    pub(crate) fn job_config(&self) -> Result<Option<JobConfig>> {
        self.spec.job_template.spec.config.as_ref().map(Json::decode).transpose().at("spec.jobTemplate.spec.config")
    }
}

#[derive(Debug, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ConfigSpec {
    pub(crate) schedule: ScheduleSpec,
    pub(crate) pin_version_window: Duration,
    pub(crate) max_scheduling_delay: Duration,
    pub(crate) max_upgrade_start_delay: Duration,
    pub(crate) successful_jobs_history_limit: i64,
    pub(crate) job_template: JobTemplate,
}

impl Default for ConfigSpec {
    fn default() -> Self {
        Self {
            schedule: ScheduleSpec::default(),
            pin_version_window: Duration::ZERO,
            max_scheduling_delay: Duration::from_secs(3600),
            max_upgrade_start_delay: Duration::from_secs(3600),
            successful_jobs_history_limit: 4,
            job_template: JobTemplate::default(),
        }
    }
}

impl ConfigSpec {
    /// When the run's job is due to be created, which pins its version.
    pub(crate) fn opening(&self, run: Time) -> Time {
        run - self.pin_version_window
    }

    pub(crate) fn start_before(&self, run: Time) -> Time {
        (run + self.max_upgrade_start_delay).without_fraction()
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ScheduleSpec {
    pub(crate) cron: String,
    pub(crate) iso_week: String,
    pub(crate) location: String,
    pub(crate) suspend: bool,
}

impl ScheduleSpec {
    pub(crate) fn parse(&self) -> Result<Schedule> {
        Schedule::parse(&self.cron, &self.iso_week, &self.location).at("spec.schedule")
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct JobTemplate {
    pub(crate) metadata: ObjectMeta,
    pub(crate) spec: JobTemplateSpec,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct JobTemplateSpec {
    pub(crate) config: Option<Json>,
}

#[skip_serializing_none]
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ConfigStatus {
    pub(crate) last_scheduled_upgrade: Option<Time>,
    pub(crate) next_possible_schedules: Option<Vec<NextSchedule>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct NextSchedule {
    pub(crate) time: Option<Time>,
}
