//! `kinds`: every kind of object that some operation reads.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::settings::AREA_KINDS;
use crate::Result;
use crate::admission::{LOOKED_UP, RULES};
use crate::engine::Object;
use crate::kube::Kind;

/// Asks for all kinds.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct KindsRequest {}

/// The kinds that reckon knows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Kinds {
    /// Sorted by group, then by kind.
    pub kinds: Vec<KindInfo>,
}

/// One kind of object.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct KindInfo {
    /// Empty for the core group.
    pub group: String,
    /// The version that reckon asks for and writes. It reads any.
    pub version: String,
    /// The kind, such as `Deployment`.
    pub kind: String,
    /// The name of its resource, as in URLs and RBAC rules.
    pub plural: String,
    /// False if its objects are cluster-scoped.
    pub namespaced: bool,
    /// Where the controllers find it, if not in the cluster that holds the reconciled object.
    pub cluster: Option<String>,
    /// The admission operations that it has rules for, such as `UPDATE`.
    pub reviewed: Vec<String>,
    /// Whether some admission rule looks such objects up.
    pub looked_up: bool,
}

/// Lists the kinds that the controllers and the admission rules read.
///
/// ```
/// use reckon_core::api::{KindsRequest, kinds};
///
/// let all = kinds(&KindsRequest::default())?.kinds;
/// let policy = all.iter().find(|kind| kind.kind == "Policy").unwrap();
/// assert_eq!((&*policy.group, &*policy.plural, policy.namespaced), ("ottoscaler.io", "policies", false));
/// # Ok::<(), reckon_core::Error>(())
/// ```
pub fn kinds(_: &KindsRequest) -> Result<Kinds> {
    let distinct: BTreeMap<_, _> = all().map(|kind| ((kind.group(), kind.name), kind)).collect();
    Ok(Kinds { kinds: distinct.into_values().map(describe).collect() })
}

/// With repeats.
pub(super) fn all() -> impl Iterator<Item = Kind<'static>> {
    AREA_KINDS.into_iter().flatten().chain(LOOKED_UP).copied().chain(RULES.iter().map(|rules| rules.kind))
}

/// `None` for an object that nothing reads.
pub(super) fn of(object: &Object) -> Option<Kind<'static>> {
    all().find(|kind| object.is(*kind))
}

fn describe(kind: Kind<'static>) -> KindInfo {
    let rules = RULES.iter().find(|rules| rules.kind == kind);
    let operations =
        rules.map(|rules| ["CREATE", "UPDATE"].into_iter().chain(rules.guards_deletion.then_some("DELETE")));
    KindInfo {
        group: kind.group().into(),
        version: kind.api_version.rsplit('/').next().unwrap_or_default().into(),
        kind: kind.name.into(),
        plural: plural(kind.name),
        namespaced: kind.namespaced,
        cluster: kind.cluster.map(Into::into),
        reviewed: operations.into_iter().flatten().map(Into::into).collect(),
        looked_up: LOOKED_UP.contains(&kind),
    }
}

pub(super) fn plural(kind: &str) -> String {
    match kind {
        "MachineClass" => "machineclasses".into(),
        "PodMetrics" => "pods".into(),
        "Policy" => "policies".into(),
        regular => regular.to_ascii_lowercase() + "s",
    }
}
