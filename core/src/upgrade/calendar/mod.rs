//! `upgrade.calendar`: when upgrades will run, found by stepping the controllers' decisions through time.

mod notices;
mod stepping;
mod types;

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

pub use types::{Calendar, CalendarNotice, CalendarRequest, NoticeKind, UpgradeWindow, WindowOutcome};

use self::stepping::Stepper;
use super::config::scheduling::newest_first;
use super::objects::{SuspensionWindow, UpgradeConfig, UpgradeJob, condition};
use super::schedule::Zone;
use crate::engine::{Object, Resource, Store, View};
use crate::kube::{Duration, Labels, ObjectMeta, Time};
use crate::{Error, Result, limits};

/// The upgrade windows of a span of time, what becomes of each, and the traps in their schedules.
///
/// The controller is taken to run throughout and to wake on time, and every job to end as it starts.
/// Hooks and health checks play no part.
///
/// ```
/// use reckon_core::upgrade::{CalendarRequest, calendar};
///
/// let config = r#"{
///     "apiVersion": "managedupgrade.appuio.io/v1beta1", "kind": "UpgradeConfig",
///     "metadata": {"namespace": "ops", "name": "weekly"},
///     "spec": {"schedule": {"cron": "0 22 * * 2", "location": "Europe/Zurich"}}
/// }"#;
/// let (from, until) = ("2027-01-01T00:00:00Z".parse()?, "2027-01-15T00:00:00Z".parse()?);
/// let windows = calendar(&CalendarRequest::new(vec![config.parse()?], from, until))?.windows;
/// let starts: Vec<_> = windows.iter().map(|window| window.start_after.to_string()).collect();
/// assert_eq!(starts, ["2027-01-05T21:00:00Z", "2027-01-12T21:00:00Z"]);
/// # Ok::<(), reckon_core::Error>(())
/// ```
pub fn calendar(request: &CalendarRequest) -> Result<Calendar> {
    let (span, world) = (span_of(request)?, world_of(request)?);
    let scheduled = [UpgradeConfig::KIND, UpgradeJob::KIND].into_iter().flat_map(|kind| world.objects(kind, None));
    let namespaces: BTreeSet<_> = scheduled.map(|object| object.namespace()).collect();
    let (budget, mut calendar) = (Cell::new(limits::CALENDAR_STEPS), Calendar::default());
    for namespace in namespaces {
        let scope = Scope { span: &span, namespace, freezes: alive(&world, namespace)?, budget: &budget };
        scope.fill(&mut calendar, &world)?;
    }
    calendar.sort();
    Ok(calendar)
}

fn span_of(request: &CalendarRequest) -> Result<Range<Time>> {
    let CalendarRequest { from, until, .. } = *request;
    if until <= from {
        return Err(Error::invalid(format!("must be after the start, {from}, got {until}")).at("until"));
    }
    if until - from > Duration::from_secs(limits::CALENDAR_DAYS as i64 * 86_400) {
        return Err(Error::over_limit(limits::CALENDAR_DAYS, "days from the start").at("until"));
    }
    Ok(from..until)
}

/// A freeze holds only in its own namespace, so every object gets the one that applying it would give.
fn world_of(request: &CalendarRequest) -> Result<Store> {
    let namespace = request.namespace.as_deref().filter(|namespace| !namespace.is_empty()).unwrap_or("default");
    let is_read = |object: &Object| {
        [UpgradeConfig::KIND, UpgradeJob::KIND, SuspensionWindow::KIND].iter().any(|kind| object.is(*kind))
    };
    let with_namespace =
        |object: Object| if object.namespace().is_empty() { object.in_namespace(namespace) } else { object };
    Store::of(Object::all(&request.objects)?.into_iter().filter(is_read).map(with_namespace).collect())
}

fn alive<T: Resource>(world: &Store, namespace: &str) -> Result<Vec<View<T>>> {
    world.list_where(T::KIND, Some(namespace), |metadata| !metadata.is_deleting())
}

/// One namespace, which nothing outside it affects.
struct Scope<'a> {
    span: &'a Range<Time>,
    namespace: &'a str,
    /// By name.
    freezes: Vec<View<SuspensionWindow>>,
    /// The steps that the whole calendar has left.
    budget: &'a Cell<usize>,
}

/// What befalls a run or a job, and the freeze that is the cause.
type Fate = (WindowOutcome, Option<String>);

