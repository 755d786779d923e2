//! The upgrades of one stage, and the first of them to bring it a version.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::supply::{Supply, Wanted};
use super::{StageOrderRequest, StagedCluster};
use crate::engine::Resource;
use crate::kube::{Time, quoted};
use crate::upgrade::calendar::calendar_and_world;
use crate::upgrade::objects::{UpgradeConfig, UpgradeJob, condition};
use crate::upgrade::{CalendarRequest, NoticeKind, UpgradeWindow, WindowOutcome};
use crate::{Error, Result};

#[derive(Default)]
pub(super) struct Stage<'a> {
    pub(super) name: &'a str,
    runs: Vec<Run<'a>>,
    supplies: Vec<Rc<Supply>>,
    /// Its clusters that have neither a config nor a job.
    pub(super) unscheduled: Vec<&'a str>,
    /// The ends of the weeks 53 that upset one of its schedules.
    pub(super) long_years: BTreeSet<Time>,
}

pub(super) struct Run<'a> {
    pub(super) cluster: &'a str,
    pub(super) window: UpgradeWindow,
    /// Known once it has its job.
    pub(super) version: Option<String>,
    /// Its time to pin has passed, and it may have a job that is not among the objects.
    pub(super) is_presumed: bool,
    supply: Rc<Supply>,
    /// What spoils it, though the calendar has it as scheduled.
    flaw: Option<&'static str>,
}

impl Run<'_> {
    pub(super) fn start(&self) -> Time {
        self.window.start_after
    }

    pub(super) fn pinned(&self) -> Time {
        self.window.pin_at.unwrap_or(self.start())
    }

    pub(super) fn wanted(&self) -> Wanted<'_> {
        self.version.as_deref().map_or(Wanted::Latest(self.supply.channel()), Wanted::Version)
    }

    fn takes_place(&self) -> bool {
        self.flaw.is_none() && matches!(self.window.outcome, WindowOutcome::Scheduled | WindowOutcome::Succeeded)
    }

    /// A job without a version upgrades nothing.
    fn is_idle(&self) -> bool {
        self.window.job.is_some() && self.version.is_none()
    }

    /// Why it does not bring its stage what is wanted.
    pub(super) fn fate(&self, wanted: Wanted<'_>) -> String {
        match (self.window.outcome, &self.window.by) {
            (_, Some(freeze)) => format!("is stopped by the suspension window {freeze}"),
            (WindowOutcome::Failed | WindowOutcome::Expired, _) => "fails".into(),
            (WindowOutcome::Unknown, _) => "has no job among the objects".into(),
            _ => self.flaw.map(Into::into).or(self.supply.lack_of(wanted)).unwrap_or("does not take place".into()),
        }
    }
}

impl<'a> Stage<'a> {
    /// With the runs from `since` on. `members` are positions among the request's clusters.
    pub(super) fn of(name: &'a str, members: &[usize], request: &'a StageOrderRequest, since: Time) -> Result<Self> {
        let mut stage = Self { name, ..Self::default() };
        for (index, cluster) in members.iter().filter_map(|index| Some((index, request.clusters.get(*index)?))) {
            stage.add(cluster, request, since).map_err(|error| match error.path().as_deref() {
                Some("until") => error,
                _ => Error::new(error.code(), format!("in {}: {error}", quoted(&cluster.name)))
                    .at(format_args!("clusters[{index}]")),
            })?;
        }
        Ok(stage)
    }

    fn add(&mut self, cluster: &'a StagedCluster, request: &StageOrderRequest, since: Time) -> Result<()> {
        let now = request.now.unwrap_or(request.from);
        let (calendar, world) = calendar_and_world(&CalendarRequest {
            now: Some(now),
            namespace: request.namespace.clone(),
            ..CalendarRequest::new(cluster.objects.clone(), since, request.until)
        })?;
        let (supply, has_jobs) = (Rc::new(Supply::of(&cluster.objects)?), world.has_any(UpgradeJob::KIND));
        // An outage may end, so it costs only the next run.
        let mut is_cut_off = supply.is_cut_off();
        for window in calendar.windows {
            let job = window.job.as_ref().map(|name| world.get::<UpgradeJob>(&window.namespace, name)).transpose()?;
            let (job, is_ahead) = (job.flatten(), now <= window.start_after);
            let flaw = match &job {
                Some(job) => (job.is(condition::STARTED) && !job.has_ended() && now > job.timeout())
                    .then_some("has not ended within its upgradeTimeout"),
                None => (window.outcome == WindowOutcome::Scheduled && std::mem::take(&mut is_cut_off))
                    .then_some("finds no version while the cluster cannot retrieve updates"),
            };
            let may_have_job = match window.outcome {
                WindowOutcome::Unknown => is_ahead || !has_jobs,
                WindowOutcome::Missed => is_ahead && !has_jobs,
                _ => false,
            };
            let is_presumed = may_have_job && window.pin_at.is_some_and(|pinned| pinned < now);
            let version = job.and_then(|job| Some(job.spec.desired_version.as_ref()?.title().into()));
            self.runs.push(Run { cluster: &cluster.name, window, version, is_presumed, supply: supply.clone(), flaw });
        }
        self.long_years.extend(calendar.notices.iter().filter(|it| it.kind == NoticeKind::Week53).map(|it| it.at));
        self.unscheduled.extend((!has_jobs && !world.has_any(UpgradeConfig::KIND)).then_some(cluster.name.as_str()));
        self.supplies.push(supply);
        Ok(())
    }

