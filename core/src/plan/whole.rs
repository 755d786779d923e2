//! What all controllers would do.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Effect, Failure, Plan, Target};
use crate::kube::Reference;

/// What the controllers would do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "SavedPlan")]
#[schemars(!from)]
#[non_exhaustive]
pub struct WholePlan {
    /// The passes that had something new to say, in order.
    pub steps: Vec<Step>,
    /// What the steps come to.
    pub summary: PlanSummary,
    /// How many of the objects some controller was run on.
    #[serde(default)]
    pub reconciled: u32,
    /// What could not be read from the cluster, as its `Inventory` says. With any, the verdict is `invalid`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<String>,
}

impl WholePlan {
    pub(crate) fn new(steps: Vec<Step>, reconciled: u32, unread: Vec<String>) -> Self {
        let mut summary = PlanSummary::of(&steps);
        if !unread.is_empty() {
            summary.verdict = PlanVerdict::Invalid;
        }
        Self { steps, summary, reconciled, unread }
    }
}

/// A saved plan may have no summary, and an empty one would read as "no changes".
#[derive(Deserialize)]
struct SavedPlan {
    steps: Vec<Step>,
    #[serde(default)]
    reconciled: u32,
    #[serde(default)]
    unread: Vec<String>,
}

impl From<SavedPlan> for WholePlan {
    fn from(SavedPlan { steps, reconciled, unread }: SavedPlan) -> Self {
        Self::new(steps, reconciled, unread)
    }
}

/// What a whole plan comes to. An object that is written several times counts once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PlanSummary {
    /// The answer in one word.
    pub verdict: PlanVerdict,
    /// Objects that are created.
    pub created: u32,
    /// Objects that change by more than bookkeeping.
    pub updated: u32,
    /// Objects that are deleted.
    pub deleted: u32,
    /// Reconciled objects with a failure in any step.
    pub failed: u32,
    /// Reconciled objects that others contradict, so that a change is coming which the plan does not show.
    #[serde(default, skip_serializing_if = "crate::kube::is_zero")]
    pub contradicted: u32,
    /// Writes of only a status or finalizers. Those of only timestamps are not counted.
    pub bookkeeping: u32,
}

/// The answer of a whole plan. Where several hold, the latest in this list counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum PlanVerdict {
    /// Nothing changes but bookkeeping.
    Unchanged,
    /// Something is created, updated or deleted, or is about to be.
    Changes,
    /// A controller fails.
    Failed,
    /// A controller cannot read one of the objects.
    Invalid,
}

impl PlanSummary {
    fn of(steps: &[Step]) -> Self {
        let (mut effects, mut failed, mut bookkeeping) = (BTreeMap::new(), BTreeSet::new(), 0);
        for step in steps {
            failed.extend(step.plan.failure.as_ref().map(|_| &step.object));
            for action in &step.plan.actions {
                match action.effect() {
                    Effect::Bookkeeping => bookkeeping += u32::from(!action.bookkeeping),
                    effect => {
                        // Each reconciled object has another cluster of its own.
                        let written = (action.subject(), action.cluster.as_ref().map(|_| &step.object));
                        effects.entry(written).and_modify(|known| *known = effect.max(*known)).or_insert(effect);
                    }
                }
            }
        }
        let mut failures = steps.iter().filter_map(|step| step.plan.failure.as_ref());
        let contradicted: BTreeSet<_> =
            steps.iter().filter(|step| step.plan.contradicted).map(|step| &step.object).collect();
        let verdict = if failures.any(|failure| failure.reason == Failure::INVALID_OBJECT) {
            PlanVerdict::Invalid
        } else if !failed.is_empty() {
            PlanVerdict::Failed
        } else if effects.is_empty() && contradicted.is_empty() {
            PlanVerdict::Unchanged
        } else {
            PlanVerdict::Changes
        };
        let [created, updated, deleted] = [Effect::Create, Effect::Update, Effect::Delete]
            .map(|wanted| effects.values().filter(|effect| **effect == wanted).count() as u32);
        Self {
            verdict,
            created,
            updated,
            deleted,
            failed: failed.len() as u32,
            contradicted: contradicted.len() as u32,
            bookkeeping,
        }
    }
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
