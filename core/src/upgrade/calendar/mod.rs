//! `upgrade.calendar`: when upgrades will run, found by stepping the controllers' decisions through time.

mod notices;
mod past;
mod stepping;
mod types;

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

pub use types::{Calendar, CalendarNotice, CalendarRequest, NoticeKind, UpgradeWindow, WindowOutcome};

pub(super) use self::stepping::MOST_MISSED;
use self::stepping::Stepper;
use super::config::scheduling::newest_first;
use super::objects::{SuspensionWindow, UpgradeConfig, UpgradeJob, condition};
use super::schedule::Zone;
use crate::engine::{DEFAULT_NAMESPACE, GivenNamespace, Object, Resource, Store, View};
use crate::kube::{LabelSelector, Labels, ObjectMeta, SelectorIndex, Time, calendar_span};
use crate::plan::InputWarning;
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
    calendar_and_world(request).map(|(calendar, _)| calendar)
}

/// Also gives the objects that it went by.
pub(super) fn calendar_and_world(request: &CalendarRequest) -> Result<(Calendar, Store)> {
    let (now, with_past) = (request.now.unwrap_or(request.from), request.now.is_some());
    let (span, (world, warnings)) = (calendar_span(request.from, request.until)?, world_of(request)?);
    let scheduled = [UpgradeConfig::KIND, UpgradeJob::KIND].into_iter().flat_map(|kind| world.objects(kind, None));
    let namespaces: BTreeSet<_> = scheduled.map(|object| object.namespace()).collect();
    let (budget, mut calendar) = (Cell::new(limits::CALENDAR_STEPS), Calendar { warnings, ..Calendar::default() });
    for namespace in namespaces {
        let freezes = alive::<SuspensionWindow>(&world, namespace)?;
        let index = |selector: fn(&SuspensionWindow) -> Option<&LabelSelector>| {
            SelectorIndex::new(freezes.iter().zip(0..).filter_map(|(freeze, at)| Some((selector(freeze)?, at))))
        };
        let (of_configs, of_jobs) =
            (index(|it| it.spec.config_selector.as_ref()), index(|it| it.spec.job_selector.as_ref()));
        let scope = Scope { span: &span, now, with_past, namespace, freezes, of_configs, of_jobs, budget: &budget };
        scope.fill(&mut calendar, &world)?;
    }
    calendar.sort();
    calendar.broken =
        calendar.notices.iter().any(|it| matches!(it.kind, NoticeKind::InvalidSchedule | NoticeKind::NeverFires));
    Ok((calendar, world))
}

/// A freeze holds only in its own namespace, so every object gets the one that applying it would give.
fn world_of(request: &CalendarRequest) -> Result<(Store, Vec<InputWarning>)> {
    let kinds = [UpgradeConfig::KIND, UpgradeJob::KIND, SuspensionWindow::KIND];
    let (mut objects, given) = (Object::all(&request.objects)?, GivenNamespace::new(request.namespace.as_deref()));
    objects.retain(|object| kinds.iter().any(|kind| object.is(*kind)));
    let is_empty = objects.iter().all(|object| object.is(SuspensionWindow::KIND));
    let nothing = is_empty.then(|| {
        InputWarning::new("NothingScheduled", "there is no UpgradeConfig and no UpgradeJob among the manifests")
    });
    let warnings = nothing.into_iter().chain(stray(&objects).filter(|_| given.get().is_none())).collect();
    Ok((Store::of(given.apply(objects, &kinds, |_, _| Some(DEFAULT_NAMESPACE.into())))?, warnings))
}

/// An object that ends up apart from the rest is without effect on them.
fn stray(objects: &[Object]) -> Option<InputWarning> {
    let stray = objects.iter().find(|object| object.namespace().is_empty())?.reference();
    let other = objects.iter().find(|object| !matches!(object.namespace(), "" | DEFAULT_NAMESPACE))?.reference();
    let message = format!("{stray} has no namespace, so it is in default, not in the namespace of {other}");
    Some(InputWarning { object: Some(other.clone()), ..InputWarning::new("NamespaceMissing", message) })
}

fn alive<T: Resource>(world: &Store, namespace: &str) -> Result<Vec<View<T>>> {
    world.list_where(T::KIND, Some(namespace), |metadata| !metadata.is_deleting())
}

/// One namespace, which nothing outside it affects.
struct Scope<'a> {
    span: &'a Range<Time>,
    /// When the objects are as given.
    now: Time,
    with_past: bool,
    namespace: &'a str,
    /// By name.
    freezes: Vec<View<SuspensionWindow>>,
    /// Positions in `freezes`, by their two selectors.
    of_configs: SelectorIndex<usize>,
    of_jobs: SelectorIndex<usize>,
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
                if self.with_past {
                    windows.extend(self.runs_without_job(config, &schedule, jobs, &windows)?);
                }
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

    /// The windows of jobs that exist already.
    fn given_windows(&self, jobs: &[&View<UpgradeJob>]) -> Result<Vec<UpgradeWindow>> {
        let window = |job: &&View<UpgradeJob>| {
            let start = job.start_after()..job.start_before();
            let fate = if job.is(condition::STARTED) {
                (WindowOutcome::Scheduled, None)
            } else {
                self.job_fate(&job.metadata.labels, &start, self.now)?
            };
            let pinned = job.metadata.creation_timestamp;
            Ok(UpgradeWindow {
                job: Some(job.name().into()),
                ..UpgradeWindow::new(self.namespace, pinned, start, fate)
            })
        };
        let open = jobs.iter().filter(|job| !job.has_ended() && self.lists(job.start_after(), self.now));
        let ended =
            jobs.iter().filter(|job| self.with_past && job.has_ended() && self.span.contains(&job.start_after()));
        open.map(window).chain(ended.map(|job| self.ended_window(job))).collect()
    }

    /// Whether a job that the controller first sees at `seen` has a window. One from before the span may start in it.
    fn lists(&self, start: Time, seen: Time) -> bool {
        start < self.span.end && start.max(seen) >= self.span.start
    }

    /// What becomes of a job that the controller first sees at `seen`.
    fn job_fate(&self, labels: &Labels, start: &Range<Time>, seen: Time) -> Result<Fate> {
        let moment = start.start.max(seen);
        Ok(match self.first_freeze(self.of_jobs.candidates(labels), |freeze| freeze.stops_job(labels, moment))? {
            Some(freeze) => (WindowOutcome::Skipped, Some(freeze.metadata.name.clone())),
            None if moment > start.end => (WindowOutcome::Expired, None),
            None => (WindowOutcome::Scheduled, None),
        })
    }

    fn config_freeze(&self, config: &ObjectMeta, moment: Time) -> Result<Option<&SuspensionWindow>> {
        self.first_freeze(self.of_configs.candidates(&config.labels), |freeze| {
            freeze.stops_config(&config.labels, moment)
        })
    }

    fn first_freeze(
        &self,
        candidates: impl Iterator<Item = usize>,
        applies: impl Fn(&SuspensionWindow) -> bool,
    ) -> Result<Option<&SuspensionWindow>> {
        let mut candidates: Vec<_> = candidates.collect();
        self.spend(candidates.len())?;
        candidates.sort_unstable();
        Ok(candidates
            .into_iter()
            .filter_map(|at| self.freezes.get(at))
            .map(|freeze| &**freeze)
            .find(|freeze| applies(freeze)))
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
