//! `worker.diff`: the impact of every edit between two sets of manifests, and what admission denies in it.
//!
//! It stands above both. Callers find it in [`crate::worker`].

mod changes;
mod live;
mod pairing;
mod profiles;
mod subjects;
mod summary;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

pub use summary::{DiffSummary, ZoneTotal};

use crate::admission::{Denials, Finding};
use crate::engine::{GivenNamespace, Object};
use crate::kube::error::At;
use crate::kube::{Json, Kind, Reference, Time};
use crate::plan::Failure;
use crate::worker::impact::{
    Context, Edit, Foreseen, Outlook, Rolls, Running, carried_shoots, is_acknowledged, is_cut_short, require_whole,
};
use crate::worker::maintenance::Steps;
use crate::worker::objects::kinds;
use crate::worker::{Impact, ImpactSettings, MaintenanceProblem, VersionMove};
use crate::{Error, Result};
use live::Sides;
use profiles::{Offers, ProfileEdits};
use subjects::{Clusters, Subject};

/// Two states of some Shoots or Workers.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct DiffRequest {
    /// The objects before the edit. Shoots, Workers and profiles are compared; the others count as `objects`.
    #[serde(default)]
    pub before: Vec<Json>,
    /// The objects after it, likewise.
    #[serde(default)]
    pub after: Vec<Json>,
    /// What is live: Shoots, Clusters, profiles and MachineDeployments. Nodes count only where there is one shoot.
    #[serde(default)]
    pub objects: Vec<Json>,
    /// The hash schemes in use, and how long machines take.
    #[serde(default)]
    pub settings: ImpactSettings,
    /// The namespace of objects that name none. Without it they go with their namesake on the other side.
    pub namespace: Option<String>,
    /// Without it, what maintenance makes of an edit is unknown, and no version has expired.
    pub now: Option<Time>,
    /// What only `before` has stays as it is, as when that is a dump of the whole fleet. Otherwise it is deleted.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub no_prune: bool,
    /// So many affected machines are still `acceptable`.
    pub max_machines: Option<u32>,
}

impl DiffRequest {
    /// A request under today's scheme.
    pub fn new(before: Vec<Json>, after: Vec<Json>) -> Self {
        Self {
            before,
            after,
            objects: Vec::new(),
            settings: ImpactSettings::default(),
            namespace: None,
            now: None,
            no_prune: false,
            max_machines: None,
        }
    }
}

/// The impact of each edit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "SavedDiff")]
#[schemars(!from)]
#[non_exhaustive]
pub struct Diff {
    /// The Shoots and Workers of `after`, then those that only `before` has, then the live Shoots whose profile is edited.
    pub edits: Vec<EditImpact>,
    /// What the edits come to.
    pub summary: DiffSummary,
}

/// A saved diff may have no summary, and an empty one would read as harmless.
#[derive(Deserialize)]
struct SavedDiff {
    edits: Vec<EditImpact>,
    summary: Option<DiffSummary>,
}

impl From<SavedDiff> for Diff {
    fn from(SavedDiff { edits, summary }: SavedDiff) -> Self {
        let worked_out = || DiffSummary::of(&edits, Vec::new(), &DiffRequest::new(Vec::new(), Vec::new()));
        Self { summary: summary.unwrap_or_else(worked_out), edits }
    }
}

