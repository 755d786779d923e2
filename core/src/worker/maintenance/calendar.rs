//! `worker.calendar`: which Shoots move to which versions on which night, and how many machines that replaces.

use std::collections::BTreeMap;
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{DailyWindow, MaintenanceProblem, MaintenanceProblemKind, Steps, Timeline, VersionMove, unnamed_version};
use crate::engine::{GivenNamespace, Object};
use crate::kube::{Json, Kind, Reference, Time, calendar_span};
use crate::plan::InputWarning;
use crate::worker::impact::{
    Context, Edit, Running, carried_shoots, is_cut_short, may_hold, require_whole, running_shoot, shoot_id,
};
use crate::worker::objects::{MAINTENANCE_OPERATION, Shoot, ShootOperation, kinds};
use crate::worker::profile::{Offer, ProfileName, Profiles};
use crate::worker::{Impact, ImpactSettings, PoolEffect, PoolImpact};
use crate::{Error, Result};

/// A fleet, and the span to look at.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct MaintenanceCalendarRequest {
    /// Shoots and their profiles, or Clusters, which carry both. Optional: MachineDeployments for the present sizes.
    #[serde(default)]
    pub objects: Vec<Json>,
    /// The start. The Shoots are taken to have their versions at this time.
    pub from: Time,
    /// The end, which is not included.
    pub until: Time,
    /// The namespace of Shoots and profiles that name none.
    pub namespace: Option<String>,
}

impl MaintenanceCalendarRequest {
    /// A request for objects that name their namespaces.
    pub fn new(objects: Vec<Json>, from: Time, until: Time) -> Self {
        Self { objects, from, until, namespace: None }
    }
}

/// What maintenance will do to a fleet.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct MaintenanceCalendar {
    /// How many Shoots were looked at.
    pub shoots: u32,
    /// The machines that are replaced or updated, over all nights.
    pub machines: i64,
    /// True if `machines` is an upper bound, since the present size of some pool is not known.
    pub estimated: bool,
    /// The Shoots that will be refused, will have no valid target, or cannot be forecast. By kind, then by time.
    pub problems: Vec<MaintenanceProblem>,
    /// Those on which something changes, in order.
    pub nights: Vec<MaintenanceNight>,
    /// Doubts about the objects.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<InputWarning>,
}

/// The maintenances whose windows open on one day.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct MaintenanceNight {
    /// The day in UTC, such as `2027-01-05`.
    pub date: String,
    /// The machines that are replaced or updated.
    pub machines: i64,
    /// True if that is an upper bound.
    pub estimated: bool,
    /// By time, then by Shoot.
    pub maintenances: Vec<ShootMaintenance>,
}

/// One maintenance that changes a Shoot.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ShootMaintenance {
    /// The Shoot.
    pub shoot: Reference,
    /// Its earliest start.
    pub at: Time,
    /// Its latest start. The roll may take longer.
    pub start_by: Time,
    /// The versions that change.
    pub moves: Vec<VersionMove>,
    /// The items of the maintenance annotation that reach the nodes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub operations: Vec<String>,
    /// Whether it releases edits that `confineSpecUpdateRollout` has held back.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub releases_edits: bool,
    /// The pools whose machines are affected.
    pub pools: Vec<String>,
    /// The machines that are replaced or updated.
    pub machines: i64,
    /// Those of them that are updated in place.
    pub in_place: i64,
    /// True if `machines` is an upper bound.
    pub estimated: bool,
}

