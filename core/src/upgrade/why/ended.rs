//! An UpgradeJob that has ended: how, and what it has left behind.

use super::job::{Job, under_freeze, with_obstacle};
use super::{cluster, hooks, pools};
use crate::Result;
use crate::engine::Inquiry;
use crate::kube::{listed, or_zero_time};
use crate::plan::ObjectState::{Failed, Held, Well};
use crate::plan::{Diagnosis, Evidence};
use crate::upgrade::Settings;
use crate::upgrade::objects::{SuspensionWindow, condition};

pub(super) fn diagnose(inquiry: &Inquiry<'_>, job: &Job, settings: &Settings) -> Result<Diagnosis> {
    let outcome = if job.is_skipped() {
        skipped(inquiry, job, &format!("was skipped{}", when(job)))?
    } else if job.is(condition::SUCCEEDED) {
        succeeded(inquiry, job, settings)?
    } else {
        return failed(inquiry, job, settings);
    };
    Ok(Diagnosis::worst([outcome.clone()].into_iter().chain(hooks::ignored_failure(inquiry, job)?)).unwrap_or(outcome))
}

fn verdict(job: &Job, r#type: &str) -> Option<Evidence> {
    Evidence::condition(job.object(), &job.status.conditions, r#type)
}

fn when(job: &Job) -> String {
    job.ended_at().map(|time| format!(" at {time}")).unwrap_or_default()
}

pub(super) fn skipped(inquiry: &Inquiry<'_>, job: &Job, predicate: &str) -> Result<Diagnosis> {
    let freezes =
        inquiry.selecting::<SuspensionWindow>(job.namespace(), SuspensionWindow::JOBS, &job.metadata.labels)?;
    let skipped = |cause| Diagnosis::new(Held, "Frozen", format!("job {} {predicate}, because of {cause}", job.name()));
    Ok(match freezes.iter().find(|freeze| freeze.covers(job.ended_at().unwrap_or(job.start_after()))) {
        Some(freeze) => under_freeze(skipped(freeze.describe()), freeze, "spec.jobSelector", inquiry.now()),
        None => skipped("a suspension window that is not among the objects".into())
            .shown_by(verdict(job, condition::SUCCEEDED)),
    })
}

fn succeeded(inquiry: &Inquiry<'_>, job: &Job, settings: &Settings) -> Result<Diagnosis> {
    let outcome = |cause| Diagnosis::new(Well, "Succeeded", cause).shown_by(verdict(job, condition::SUCCEEDED));
    match &job.spec.desired_version {
        Some(release) => {
            Ok(outcome(format!("job {} completed the upgrade to {}{}", job.name(), release.title(), when(job))))
        }
        None => {
            let pinned = job.metadata.creation_timestamp.unwrap_or(job.start_after()).min(job.start_after());
            let idle = outcome(format!("job {} ended{} without an upgrade", job.name(), when(job)));
            Ok(idle.because(cluster::lack_of_updates(inquiry, pinned, settings)?))
        }
    }
}

fn failed(inquiry: &Inquiry<'_>, job: &Job, settings: &Settings) -> Result<Diagnosis> {
    let reason = job.failure_reason();
    let how = match reason {
        "Expired" => format!(", because it had not started by {}", job.start_before()),
        "TimedOut" => format!(
            ", because it had not ended within its upgradeTimeout of {}",
            job.spec.config.upgrade_timeout.roughly()
        ),
        "PreHealthCheckFailed" => " in its health check before the upgrade".into(),
        "PostHealthCheckFailed" => " in its health check after the upgrade".into(),
        "UpgradeWithdrawn" => ", because its release was no longer among the available updates".into(),
        "UnpausingPoolsExpired" => ", because a pool was still paused after its delayMax".into(),
        _ => String::new(),
    };
    let paused = pools::left_paused_by(inquiry, job)?;
    let left = match paused.len() {
        0 => String::new(),
        count => format!(", and left pool{} {} paused", if count == 1 { "" } else { "s" }, listed(&paused)),
    };
    let failure = Diagnosis::new(Failed, reason, format!("job {} failed{}{how}{left}", job.name(), when(job)))
        .shown_by(verdict(job, condition::FAILED))
        .next("this job is not retried", None)
        .lacking(pools::unseen_after(inquiry, job));
    with_root_cause(inquiry, failure, job, settings)
}

/// Adds what the other objects still show of why the job fails. The reason stays the job's own.
pub(super) fn with_root_cause(
    inquiry: &Inquiry<'_>,
    failure: Diagnosis,
    job: &Job,
    settings: &Settings,
) -> Result<Diagnosis> {
    let reason = failure.reason.clone();
    let again = "wait for the next run, or create a new UpgradeJob";
    let traced = match reason.as_str() {
        "PreHealthCheckFailed" | "PostHealthCheckFailed" => {
            cluster::with_degraded_operator(inquiry, failure.advise(again), job.ended_at(), settings)?
        }
        "TimedOut" => {
            let failure =
                failure.details([progress(job)]).advise(format!("{again}, perhaps with a longer upgradeTimeout"));
            with_obstacle(inquiry, failure, job, settings)?
        }
        "HookFailed" => hooks::failure(inquiry, job)?.into_iter().fold(failure, Diagnosis::because),
        "Expired" => failure
            .details([lateness(job)])
            .advise(format!("{again}; a longer maxUpgradeStartDelay allows a later start")),
        _ => failure.advise(again),
    };
    Ok(Diagnosis { reason, ..traced })
}

fn progress(job: &Job) -> String {
    let step = match job.spec.desired_version {
        _ if !job.is(condition::PRE_HEALTH_CHECK_DONE) => "had not passed its health check before the upgrade",
        Some(_) if !job.is(condition::UPGRADE_COMPLETED) => {
            "was waiting for the cluster and its unpaused pools to be updated"
        }
        _ if !job.is(condition::POST_HEALTH_CHECK_DONE) => "had not passed its health check after the upgrade",
        _ if job.is(condition::PAUSED) => "was waiting only for paused pools",
        _ => "was waiting for its last hooks or pools",
    };
    format!("the job {step}")
}

fn lateness(job: &Job) -> String {
    let (created, ended) = (or_zero_time(job.metadata.creation_timestamp), or_zero_time(job.ended_at()));
    match job.status.hook_tracker.iter().find(|hook| hook.hook_event == "Create") {
        _ if job.spec.start_before.is_none() => "it has no spec.startBefore, so it could never start".into(),
        _ if job.start_before() < job.start_after() => {
            "its spec.startBefore is earlier than its spec.startAfter".into()
        }
        _ if created > job.start_before() && created <= ended => format!("it was created only at {created}"),
        Some(hook) => format!(
            "either its Create hook {} ran too long, or the upgrade controller was not running",
            hook.upgrade_job_hook
        ),
        None => {
            format!("the upgrade controller did not act on it between {} and {}", job.start_after(), job.start_before())
        }
    }
}
