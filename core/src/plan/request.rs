//! What a reconciler is asked.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::kube::{Json, Reference, Time};

/// The object that a pass is about. Its kind follows from the operation.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Target {
    /// Empty for an object that has no namespace.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub namespace: String,
    /// The object's name.
    pub name: String,
}

impl Target {
    /// The object of this name. `namespace` is empty for a kind that has none.
    pub fn new(namespace: impl Into<String>, name: impl Into<String>) -> Self {
        Self { namespace: namespace.into(), name: name.into() }
    }
}

impl From<&Reference> for Target {
    fn from(reference: &Reference) -> Self {
        Self::new(&reference.namespace, &reference.name)
    }
}

/// One pass of one controller over one object.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, bound(deserialize = "S: Default + Deserialize<'de>"))]
#[schemars(rename = "ReconcileRequestWith{S}", bound = "S: Default + Serialize + JsonSchema")]
#[non_exhaustive]
pub struct ReconcileRequest<S> {
    /// The object to reconcile.
    pub target: Target,
    /// The time of the pass.
    pub now: Time,
    /// What the controller may read, in any order. `reads` says what that is.
    #[serde(default)]
    pub objects: Vec<Json>,
    /// What the controller would take as flags or from its config file.
    #[serde(default)]
    pub settings: S,
}

impl<S: Default> ReconcileRequest<S> {
    /// A request with the default settings.
    pub fn new(target: Target, now: Time, objects: Vec<Json>) -> Self {
        Self { target, now, objects, settings: S::default() }
    }
}
