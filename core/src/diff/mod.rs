//! `worker.diff`: the impact of every edit between two sets of manifests, and what admission denies in it.
//!
//! It stands above both. Callers find it in [`crate::worker`].

mod pairing;
mod summary;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

pub use summary::DiffSummary;

use crate::admission::{self, Finding};
use crate::engine::{GivenNamespace, Object};
use crate::kube::error::At;
use crate::kube::{Json, Kind, Reference};
use crate::plan::Failure;
use crate::worker::impact::{
    Context, Edit, Running, is_cut_short, is_subject, may_hold, paired, require_whole, usual_id,
};
use crate::worker::objects::ProfileSource;
use crate::worker::objects::kinds;
use crate::worker::{Impact, ImpactSettings};
use crate::{Error, Result};
use pairing::Pairing;

/// Two states of some Shoots or Workers.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct DiffRequest {
    /// The objects before the edit. Those that are neither Shoots nor Workers count as `objects`.
    #[serde(default)]
    pub before: Vec<Json>,
    /// The objects after it, likewise.
    #[serde(default)]
    pub after: Vec<Json>,
    /// CloudProfiles, Clusters and MachineDeployments. Nodes count only where there is one shoot.
    #[serde(default)]
    pub objects: Vec<Json>,
    /// The hash schemes in use.
    #[serde(default)]
    pub settings: ImpactSettings,
    /// The namespace of objects that name none. Without it they go with their namesake on the other side.
    pub namespace: Option<String>,
}

impl DiffRequest {
    /// A request under today's scheme.
    pub fn new(before: Vec<Json>, after: Vec<Json>) -> Self {
        Self { before, after, objects: Vec::new(), settings: ImpactSettings::default(), namespace: None }
    }
}

/// The impact of each edit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "SavedDiff")]
#[schemars(!from)]
#[non_exhaustive]
pub struct Diff {
    /// The Shoots and Workers of `after`, then those that only `before` has.
    pub edits: Vec<EditImpact>,
    /// What the edits come to.
    pub summary: DiffSummary,
}

/// A saved diff may have no summary, and an empty one would read as harmless.
#[derive(Deserialize)]
struct SavedDiff {
    edits: Vec<EditImpact>,
}

impl From<SavedDiff> for Diff {
    fn from(SavedDiff { edits }: SavedDiff) -> Self {
        Self { summary: DiffSummary::of(&edits), edits }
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
    /// What the admission rules deny in the edit, with their own severities.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub denials: Vec<Finding>,
    /// Its `path` starts with `before` or `after` where the fault is in the object itself.
    pub failure: Option<Failure>,
}

/// Pairs the Shoots and Workers of two sets of objects, and gives each pair's [`impact`](crate::worker::impact()).
/// They go by kind, namespace and name. A namespace or a name may be missing where the rest is unique.
pub fn diff(request: &DiffRequest) -> Result<Diff> {
    request.settings.check()?;
    let namespace = GivenNamespace::new(request.namespace.as_deref());
    let [before, after, given] = [
        Object::listed(&request.before, "before")?,
        Object::listed(&request.after, "after")?,
        Object::all(&request.objects)?,
    ]
    .map(|objects| namespace.apply(objects, &[kinds::SHOOT, kinds::WORKER, kinds::DEPLOYMENT], |_, _| None));
    for (side, field) in [(&before, "before"), (&after, "after")] {
        Object::check_spelling(side, field, &[kinds::SHOOT, kinds::WORKER])?;
        refuse_differing_copies(side, field)?;
    }
    let [olds, news] =
        [&before, &after].map(|side| side.iter().filter(|object| is_subject(object)).cloned().collect::<Vec<_>>());
    let pairing = Pairing::of([&olds, &news]);
    let pairs = paired(&olds, &news, |object| pairing.key(object));
    let mut subjects: Vec<_> = pairs.into_iter().filter_map(|(_, old, new)| Subject::of(old, new)).collect();
    find_shoots(&mut subjects);
    let is_one_shoot = subjects.iter().filter(|subject| subject.shoot.is_none()).count() <= 1;

    // What runs is best told by the old side, and what is on offer by the new.
    let telling = given.iter().chain(&before).chain(&after).filter(|object| !is_cut_short(object));
    let running = Running::of(telling.filter(|object| is_one_shoot || !object.is(Kind::NODE)))?;
    let profiles = by_name(kinds::PROFILE, [&before, &after, &given], ProfileSource::new);
    let clusters =
        [[&after, &given, &before], [&before, &given, &after]].map(|lists| by_name(kinds::CLUSTER, lists, |it| it));

    let edit = |subject: Subject<'_>| {
        let Subject { was, is, in_before, in_after, .. } = subject;
        let found = clusters.each_ref().map(|side| named_or_sole(side, &subject.id, is_one_shoot).copied());
        let clusters = found.map(|cluster| cluster.filter(|cluster| may_hold(cluster, was)));
        let (profile, of_cluster) = (References::of(is).profile(), clusters[1].map(ProfileSource::new));
        let profile = named_or_sole(&profiles, &profile, profile.is_empty()).or(of_cluster.as_ref());
        let context = Context { profile, clusters, allows_manifests: true };
        let impact = Edit::of(was, is, &context, request.settings)
            .and_then(|edit| edit.on_sides(in_before, in_after).impact(&running));
        let outcome = impact.and_then(|impact| Ok((impact, subject.denials(clusters[1])?)));
        let failure = outcome.as_ref().err().map(|error| subject.failure(error));
        let (impact, denials) = outcome.ok().unzip();
        let (object, shoot) = (is.reference().clone(), subject.shoot.map(|shoot| shoot.reference().clone()));
        EditImpact { object, in_before, in_after, shoot, impact, denials: denials.unwrap_or_default(), failure }
    };
    let edits: Vec<_> = subjects.into_iter().map(edit).collect();
    Ok(Diff { summary: DiffSummary::of(&edits), edits })
}

