//! An UpgradeJob that has not ended: what its pass waits for, and what lies behind that.

use super::{cluster, controller_silent, ended, hooks, lock, out_of_scope, pools, silence};
use crate::Result;
use crate::engine::{Inquiry, Object, Rehearsal, Resource, View};
use crate::kube::{Time, or_zero_time};
use crate::plan::ObjectState::{Failed, Held, Progressing, Stuck, Well};
use crate::plan::{Diagnosis, Evidence, Waiting};
use crate::upgrade::objects::{MachineConfigPool, SuspensionWindow, UpgradeConfig, UpgradeJob, condition};
use crate::upgrade::{Settings, job};

pub(super) type Job = View<UpgradeJob>;

pub(super) fn explain(inquiry: &mut Inquiry<'_>, object: &Object, settings: &Settings) -> Result<Option<Diagnosis>> {
    let job: Job = object.view()?;
    if !inquiry.is_survey() {
        return diagnose(inquiry, &job, settings).map(Some);
    }
    let owner = job.metadata.controller().filter(|owner| owner.is(UpgradeConfig::KIND));
    let config = owner.map(|owner| inquiry.get::<UpgradeConfig>(job.namespace(), &owner.name)).transpose();
    let has_config =
        config.unwrap_or_default().flatten().is_some_and(|it| it.owns(&job.metadata) && !it.metadata.is_deleting());
    // Its config speaks for it.
    if has_config || is_history(inquiry, &job, settings)? {
        return Ok(None);
    }
    diagnose(inquiry, &job, settings).map(Some)
}

/// A job without a version, such as a nightly one for maintenance, does not make good an upgrade that has failed.
fn is_history(inquiry: &Inquiry<'_>, job: &Job, settings: &Settings) -> Result<bool> {
    if !job.has_ended() {
        return Ok(false);
    }
    let (outcomes, ended) = (inquiry.once(|| Ok(Outcomes::of(inquiry)))?, Some(ended_at(job)));
    let is_followed = outcomes.last_end > ended;
    Ok(match job.spec.desired_version.as_ref().filter(|_| is_followed && job.has_failed()) {
        Some(release) => {
            outcomes.last_attempt > ended || settings.find_upstream(inquiry)?.is_some_and(|it| it.has_reached(release))
        }
        None => is_followed,
    })
}

/// As [`diagnose`], for a config's last job. A failure that another job has made good is history.
pub(super) fn diagnose_latest(inquiry: &mut Inquiry<'_>, job: &Job, settings: &Settings) -> Result<Diagnosis> {
    let diagnosis = diagnose(inquiry, job, settings)?;
    Ok(match &inquiry.once(|| Ok(Outcomes::of(inquiry)))?.last_upgrade {
        Some((time, later)) if diagnosis.state == Failed && *time > ended_at(job) => {
            let cause = format!("job {} failed, but job {later} has upgraded the cluster since", job.name());
            Diagnosis::new(Well, "Succeeded", cause)
        }
        _ => diagnosis,
    })
}

fn ended_at(job: &UpgradeJob) -> Time {
    job.ended_at().unwrap_or(job.start_after())
}

/// Of all jobs of the cluster. One that cannot be read says so in its own explanation.
struct Outcomes {
    /// Of a job that was not skipped.
    last_end: Option<Time>,
    /// Of such a job that has a version.
    last_attempt: Option<Time>,
    last_upgrade: Option<(Time, String)>,
}

impl Outcomes {
    fn of(inquiry: &Inquiry<'_>) -> Self {
        let jobs = inquiry.objects(UpgradeJob::KIND, None).filter_map(|job| job.view::<UpgradeJob>().ok());
        let ended: Vec<_> = jobs.filter(|job| job.has_ended() && !job.is_skipped()).collect();
        let upgrades = ended.iter().filter(|job| job.is(condition::SUCCEEDED) && job.spec.desired_version.is_some());
        Self {
            last_end: ended.iter().map(|job| ended_at(job)).max(),
            last_attempt: ended.iter().filter(|job| job.spec.desired_version.is_some()).map(|job| ended_at(job)).max(),
            last_upgrade: upgrades.map(|job| (ended_at(job), job.name().into())).max(),
        }
    }
}

pub(super) fn diagnose(inquiry: &mut Inquiry<'_>, job: &Job, settings: &Settings) -> Result<Diagnosis> {
    if let Some(passed_over) = out_of_scope(job.object(), settings) {
        return Ok(passed_over);
    }
    if job.has_ended() {
        return ended::diagnose(inquiry, job, settings);
    }
    let Rehearsal { plan, after } = inquiry.rehearse(&job::CONTROLLER, job.object(), settings)?;
    let Some(after) = after.filter(|_| !job.metadata.is_deleting()) else {
        return Ok(Diagnosis::new(Held, "Deleting", format!("job {} is being deleted", job.name())));
    };
    let after: Job = after.view()?;
    if let Some(late) = unstarted(inquiry, job, &after).or(silence::abandoned(inquiry, job, &after, &plan, settings)?) {
        return Ok(late);
    }
    Ok(match (&plan.failure, &plan.waiting) {
        (Some(failure), _) if failure.reason == "LockHeld" => {
            let waits = Diagnosis::new(Progressing, &failure.reason, format!("job {} waits for the lock", job.name()));
            let waits = waits.next("the job fails, unless it has ended", job.timeout());
            lock::diagnose(inquiry, settings)?.into_iter().fold(waits, Diagnosis::because)
        }
        (Some(failure), _) => cluster::of_failure(failure, settings),
        (None, Some(waiting)) => held_up(inquiry, &after, waiting, settings)?,
        (None, None) if after.is(condition::FAILED) => {
            let failure = after.status.conditions.get(condition::FAILED).and_then(|it| it.message.as_deref());
            let failure = failure.unwrap_or_default().trim_start_matches(job::FAILURE_PREFIX);
            let diagnosis = Diagnosis::new(
                Stuck,
                after.failure_reason(),
                format!("job {} is about to fail, as {failure}", job.name()),
            )
            .shown_by(Evidence::field(job.object(), "status.conditions"))
            .next("the controller marks the job as failed when it next looks at it", None);
            ended::with_root_cause(inquiry, diagnosis, &after, settings)?
        }
        (None, None) if after.is_skipped() => ended::skipped(inquiry, &after, "is about to be skipped")?,
        (None, None) => {
            Diagnosis::new(Progressing, "Finishing", format!("job {} has nothing left to wait for", job.name()))
                .next("the controller marks the job as succeeded", None)
                .lacking(inquiry.missing(MachineConfigPool::KIND, None, "whether nodes are still being updated"))
        }
    })
}

