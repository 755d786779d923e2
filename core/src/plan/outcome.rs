//! What one pass of a reconciler comes to.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Action, ActionTarget};
use crate::Error;
use crate::kube::{Duration, Reference, Time};

/// The result of one pass of one controller over one object.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Plan {
    /// The writes to make, in this order.
    pub actions: Vec<Action>,
    /// The Kubernetes events to record.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<Event>,
    /// Present when the passing of time alone will change the answer.
    pub requeue_after: Option<Duration>,
    /// What the work is waiting for.
    pub waiting: Option<Waiting>,
    /// Present when the objects do not let the work go on. Apply the actions, then retry with backoff.
    pub failure: Option<Failure>,
    /// What the plan cannot vouch for, and work that the controller leaves undone. For people.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// True if other objects contradict the reconciled one, so that a change is coming which the actions do not show. A
    /// warning says which. Only the whole `plan` looks for this.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub contradicted: bool,
    /// Overviews for people. Only the whole `plan` has them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tables: Vec<Table>,
    /// Outcomes for people that only a status or an event would show. Only the whole `plan` has them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// A Kubernetes event.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Event {
    /// Whether it is cause for concern.
    pub r#type: EventType,
    /// One CamelCase word.
    pub reason: String,
    /// What happened, for people.
    pub message: String,
    /// The object that it is about.
    pub target: ActionTarget,
}

/// The type of an [`Event`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum EventType {
    /// All is as expected.
    Normal,
    /// Someone should look.
    Warning,
}

/// Why a pass ended before the work was done, though nothing is wrong.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Waiting {
    /// One CamelCase word.
    pub reason: String,
    /// What is awaited, for people: a phrase that can follow "waiting for".
    pub message: String,
    /// When the wait ends at the latest, if that is known.
    pub until: Option<Time>,
}

/// Why the objects do not let the work go on.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Failure {
    /// One CamelCase word.
    pub reason: String,
    /// The cause, for people.
    pub message: String,
    /// The object at fault, where one is malformed.
    pub object: Option<Reference>,
    /// The field at fault within `object`.
    pub path: Option<String>,
    /// Further faults that were found on the way, so that all can be mended at once.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<Failure>,
}

impl Failure {
    /// The reason of a failure that is a malformed object.
    pub(crate) const INVALID_OBJECT: &str = "InvalidObject";

    pub(crate) fn new(reason: impl Into<String>, message: impl Into<String>) -> Self {
        Self { reason: reason.into(), message: message.into(), object: None, path: None, others: Vec::new() }
    }

    /// A failure that keeps the error's place.
    pub(crate) fn caused_by(reason: impl Into<String>, error: &Error) -> Self {
        let object = error.object().cloned();
        let path = object.as_ref().map(|_| error.field().to_owned()).filter(|field| !field.is_empty());
        Self { object, path, ..Self::new(reason, error.to_string()) }
    }
}

/// A doubt about the objects that were given. The answer holds only if it is unfounded.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct InputWarning {
    /// One CamelCase word.
    pub reason: String,
    /// The doubt, for people.
    pub message: String,
    /// The object that gives rise to it.
    pub object: Option<Reference>,
}

impl InputWarning {
    pub(crate) fn new(reason: &str, message: impl Into<String>) -> Self {
        Self { reason: reason.into(), message: message.into(), object: None }
    }
}

/// An overview for people, such as the sizes of a pool's zones.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Table {
    /// The headings.
    pub columns: Vec<String>,
    /// One cell for each column in each row.
    pub rows: Vec<Vec<String>>,
}

impl Table {
    pub(crate) fn new<const N: usize>(columns: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> Self {
        Self { columns: columns.map(Into::into).into(), rows: rows.into_iter().map(Into::into).collect() }
    }
}