/// Runs each Shoot's maintenance night after night, with the profiles as they are.
pub fn calendar(request: &MaintenanceCalendarRequest) -> Result<MaintenanceCalendar> {
    let span = calendar_span(request.from, request.until)?;
    let read = [kinds::SHOOT, kinds::PROFILE, kinds::NAMESPACED_PROFILE];
    let objects = Object::all(&request.objects)?;
    Object::check_spelling(&objects, "objects", &read)?;
    let objects = GivenNamespace::new(request.namespace.as_deref()).apply(objects, &read, |_, _| None);
    let of_kind = |kind: Kind<'static>| objects.iter().filter(move |object| object.is(kind));
    let carried = carried_shoots(&objects, &objects);
    let shoots: BTreeMap<_, _> =
        of_kind(kinds::SHOOT).chain(&carried).map(|shoot| (shoot.reference(), shoot)).collect();
    if shoots.is_empty() {
        return Ok(MaintenanceCalendar::default());
    }
    let telling =
        objects.iter().filter(|object| !is_cut_short(object) && (shoots.len() == 1 || !object.is(Kind::NODE)));
    let fleet = Fleet {
        profiles: Profiles::among(&objects),
        clusters: of_kind(kinds::CLUSTER).map(|cluster| (cluster.name(), cluster)).collect(),
        running: Running::of(telling)?,
        span,
        steps: Steps::default(),
    };

    let mut calendar = MaintenanceCalendar { shoots: shoots.len() as u32, ..MaintenanceCalendar::default() };
    for profile in fleet.profiles.outdated() {
        let doubt = "its status does not match the parent profile that was given; reckon uses the status, so remove it to use the parent";
        calendar.warn(profile, "ProfileOutdated", doubt);
    }
    let mut maintenances = Vec::new();
    for shoot in shoots.into_values() {
        match fleet.forecast(shoot, &mut calendar) {
            Ok(own) => maintenances.extend(own),
            Err(error) if fleet.steps.is_spent() => return Err(error),
            Err(error) => calendar.problems.push(invalid(shoot, &error)),
        }
    }
    calendar.problems.sort_by_key(|problem| (problem.kind, problem.at));
    maintenances.sort_by_key(|maintenance| maintenance.at);
    maintenances.into_iter().for_each(|maintenance| calendar.add(maintenance));
    Ok(calendar)
}

impl MaintenanceCalendar {
    /// Takes them in the order of time.
    fn add(&mut self, maintenance: ShootMaintenance) {
        let ShootMaintenance { at, machines, estimated, .. } = maintenance;
        let date = at.to_string().split('T').next().unwrap_or_default().to_owned();
        let night = match self.nights.last_mut().filter(|night| night.date == date) {
            Some(night) => night,
            None => {
                self.nights.push_mut(MaintenanceNight { date, machines: 0, estimated: false, maintenances: Vec::new() })
            }
        };
        night.maintenances.push(maintenance);
        (night.machines, night.estimated) = (night.machines.saturating_add(machines), night.estimated || estimated);
        (self.machines, self.estimated) = (self.machines.saturating_add(machines), self.estimated || estimated);
    }

    fn warn(&mut self, object: &Object, reason: &str, doubt: &str) {
        let warning = InputWarning::new(reason, format!("{}: {doubt}", object.reference()));
        self.warnings.push(InputWarning { object: Some(object.reference().clone()), ..warning });
    }
}

fn invalid(shoot: &Object, error: &Error) -> MaintenanceProblem {
    // The Shoot has stood for both sides of an edit.
    let field = ["before.", "after."].iter().find_map(|side| error.field().strip_prefix(side)).unwrap_or(error.field());
    let problem = MaintenanceProblem::unknown(shoot.reference(), field, error.cause().into());
    MaintenanceProblem { kind: MaintenanceProblemKind::Invalid, object: error.object().cloned(), ..problem }
}

struct Fleet<'a> {
    profiles: Profiles,
    clusters: BTreeMap<&'a str, &'a Object>,
    running: Running<'a>,
    span: Range<Time>,
    steps: Steps,
}