    pub(super) fn channels(&self) -> BTreeSet<&str> {
        self.supplies.iter().filter_map(|supply| supply.channel()).collect()
    }

    /// The upgrades of the span that have not ended.
    pub(super) fn ahead(&self, request: &StageOrderRequest) -> impl Iterator<Item = &Run<'a>> {
        let now = request.now.unwrap_or(request.from);
        let is_open = move |run: &&Run<'_>| match run.is_presumed {
            true => now <= run.start(),
            false => run.window.outcome == WindowOutcome::Scheduled && !run.is_idle(),
        };
        self.runs.iter().filter(is_open).filter(move |run| run.window.start_before >= request.from)
    }
}

/// When a stage starts on a version.
#[derive(Clone, Copy)]
pub(super) struct Precedent {
    pub(super) start: Time,
    /// Whether it is pinned later, so that it could be a newer one.
    pub(super) may_be_newer: bool,
}

/// A stage's upgrades, indexed for those of the next. It has run a version as soon as one of its clusters has.
pub(super) struct Precedents<'a> {
    stage: &'a Stage<'a>,
    by_version: BTreeMap<&'a str, Time>,
    /// For each thing that is wanted, by a run that is presumed or not. A fleet has few channels and versions.
    by_pin: BTreeMap<(Wanted<'a>, bool), Candidates<'a>>,
}

/// The runs that bring what is wanted if they are pinned late enough, and those that would have.
struct Candidates<'a> {
    held: ByPin<'a>,
    lost: ByPin<'a>,
}

impl<'a> Precedents<'a> {
    pub(super) fn of(stage: &'a Stage<'a>) -> Self {
        let held = stage.runs.iter().filter(|run| run.takes_place());
        let known = held.filter_map(|run| Some((run.version.as_deref()?, run.start())));
        let mut by_version = BTreeMap::new();
        for (version, start) in known.chain(stage.supplies.iter().flat_map(|supply| supply.history())) {
            by_version.entry(version).and_modify(|first| *first = start.min(*first)).or_insert(start);
        }
        Self { stage, by_version, by_pin: BTreeMap::new() }
    }

    fn candidates(&mut self, later: &'a Run<'a>) -> &Candidates<'a> {
        let (wanted, runs) = (later.wanted(), &self.stage.runs);
        self.by_pin.entry((wanted, later.is_presumed)).or_insert_with(|| {
            // Where the later run is known only by its schedule, so may the earlier one be.
            let serves = |run: &&Run<'_>| {
                (run.takes_place() || (run.is_presumed && later.is_presumed)) && run.supply.lack_of(wanted).is_none()
            };
            // A job that went well is judged by its version.
            let is_open = |run: &&Run<'_>| later.version.is_none() || run.window.job.is_none() || !run.takes_place();
            let (held, lost): (Vec<_>, Vec<_>) = runs.iter().filter(is_open).partition(serves);
            Candidates { held: ByPin::of(held), lost: ByPin::of(lost) }
        })
    }

    pub(super) fn first_for(&mut self, run: &'a Run<'a>) -> Option<Precedent> {
        let exact = run.version.as_deref().and_then(|version| self.by_version.get(version));
        let exact = exact.map(|start| Precedent { start: *start, may_be_newer: false });
        let by_pin = self.candidates(run).held.first_since(run.pinned());
        let by_pin = by_pin.map(|it| Precedent { start: it.start(), may_be_newer: it.pinned() > run.pinned() });
        exact.into_iter().chain(by_pin).min_by_key(|precedent| precedent.start)
    }

    pub(super) fn first_lost_for(&mut self, run: &'a Run<'a>) -> Option<&'a Run<'a>> {
        self.candidates(run).lost.first_since(run.pinned())
    }
}

/// In the order of their pins, without those that start later than one that is pinned no earlier.
struct ByPin<'a>(Vec<&'a Run<'a>>);

impl<'a> ByPin<'a> {
    fn of(mut runs: Vec<&'a Run<'a>>) -> Self {
        runs.sort_by_key(|run| (run.pinned(), run.start()));
        let mut kept = Vec::<&Run<'_>>::new();
        for run in runs {
            while kept.pop_if(|earlier| earlier.start() > run.start()).is_some() {}
            kept.push(run);
        }
        Self(kept)
    }

    /// Of the runs that are pinned at this time or later, the first to start.
    fn first_since(&self, pinned: Time) -> Option<&'a Run<'a>> {
        self.0.get(self.0.partition_point(|run| run.pinned() < pinned)).copied()
    }
}
