//! The upgrades of one stage, and the first of them to bring it a version.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::{StageOrderRequest, StagedCluster};
use crate::engine::{Object, Resource};
use crate::kube::{Time, quoted};
use crate::upgrade::calendar::calendar_and_world;
use crate::upgrade::objects::{ClusterVersion, UpgradeJob};
use crate::upgrade::{CalendarRequest, NoticeKind, UpgradeWindow, WindowOutcome};
use crate::{Error, Result};

#[derive(Default)]
pub(super) struct Stage<'a> {
    pub(super) name: &'a str,
    runs: Vec<Run<'a>>,
    /// When each version in a cluster's history was reached.
    history: Vec<(String, Time)>,
    pub(super) channels: BTreeSet<String>,
    /// The ends of the weeks 53 that upset one of its schedules.
    pub(super) long_years: BTreeSet<Time>,
}

pub(super) struct Run<'a> {
    pub(super) cluster: &'a str,
    pub(super) window: UpgradeWindow,
    /// Known once it has its job.
    pub(super) version: Option<String>,
}

impl Run<'_> {
    pub(super) fn start(&self) -> Time {
        self.window.start_after
    }

    pub(super) fn pinned(&self) -> Time {
        self.window.pin_at.unwrap_or(self.start())
    }

    fn takes_place(&self) -> bool {
        matches!(self.window.outcome, WindowOutcome::Scheduled | WindowOutcome::Succeeded)
    }

    /// A job without a version upgrades nothing.
    fn is_idle(&self) -> bool {
        self.window.job.is_some() && self.version.is_none()
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Versions {
    spec: Subscription,
    status: History,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Subscription {
    channel: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct History {
    history: Vec<Update>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Update {
    state: String,
    version: String,
    completion_time: Option<Time>,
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
        let (calendar, world) = calendar_and_world(&CalendarRequest {
            now: Some(request.now.unwrap_or(request.from)),
            namespace: request.namespace.clone(),
            ..CalendarRequest::new(cluster.objects.clone(), since, request.until)
        })?;
        for window in calendar.windows {
            let job = window.job.as_ref().map(|name| world.get::<UpgradeJob>(&window.namespace, name)).transpose()?;
            let version = job.flatten().and_then(|job| Some(job.spec.desired_version.as_ref()?.title().into()));
            self.runs.push(Run { cluster: &cluster.name, window, version });
        }
        self.long_years.extend(calendar.notices.iter().filter(|it| it.kind == NoticeKind::Week53).map(|it| it.at));
        for object in Object::all(&cluster.objects)?.iter().filter(|object| object.is(ClusterVersion::KIND)) {
            let Versions { spec, status } = object.decode()?;
            self.channels.extend(spec.channel);
            let completed = status.history.into_iter().filter(|update| update.state == "Completed");
            self.history.extend(completed.filter_map(|update| Some((update.version, update.completion_time?))));
        }
        Ok(())
    }

    /// The runs ahead whose version was pinned before the objects were read, and whose job is not among them.
    pub(super) fn unseen(&self, now: Time) -> impl Iterator<Item = &Run<'a>> {
        let may_have_job =
            |run: &&Run<'_>| matches!(run.window.outcome, WindowOutcome::Missed | WindowOutcome::Unknown);
        self.runs.iter().filter(may_have_job).filter(move |run| run.pinned() < now && now <= run.start())
    }

    /// The upgrades of the span that have not ended.
    pub(super) fn ahead(&self, request: &StageOrderRequest) -> impl Iterator<Item = &Run<'a>> {
        let is_open = |run: &&Run<'_>| run.window.outcome == WindowOutcome::Scheduled && !run.is_idle();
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
    by_version: BTreeMap<&'a str, Time>,
    all: ByPin<'a>,
    unpinned: ByPin<'a>,
    lost: ByPin<'a>,
}

impl<'a> Precedents<'a> {
    pub(super) fn of(stage: &'a Stage<'a>) -> Self {
        let held = || stage.runs.iter().filter(|run| run.takes_place());
        let known = held().filter_map(|run| Some((run.version.as_deref()?, run.start())));
        let mut by_version = BTreeMap::new();
        for (version, start) in known.chain(stage.history.iter().map(|(version, time)| (version.as_str(), *time))) {
            by_version.entry(version).and_modify(|first| *first = start.min(*first)).or_insert(start);
        }
        Self {
            by_version,
            all: ByPin::of(held()),
            unpinned: ByPin::of(held().filter(|run| run.window.job.is_none())),
            lost: ByPin::of(stage.runs.iter().filter(|run| !run.takes_place())),
        }
    }

    pub(super) fn first_for(&self, run: &Run<'_>) -> Option<Precedent> {
        let (exact, by_pin) = match &run.version {
            Some(version) => (self.by_version.get(version.as_str()), &self.unpinned),
            None => (None, &self.all),
        };
        let exact = exact.map(|start| Precedent { start: *start, may_be_newer: false });
        let by_pin = by_pin
            .first_since(run.pinned())
            .map(|it| Precedent { start: it.start(), may_be_newer: it.pinned() > run.pinned() });
        exact.into_iter().chain(by_pin).min_by_key(|precedent| precedent.start)
    }

    pub(super) fn first_lost_for(&self, run: &Run<'_>) -> Option<&'a Run<'a>> {
        self.lost.first_since(run.pinned())
    }
}

/// In the order of their pins, without those that start later than one that is pinned no earlier.
struct ByPin<'a>(Vec<&'a Run<'a>>);

impl<'a> ByPin<'a> {
    fn of(runs: impl Iterator<Item = &'a Run<'a>>) -> Self {
        let mut runs: Vec<_> = runs.collect();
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
