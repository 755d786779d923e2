//! The writes that a plan asks for.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::kube::{Json, Reference};

/// One write to an API server.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Action {
    /// What to do.
    pub verb: Verb,
    /// Why, as one CamelCase word.
    pub reason: String,
    /// Why, for people.
    pub message: String,
    /// The object to patch or delete.
    pub target: Option<ActionTarget>,
    /// The cluster to write to, if it is not the one that holds the reconciled object.
    pub cluster: Option<String>,
    /// The object to create.
    pub object: Option<Json>,
    /// The subresource that the patch goes to.
    pub subresource: Option<Subresource>,
    /// A JSON merge patch (RFC 7386) of only what changes.
    pub patch: Option<Json>,
    /// How a deletion reaches the object's dependents.
    pub propagation_policy: Option<Propagation>,
    /// The grace period of a deletion.
    pub grace_period_seconds: Option<i64>,
    /// True if only timestamps change.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub bookkeeping: bool,
}

/// The kind of a write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Verb {
    /// Create `object`.
    Create,
    /// Apply `patch` to `target`.
    Patch,
    /// Delete `target`.
    Delete,
}

/// A part of an object that has an endpoint of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Subresource {
    /// The object's `status`.
    Status,
}

/// How a deletion reaches an object's dependents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum Propagation {
    /// The dependents go first.
    Foreground,
}

/// An existing object, and the state of it that the decision was made on.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ActionTarget {
    /// Which object.
    #[serde(flatten)]
    pub reference: Reference,
    /// The version that was read: a precondition for the write.
    pub resource_version: Option<String>,
    /// Stands in for `resourceVersion` when a pod is deleted, since pods change all the time.
    pub uid: Option<String>,
}
