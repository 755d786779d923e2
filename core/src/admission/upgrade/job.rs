//! The rules on an UpgradeJob, and on the job config that an UpgradeConfig has too.

use serde::Deserialize;

use super::{Floor, LABEL_LENGTH, check_duration, check_name, check_selector, upstream};
use crate::Result;
use crate::admission::catalogue::Rule;
use crate::admission::context::Context;
use crate::admission::fault::Faults;
use crate::admission::kinds::Reviewed;
use crate::admission::views::{CONDITIONS, Masked, NAME, SPEC, view};
use crate::kube::json::FieldMask;
use crate::kube::{Conditions, Duration, Json, LabelSelector, ObjectMeta, Time, quoted};
use crate::upgrade::objects::{self, ClusterVersion, Release, UpgradeJob, condition};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Job {
    metadata: ObjectMeta,
    spec: Spec,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    start_after: Option<Time>,
    start_before: Option<Time>,
    desired_version: Option<Release>,
    config: JobConfig,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    conditions: Conditions,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct JobConfig {
    upgrade_timeout: Option<String>,
    pre_upgrade_health_checks: HealthCheck,
    post_upgrade_health_checks: HealthCheck,
    machine_config_pools: Vec<Delay>,
    pause_machine_config_pools_on_failure: Pause,
}

#[derive(Default, Deserialize)]
struct HealthCheck {
    timeout: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Delay {
    match_labels: Option<LabelSelector>,
    delay_upgrade: DelayRange,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct DelayRange {
    delay_min: Option<String>,
    delay_max: Option<String>,
}

#[derive(Default, Deserialize)]
struct Pause {
    selector: Option<LabelSelector>,
}

impl Job {
    /// As much of the controller's view as says who the job is and how far it has come.
    fn progress(&self, context: &Context<'_>) -> UpgradeJob {
        let metadata = ObjectMeta::named(context.namespace(), &self.metadata.name);
        let mut job = UpgradeJob { metadata, ..UpgradeJob::default() };
        job.status.conditions = self.status.conditions.clone();
        job
    }

    fn release(&self) -> Release {
        self.spec.desired_version.clone().unwrap_or_default().spelt_out()
    }
}

impl Masked for Job {
    const FIELDS: &'static [FieldMask] = &[NAME, SPEC, CONDITIONS];
}

impl Reviewed for Job {
    const GUARDS_DELETION: bool = true;

    fn read(json: &Json) -> Result<Self> {
        view(json)
    }

    fn check(&self, _: &Context<'_>, faults: &mut Faults) {
        let spec = &self.spec;
        check_name(&self.metadata, LABEL_LENGTH, Rule::NameTooLong, faults);
        if let Some((after, before)) = spec.start_after.zip(spec.start_before).filter(|(after, before)| before <= after)
        {
            let message = format!("the job can never start, since {before} is not after its startAfter, {after}");
            faults.add(Rule::WindowEmpty, "spec.startBefore", message, format!("use a time after {after}"));
        }
        if let Some(release) = &spec.desired_version
            && (release.version().is_empty() || release.image().is_empty())
        {
            let message =
                "the release is known by its version and image together, so the upgrade may never be seen to complete";
            let fix = "copy both from the ClusterVersion's status.availableUpdates";
            faults.add(Rule::VersionIncomplete, "spec.desiredVersion", message, fix);
        }
        faults.within("spec.config", |faults| spec.config.check(faults));
    }

    fn check_update(&self, old: &Self, context: &Context<'_>, faults: &mut Faults) {
        let job = old.progress(context);
        if !job.is(condition::STARTED) || job.has_ended() {
            return;
        }
        if self.release() != old.release() {
            let message =
                format!("the job is already upgrading to {}, and would switch versions", quoted(old.release().title()));
            faults.add(
                Rule::RunningJobDisturbed,
                "spec.desiredVersion",
                message,
                "let it end, then create another job",
            );
        }
        if let Some((from, to)) = old.spec.start_after.zip(self.spec.start_after).filter(|(from, to)| from != to) {
            let message = format!("the job is running, and its timeout and pool delays would count from {to}");
            faults.add(Rule::RunningJobDisturbed, "spec.startAfter", message, format!("keep {from}"));
        }
    }

    fn check_deletion(&self, context: &Context<'_>, faults: &mut Faults) {
        let (lock, ours) = (ClusterVersion::LOCK, self.progress(context).lock_value());
        if upstream(context, Rule::RunningJobDisturbed).is_some_and(|it| it.metadata.annotation(lock) == Some(&ours)) {
            let message =
                format!("job {} holds the cluster's upgrade lock; it and any paused pools would stay", quoted(&ours));
            let fix = format!(
                "let the job end, or afterwards remove the ClusterVersion's annotation {lock} and unpause the pools"
            );
            faults.add(Rule::RunningJobDisturbed, "metadata.name", message, fix);
        }
    }
}

impl JobConfig {
    pub(super) fn check(&self, faults: &mut Faults) {
        let timeout = self.upgrade_timeout.as_deref().or(Some(objects::JobConfig::UPGRADE_TIMEOUT));
        let timeout = check_duration("upgradeTimeout", timeout, Floor::Positive, faults);
        let (pre, post) = (&self.pre_upgrade_health_checks, &self.post_upgrade_health_checks);
        check_duration("preUpgradeHealthChecks.timeout", pre.timeout.as_deref(), Floor::None, faults);
        check_duration("postUpgradeHealthChecks.timeout", post.timeout.as_deref(), Floor::None, faults);
        let paused = self.pause_machine_config_pools_on_failure.selector.as_ref();
        check_selector("pauseMachineConfigPoolsOnFailure.selector", paused, faults);
        for (index, delay) in self.machine_config_pools.iter().enumerate() {
            faults.within(format_args!("machineConfigPools[{index}]"), |faults| delay.check(timeout, faults));
        }
    }
}

impl Delay {
    fn check(&self, timeout: Option<Duration>, faults: &mut Faults) {
        const MIN: &str = "delayUpgrade.delayMin";
        const MAX: &str = "delayUpgrade.delayMax";
        let min = check_duration(MIN, self.delay_upgrade.delay_min.as_deref(), Floor::None, faults);
        let max = check_duration(MAX, self.delay_upgrade.delay_max.as_deref(), Floor::None, faults);
        check_selector("matchLabels", self.match_labels.as_ref(), faults);
        if let Some((min, timeout)) =
            min.zip(timeout).filter(|(min, timeout)| *timeout > Duration::ZERO && min >= timeout)
        {
            let message = format!("the pools are held for {min}, but the job times out after {timeout}");
            faults.add(Rule::DurationSuspect, MIN, message, format!("raise upgradeTimeout well above {min}"));
        }
        if let Some((min, max)) = min.zip(max).filter(|(min, max)| *max > Duration::ZERO && max <= min) {
            let message =
                format!("the pools are held for {min} but must be unpaused within {max}, so the job would fail");
            faults.add(Rule::WindowEmpty, MAX, message, format!("use more than {min}"));
        }
        if self.match_labels.is_none() && [min, max].into_iter().flatten().any(|delay| delay != Duration::ZERO) {
            faults.add(
                Rule::NoEffect,
                "matchLabels",
                "the delay has no selector, so it holds no pool",
                "select the pools to hold",
            );
        }
    }
}
