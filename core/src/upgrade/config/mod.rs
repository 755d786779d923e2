//! The UpgradeConfig controller: one UpgradeJob for each run of a schedule.

mod new_job;
pub(super) mod scheduling;
mod update;

use self::new_job::NewJob;
use super::Settings;
use super::objects::{ClusterVersion, NextSchedule, SuspensionWindow, UpgradeConfig, UpgradeJob, condition};
use super::schedule::{Schedule, Weeks};
use crate::engine::{self, Change, Controller, Draft, Flow, Planned, Resource, Stop, Store, View, Why, why, worst};
use crate::kube::error::At;
use crate::kube::{Time, or_zero_time};
use crate::plan::{EventType, Plan, Query, ReconcileRequest, Target};
use crate::{Error, Result};

/// How many runs `status.nextPossibleSchedules` lists.
const PREVIEWED_RUNS: usize = 10;

pub(super) const CONTROLLER: Controller<Settings> = Controller {
    op: "upgrade.reconcileConfig",
    reads,
    watched: |settings| Ok(settings.all_in_scope([UpgradeConfig::KIND, UpgradeJob::KIND])),
    triggers,
    access: super::registry::config_access,
    planned: Some(Planned {
        kinds: |_| vec![UpgradeConfig::KIND],
        pass: |draft, config, settings| pass(draft, &config.into(), settings),
    }),
};

/// One pass over an UpgradeConfig: creates the job of a run that is due, lists the next runs in the
/// status, and deletes old jobs that succeeded.
pub fn reconcile_config(request: &ReconcileRequest<Settings>) -> Result<Plan> {
    engine::reconcile::<Settings>(&request.objects, request.now, |draft| {
        pass(draft, &request.target, &request.settings)
    })
}

fn pass(draft: &mut Draft<'_>, target: &Target, settings: &Settings) -> Flow {
    settings.keep_to_scope(draft, target)?;
    let config = draft.get::<UpgradeConfig>(&target.namespace, &target.name)?;
    let config = config.filter(|config| !config.metadata.is_deleting()).ok_or(Stop::Done)?;
    config.job_config().map_err(|error| config.object().locate_error(error))?;
    let schedule = schedule_of(&config)?;
    let jobs = scheduling::jobs_of(draft, &config)?;
    if let Some(job) = jobs.iter().find(|job| job.has_ended())
        && let Some(failure) = job.past_failure(draft.now())
    {
        draft.note(format_args!("the last job, {}, {failure}", job.name()));
    }

    let mut pass = Pass { now: draft.now(), draft, settings, config, schedule, jobs, wake: None };
    let outcome = worst([pass.schedule_next_run(), pass.preview_runs(), pass.trim_history()]);
    if let (Some(wake), Ok(()) | Err(Stop::Wait(_))) = (pass.wake, &outcome) {
        pass.draft.requeue_at(wake);
    }
    outcome
}

/// An invalid week does not stop the pass: it gives a schedule without runs.
fn schedule_of(config: &View<UpgradeConfig>) -> Flow<Schedule> {
    let spec = &config.spec.schedule;
    let schedule = Schedule::parse(&spec.cron, "", &spec.location).at("spec.schedule");
    let schedule = schedule.map_err(|error| Stop::at_fault("InvalidSchedule", config.object(), error))?;
    Ok(Schedule { weeks: spec.iso_week.parse().unwrap_or(Weeks::Never), ..schedule })
}

struct Pass<'a, 'w> {
    draft: &'a mut Draft<'w>,
    settings: &'a Settings,
    now: Time,
    config: View<UpgradeConfig>,
    schedule: Schedule,
    /// The config's own, newest first.
    jobs: Vec<View<UpgradeJob>>,
    /// The next pass, unless this one fails and is retried with backoff.
    wake: Option<Time>,
}

impl Pass<'_, '_> {
    fn schedule_next_run(&mut self) -> Flow {
        self.catch_up_with_latest_job()?;
        self.await_latest_job()?;
        let run = self.await_next_opening()?;
        let cluster = self.settings.upstream(self.draft)?;
        match self.suspension(run)? {
            Some(why) => self.pass_over(run, why),
            None => self.create_job(run, &cluster),
        }
    }

    /// Mends the status after a crash between creating a job and recording it.
    fn catch_up_with_latest_job(&mut self) -> Flow {
        let Some(job) = self.jobs.first() else {
            return Ok(());
        };
        let run = job.start_after().without_fraction();
        if self.config.status.last_scheduled_upgrade >= Some(run) {
            return Ok(());
        }
        self.record(run, why("LatestJobRecorded", format!("the latest job, {}, is for {run}", job.name())))?;
        Err(Stop::Done)
    }

    fn await_latest_job(&self) -> Flow {
        match self.jobs.first() {
            Some(job) if job.start_after() > self.now => {
                let awaited = format!("the start time of job {}", job.name());
                Err(Stop::wait_until("JobPending", awaited, job.start_after()))
            }
            Some(job) if !job.has_ended() => Err(Stop::wait("JobRunning", format!("job {} to end", job.name()))),
            _ => Ok(()),
        }
    }