impl Fleet<'_> {
    /// Adds the Shoot's problems and doubts to `calendar`.
    fn forecast(&self, object: &Object, calendar: &mut MaintenanceCalendar) -> Result<Vec<ShootMaintenance>> {
        let shoot: Shoot = object.json().decode()?;
        if shoot.metadata.is_deleting() {
            return Ok(Vec::new());
        }
        require_whole(object, None)?;
        let cluster = self.clusters.get(&*shoot_id(object)).copied().filter(|cluster| may_hold(cluster, object));
        let name = ProfileName::of(object.json()).or_else(|| self.profiles.sole());
        let offer = self.profiles.offer_or_carried(name.as_ref(), object.namespace(), cluster)?;
        let unnamed = offer.as_deref().and_then(|offer| unnamed_version(&shoot, [Some(offer), None]));
        let Some(offer) = offer.as_deref().filter(|_| unnamed.is_none()) else {
            calendar.problems.push(MaintenanceProblem::lacking(object.reference(), unnamed, name.as_ref()));
            return Ok(Vec::new());
        };

        let is_confined = shoot.spec.maintenance.confine_spec_update_rollout;
        let runs = cluster.filter(|_| is_confined).map(|cluster| running_shoot(cluster, object)).transpose()?.flatten();
        if is_confined && runs.is_none() {
            let doubt =
                "edits that confineSpecUpdateRollout holds back are not counted, since its Cluster was not given";
            calendar.warn(object, "HeldEditsUnknown", doubt);
        }
        if shoot.spec.maintenance.time_window.is_absent() {
            calendar.warn(
                object,
                "WindowMissing",
                "it has no maintenance.timeWindow, so its times may be up to a day early",
            );
        }
        if shoot.has_failed() {
            calendar.warn(
                object,
                "ShootFailed",
                "it has failed, so its nodes follow its versions only once it is retried",
            );
        }
        let mut timeline = Timeline::of(object.reference(), shoot.clone(), offer, self.span.clone(), &self.steps)?;
        let maintenances = self.count(object, &shoot, runs.as_ref(), offer, &timeline)?;
        calendar.problems.append(&mut timeline.problems);
        Ok(maintenances)
    }

    /// `runs` is the Shoot as it was last applied, where edits may be held back.
    fn count(
        &self,
        object: &Object,
        shoot: &Shoot,
        runs: Option<&Object>,
        offer: &Offer,
        timeline: &Timeline,
    ) -> Result<Vec<ShootMaintenance>> {
        let window = DailyWindow::of(shoot)?;
        let asked = shoot.operations(MAINTENANCE_OPERATION).filter(|item| ShootOperation::of(item).may_roll());
        let mut operations: Vec<_> = asked.collect();
        let mut nights: Vec<_> =
            timeline.moves.chunk_by(|a, b| a.at == b.at).filter_map(|moves| Some((moves.first()?.at, moves))).collect();
        // What waits is taken up by the first maintenance that is not refused, also if that changes no version.
        let first = window.next_maintenance(shoot, self.span.start);
        let is_refused =
            timeline.problems.iter().any(|it| it.kind == MaintenanceProblemKind::Refused && it.at == Some(first));
        let has_waiting = runs.is_some() || !operations.is_empty();
        if has_waiting && !is_refused && first < self.span.end && nights.first().is_none_or(|(at, _)| *at > first) {
            nights.insert(0, (first, &[]));
        }
        if nights.is_empty() {
            return Ok(Vec::new());
        }

        let context = Context { offer: Some(offer), clusters: [None; 2], allows_manifests: true };
        let mut edit = Edit::of(runs.unwrap_or(object), object, &context, ImpactSettings::default())?;
        let mut releases_edits = runs.is_some() && edit.impact(&self.running)?.disruptive;
        if !releases_edits {
            edit.settle();
        }
        let mut maintenances = Vec::new();
        for (at, moves) in nights {
            edit.maintain(moves, &operations);
            let Impact { mut pools, .. } = edit.impact(&self.running)?;
            // A zone that runs beyond its bounds is brought back by any reconciliation, and no version is to blame.
            pools.retain(|pool| pool.affected > 0 && (releases_edits || pool.effect != PoolEffect::Scale));
            let machines =
                |is_meant: fn(&&PoolImpact) -> bool| pools.iter().filter(is_meant).map(|pool| pool.affected).sum();
            if releases_edits || !moves.is_empty() || !operations.is_empty() {
                maintenances.push(ShootMaintenance {
                    shoot: object.reference().clone(),
                    at,
                    start_by: window.end_of(at),
                    moves: moves.into(),
                    operations: operations.drain(..).map(Into::into).collect(),
                    releases_edits: std::mem::take(&mut releases_edits),
                    machines: machines(|_| true),
                    in_place: machines(|pool| pool.effect == PoolEffect::InPlace),
                    estimated: pools.iter().any(|pool| pool.estimated),
                    pools: pools.into_iter().map(|pool| pool.name).collect(),
                });
            }
            edit.settle();
        }
        Ok(maintenances)
    }
}
