//! What `upgrade.checkOrder` takes and gives.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::kube::{Duration, Json, Time};
use crate::plan::InputWarning;
use crate::upgrade::UpgradeWindow;

/// The clusters of a fleet, and the order in which a version must reach them.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct StageOrderRequest {
    /// In any order.
    pub clusters: Vec<StagedCluster>,
    /// At least two, the earliest first. A cluster is of the stage that is its name, or some of the words of its name, as
    /// `staging` is of `eu-staging-2`.
    pub stages: Vec<String>,
    /// How long before a stage the one before it must have started on a version.
    #[serde(default)]
    pub gap: Duration,
    /// The start of the span in which upgrades are checked.
    pub from: Time,
    /// Its end, which is not part of it.
    pub until: Time,
    /// The time at which the objects are as given. Without it: `from`.
    pub now: Option<Time>,
    /// The namespace of objects that name none. Without it: `default`.
    pub namespace: Option<String>,
}

impl StageOrderRequest {
    /// Asks about the upgrades from `from` up to, but without, `until`.
    pub fn new(clusters: Vec<StagedCluster>, stages: Vec<String>, gap: Duration, from: Time, until: Time) -> Self {
        Self { clusters, stages, gap, from, until, now: None, namespace: None }
    }
}

/// One cluster.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct StagedCluster {
    /// Its name, which gives its stage.
    pub name: String,
    /// What `upgrade.calendar` reads, and OpenShift's ClusterVersion.
    pub objects: Vec<Json>,
}

impl StagedCluster {
    /// The cluster of this name.
    pub fn new(name: impl Into<String>, objects: Vec<Json>) -> Self {
        Self { name: name.into(), objects }
    }
}

/// Whether every version goes through the stages in their order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct StageOrder {
    /// True if there is no breach.
    pub ordered: bool,
    /// How many upgrades of later stages were checked.
    pub checked: u32,
    /// Sorted by start, then by cluster.
    pub breaches: Vec<OrderBreach>,
    /// What the check cannot vouch for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<InputWarning>,
}

/// An upgrade that could take a version too early.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct OrderBreach {
    /// The cluster that is upgraded.
    pub cluster: String,
    /// The upgrade.
    pub window: UpgradeWindow,
    /// The stage that should have come first.
    pub earlier_stage: String,
    /// When that stage starts on the version, if it does within the span.
    pub earlier_start: Option<Time>,
    /// The dates and the cause, for people.
    pub message: String,
}