/// Either the impact on one Shoot or Worker, or why it cannot be told.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct EditImpact {
    /// The Shoot or Worker.
    pub object: Reference,
    /// Whether `before` has it.
    #[serde(default)]
    pub in_before: bool,
    /// Whether `after` has it.
    #[serde(default)]
    pub in_after: bool,
    /// For a Worker, its Shoot if that is among the edits too. Their pools are the same machines.
    pub shoot: Option<Reference>,
    /// Of an object on one side only, all pools are created or deleted.
    pub impact: Option<Impact>,
    /// The earliest start, where the impact is `deferred` and the time and the Shoot's window are known.
    pub deferred_until: Option<Time>,
    /// The updates that roll nodes, and that maintenance makes because of the edit, or makes sooner. They are part of the impact.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub moves: Vec<VersionMove>,
    /// What maintenance will run into because of the edit, and what cannot be told of it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<MaintenanceProblem>,
    /// Whether the edit gives the annotation `reckon/acknowledge-roll` a new value, and so says that its rolls are meant.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub acknowledged: bool,
    /// What the admission rules deny in the edit, with their own severities.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub denials: Vec<Finding>,
    /// Its `path` starts with `before` or `after` where the fault is in the object itself, or in an edited profile.
    pub failure: Option<Failure>,
}

/// Pairs the Shoots and Workers of two sets of objects, and gives each pair's [`impact`](crate::worker::impact()).
/// They go by kind, namespace and name. A namespace or a name may be missing where the rest is unique.
pub fn diff(request: &DiffRequest) -> Result<Diff> {
    request.settings.check()?;
    let namespace = GivenNamespace::new(request.namespace.as_deref());
    let placed = [kinds::SHOOT, kinds::WORKER, kinds::DEPLOYMENT, kinds::NAMESPACED_PROFILE];
    let [before, after, given] = [
        Object::listed(&request.before, "before")?,
        Object::listed(&request.after, "after")?,
        Object::all(&request.objects)?,
    ]
    .map(|objects| namespace.apply(objects, &placed, |_, _| None));
    for (side, field) in [(&before, "before"), (&after, "after")] {
        Object::check_spelling(side, field, &[kinds::SHOOT, kinds::WORKER, kinds::PROFILE, kinds::NAMESPACED_PROFILE])?;
        subjects::refuse_differing_copies(side, field)?;
    }
    let profiles = ProfileEdits::new(&before, &after, &given, request.now.is_some());
    let carried = if profiles.is_any_edited() {
        carried_shoots(&given, before.iter().chain(&after).chain(&given))
    } else {
        Vec::new()
    };
    let mut subjects = subjects::all(&before, &after, given.iter().chain(&carried), request.no_prune)?;
    let kept = subjects.extract_if(.., |subject| subject.is_bystander && !profiles.reach(subject.is)).count() as u32;
    subjects::find_shoots(&mut subjects);
    let is_one_shoot = subjects.iter().filter(|subject| subject.shoot.is_none()).count() <= 1;

    // What runs is best told by the old side.
    let telling = given.iter().chain(&before).chain(&after).filter(|object| !is_cut_short(object));
    let (clusters, rules) = (Clusters::new(&before, &after, &given, is_one_shoot), Denials::settings());
    let comparison = Comparison {
        request,
        running: Running::of(telling.filter(|object| is_one_shoot || !object.is(Kind::NODE)))?,
        denials: Denials::among(clusters.afterwards().chain(profiles.afterwards()).cloned(), &rules, request.now)?,
        clusters,
        profiles,
        rolls: Rolls::new(request.settings),
        steps: Steps::default(),
    };
    let edits = subjects.iter().map(|subject| comparison.edit(subject)).collect::<Result<Vec<_>>>()?;
    let staying = subjects.iter().filter(|it| it.in_after).flat_map(|it| [it.is].into_iter().chain(it.live));
    let unchecked = comparison.profiles.unused_by(staying, kept > 0 || !subjects.is_empty());
    let summary =
        DiffSummary { kept, profiles: comparison.profiles.compared, ..DiffSummary::of(&edits, unchecked, request) };
    Ok(Diff { edits, summary })
}

/// What the edits of one request share.
struct Comparison<'a> {
    request: &'a DiffRequest,
    clusters: Clusters<'a>,
    profiles: ProfileEdits,
    running: Running<'a>,
    denials: Denials<'a>,
    rolls: Rolls,
    steps: Steps,
}

