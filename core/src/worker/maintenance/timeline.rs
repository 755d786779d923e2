//! One Shoot's maintenances over a span of time, each starting from the versions that the last one left.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::decision::Decision;
use super::{DailyWindow, UpdateFailure, UpdateReason, VersionUpdate};
use crate::kube::{Reference, Time, quoted};
use crate::worker::objects::{Image, Shoot, ShootWorker};
use crate::worker::profile::{Offer, OfferedVersion, PROFILE_FIELD, ProfileName};
use crate::{Error, Result, limits};

const SHARED_VERSION: &str = "spec.kubernetes.version";
const OWN_VERSION: &str = ".kubernetes.version";
const IMAGE_VERSION: &str = ".machine.image.version";

/// One version that a maintenance changes.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct VersionMove {
    /// The earliest time of that maintenance.
    pub at: Time,
    /// The Shoot's field, such as `spec.provider.workers[web].machine.image.version`.
    pub field: String,
    /// Absent for the control plane.
    pub pool: Option<String>,
    /// The image's name. Absent for a version of Kubernetes.
    pub image: Option<String>,
    /// The version before.
    pub from: String,
    /// The version after.
    pub to: String,
    /// Any but `automatic` is a forced update.
    pub reason: UpdateReason,
}

/// What keeps a Shoot from being maintained, or reckon from telling.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct MaintenanceProblem {
    /// The Shoot.
    pub shoot: Reference,
    /// What sort of problem it is.
    pub kind: MaintenanceProblemKind,
    /// The first maintenance that meets it. It stays until its cause is gone.
    pub at: Option<Time>,
    /// The field that it is about.
    pub field: String,
    /// The object that has the field, if that is not the Shoot.
    pub object: Option<Reference>,
    /// The cause, for people.
    pub message: String,
}

/// The sorts of [`MaintenanceProblem`], the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum MaintenanceProblemKind {
    /// The API server rejects the update, so that none of it is applied.
    Refused,
    /// A version must be left, but the profile has nothing to update it to.
    NoTarget,
    /// The Shoot or its profile is malformed.
    Invalid,
    /// Something that decides the forecast was not given.
    Unknown,
}

impl MaintenanceProblem {
    pub(in crate::worker) fn unknown(shoot: &Reference, field: &str, message: String) -> Self {
        let kind = MaintenanceProblemKind::Unknown;
        Self { shoot: shoot.clone(), kind, at: None, field: field.into(), object: None, message }
    }

    /// `unnamed` is a version that the Shoot leaves open. Without one, it is the profile that was not given.
    pub(in crate::worker) fn lacking(name: &Reference, unnamed: Option<String>, profile: Option<&ProfileName>) -> Self {
        if let Some(field) = unnamed {
            return Self::unknown(
                name,
                &field,
                "the API server completes this version; give the Shoot as read from the cluster".into(),
            );
        }
        let message = match profile {
            Some(profile) if profile.is_namespaced => {
                format!("{profile} was not given, or neither its status nor its parent")
            }
            Some(profile) => format!("{profile} was not given"),
            None => "the Shoot names no profile".into(),
        };
        Self::unknown(name, PROFILE_FIELD, message)
    }
}

/// The work that is left for one call.
pub(crate) struct Steps(Cell<usize>);

impl Default for Steps {
    fn default() -> Self {
        Self(limits::MAINTENANCE_STEPS.into())
    }
}

impl Steps {
    pub(super) fn spend(&self, shoot: &Shoot, offer: &Offer) -> Result<()> {
        let cost = (shoot.spec.provider.workers.len() + 1).saturating_mul(offer.size() + 1);
        self.0.set(self.0.get().saturating_sub(cost));
        if self.is_spent() { Err(Error::over_limit(limits::MAINTENANCE_STEPS, "steps of maintenance")) } else { Ok(()) }
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.0.get() == 0
    }
}

/// Both lists are in the order of time.
#[derive(Default)]
pub(in crate::worker) struct Timeline {
    pub(in crate::worker) moves: Vec<VersionMove>,
    pub(in crate::worker) problems: Vec<MaintenanceProblem>,
}

impl Timeline {
    /// A night that changes nothing is like all that follow until some version changes its class, so those are passed over.
    pub(in crate::worker) fn of(
        name: &Reference,
        mut shoot: Shoot,
        offer: &Offer,
        span: Range<Time>,
        steps: &Steps,
    ) -> Result<Self> {
        let window = DailyWindow::of(&shoot)?;
        let (mut timeline, mut known) = (Self::default(), BTreeSet::new());
        let mut next = Some(window.next_maintenance(&shoot, span.start)).filter(|_| !shoot.metadata.is_deleting());
        while let Some(at) = next.filter(|at| *at < span.end) {
            steps.spend(&shoot, offer)?;
            let decision = Decision::of(&shoot, offer, at)?;
            let (mut moves, mut problems) = (Vec::new(), Vec::new());
            for (slot, update) in slots(&shoot, &decision) {
                problems.extend(
                    slot.problem(update).map(|message| (MaintenanceProblemKind::NoTarget, slot.field(), message)),
                );
                moves.extend(slot.moved(update, at).filter(|_| decision.refusals.is_empty()));
            }
            problems.extend(
                decision.refusals.into_iter().map(|(field, why)| (MaintenanceProblemKind::Refused, field, why)),
            );
            for (kind, field, message) in problems {
                if known.insert(format!("{field} {message}")) {
                    timeline.problems.push(MaintenanceProblem {
                        kind,
                        at: Some(at),
                        ..MaintenanceProblem::unknown(name, &field, message)
                    });
                }
            }
            let same_until = if moves.is_empty() { next_turning_point(&shoot, offer, at) } else { Some(at) };
            next = same_until.map(|time| window.after(time));
            shoot.make_moves(&moves);
            timeline.moves.append(&mut moves);
        }
        Ok(timeline)
    }
}

