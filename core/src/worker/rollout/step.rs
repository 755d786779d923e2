//! `worker.rolloutStep`: the sizes that one pass gives a deployment's sets.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::pass::{Goal, Set};
use crate::kube::IntOrPercent;
use crate::kube::error::At;
use crate::worker::distribute::not_negative;
use crate::{Error, Result};

/// A MachineDeployment and its MachineSets.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct RolloutStepRequest {
    /// The machines that are wanted.
    pub replicas: i32,
    /// A count, or a percentage of `replicas` that is rounded up.
    #[serde(default)]
    pub max_surge: IntOrPercent,
    /// A count, or a percentage of `replicas` that is rounded down.
    #[serde(default)]
    pub max_unavailable: IntOrPercent,
    /// A paused deployment is resized, but does not roll.
    #[serde(default)]
    pub paused: bool,
    /// Oldest first.
    #[serde(default)]
    pub machine_sets: Vec<RolloutSet>,
}

impl RolloutStepRequest {
    /// A deployment that is not paused, and has no set yet.
    pub fn new(replicas: i32, max_surge: IntOrPercent, max_unavailable: IntOrPercent) -> Self {
        Self { replicas, max_surge, max_unavailable, paused: false, machine_sets: Vec::new() }
    }
}

/// One MachineSet before the pass.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct RolloutSet {
    /// The set's name.
    pub name: String,
    /// Whether it has the deployment's template. At most one does.
    pub new: bool,
    /// Its `spec.replicas`.
    pub replicas: i32,
    /// Its machines, draining ones included.
    pub status_replicas: i32,
    /// Those that have joined, are healthy and are not draining.
    pub available_replicas: i32,
    /// The annotation `deployment.kubernetes.io/desired-replicas`.
    pub desired_replicas: Option<i32>,
    /// The annotation `deployment.kubernetes.io/max-replicas`.
    pub max_replicas: Option<i32>,
}

/// The sets after one pass.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RolloutStep {
    /// In the order of the request.
    pub machine_sets: Vec<SetSize>,
    /// The new set, if this pass makes it.
    pub created: Option<CreatedSet>,
}

/// One MachineSet after the pass.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SetSize {
    /// The set's name.
    pub name: String,
    /// Its `spec.replicas`.
    pub replicas: i64,
    /// The annotation `deployment.kubernetes.io/desired-replicas`.
    pub desired_replicas: Option<i64>,
    /// The annotation `deployment.kubernetes.io/max-replicas`.
    pub max_replicas: Option<i64>,
}

/// The MachineSet that a pass makes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CreatedSet {
    /// The size that it is created with.
    pub initial_replicas: i64,
    /// Its size at the end of the pass.
    pub replicas: i64,
    /// The annotation `deployment.kubernetes.io/desired-replicas`.
    pub desired_replicas: i64,
    /// The annotation `deployment.kubernetes.io/max-replicas`.
    pub max_replicas: i64,
}

/// One pass of the machine controller over a MachineDeployment, in which every write succeeds.
pub fn rollout_step(request: &RolloutStepRequest) -> Result<RolloutStep> {
    let goal = Goal::of(not_negative(request.replicas).at("replicas")?, &request.max_surge, &request.max_unavailable)?;
    let given = request.machine_sets.iter().enumerate();
    if let Some((second, _)) = given.clone().filter(|(_, set)| set.new).nth(1) {
        return Err(Error::invalid("must be true of one set at most").at(format_args!("machineSets[{second}].new")));
    }
    let mut sets =
        given.map(|(index, set)| set.checked().at(format_args!("machineSets[{index}]"))).collect::<Result<_>>()?;
    let created = goal.pass(request.paused, &mut sets).zip(sets.last()).map(|(initial_replicas, set)| CreatedSet {
        initial_replicas,
        replicas: set.size,
        desired_replicas: goal.replicas,
        max_replicas: goal.replicas + goal.surge,
    });
    let sized = |(given, set): (&RolloutSet, Set)| SetSize {
        name: given.name.clone(),
        replicas: set.size,
        desired_replicas: set.desired,
        max_replicas: set.most,
    };
    Ok(RolloutStep { machine_sets: request.machine_sets.iter().zip(sets).map(sized).collect(), created })
}

impl RolloutSet {
    fn checked(&self) -> Result<Set> {
        let count = |value, field| not_negative(value).map(i64::from).at(field);
        Ok(Set {
            is_new: self.new,
            size: count(self.replicas, "replicas")?,
            machines: count(self.status_replicas, "statusReplicas")?,
            available: count(self.available_replicas, "availableReplicas")?,
            desired: self.desired_replicas.map(|value| count(value, "desiredReplicas")).transpose()?,
            most: self.max_replicas.map(|value| count(value, "maxReplicas")).transpose()?,
        })
    }
}