/// A job that a pass would start or end, and that has been left as it was for too long.
fn unstarted(inquiry: &Inquiry<'_>, job: &Job, after: &UpgradeJob) -> Option<Diagnosis> {
    let due = job.start_after().max(or_zero_time(job.metadata.creation_timestamp));
    let is_expired = after.is(condition::FAILED) && after.failure_reason() == "Expired";
    let is_untouched =
        !job.is(condition::STARTED) && (after.is(condition::STARTED) || after.is_skipped() || is_expired);
    // A job that was given without its creation time counts as new.
    let is_late = inquiry.is_overdue(due) || (is_expired && inquiry.is_overdue(job.start_before()));
    (is_untouched && is_late && job.spec.start_before.is_some()).then(|| {
        let diagnosis =
            controller_silent(format!("job {} could start at {} and has not", job.name(), job.start_after()))
                .shown_by(Evidence::field(job.object(), "status.conditions").saying("no condition Started"));
        match is_expired {
            true => diagnosis.next(
                format!("the job expires once the controller is back: it had to start by {}", job.start_before()),
                None,
            ),
            false => diagnosis.next("the job expires, unless it has started", job.start_before()),
        }
    })
}

fn held_up(inquiry: &Inquiry<'_>, job: &Job, waiting: &Waiting, settings: &Settings) -> Result<Diagnosis> {
    let waits =
        |state| Diagnosis::new(state, &waiting.reason, format!("job {} waits for {}", job.name(), waiting.message));
    let fails = |diagnosis: Diagnosis| diagnosis.next("the job fails if it is still waiting", waiting.until);
    Ok(match waiting.reason.as_str() {
        "NotYetDue" => waits(Well).next("the job starts", waiting.until),
        "HookRunning" => hooks::running(inquiry, job, waits(Progressing))?,
        "ClusterDegraded" => fails(cluster::with_degraded_operator(inquiry, waits(Stuck), None, settings)?),
        "PoolDelayed" => waits(Progressing).next("the pool is unpaused, unless the job times out first", waiting.until),
        "PoolPaused" => fails(pools::first_paused(inquiry)?.into_iter().fold(waits(Stuck), Diagnosis::because)),
        _ => fails(with_obstacle(inquiry, waits(Progressing), job, settings)?),
    })
}

/// Adds what stands in the way of the job's upgrade, or how far it is.
pub(super) fn with_obstacle(
    inquiry: &Inquiry<'_>,
    mut symptom: Diagnosis,
    job: &Job,
    settings: &Settings,
) -> Result<Diagnosis> {
    let cluster = settings.find_upstream(inquiry)?;
    let release = job.spec.desired_version.as_ref();
    let upgrading = cluster.as_ref().zip(release).filter(|(cluster, release)| !cluster.has_reached(release));
    let mut obstacles = Vec::from_iter(upgrading.and_then(|(cluster, release)| cluster::refusal(cluster, release)));
    // A node that will not drain also degrades the machine config operator, so it comes before the operators.
    obstacles.extend(pools::first_blocked(inquiry)?);

    if let Some((cluster, _)) = upgrading {
        obstacles.extend(cluster::failing(inquiry, cluster)?);
        let progress = Evidence::condition(cluster.object(), &cluster.status.conditions, "Progressing");
        symptom.evidence = symptom.evidence.or(progress);
    }
    Ok(match Diagnosis::worst(obstacles) {
        // It may have come about only after the job's end.
        Some(obstacle) if obstacle.state <= Stuck && job.has_ended() => {
            symptom.because(Diagnosis { cause: format!("at present, {}", obstacle.cause), ..obstacle })
        }
        Some(obstacle) if !job.has_ended() => symptom.because(obstacle),
        _ => symptom.lacking(pools::unseen(inquiry)),
    })
}

pub(super) fn under_freeze(held: Diagnosis, freeze: &View<SuspensionWindow>, selector: &str, now: Time) -> Diagnosis {
    let (start, end) = (or_zero_time(freeze.spec.start), or_zero_time(freeze.spec.end));
    let held = held.shown_by(Evidence::field(freeze.object(), selector).saying(format!("from {start} until {end}")));
    match now <= end {
        true => held
            .next("the suspension window ends", end)
            .advise(format!("wait for that, or shorten {}", freeze.object().reference())),
        false => held.advise("wait for the next run, or create an UpgradeJob for an earlier time"),
    }
}
