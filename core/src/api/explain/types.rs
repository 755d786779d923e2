//! What `explain` takes and gives.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::api::Settings;
use crate::kube::{Json, Time};
use crate::plan::{Explanation, Failure, MissingObjects, ObjectState};

/// The objects of one cluster, and what to explain.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ExplainRequest {
    /// Kubernetes objects with their status, and items of the metrics APIs, in any order.
    #[serde(default)]
    pub objects: Vec<Json>,
    /// When the objects were read from the cluster.
    pub now: Time,
    /// `KIND`, `KIND/NAME` or `KIND/NAMESPACE/NAME`, with the kind in any form that kubectl takes. Absent for all that
    /// is not well.
    pub subject: Option<String>,
    /// Settings keyed by area.
    #[serde(default)]
    pub settings: Settings,
    /// The namespace of objects that name none. A `subject` that is in several namespaces is taken from this one.
    pub namespace: Option<String>,
}

impl ExplainRequest {
    /// Asks for all that is not well, with the default settings.
    pub fn new(objects: Vec<Json>, now: Time) -> Self {
        Self { objects, now, subject: None, settings: Settings::default(), namespace: None }
    }
}

/// Why the objects are as they are.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Explanations {
    /// Worst first. Without a `subject`, those that are well are left out, and each cause is told once.
    pub explanations: Vec<Explanation>,
    /// How many objects of each kind are well.
    pub well: Vec<KindCount>,
    /// Without a `subject`: what those that are well had to be judged without.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unseen: Vec<MissingObjects>,
    /// What it all comes to.
    pub summary: ExplainSummary,
}

/// So many objects of one kind.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct KindCount {
    /// The kind, such as `Worker`.
    pub kind: String,
    /// How many.
    pub count: u32,
}

/// The verdict, and how many objects are in each state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ExplainSummary {
    /// The answer in one word.
    pub verdict: ExplainVerdict,
    /// Those that have failed.
    pub failed: u32,
    /// Those that are stuck.
    pub stuck: u32,
    /// Those of which the objects do not tell.
    pub unknown: u32,
    /// Those that work, though something is wrong.
    pub impaired: u32,
    /// Those that are stopped on purpose.
    pub held: u32,
    /// Those whose work is under way.
    pub progressing: u32,
    /// Those that are well.
    pub well: u32,
}

/// The answer of `explain`. Where several hold, the latest in this list counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum ExplainVerdict {
    /// Nothing is failed or stuck.
    Sound,
    /// Of some object that cannot be told, or no object is of a kind that is explained.
    Unknown,
    /// Something is failed or stuck.
    Troubled,
    /// An object cannot be read.
    Invalid,
}

impl ExplainSummary {
    pub(super) fn of(explanations: &[Explanation], well: &[KindCount], examined: u32) -> Self {
        use ObjectState::{Failed, Held, Impaired, Progressing, Stuck, Unknown};
        let count = |state| explanations.iter().filter(|it| it.diagnosis.state == state).count() as u32;
        let [failed, stuck, unknown, impaired, held, progressing] =
            [Failed, Stuck, Unknown, Impaired, Held, Progressing].map(count);
        let verdict = if explanations.iter().any(|it| it.diagnosis.reason == Failure::INVALID_OBJECT) {
            ExplainVerdict::Invalid
        } else if failed + stuck > 0 {
            ExplainVerdict::Troubled
        } else if unknown > 0 || examined == 0 {
            ExplainVerdict::Unknown
        } else {
            ExplainVerdict::Sound
        };
        let well = well.iter().map(|kind| kind.count).sum();
        Self { verdict, failed, stuck, unknown, impaired, held, progressing, well }
    }
}
