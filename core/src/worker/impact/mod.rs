//! `worker.impact`: whether an edit replaces a pool's machines, how many, and because of which field.
//!
//! Both sides are completed as Gardener would complete them, and then hashed by the area's own code. The
//! causes are the labels of the hash inputs that differ, so there is no second list of fields to keep true.

mod belonging;
mod causes;
mod compare;
mod edit;
mod later;
mod operations;
pub(crate) mod refusals;
mod reservations;
mod rolls;
mod running;
mod shoots;
mod sizes;
mod whole;
mod workers;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

pub(crate) use belonging::{carried_shoots, may_hold, running_shoot, shoot_id};
pub(crate) use causes::Fields;
pub(crate) use compare::paired;
pub(crate) use edit::{Context, Edit, is_subject};
pub(crate) use later::{ACKNOWLEDGEMENT, Foreseen, Outlook, is_acknowledged};
pub(crate) use rolls::Rolls;
pub(crate) use running::{Running, is_cut_short};
pub(crate) use whole::require_whole;

use super::objects::kinds;
use super::profile::{ProfileName, Profiles};
use super::rollout::Pace;
use super::{HashScheme, MachineRollout};
use crate::Result;
use crate::engine::Object;
use crate::kube::error::At;
use crate::kube::{Duration, Json, Kind, Reference};

/// An edit of a Shoot or of a Worker.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ImpactRequest {
    /// The Shoot or Worker as it is served.
    pub before: Json,
    /// What replaces it whole, as with `kubectl replace`.
    pub after: Json,
    /// Optional: the profiles or the Cluster, and MachineDeployments or Nodes for the present sizes.
    #[serde(default)]
    pub objects: Vec<Json>,
    /// The hash schemes in use, and how long machines take.
    #[serde(default)]
    pub settings: ImpactSettings,
}

impl ImpactRequest {
    /// A request under today's scheme, with nothing known of what runs.
    pub fn new(before: Json, after: Json) -> Self {
        Self { before, after, objects: Vec::new(), settings: ImpactSettings::default() }
    }
}

/// The hash schemes of rolling pools (`legacy`, `v1` or `v2`), and the times that a roll is worked out with.
#[skip_serializing_none]
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ImpactSettings {
    /// Absent for `v2`, or for `v1` where a Worker's pool has no `nodeAgentSecretName`.
    pub scheme: Option<HashScheme>,
    /// The scheme before the edit, if that is another.
    pub scheme_before: Option<HashScheme>,
    /// From a machine's start until its node is ready. Absent for 5 minutes.
    pub join_time: Option<Duration>,
    /// From a machine's removal until it is gone. Absent for 10 minutes.
    pub drain_time: Option<Duration>,
}

impl ImpactSettings {
    pub(crate) fn check(self) -> Result<()> {
        HashScheme::require_rolling(self.scheme).at("settings.scheme")?;
        HashScheme::require_rolling(self.scheme_before).at("settings.schemeBefore")?;
        self.pace().checked().map(drop).at("settings")
    }

    pub(crate) fn pace(self) -> Pace {
        let Pace { join_time, drain_time } = Pace::USUAL;
        Pace { join_time: self.join_time.unwrap_or(join_time), drain_time: self.drain_time.unwrap_or(drain_time) }
    }
}

/// What an edit does to the machines.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Impact {
    /// Whether any running machine is replaced, updated or removed, or has its pods evicted by a taint.
    pub disruptive: bool,
    /// Whether the edit waits for the Shoot's maintenance window.
    pub deferred: bool,
    /// The pools of `after`, then those that only `before` has.
    pub pools: Vec<PoolImpact>,
}

/// What an edit does to one pool.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
#[serde(rename_all = "camelCase")]
pub struct PoolImpact {
    /// The pool's name.
    pub name: String,
    /// The gravest effect on any of its zones.
    pub effect: PoolEffect,
    /// The fields responsible, sorted.
    pub causes: Vec<String>,
    /// Only in `worker.diff`: what was edited behind those causes, with the old and new values.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<FieldEdit>,
    /// The fields for which Gardener would reject the edit. The effect is worked out as if it did not.
    pub refused: Vec<String>,
    /// New `NoExecute` taints. They reach all running nodes at once, whatever the effect, and evict each pod that does not
    /// tolerate them, past any PodDisruptionBudget.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evicting_taints: Vec<String>,
    /// The running machines that are replaced, updated or removed.
    pub affected: i64,
    /// The most machines at once, draining ones included, for quota.
    pub peak: i64,
    /// The most CPUs at once, if the profile is known.
    pub peak_cpus: Option<i64>,
    /// The most bytes of memory at once, likewise.
    pub peak_memory: Option<i64>,
    /// Whether the present size of a zone is unknown, and taken to be its maximum.
    pub estimated: bool,
    /// Whether each machine is updated in place only once a person selects it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub manual: bool,
    /// How it goes, if machines are replaced. The zones roll side by side.
    pub rollout: Option<MachineRollout>,
    /// Whether the update leaves the whole pool without an available machine for a while.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub dark: bool,
    /// The deployments of `after`, then those that only `before` has.
    pub zones: Vec<ZoneImpact>,
}

