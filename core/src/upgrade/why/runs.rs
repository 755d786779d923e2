//! An UpgradeConfig: what became of its last run, and when the next one is.

use super::{cluster, controller_silent, job, out_of_scope};
use crate::Result;
use crate::engine::{Inquiry, Object, Resource, View};
use crate::kube::{Time, or_zero_time};
use crate::plan::ObjectState::{Failed, Held, Progressing, Unknown, Well};
use crate::plan::{Diagnosis, Evidence, MissingObjects, Outlook, Plan, Verb};
use crate::upgrade::calendar::MOST_MISSED;
use crate::upgrade::config::scheduling::{first_not_missed, freeze_at, jobs_of};
use crate::upgrade::objects::{SuspensionWindow, UpgradeConfig, UpgradeJob, condition};
use crate::upgrade::schedule::Schedule;
use crate::upgrade::{Settings, config};

const LAST_SCHEDULED: &str = "status.lastScheduledUpgrade";

pub(super) fn explain(inquiry: &mut Inquiry<'_>, object: &Object, settings: &Settings) -> Result<Option<Diagnosis>> {
    let config: View<UpgradeConfig> = object.view()?;
    if let Some(passed_over) = out_of_scope(object, settings) {
        return Ok(Some(passed_over));
    }
    if config.metadata.is_deleting() {
        return Ok(Some(Diagnosis::new(Held, "Deleting", "it is being deleted, so it schedules nothing")));
    }
    let plan = inquiry.rehearse(&config::CONTROLLER, object, settings)?.plan;
    let failure = plan.failure.as_ref().map(|failure| cluster::of_failure(failure, settings));
    let Ok(schedule) = config.spec.schedule.parse() else {
        return Ok(failure);
    };

    let runs = Runs { jobs: jobs_of(inquiry, &config)?, config, schedule, now: inquiry.now() };
    let mut found = Vec::from_iter(failure);
    let undone: Vec<_> = runs.missed(inquiry).into_iter().chain(runs.due(inquiry, &plan)).collect();
    // A manifest does not show what the controller has done.
    let is_manifest = runs.jobs.is_empty() && object.meta_field("resourceVersion").is_none();
    match Diagnosis::without_status(object).filter(|_| is_manifest && !undone.is_empty()) {
        Some(unknown) => found.push(unknown),
        None => found.extend(undone),
    }
    found.push(runs.last(inquiry, settings)?);
    found.extend(runs.config.spec.schedule.suspend.then(|| runs.suspended("it creates no jobs")));
    if let Some(pending) = runs.pending() {
        found.push(job::diagnose(inquiry, pending, settings)?);
    }
    found.dedup_by(|a, b| a.reason == b.reason && a.evidence == b.evidence);
    let next = runs.next(inquiry)?;
    let cluster = settings
        .find_upstream(inquiry)?
        .is_none()
        .then(|| cluster::unseen(settings, "the cluster's health, version and lock"));
    Ok(Diagnosis::worst(found).map(|mut worst| {
        worst.next.extend(next);
        worst.lacking(MissingObjects::status_of(object)).lacking(cluster)
    }))
}

struct Runs {
    config: View<UpgradeConfig>,
    schedule: Schedule,
    /// Newest first.
    jobs: Vec<View<UpgradeJob>>,
    now: Time,
}

impl Runs {
    fn is_ahead(&self, job: &UpgradeJob) -> bool {
        job.start_after() > self.now && !job.has_ended() && !job.is(condition::STARTED)
    }

    fn pending(&self) -> Option<&View<UpgradeJob>> {
        self.jobs.first().filter(|job| self.is_ahead(job))
    }

    fn created(&self) -> Time {
        or_zero_time(self.config.metadata.creation_timestamp)
    }

    /// The latest run that the controller has dealt with, or else the config's creation.
    fn dealt_with(&self) -> Time {
        let latest_job = self.jobs.first().map(|job| job.start_after());
        latest_job.max(self.config.status.last_scheduled_upgrade).unwrap_or(self.created())
    }

