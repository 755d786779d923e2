//! Policies, and the ladder that they form from the safest to the riskiest.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::recommendation::Config;
use crate::Result;
use crate::engine::{Flow, Resource, Stop, Store, View};
use crate::kube::{Kind, ObjectMeta};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Policy {
    pub(crate) metadata: ObjectMeta,
    pub(crate) spec: PolicySpec,
}

impl Resource for Policy {
    const KIND: Kind<'static> = Kind::cluster_wide("ottoscaler.io/v1alpha1", "Policy");
}

#[skip_serializing_none]
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct PolicySpec {
    pub(crate) risk_index: i64,
    /// How much of the way from the maximum down to the recommended minimum the policy goes.
    pub(crate) min_replica_percentage_cut: i64,
    pub(crate) target_utilization: i64,
    pub(crate) is_default: Option<bool>,
}

impl Policy {
    pub(crate) fn is_default(&self) -> bool {
        self.spec.is_default == Some(true)
    }

    /// Lower is safer.
    pub(super) fn rank(&self) -> (i64, &str) {
        (self.spec.risk_index, &self.metadata.name)
    }

    /// Whether it has the recommended config's minimum, and no higher target.
    pub(super) fn leads_to(&self, goal: Config) -> bool {
        self.spec.min_replica_percentage_cut == 100 && self.spec.target_utilization <= goal.target_metric_value
    }

    /// This policy's stage on the way to the recommended config.
    pub(super) fn towards(&self, goal: Config) -> Config {
        let room = i128::from(goal.max) - i128::from(goal.min);
        let min = i128::from(goal.max) - room.saturating_mul(self.spec.min_replica_percentage_cut.into()) / 100;
        let min = min.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        Config { min, max: goal.max, target_metric_value: self.spec.target_utilization }
    }
}

/// All policies, the safest first. Terminating ones are no rungs, but can still be current, safest or the default.
pub(super) struct Ladder(Vec<View<Policy>>);

impl Ladder {
    pub(super) fn of(world: &Store) -> Result<Rc<Self>> {
        world.derived(Policy::KIND, || {
            let mut policies = world.list::<Policy>(None)?;
            policies.sort_by(|a, b| a.rank().cmp(&b.rank()));
            Ok(Self(policies))
        })
    }

    fn all(&self) -> impl DoubleEndedIterator<Item = &Policy> {
        self.0.iter().map(|view| &**view)
    }

    fn rungs(&self) -> impl DoubleEndedIterator<Item = &Policy> {
        self.all().filter(|policy| !policy.metadata.is_deleting())
    }

    pub(super) fn safest(&self) -> Flow<&Policy> {
        self.all().next().ok_or_else(|| Stop::fail("NoPolicy", "there is no Policy to start from"))
    }

    pub(super) fn ceiling(&self) -> Option<&Policy> {
        self.all().find(|policy| policy.is_default())
    }

    pub(super) fn named(&self, name: &str) -> Option<&Policy> {
        self.all().find(|policy| policy.metadata.name == name)
    }

    pub(super) fn above(&self, rung: &Policy) -> Option<&Policy> {
        self.rungs().skip_while(|other| other.rank() != rung.rank()).nth(1)
    }

    pub(super) fn below(&self, rung: &Policy) -> Option<&Policy> {
        self.rungs().rev().skip_while(|other| other.rank() != rung.rank()).nth(1)
    }

    /// The last rung on the way to the recommended config.
    pub(super) fn closest_to(&self, goal: Config) -> Flow<&Policy> {
        let target = goal.target_metric_value;

        self.rungs().rfind(|rung| rung.leads_to(goal)).ok_or_else(|| {
            let cause =
                format!("no Policy has minReplicaPercentageCut 100 and a targetUtilization of at most {target}");
            Stop::fail("NoClosestPolicy", cause)
        })
    }
}
