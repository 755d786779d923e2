//! The PolicyRecommendation: Ottoscalr's record of where one workload stands.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::engine::{Flow, Resource, Stop, Store, View};
use crate::kube::objects::ObjectRef;
use crate::kube::{Condition, Conditions, Kind, ObjectMeta, Time};
use crate::plan::Target;

pub(super) const INITIALIZED: &str = "Initialized";
pub(super) const QUEUED: &str = "RecoTaskQueued";
pub(super) const PROGRESS: &str = "RecoTaskProgress";
pub(super) const ACHIEVED: &str = "TargetRecoAchieved";
pub(super) const BREACHED: &str = "HasBreached";
pub(super) const ENFORCED: &str = "HPAEnforced";

/// The reason of [`PROGRESS`] after a run that succeeded.
pub(super) const GENERATED: &str = "RecoTaskRecommendationGenerated";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct PolicyRecommendation {
    pub(crate) metadata: ObjectMeta,
    pub(crate) spec: RecommendationSpec,
    pub(super) status: Status,
}

impl Resource for PolicyRecommendation {
    const KIND: Kind<'static> = Kind::namespaced("ottoscaler.io/v1alpha1", "PolicyRecommendation");
}

#[skip_serializing_none]
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct RecommendationSpec {
    pub(crate) workload: ObjectRef,
    pub(crate) policy: String,
    /// What the history of usage allows.
    #[serde(rename = "targetHPAConfig")]
    pub(crate) target_config: Option<Config>,
    /// What the policy allows of that so far. This is what is enforced.
    #[serde(rename = "currentHPAConfig")]
    pub(crate) current_config: Option<Config>,
    pub(crate) generated_at: Option<Time>,
    pub(crate) transitioned_at: Option<Time>,
    pub(crate) queued_for_execution: Option<bool>,
    pub(crate) queued_for_execution_at: Option<Time>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Status {
    pub(super) conditions: Conditions,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Config {
    pub(crate) min: i64,
    pub(crate) max: i64,
    pub(crate) target_metric_value: i64,
}

impl fmt::Display for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} to {} replicas at {}% CPU", self.min, self.max, self.target_metric_value)
    }
}

impl PolicyRecommendation {
    /// Without the target there is nothing to do.
    pub(super) fn targeted(world: &Store, target: &Target) -> Flow<View<Self>> {
        world.get(&target.namespace, &target.name)?.ok_or(Stop::Done)
    }

    pub(super) fn is_queued(&self) -> bool {
        self.spec.queued_for_execution == Some(true)
    }

    /// Asks for a run.
    pub(super) fn flag(&mut self, now: Time) {
        self.spec.queued_for_execution = Some(true);
        self.spec.queued_for_execution_at = Some(now);
    }

    /// Asks for a run, and says so in the status.
    pub(super) fn queue(&mut self, now: Time) {
        self.flag(now);
        self.set(Condition::new(QUEUED, true, "RecoTaskQueued").saying("a run is queued"), now);
    }

    /// Ottoscalr stamps a condition whenever it sets it. The message stays while the state does, so that taking
    /// over from Ottoscalr rewords nothing.
    pub(super) fn set(&mut self, mut condition: Condition, now: Time) {
        if let Some(old) = self.status.conditions.get(&condition.r#type)
            && (&old.status, &old.reason) == (&condition.status, &condition.reason)
            && old.message.is_some()
        {
            condition.message.clone_from(&old.message);
        }
        self.status.conditions.stamp(condition, now);
    }
}