    /// The last moment at which a run can get its job.
    fn closing(&self, run: Time) -> Time {
        self.config.spec.opening(run) + self.config.spec.max_scheduling_delay
    }

    fn upcoming(&self) -> Option<Time> {
        first_not_missed(&self.config, &self.schedule, self.dealt_with(), self.now)
    }

    /// The latest run whose time to be taken up has passed unused.
    fn missed(&self, inquiry: &Inquiry<'_>) -> Option<Diagnosis> {
        let (anchor, spec) = (self.dealt_with(), &self.config.spec);
        let run = self.schedule.last_between(anchor, self.upcoming()?)?;
        let (opened, closed) = (spec.opening(run), self.closing(run));
        if closed < self.created() {
            return None;
        }
        let lost = format!("the run at {run} got no job, which had to be created between {opened} and {closed}");
        let recorded = Evidence::field(self.config.object(), LAST_SCHEDULED);
        let recorded =
            recorded.saying(self.config.status.last_scheduled_upgrade.map_or("absent".into(), |it| it.to_string()));
        let blocker = self.jobs.first().filter(|job| !job.has_ended() || job.ended_at() > Some(closed));
        let diagnosis = match (blocker, self.stale_preview(inquiry)) {
            (Some(job), _) => {
                Diagnosis::new(Failed, "RunMissed", format!("{lost}, because job {} had not ended by then", job.name()))
                    .shown_by(recorded)
                    .advise("leave more time between runs, or raise spec.maxSchedulingDelay")
            }
            (None, Some(stale)) => controller_silent(format!("{lost}, and the status is out of date")).shown_by(stale),
            (None, None) => {
                let cause =
                    format!("{lost}: the upgrade controller was not running then, or the schedule was different");
                Diagnosis::new(Failed, "RunMissed", cause)
                    .shown_by(recorded)
                    .advise("check that the upgrade controller is running, and read its log for that time")
                    .lacking(inquiry.missing(
                        UpgradeJob::KIND,
                        Some(self.config.namespace()),
                        "whether a job was in the way",
                    ))
            }
        };
        let count = self.schedule.runs_after(anchor).take_while(|missed| *missed <= run).take(MOST_MISSED + 1).count();
        Some(diagnosis.details(match count {
            0 | 1 => None,
            2..=MOST_MISSED => Some(format!("{count} runs in a row are missed")),
            _ => Some(format!(
                "more than {MOST_MISSED} runs in a row are missed, after which APPUiO's controller schedules no more"
            )),
        }))
    }

    /// Every pass lists the runs that are ahead, so one that is past shows that there has been no pass since.
    fn stale_preview(&self, inquiry: &Inquiry<'_>) -> Option<Evidence> {
        let first = self.config.status.next_possible_schedules.as_ref()?.first()?.time?;
        let evidence = Evidence::field(self.config.object(), "status.nextPossibleSchedules[0]");
        inquiry.is_overdue(first).then(|| evidence.saying(format!("{first}, which is past")))
    }

    /// The latest run that the controller has dealt with, of those that are not ahead.
    fn last(&self, inquiry: &mut Inquiry<'_>, settings: &Settings) -> Result<Diagnosis> {
        let job = self.jobs.iter().find(|job| !self.is_ahead(job));
        let since = job.map_or(self.created(), |job| job.start_after());
        let recorded = match self.config.status.last_scheduled_upgrade {
            Some(ahead) if ahead > self.now => {
                self.schedule.last_between(since, self.now).filter(|run| self.closing(*run) >= self.created())
            }
            recorded => recorded,
        };
        match (job, recorded.filter(|run| job.is_none() || *run > since)) {
            (Some(job), None) => job::diagnose_latest(inquiry, job, settings),
            (_, Some(run)) => self.without_job(inquiry, run),
            (None, None) => Ok(Diagnosis::new(Well, "NoRunYet", "it has had no run yet")),
        }
    }