/// What an edit does to one deployment.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ZoneImpact {
    /// Absent on Azure without zones.
    pub zone: Option<String>,
    /// The zone in which its machines run, if that is another: deployments are named by position.
    pub zone_before: Option<String>,
    /// What happens to it.
    pub effect: PoolEffect,
    /// Its share of the pool's minimum before the edit; absent for a new one.
    pub minimum_before: Option<i32>,
    /// Its share of the pool's maximum before the edit; absent for a new one.
    pub maximum_before: Option<i32>,
    /// Its share of the pool's minimum.
    pub minimum: i32,
    /// Its share of the pool's maximum.
    pub maximum: i32,
    /// The machines that run now.
    pub current: i32,
    /// The machines that are to run.
    pub desired: i32,
    /// The extra machines that an update may start.
    pub max_surge: i64,
    /// The machines that an update may take away before their replacements are ready.
    pub max_unavailable: i64,
    /// How it goes, if machines are replaced.
    pub rollout: Option<MachineRollout>,
    /// Whether the update leaves the zone without an available machine for a while.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub dark: bool,
}

/// One field that an edit sets, changes or removes. Without either value, only the field is known.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FieldEdit {
    /// The profile that has the field, if the Shoot or Worker does not.
    pub object: Option<Reference>,
    /// The field, such as `spec.provider.workers[web].volume.size`.
    pub field: String,
    /// The old value as JSON, or a remark in brackets such as `(hidden)`.
    pub before: Option<String>,
    /// The new value, likewise.
    pub after: Option<String>,
}

/// What happens to a pool or to one of its zones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum PoolEffect {
    /// The machines stay. Labels and taints may still reach them.
    None,
    /// Its bounds or its size change.
    Scale,
    /// It is new.
    Create,
    /// It goes, with its machines.
    Delete,
    /// Its machines may be replaced: the request lacks something that decides it.
    Unknown,
    /// Its machines are updated where they stand.
    InPlace,
    /// Its machines are replaced.
    Roll,
}

/// Predicts what an edit of a Shoot or a Worker does to each pool's machines.
///
/// ```
/// use reckon_core::kube::Json;
/// use reckon_core::worker::{ImpactRequest, PoolEffect, impact};
///
/// let before: Json = r#"{
///     "apiVersion": "core.gardener.cloud/v1beta1", "kind": "Shoot", "metadata": {"name": "prod"},
///     "spec": {"kubernetes": {"version": "1.33.5"}, "provider": {"type": "aws", "workers": [
///         {"name": "web", "minimum": 2, "maximum": 4, "zones": ["a"], "machine": {"type": "large"}}
///     ]}}
/// }"#.parse()?;
/// let after = before.patched(&r#"{"spec": {"kubernetes": {"version": "1.34.1"}}}"#.parse()?);
/// let web = &impact(&ImpactRequest::new(before, after))?.pools[0];
/// assert_eq!(web.effect, PoolEffect::Roll);
/// assert_eq!(web.causes, ["spec.kubernetes.version"]);
/// # Ok::<(), reckon_core::Error>(())
/// ```
pub fn impact(request: &ImpactRequest) -> Result<Impact> {
    request.settings.check()?;
    let objects = Object::all(&request.objects)?;
    let running = Running::of(&objects)?;
    let (before, after) = (Object::new(&request.before).at("before")?, Object::new(&request.after).at("after")?);
    let cluster = objects.iter().find(|object| object.is(kinds::CLUSTER) && may_hold(object, &before));
    let first = || objects.iter().find(|object| object.is(kinds::PROFILE)).and_then(Profiles::name_of);
    let profiles = Profiles::among(objects.iter().rev());
    let own = ProfileName::of(after.json())
        .filter(|name| name.is_namespaced && profiles.object(name, after.namespace()).is_some());
    let offer = profiles.offer_or_carried(own.or_else(first).as_ref(), after.namespace(), cluster);
    // Only a Shoot needs the profile.
    let offer = if after.is(kinds::SHOOT) { offer? } else { offer.unwrap_or_default() };
    let context = Context { offer: offer.as_deref(), clusters: [cluster; 2], allows_manifests: false };
    let edit = Edit::of(&before, &after, &context, request.settings)?;
    let mut impact = edit.impact(&running)?;
    Rolls::new(request.settings).play(&edit, context.offer, &mut impact);
    // Pools and zones that `before` has lost would read as new, and so as harmless.
    if !impact.disruptive {
        require_whole(&before, Some(&after)).at("before")?;
    }
    Ok(impact)
}

/// What an edit does as far as its two sides and their profiles tell, for admission. They need not name their kind.
pub(crate) fn impact_alone(kind: Kind<'_>, sides: [&Json; 2], outlook: &Outlook<'_>) -> Result<Impact> {
    let context = Context { offer: outlook.offers[1], clusters: [None; 2], allows_manifests: true };
    let [before, after] = sides.map(|side| Object::unnamed(kind, side));
    let mut edit = Edit::of(&before, &after, &context, ImpactSettings::default())?;
    Ok(edit.foresee([&before, &after], outlook, &Running::default())?.impact)
}

fn chosen<T, const N: usize>(candidates: [(T, bool); N]) -> Vec<T> {
    candidates.into_iter().filter(|(_, is_chosen)| *is_chosen).map(|(candidate, _)| candidate).collect()
}
