//! The hooks of a job: those that it waits for, and those that failed.

use serde::Deserialize;

use super::job::Job;
use crate::Result;
use crate::engine::{Inquiry, View};
use crate::kube::{Conditions, ObjectMeta};
use crate::plan::ObjectState::{Failed, Impaired, Stuck};
use crate::plan::{Diagnosis, Evidence};
use crate::upgrade::hooks::{BATCH_JOB, EVENT_LABEL, HOOK_LABEL, JOB_LABEL};
use crate::upgrade::objects::{TrackedHook, UpgradeJobHook};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct HookJob {
    metadata: ObjectMeta,
    status: HookJobStatus,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct HookJobStatus {
    conditions: Conditions,
    /// Pods.
    failed: i32,
}

pub(super) fn hook_jobs(inquiry: &Inquiry<'_>, job: &Job) -> Result<Vec<View<HookJob>>> {
    inquiry.list_by(BATCH_JOB, Some(job.namespace()), &["metadata", "labels", JOB_LABEL], job.name())
}

/// Adds to the wait for a hook how its Job is doing.
pub(super) fn running(inquiry: &Inquiry<'_>, job: &Job, waits: Diagnosis) -> Result<Diagnosis> {
    let has_finished = |it: &View<HookJob>| ["Complete", "Failed"].iter().any(|end| it.status.conditions.is_true(end));
    let waits = waits.next("the job continues when the hook's Job ends", None);
    let waits = match job.spec.start_before.filter(|_| job.status.conditions.is_empty()) {
        Some(closes) => waits.next("the job expires, unless it has started", closes),
        None => waits,
    };
    let is_late = inquiry.now() > job.timeout();
    let waits = match is_late {
        true => waits
            .at_best(Stuck)
            .details([format!("the job's time ran out at {}, which does not end a wait for this hook", job.timeout())]),
        false => waits,
    };
    let Some(hook_job) = hook_jobs(inquiry, job)?.into_iter().find(|it| !has_finished(it)) else {
        return Ok(waits.lacking(inquiry.missing(BATCH_JOB, Some(job.namespace()), "how the hook is doing")));
    };
    let (object, name) = (hook_job.object(), hook_job.name());
    let logs = format!("read the hook's log: {}", object.reference().kubectl("logs").replacen("job.batch ", "job/", 1));
    Ok(if hook_job.metadata.is_deleting() {
        let cause = format!("its Job {name} was deleted while it ran, and the controller's finalizer keeps it forever");
        let root = Diagnosis::new(Stuck, "HookJobDeleted", cause)
            .shown_by(Evidence::field(object, "metadata.deletionTimestamp"));
        waits.because(root.advise(format!("remove the finalizer from Job {name}, so that the hook runs again")))
    } else if hook_job.status.failed > 0 {
        let cause = format!("{} of the pods of its Job {name} failed", hook_job.status.failed);
        waits.because(
            Diagnosis::new(Impaired, "HookFailing", cause)
                .shown_by(Evidence::field(object, "status.failed"))
                .advise(logs),
        )
    } else {
        let waits = waits.shown_by(Evidence::field(object, "status"));
        if is_late { waits.advise(logs) } else { waits }
    })
}

/// The hook that has ended the job. Where the hooks are not given, the first that failed.
pub(super) fn failure(inquiry: &Inquiry<'_>, job: &Job) -> Result<Option<Diagnosis>> {
    let mut failures = Vec::new();
    for (index, entry) in failed_entries(job) {
        let hook = inquiry.get::<UpgradeJobHook>(job.namespace(), &entry.upgrade_job_hook)?;
        let is_too_late = ["Failure", "Finish"].contains(&entry.hook_event.as_str());
        failures.push((is_too_late, hook.is_none_or(|hook| !hook.aborts_on_failure()), index, entry));
    }
    failures.into_iter().min().map(|(_, _, index, entry)| describe(inquiry, job, index, entry)).transpose()
}

/// A hook that failed in a job that did not.
pub(super) fn ignored_failure(inquiry: &Inquiry<'_>, job: &Job) -> Result<Option<Diagnosis>> {
    let Some((index, entry)) = failed_entries(job).next() else {
        return Ok(None);
    };
    let failure = describe(inquiry, job, index, entry)?;
    let cause = format!("job {} has ended without failing, but {}", job.name(), failure.cause);
    Ok(Some(Diagnosis { state: Impaired, cause, ..failure }))
}

fn failed_entries(job: &Job) -> impl Iterator<Item = (usize, &TrackedHook)> {
    job.status.hook_tracker.iter().enumerate().filter(|(_, entry)| entry.status == TrackedHook::FAILED)
}

fn describe(inquiry: &Inquiry<'_>, job: &Job, index: usize, entry: &TrackedHook) -> Result<Diagnosis> {
    let TrackedHook { upgrade_job_hook: hook, hook_event: event, message, .. } = entry;
    let is_its = |it: &View<HookJob>| {
        it.metadata.label(HOOK_LABEL) == Some(hook) && it.metadata.label(EVENT_LABEL) == Some(event)
    };
    let advice = match hook_jobs(inquiry, job)?.into_iter().find(is_its) {
        Some(hook_job) => format!("read the log of the pods of {}", hook_job.object().reference()),
        None => format!("read the log of the Job of hook {hook}, if it is still there"),
    };
    Ok(Diagnosis::new(Failed, "HookFailed", format!("its {event} hook {hook} failed"))
        .shown_by(Evidence::field(job.object(), format!("status.hookTracker[{index}]")).saying(message))
        .advise(advice))
}
