//! `worker.impact`: whether an edit replaces a pool's machines, how many, and because of which field.
//!
//! Both sides are completed as Gardener would complete them, and then hashed by the area's own code. The
//! causes are the labels of the hash inputs that differ, so there is no second list of fields to keep true.

mod belonging;
mod causes;
mod compare;
mod edit;

pub(crate) mod refusals;
mod reservations;
mod running;
mod shoots;
mod sizes;

mod whole;
mod workers;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

pub(crate) use belonging::may_hold;
pub(crate) use causes::Fields;
pub(crate) use compare::paired;
pub(crate) use edit::{Context, Edit, is_subject};
pub(crate) use running::{Running, is_cut_short};
pub(crate) use shoots::usual_id;
pub(crate) use whole::require_whole;

use super::HashScheme;
use super::objects::kinds;
use crate::engine::Object;
use crate::kube::error::At;
use crate::kube::{Json, Kind};
use crate::worker::objects::ProfileSource;
use crate::{Error, Result};

/// An edit of a Shoot or of a Worker.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ImpactRequest {
    /// The Shoot or Worker as it is served.
    pub before: Json,
    /// What replaces it whole, as with `kubectl replace`.
    pub after: Json,
    /// Optional: the CloudProfile or Cluster, and MachineDeployments or Nodes for the present sizes.
    #[serde(default)]
    pub objects: Vec<Json>,
    /// The hash schemes in use.
    #[serde(default)]
    pub settings: ImpactSettings,
}

impl ImpactRequest {
    /// A request under today's scheme, with nothing known of what runs.
    pub fn new(before: Json, after: Json) -> Self {
        Self { before, after, objects: Vec::new(), settings: ImpactSettings::default() }
    }
}

/// The hash schemes of rolling pools: `legacy`, `v1` or `v2`.
#[skip_serializing_none]
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ImpactSettings {
    /// Absent for `v2`, or for `v1` where a Worker's pool has no `nodeAgentSecretName`.
    pub scheme: Option<HashScheme>,
    /// The scheme before the edit, if that is another.
    pub scheme_before: Option<HashScheme>,
}

impl ImpactSettings {
    pub(crate) fn check(self) -> Result<()> {
        let mut schemes = [("scheme", self.scheme), ("schemeBefore", self.scheme_before)].into_iter();
        schemes.find(|(_, scheme)| *scheme == Some(HashScheme::InPlace)).map_or(Ok(()), |(field, _)| {
            Err(Error::invalid("must be legacy, v1 or v2; a pool's updateStrategy decides inPlace")
                .at(field)
                .at("settings"))
        })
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
    /// The fields for which Gardener would reject the edit. The effect is worked out as if it did not.
    pub refused: Vec<String>,
    /// New `NoExecute` taints. They reach all running nodes at once, whatever the effect, and evict each pod that does not
    /// tolerate them, past any PodDisruptionBudget.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evicting_taints: Vec<String>,
    /// The running machines that are replaced, updated or removed.
    pub affected: i64,
    /// The most machines at once, for quota.
    pub peak: i64,
    /// Whether the present size of a zone is unknown, and taken to be its maximum.
    pub estimated: bool,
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
    let profile = objects.iter().find(|object| object.is(kinds::PROFILE)).or(cluster).map(ProfileSource::new);
    let context = Context { profile: profile.as_ref(), clusters: [cluster; 2], allows_manifests: false };
    let impact = Edit::of(&before, &after, &context, request.settings)?.impact(&running)?;
    // Pools and zones that `before` has lost would read as new, and so as harmless.
    if !impact.disruptive {
        require_whole(&before, Some(&after)).at("before")?;
    }
    Ok(impact)
}

/// What an edit does as far as its two sides alone tell, for admission. They need not name their kind.
pub(crate) fn impact_alone(kind: Kind<'_>, before: &Json, after: &Json) -> Result<Impact> {
    let context = Context { profile: None, clusters: [None; 2], allows_manifests: true };
    let [before, after] = [before, after].map(|side| Object::unnamed(kind, side));
    Edit::of(&before, &after, &context, ImpactSettings::default())?.impact(&Running::default())
}

fn chosen<T, const N: usize>(candidates: [(T, bool); N]) -> Vec<T> {
    candidates.into_iter().filter(|(_, is_chosen)| *is_chosen).map(|(candidate, _)| candidate).collect()
}
