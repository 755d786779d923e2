//! What all controllers would do.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Plan, Target};
use crate::kube::Reference;

/// What the controllers would do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct WholePlan {
    /// The passes that had something new to say, in order.
    pub steps: Vec<Step>,
}

/// One pass of one controller over one object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Step {
    /// The reconciler.
    pub op: String,
    /// The reconciled object.
    pub target: Target,
    /// The same object, with its kind.
    pub object: Reference,
    /// What the pass came to.
    #[serde(flatten)]
    pub plan: Plan,
}