fn next_turning_point(shoot: &Shoot, offer: &Offer, now: Time) -> Option<Time> {
    let images =
        shoot.spec.provider.workers.iter().filter_map(|worker| offer.image(&worker.machine.image.as_ref()?.name));
    let versions = images.flat_map(|image| &image.versions).chain(&offer.kubernetes.versions);
    versions.flat_map(OfferedVersion::turning_points).filter(|time| *time >= now).min()
}

/// The first version that a manifest leaves to the API server, wholly or in its last numbers.
pub(in crate::worker) fn unnamed_version(shoot: &Shoot, offers: [Option<&Offer>; 2]) -> Option<String> {
    let is_short = |version: &str| version.matches('.').count() < 2;
    let is_listed = |image: &Image| offers.iter().flatten().any(|offer| offer.image_version(image).is_some());
    let of_pool = |worker: &ShootWorker| match &worker.machine.image {
        _ if worker.kubernetes.version.as_deref().is_some_and(is_short) => Some(worker.path() + OWN_VERSION),
        // An image's version may really have only two numbers.
        Some(image) if !is_short(&image.version) || is_listed(image) => None,
        Some(image) if !image.version.is_empty() && shoot.has_last_operation() => None,
        _ => Some(worker.path() + IMAGE_VERSION),
    };
    let shared = is_short(&shoot.spec.kubernetes.version).then(|| SHARED_VERSION.into());
    shared.or_else(|| shoot.spec.provider.workers.iter().find_map(of_pool))
}

/// A place in a Shoot that holds a version.
struct Slot<'a> {
    worker: Option<&'a ShootWorker>,
    image: Option<&'a str>,
    current: &'a str,
}

fn slots<'a>(shoot: &'a Shoot, decision: &'a Decision) -> Vec<(Slot<'a>, &'a VersionUpdate)> {
    let mut slots =
        vec![(Slot { worker: None, image: None, current: &shoot.spec.kubernetes.version }, &decision.kubernetes)];
    for (worker, pool) in shoot.spec.provider.workers.iter().zip(&decision.pools) {
        let slot = |image, current| Slot { worker: Some(worker), image, current };
        slots.extend(pool.kubernetes.iter().map(|update| (slot(None, shoot.version_of(worker)), update)));
        slots.extend(worker.machine.image.iter().map(|image| (slot(Some(&image.name), &image.version), &pool.image)));
    }
    slots
}

impl Slot<'_> {
    fn field(&self) -> String {
        let own = if self.image.is_some() { IMAGE_VERSION } else { OWN_VERSION };
        self.worker.map_or(SHARED_VERSION.into(), |worker| worker.path() + own)
    }

    fn moved(&self, update: &VersionUpdate, at: Time) -> Option<VersionMove> {
        let reason = update.reason.filter(|_| update.version != self.current)?;
        let (pool, image) = (self.worker.map(|worker| worker.name.clone()), self.image.map(Into::into));
        Some(VersionMove {
            at,
            field: self.field(),
            pool,
            image,
            from: self.current.into(),
            to: update.version.clone(),
            reason,
        })
    }

    fn problem(&self, update: &VersionUpdate) -> Option<String> {
        let subject = || self.image.map_or("Kubernetes".into(), quoted);
        let lacking = match update.failure? {
            UpdateFailure::NoVersion => {
                let state = match update.reason {
                    Some(UpdateReason::Expired) => "has expired",
                    _ if self.image.is_some() => "is not offered for this pool",
                    _ => "is not offered",
                };
                return Some(format!(
                    "{} {} {state}, and the profile has no version to update to",
                    subject(),
                    self.current
                ));
            }
            UpdateFailure::MachineTypeNotFound => format!("machine type {}", quoted(&self.worker?.machine.r#type)),
            UpdateFailure::MachineImageNotFound => format!("image {}", subject()),
            UpdateFailure::Skipped => return None,
        };
        Some(format!("the profile has no {lacking}, so the images of this pool and of those after it are not updated"))
    }
}

impl Shoot {
    /// The moves of one maintenance are in the order of the pools, so the search for each goes on from the last.
    pub(in crate::worker) fn make_moves(&mut self, moves: &[VersionMove]) {
        let (workers, mut position) = (&mut self.spec.provider.workers, 0);
        for VersionMove { pool, image, to, .. } in moves {
            let Some(pool) = pool else {
                self.spec.kubernetes.version.clone_from(to);
                continue;
            };
            let is_it = |index: &usize| workers.get(*index).is_some_and(|worker| worker.name == *pool);
            position = (position..workers.len()).chain(0..position).find(is_it).unwrap_or(workers.len());
            let version = workers.get_mut(position).and_then(|worker| match image {
                Some(_) => worker.machine.image.as_mut().map(|image| &mut image.version),
                None => worker.kubernetes.version.as_mut(),
            });
            version.into_iter().for_each(|version| version.clone_from(to));
        }
    }
}
