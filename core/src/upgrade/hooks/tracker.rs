//! `status.hookTracker`: the memory of which hooks have run.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{BATCH_JOB, EVENT_LABEL, FINALIZER, HOOK_LABEL, JOB_LABEL, KEY_LABEL};
use crate::Result;
use crate::engine::{Draft, View, why};
use crate::kube::{Conditions, ObjectMeta};
use crate::plan::Target;
use crate::upgrade::objects::{TrackedHook, UpgradeJob};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct HookJob {
    metadata: ObjectMeta,
    #[serde(skip_serializing)]
    status: HookJobStatus,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct HookJobStatus {
    conditions: Conditions,
}

impl HookJob {
    /// Its status in the tracker, and the message of a failure.
    fn outcome(&self) -> (&'static str, Option<&str>) {
        let holding = |r#type| self.status.conditions.iter().find(|found| found.r#type == r#type && found.is_true());
        match (holding("Failed"), holding("Complete")) {
            (Some(failed), _) => (TrackedHook::FAILED, failed.message.as_deref()),
            (None, Some(_)) => (TrackedHook::COMPLETE, None),
            (None, None) => (TrackedHook::ACTIVE, None),
        }
    }

    fn entry(&self) -> TrackedHook {
        let (status, message) = self.outcome();
        let label = |key| self.metadata.label(key).unwrap_or_default().to_owned();
        TrackedHook {
            upgrade_job_hook: label(HOOK_LABEL),
            hook_event: label(EVENT_LABEL),
            tracking_key: label(KEY_LABEL),
            status: status.into(),
            message: message.unwrap_or_default().into(),
        }
    }
}

/// Records the state of the target's hook Jobs in it, and only then lets go of those that have finished.
/// If the target is gone, all are let go.
pub(crate) fn track(draft: &mut Draft<'_>, target: &Target, job: Option<&mut View<UpgradeJob>>) -> Result<()> {
    let mut hook_jobs: Vec<View<HookJob>> =
        draft.list_by(BATCH_JOB, Some(&target.namespace), &["metadata", "labels", JOB_LABEL], &target.name)?;
    hook_jobs.retain(|hook_job| hook_job.metadata.label(JOB_LABEL).is_some());
    let message = if let Some(job) = job {
        record(draft, job, &hook_jobs)?;
        hook_jobs.retain(|hook_job| hook_job.outcome().0 != TrackedHook::ACTIVE);
        "remove the finalizer, since the outcome is recorded"
    } else {
        "remove the finalizer, since the UpgradeJob is gone"
    };
    for hook_job in hook_jobs.iter_mut().filter(|hook_job| hook_job.metadata.has_finalizer(FINALIZER)) {
        draft.edit(hook_job, why("HookJobReleased", message), |held| held.metadata.remove_finalizer(FINALIZER))?;
    }
    Ok(())
}

/// A hook that has finished is remembered and never runs again. One whose Job was lost is forgotten, and does.
fn record(draft: &mut Draft<'_>, job: &mut View<UpgradeJob>, hook_jobs: &[View<HookJob>]) -> Result<()> {
    let present: Vec<_> = hook_jobs.iter().map(|hook_job| hook_job.entry()).collect();
    let old: BTreeSet<_> = job.status.hook_tracker.iter().collect();
    let finished = old.iter().copied().filter(|entry| entry.status != TrackedHook::ACTIVE);
    let new: BTreeSet<_> = present.iter().chain(finished).collect();
    if new == old {
        return Ok(());
    }
    let news: Vec<_> = new
        .difference(&old)
        .map(|entry| format!("the {} hook {} is {}", entry.hook_event, entry.upgrade_job_hook, entry.status))
        .collect();
    let message = if news.is_empty() { "a hook's Job is no longer active".into() } else { news.join("; ") };
    let mut entries: Vec<_> = new.into_iter().cloned().collect();
    entries.sort_by_cached_key(|entry| {
        let joined = format!("{}{}{}", entry.upgrade_job_hook, entry.hook_event, entry.tracking_key);
        (joined, entry.status.clone(), entry.message.clone())
    });
    draft.edit(job, why("HooksTracked", message), |job| job.status.hook_tracker = entries)?;
    Ok(())
}