    fn await_next_opening(&mut self) -> Flow<Time> {
        let latest = self.jobs.first().map(|job| job.start_after());
        let anchor = latest.or(self.config.status.last_scheduled_upgrade).or(self.config.metadata.creation_timestamp);
        let run = scheduling::first_not_missed(&self.config, &self.schedule, or_zero_time(anchor), self.now)
            .ok_or_else(|| self.no_run())?;
        let opening = self.config.spec.opening(run);
        if self.now < opening {
            self.wake_at(opening);
            let awaited = if opening == run {
                "the next run".into()
            } else {
                format!("the time to pin the version for the run at {run}")
            };
            return Err(Stop::wait_until("RunNotOpen", awaited, opening));
        }
        Ok(run)
    }

    fn suspension(&self, run: Time) -> Result<Option<Why>> {
        let skipped = |reason, cause: &str| why(reason, format!("no job for the run at {run}, because of {cause}"));
        if self.config.spec.schedule.suspend {
            return Ok(Some(skipped("UpgradeConfigSuspended", "spec.schedule.suspend")));
        }
        let window = scheduling::freeze_at(self.draft, &self.config, self.now)?;
        Ok(window.map(|window| skipped("UpgradeConfigSuspendedBySuspensionWindow", &window.describe())))
    }

    fn pass_over(&mut self, run: Time, why: Why) -> Flow {
        self.draft.event(EventType::Normal, self.config.object(), why.clone());
        self.draft.note(&why.message);
        self.record(run, why)
    }

    fn create_job(&mut self, run: Time, cluster: &ClusterVersion) -> Flow {
        let update = update::highest(&cluster.status.available_updates);
        let job = NewJob::new(&self.config, run, update);
        let name = &job.metadata.name;
        if self.draft.object(UpgradeJob::KIND, self.config.namespace(), name).is_some() {
            return Err(Stop::fail(
                "JobNameTaken",
                format!("the run at {run} needs the name of the UpgradeJob {name}"),
            ));
        }
        let message = match update {
            Some(update) => format!("upgrade to {} at {run}", update.title()),
            None => format!("run at {run} without an upgrade, since none is available"),
        };
        self.draft.create_as(UpgradeJob::KIND, &job, why("JobScheduled", message))?;
        self.record(run, why("RunRecorded", format!("the run at {run} has its job")))
    }

    fn record(&mut self, run: Time, why: Why) -> Flow {
        self.draft.edit(&mut self.config, why, |config| {
            config.status.last_scheduled_upgrade = Some(run);
            // The CRD refuses a status without this list.
            config.status.next_possible_schedules.get_or_insert_default();
        })?;
        Ok(())
    }

    fn preview_runs(&mut self) -> Flow {
        let runs: Vec<_> = self.schedule.runs_after(self.now).take(PREVIEWED_RUNS).collect();
        let first = *runs.first().ok_or_else(|| self.no_run())?;
        self.wake_at(first);
        let listed = runs.into_iter().map(|run| NextSchedule { time: Some(run) }).collect();
        let why = why("RunsPreviewed", format!("the next run is at {first}"));
        self.draft.edit(&mut self.config, why, |config| config.status.next_possible_schedules = Some(listed))?;
        Ok(())
    }

    fn trim_history(&mut self) -> Flow {
        let limit = self.config.spec.successful_jobs_history_limit;
        let succeeded = self.jobs.iter().filter(|job| job.is(condition::SUCCEEDED));
        for (_, job) in (1..).zip(succeeded).filter(|(place, _)| limit > 0 && *place > limit) {
            let message = format!("only the latest {limit} of the jobs that succeeded are kept");
            self.draft.delete(job.object(), why("HistoryTrimmed", message));
        }
        Ok(())
    }

    fn wake_at(&mut self, time: Time) {
        self.wake = Some(self.wake.map_or(time, |other| other.min(time)));
    }

    fn no_run(&self) -> Stop {
        match self.config.spec.schedule.parse() {
            Err(error) => Stop::at_fault("InvalidSchedule", self.config.object(), error),
            Ok(_) => {
                let error = Error::invalid("has no run in the next 50 years").at("spec.schedule");
                Stop::at_fault("ScheduleNeverRuns", self.config.object(), error)
            }
        }
    }
}

fn reads(_: &Store, target: &Target, settings: &Settings) -> Result<Vec<Query>> {
    Ok(vec![
        Query::get(UpgradeConfig::KIND, &target.namespace, &target.name),
        Query::list(UpgradeJob::KIND, Some(&target.namespace)),
        Query::list(SuspensionWindow::KIND, Some(&target.namespace)),
        settings.upstream_query(),
    ])
}

fn triggers(change: &Change, _: &Store, _: &Settings) -> Result<Vec<Target>> {
    change.itself_or_owner(UpgradeConfig::KIND, UpgradeJob::KIND)
}
