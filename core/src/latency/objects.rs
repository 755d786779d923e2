//! The objects that this area reads.

use serde::{Deserialize, Serialize};

use crate::engine::Resource;
use crate::kube::{Conditions, Kind};

/// The name of the node config and of each operator object.
pub(crate) const CLUSTER: &str = "cluster";

pub(crate) const PROGRESSING: &str = "WorkerLatencyProfileProgressing";
pub(super) const COMPLETE: &str = "WorkerLatencyProfileComplete";
pub(super) const DEGRADED: &str = "WorkerLatencyProfileDegraded";

/// Where the administrator picks the profile. It is not a core `Node`.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct NodeConfig {
    spec: NodeConfigSpec,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NodeConfigSpec {
    worker_latency_profile: String,
}

impl Resource for NodeConfig {
    const KIND: Kind<'static> = Kind::cluster_wide("config.openshift.io/v1", "Node");
}

impl NodeConfig {
    /// Empty for no profile.
    pub(crate) fn profile(&self) -> &str {
        &self.spec.worker_latency_profile
    }
}

pub(super) const fn operator_kind(name: &str) -> Kind<'_> {
    Kind::cluster_wide("operator.openshift.io/v1", name)
}

/// The object of any operator of static pods.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Operator {
    pub(crate) status: OperatorStatus,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct OperatorStatus {
    pub(crate) conditions: Conditions,
    #[serde(skip_serializing)]
    pub(super) node_statuses: Vec<NodeStatus>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct NodeStatus {
    pub(super) node_name: String,
    pub(super) current_revision: i32,
}

impl OperatorStatus {
    /// The revision that each control plane node runs.
    pub(super) fn active_revisions(&self) -> Vec<i32> {
        self.node_statuses.iter().map(|node| node.current_revision).collect()
    }
}