fn refuse_differing_copies(side: &[Object], field: &str) -> Result<()> {
    let mut seen = BTreeMap::new();
    for (index, object) in side.iter().enumerate().filter(|(_, object)| is_subject(object) && !object.name().is_empty())
    {
        if seen.insert(object.reference(), object.json()).is_some_and(|first| first != object.json()) {
            let cause = format!("{} differs from an earlier copy", object.reference());
            return Err(Error::invalid(cause).at(format_args!("{field}[{index}]")));
        }
    }
    Ok(())
}

/// A Shoot or a Worker. One that is on one side only stands in for the other side too.
struct Subject<'a> {
    was: &'a Object,
    is: &'a Object,
    in_before: bool,
    in_after: bool,
    /// The shoot's namespace in the seed, which is its Cluster's name. Empty if nothing tells.
    id: String,
    /// Of a Worker, where that is a subject too.
    shoot: Option<&'a Object>,
}

impl<'a> Subject<'a> {
    fn of(old: Option<&'a Object>, new: Option<&'a Object>) -> Option<Self> {
        let (was, is) = (old.or(new)?, new.or(old)?);
        let given =
            if was.is(kinds::WORKER) { was.namespace().into() } else { References::of(was).status.technical_id };
        let id = if given.is_empty() { usual_id(was).unwrap_or_default() } else { given };
        Some(Self { was, is, in_before: old.is_some(), in_after: new.is_some(), id, shoot: None })
    }

    /// A denial may name what is missing. Otherwise both sides must be whole.
    fn denials(&self, cluster: Option<&Object>) -> Result<Vec<Finding>> {
        let (old, new) = (self.in_before.then_some(self.was), self.in_after.then_some(self.is));
        old.map(|old| require_whole(old, new)).transpose().at("before")?;
        let Some(new) = new.filter(|new| old.is_none_or(|old| old.json().as_written() != new.json().as_written()))
        else {
            return Ok(Vec::new());
        };
        let denials = admission::denials(old, new, cluster).at("after")?;
        if denials.is_empty() {
            require_whole(new, old).at("after")?;
        }
        Ok(denials)
    }

    fn failure(&self, error: &Error) -> Failure {
        // A new object's fault is first met where it stands in for the old one.
        let misplaced = error.field().strip_prefix("before.").filter(|_| !self.in_before && error.object().is_none());
        let moved = misplaced.map(|field| Error::new(error.code(), error.cause()).at(field).at("after"));
        let error = moved.as_ref().unwrap_or(error);
        Failure { path: Some(error.field().into()), ..Failure::caused_by(Failure::INVALID_OBJECT, error) }
    }
}

/// A Worker goes by its Shoot's id. Two that are alone may go by their name, if an id is missing.
fn find_shoots(subjects: &mut [Subject<'_>]) {
    let (shoots, workers): (Vec<_>, Vec<_>) = subjects.iter_mut().partition(|subject| subject.is.is(kinds::SHOOT));
    let sole = shoots.first().filter(|_| shoots.len() == 1 && workers.len() == 1);
    let by_id: BTreeMap<_, _> = shoots.iter().map(|shoot| (shoot.id.as_str(), shoot)).collect();
    for worker in workers {
        let may_be_own =
            |shoot: &Subject<'_>| shoot.is.name() == worker.is.name() && (shoot.id.is_empty() || worker.id.is_empty());
        let known = by_id.get(worker.id.as_str()).copied().filter(|shoot| !shoot.id.is_empty());
        worker.shoot = known.or(sole.filter(|shoot| may_be_own(shoot))).map(|shoot| shoot.is);
    }
}

/// Of namesakes the last counts.
fn by_name<'a, T>(kind: Kind<'_>, lists: [&'a Vec<Object>; 3], read: fn(&'a Object) -> T) -> BTreeMap<&'a str, T> {
    lists.into_iter().flatten().filter(|object| object.is(kind)).map(|object| (object.name(), read(object))).collect()
}

fn named_or_sole<'a, T>(objects: &'a BTreeMap<&str, T>, name: &str, will_any_do: bool) -> Option<&'a T> {
    objects.get(name).or_else(|| objects.values().next().filter(|_| will_any_do && objects.len() == 1))
}

/// The names by which a Shoot refers to its profile and to its Cluster.
#[derive(Default, Deserialize)]
#[serde(default)]
struct References {
    spec: SpecReferences,
    status: StatusReferences,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SpecReferences {
    cloud_profile: ProfileReference,
    cloud_profile_name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ProfileReference {
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StatusReferences {
    #[serde(rename = "technicalID")]
    technical_id: String,
}

impl References {
    /// A reference that cannot be read finds nothing, which leaves values open.
    fn of(object: &Object) -> Self {
        object.json().decode().unwrap_or_default()
    }

    fn profile(self) -> String {
        let SpecReferences { cloud_profile, cloud_profile_name } = self.spec;
        if cloud_profile.name.is_empty() { cloud_profile_name } else { cloud_profile.name }
    }
}