impl Scope<'_> {
    fn fill(&self, calendar: &mut Calendar, world: &Store) -> Result<()> {
        let mut jobs = alive::<UpgradeJob>(world, self.namespace)?;
        jobs.sort_by(newest_first);
        let mut by_owner = BTreeMap::<_, Vec<_>>::new();
        for job in &jobs {
            by_owner.entry(job.metadata.controller().map(|owner| owner.uid.clone())).or_default().push(job);
        }
        for config in alive::<UpgradeConfig>(world, self.namespace)? {
            config.job_config().map_err(|error| config.object().locate_error(error))?;
            let jobs = by_owner.remove(&Some(config.metadata.uid.clone())).unwrap_or_default();
            self.add_config(calendar, &config, &jobs)?;
        }
        let strays: Vec<_> = by_owner.into_values().flatten().collect();
        calendar.add(self.given_windows(&strays)?)
    }

    /// `jobs` are the config's, newest first.
    fn add_config(&self, calendar: &mut Calendar, config: &UpgradeConfig, jobs: &[&View<UpgradeJob>]) -> Result<()> {
        let (mut windows, mut findings) = (self.given_windows(jobs)?, Vec::new());
        match config.spec.schedule.parse() {
            Err(error) => findings.push(notices::invalid_schedule(self.span.start, &error)),
            Ok(schedule) if schedule.runs_after(self.span.start).next().is_none() => {
                findings.push(notices::never_fires(self.span.start));
            }
            Ok(schedule) => {
                let (runs, overrun) = Stepper::new(self, config, &schedule, jobs).run()?;
                windows.extend(runs);
                findings.extend(overrun.map(notices::too_many_missed));
                findings.extend(schedule.traps(self.span).into_iter().map(|trap| notices::trap(trap, &schedule)));
            }
        }
        let zone = Zone::named(&config.spec.schedule.location).ok();
        for window in &mut windows {
            window.config = Some(config.metadata.name.clone());
            window.location = zone.as_ref().map(|zone| zone.name().into());
            window.local_time = zone.as_ref().map(|zone| zone.local(window.start_after));
            if window.outcome == WindowOutcome::Scheduled {
                let freeze = self.config_freeze(&config.metadata, window.start_after)?;
                findings.extend(freeze.map(|freeze| notices::freeze_missed(window.start_after, freeze)));
            }
        }
        let in_span = findings.into_iter().filter(|finding| self.span.contains(&finding.at));
        calendar.notices.extend(in_span.map(|finding| finding.about(&config.metadata)));
        calendar.add(windows)
    }

    /// The windows of jobs that exist already and have not ended.
    fn given_windows(&self, jobs: &[&View<UpgradeJob>]) -> Result<Vec<UpgradeWindow>> {
        let window = |job: &&View<UpgradeJob>| {
            let start = job.start_after()..job.start_before();
            let fate = if job.is(condition::STARTED) {
                (WindowOutcome::Scheduled, None)
            } else {
                self.job_fate(&job.metadata.labels, &start, self.span.start)?
            };
            let pinned = job.metadata.creation_timestamp;
            Ok(UpgradeWindow {
                job: Some(job.name().into()),
                ..UpgradeWindow::new(self.namespace, pinned, start, fate)
            })
        };
        jobs.iter().filter(|job| !job.has_ended() && job.start_after() < self.span.end).map(window).collect()
    }

    /// What becomes of a job that the controller first sees at `seen`.
    fn job_fate(&self, labels: &Labels, start: &Range<Time>, seen: Time) -> Result<Fate> {
        let moment = start.start.max(seen);
        Ok(match self.first_freeze(|freeze| freeze.stops_job(labels, moment))? {
            Some(freeze) => (WindowOutcome::Skipped, Some(freeze.metadata.name.clone())),
            None if moment > start.end => (WindowOutcome::Expired, None),
            None => (WindowOutcome::Scheduled, None),
        })
    }

    fn config_freeze(&self, config: &ObjectMeta, moment: Time) -> Result<Option<&SuspensionWindow>> {
        self.first_freeze(|freeze| freeze.stops_config(&config.labels, moment))
    }

    fn first_freeze(&self, applies: impl Fn(&SuspensionWindow) -> bool) -> Result<Option<&SuspensionWindow>> {
        self.spend(self.freezes.len())?;
        Ok(self.freezes.iter().map(|freeze| &**freeze).find(|freeze| applies(freeze)))
    }

    fn spend(&self, steps: usize) -> Result<()> {
        let left = self.budget.get().checked_sub(steps);
        self.budget.set(left.ok_or_else(|| too_much(limits::CALENDAR_STEPS, "steps to work out"))?);
        Ok(())
    }
}

fn too_much(limit: usize, what: &str) -> Error {
    let excess = Error::over_limit(limit, what);
    Error::new(excess.code(), format!("the calendar {}; ask for a shorter span", excess.cause()))
}

impl Calendar {
    fn add(&mut self, windows: Vec<UpgradeWindow>) -> Result<()> {
        self.windows.extend(windows);
        if self.windows.len() > limits::CALENDAR_WINDOWS {
            return Err(too_much(limits::CALENDAR_WINDOWS, "windows"));
        }
        Ok(())
    }

    fn sort(&mut self) {
        self.windows.sort_by(|a, b| {
            (a.start_after, &a.namespace, &a.config, &a.job).cmp(&(b.start_after, &b.namespace, &b.config, &b.job))
        });
        self.notices
            .sort_by(|a, b| (a.at, &a.namespace, &a.config, a.kind).cmp(&(b.at, &b.namespace, &b.config, b.kind)));
    }
}