impl Comparison<'_> {
    /// One object's fault is its own failure. Only work that has run out ends the whole call.
    fn edit(&self, subject: &Subject<'_>) -> Result<EditImpact> {
        let mut edit = EditImpact {
            object: subject.is.reference().clone(),
            in_before: subject.in_before,
            in_after: subject.in_after,
            shoot: subject.shoot.map(|shoot| shoot.reference().clone()),
            impact: None,
            deferred_until: None,
            moves: Vec::new(),
            problems: Vec::new(),
            acknowledged: false,
            denials: Vec::new(),
            failure: None,
        };
        match self.fill_in(subject, &mut edit) {
            Err(error) if self.steps.is_spent() => return Err(error),
            Err(error) => edit.failure = Some(self.failure(&error, edit.in_before)),
            Ok(()) => {}
        }
        Ok(edit)
    }

    fn fill_in(&self, subject: &Subject<'_>, result: &mut EditImpact) -> Result<()> {
        self.clusters.refuse_choice(subject)?;
        let clusters = self.clusters.of(subject);
        let sides = Sides::of(subject, self.clusters.live(subject))?;
        result.in_before = sides.exists;
        let Sides { before, after, .. } = &sides;
        let offers = self.profiles.offers([before, after], clusters[1])?;
        let Offers { old, new, is_edited, .. } = &offers;
        let context = Context { offer: new.as_deref(), clusters, allows_manifests: true };
        let mut edit =
            Edit::of(before, after, &context, self.request.settings)?.on_sides(sides.exists, subject.in_after);
        let outlook = Outlook {
            offers: [old.as_deref(), new.as_deref()],
            has_new_offer: *is_edited,
            now: self.request.now,
            knows_what_runs: sides.knows_what_runs,
            steps: &self.steps,
        };
        let Foreseen { mut impact, is_disruptive_itself, moves, problems, deferred_until } =
            edit.foresee([before, after], &outlook, &self.running)?;
        result.denials = self.denials_of(subject, &sides)?;

        self.rolls.play(&edit, context.offer, &mut impact);
        changes::explain(&mut impact, [before, after], &moves, &offers);
        let is_meant = [subject.was, before].iter().all(|earlier| is_acknowledged(earlier.json(), subject.is.json()));
        result.acknowledged = is_meant || (offers.is_acknowledged && !is_disruptive_itself && !sides.is_edited);
        (result.impact, result.moves, result.problems, result.deferred_until) =
            (Some(impact), moves, problems, deferred_until);
        Ok(())
    }

    /// A denial may name what is missing. Otherwise both sides must be whole.
    fn denials_of(&self, subject: &Subject<'_>, sides: &Sides) -> Result<Vec<Finding>> {
        let (old, new) = (subject.in_before.then_some(subject.was), subject.in_after.then_some(subject.is));
        old.map(|old| require_whole(old, new)).transpose().at("before")?;
        let Some(new) = new.filter(|_| sides.is_edited) else {
            return Ok(Vec::new());
        };
        let replaced = sides.exists.then_some(&sides.stored);
        let denials = self.denials.of(replaced, &sides.after).at("after")?;
        if denials.is_empty() {
            require_whole(new, replaced).at("after")?;
        }
        Ok(denials)
    }

    fn failure(&self, error: &Error, has_before: bool) -> Failure {
        // A new object's fault is first met where it stands in for the old one.
        let misplaced = error.field().strip_prefix("before.").filter(|_| !has_before && error.object().is_none());
        let moved = misplaced.map(|field| Error::new(error.code(), error.cause()).at(field).at("after"));
        let error = moved.as_ref().unwrap_or(error);
        let side = if error.object().is_some_and(|object| self.profiles.has_edited(object)) { "after." } else { "" };
        Failure { path: Some(format!("{side}{}", error.field())), ..Failure::caused_by(Failure::INVALID_OBJECT, error) }
    }
}
