//! The writes that a plan asks for.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::kube::json::Raw;
use crate::kube::{Json, Reference};
use crate::{Error, Result};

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

impl Action {
    /// The write, with just the fields that its verb has. It is an error if one of those is missing.
    ///
    /// ```
    /// use reckon_core::kube::Json;
    /// use reckon_core::plan::{Action, Write};
    ///
    /// let action: Action = r#"{
    ///     "verb": "delete", "reason": "DrainOverdue", "message": "the pod is still on its node",
    ///     "target": {"apiVersion": "v1", "kind": "Pod", "namespace": "shop", "name": "web-0"}
    /// }"#.parse::<Json>()?.decode()?;
    /// assert!(matches!(action.write()?, Write::Delete { target, .. } if target.reference.name == "web-0"));
    /// # Ok::<(), reckon_core::Error>(())
    /// ```
    pub fn write(&self) -> Result<Write<'_>> {
        let target = || self.target.as_ref().ok_or_else(|| Error::required("target"));
        Ok(match self.verb {
            Verb::Create => Write::Create { object: self.object.as_ref().ok_or_else(|| Error::required("object"))? },
            Verb::Patch => {
                let patch = self.patch.as_ref().ok_or_else(|| Error::required("patch"))?;
                Write::Patch { target: target()?, subresource: self.subresource, patch }
            }
            Verb::Delete => Write::Delete {
                target: target()?,
                propagation_policy: self.propagation_policy,
                grace_period_seconds: self.grace_period_seconds,
            },
        })
    }

    /// What the write amounts to for the people who run the cluster.
    pub fn effect(&self) -> Effect {
        fn sole<'a>(object: Raw<'a>, field: &str) -> Option<Raw<'a>> {
            object.entries().next().filter(|(key, _)| key == field && object.entries().count() == 1).map(|it| it.1)
        }
        let finalizers = || sole(sole(self.patch.as_ref()?.raw(), "metadata")?, "finalizers");
        match self.verb {
            Verb::Create => Effect::Create,
            Verb::Delete => Effect::Delete,
            Verb::Patch if self.bookkeeping || self.subresource.is_some() || finalizers().is_some() => {
                Effect::Bookkeeping
            }
            Verb::Patch => Effect::Update,
        }
    }

    /// The object that is written.
    pub(crate) fn subject(&self) -> Option<Cow<'_, Reference>> {
        match &self.target {
            Some(target) => Some(Cow::Borrowed(&target.reference)),
            None => Reference::of(self.object.as_ref()?).ok().map(Cow::Owned),
        }
    }
}

/// An [`Action`] as a host carries it out.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Write<'a> {
    /// Create an object.
    #[non_exhaustive]
    Create {
        /// The object, whole.
        object: &'a Json,
    },
    /// Patch an object.
    #[non_exhaustive]
    Patch {
        /// Which one.
        target: &'a ActionTarget,
        /// The subresource that the patch goes to.
        subresource: Option<Subresource>,
        /// A JSON merge patch.
        patch: &'a Json,
    },
    /// Delete an object.
    #[non_exhaustive]
    Delete {
        /// Which one.
        target: &'a ActionTarget,
        /// How the deletion reaches its dependents.
        propagation_policy: Option<Propagation>,
        /// The grace period.
        grace_period_seconds: Option<i64>,
    },
}

/// What a write amounts to. Of several writes to one object, the latest in this list counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Effect {
    /// Only the status, finalizers or timestamps change.
    Bookkeeping,
    /// Something else in the object changes.
    Update,
    /// The object is created.
    Create,
    /// The object is deleted.
    Delete,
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