    fn without_job(&self, inquiry: &Inquiry<'_>, run: Time) -> Result<Diagnosis> {
        let (lost, namespace) = (format!("the run at {run} got no job"), Some(self.config.namespace()));
        if let Some(freeze) = freeze_at(inquiry, &self.config, self.config.spec.opening(run))? {
            let diagnosis = Diagnosis::new(Held, "Frozen", format!("{lost}, because of {}", freeze.describe()));
            return Ok(job::under_freeze(diagnosis, &freeze, "spec.configSelector", self.now));
        }
        let jobs = inquiry.missing(UpgradeJob::KIND, namespace, "how the run ended");
        // People also suspend a schedule because its job has failed.
        if self.config.spec.schedule.suspend && jobs.is_none() {
            return Ok(self.suspended(&lost));
        }
        let freezes = inquiry.missing(SuspensionWindow::KIND, namespace, "whether a suspension window stopped the run");
        let diagnosis = match jobs {
            Some(jobs) => {
                Diagnosis::new(Unknown, "JobsMissing", format!("no job for the run at {run} is among the objects"))
                    .lacking([jobs])
            }
            None => {
                let cause = format!(
                    "the run at {run} has no job, and no suspension window among the objects covers it: its job has been deleted, \
                     or what stopped it has been removed"
                );
                Diagnosis::new(Unknown, "RunPassedOver", cause).advise("look at the events of the UpgradeConfig")
            }
        };
        Ok(diagnosis.shown_by(Evidence::field(self.config.object(), LAST_SCHEDULED)).lacking(freezes))
    }

    fn suspended(&self, effect: &str) -> Diagnosis {
        Diagnosis::new(Held, "Suspended", format!("{effect}, because its schedule is suspended"))
            .shown_by(Evidence::field(self.config.object(), "spec.schedule.suspend"))
            .advise("set spec.schedule.suspend to false")
    }

    /// A job that a pass would create now.
    fn due(&self, inquiry: &Inquiry<'_>, plan: &Plan) -> Option<Diagnosis> {
        let creation = plan.actions.iter().find(|action| action.verb == Verb::Create)?;
        let opening = self.config.spec.opening(self.upcoming()?);
        let since = opening.max(self.created()).max(or_zero_time(self.jobs.first().and_then(|job| job.ended_at())));
        let due = format!("the job to {} has been due since {since}", creation.message);
        match since {
            // The run was frozen when it opened, and is looked at again only by chance.
            _ if opening > self.now => None,
            _ if inquiry.is_overdue(since) => {
                Some(controller_silent(due).shown_by(Evidence::field(self.config.object(), LAST_SCHEDULED)))
            }
            _ => Some(Diagnosis::new(Progressing, "JobDue", due)),
        }
    }

    fn next(&self, inquiry: &Inquiry<'_>) -> Result<Option<Outlook>> {
        let Some(run) = self.pending().map(|job| job.start_after()).or_else(|| self.upcoming()) else {
            return Ok(None);
        };
        let (spec, namespace) = (&self.config.spec, self.config.namespace());
        let labels = self.pending().map_or(&spec.job_template.metadata.labels, |job| &job.metadata.labels);
        let of_jobs = inquiry.selecting::<SuspensionWindow>(namespace, SuspensionWindow::JOBS, labels)?;
        let of_configs = freeze_at(inquiry, &self.config, spec.opening(run).max(self.now))?;
        let freeze = of_configs.filter(|_| self.pending().is_none()).or(of_jobs.into_iter().find(|it| it.covers(run)));
        let message = match (freeze, self.pending()) {
            (Some(freeze), _) => format!("the next run, which {} stops", freeze.describe()),
            (None, Some(job)) => format!("the next run, by job {}", job.name()),
            (None, None) if spec.schedule.suspend => {
                "the next run, which gets no job while the schedule is suspended".into()
            }
            // Within maxSchedulingDelay, a run that has opened can still get its job.
            (None, None) if run < self.now => {
                let message = format!("the run at {run} is missed, if it has no job by then");
                return Ok(Some(Outlook { message, at: Some(self.closing(run)) }));
            }
            (None, None) if spec.opening(run) == run => "the next run".into(),
            (None, None) => format!("the next run, whose version is pinned at {}", spec.opening(run)),
        };
        Ok(Some(Outlook { message, at: Some(run) }))
    }
}
