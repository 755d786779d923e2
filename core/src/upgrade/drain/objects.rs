//! The NodeForceDrain, and the part of a pod that says where it runs.

use serde::{Deserialize, Serialize};

use crate::engine::Resource;
use crate::kube::json::Unknown;
use crate::kube::{Duration, Kind, LabelSelector, ObjectMeta, Time};
use crate::upgrade::objects::appuio;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct NodeForceDrain {
    pub(crate) metadata: ObjectMeta,
    pub(crate) spec: Spec,
    pub(super) status: Status,
}

impl Resource for NodeForceDrain {
    const KIND: Kind<'static> = appuio("NodeForceDrain");
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Spec {
    pub(crate) node_selector: LabelSelector,
    pub(crate) namespace_selector: LabelSelector,
    #[serde(rename = "podJQSelector")]
    pub(crate) pod_jq_selector: String,
    /// Zero turns deletion off, and makes every draining node overdue at once.
    pub(crate) node_drain_grace_period: Duration,
    /// Zero turns forcing off.
    pub(crate) pod_force_delete_grace_period: Duration,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Status {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) last_observed_node_drain: Vec<ObservedDrain>,
}

/// When a node's present drain was first seen. A node does not record that itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ObservedDrain {
    #[serde(default)]
    pub(super) node_name: String,
    #[serde(default, rename = "drainID")]
    pub(super) drain_id: String,
    pub(super) observed_time: Time,
    #[serde(flatten)]
    pub(super) unknown: Unknown,
}
