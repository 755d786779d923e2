//! Why an object is as it is.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::Query;
use crate::kube::{Reference, Time};

/// One object, and why it is as it is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Explanation {
    /// The object that is explained.
    pub object: Reference,
    /// What is to be said of it.
    #[serde(flatten)]
    pub diagnosis: Diagnosis,
}

/// A state, its one cause, and what follows. All text is for people, with credentials hidden.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Diagnosis {
    /// How it is.
    pub state: ObjectState,
    /// The cause, as one CamelCase word.
    pub reason: String,
    /// The cause, in a sentence.
    pub cause: String,
    /// Where the cause shows.
    pub evidence: Option<Evidence>,
    /// Further facts, and any arithmetic, a line each.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<String>,
    /// What happens if nobody steps in.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub next: Vec<Outlook>,
    /// What a person can do.
    pub advice: Option<String>,
    /// The objects that would tell more.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<MissingObjects>,
}

/// How an object is, from the worst to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum ObjectState {
    /// Its work has ended badly, or is refused.
    Failed,
    /// Its work does not move, and is unlikely to until someone steps in.
    Stuck,
    /// The objects do not tell.
    Unknown,
    /// Its work goes on, but something is wrong.
    Impaired,
    /// Someone has stopped its work on purpose.
    Held,
    /// Its work is under way.
    Progressing,
    /// It has nothing to do, or has done it.
    Well,
}

/// The field that shows a cause.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Evidence {
    /// The object that has it.
    pub object: Reference,
    /// Its place, such as `status.conditions[2]`. Empty for the object as a whole.
    pub path: String,
    /// What it says, on one line and cut short if it is long.
    pub message: Option<String>,
}

/// Something that is going to happen.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Outlook {
    /// What.
    pub message: String,
    /// When, if that is known.
    pub at: Option<Time>,
}

/// Objects that were not given. Either they were left out, or there are none.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct MissingObjects {
    /// What to load.
    pub query: Query,
    /// What they would tell: a phrase such as "which operator is degraded".
    pub tells: String,
    /// The kubectl command that prints them.
    pub command: String,
}
