//! The objects of the seed cluster that this area reads.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::Settings;
use crate::engine::Resource;
use crate::kube::quoted;
use crate::kube::{Json, Kind, ObjectMeta, Time};

/// The annotation of a Cluster that holds its first MachineDeployment, as JSON.
pub(crate) const REQUEST: &str = "kubermatic.io/initial-machinedeployment-request";

const KUBERMATIC: &str = "kubermatic.k8c.io/v1";
const UP: &str = "HealthStatusUp";

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Cluster {
    pub(crate) metadata: ObjectMeta,
    #[serde(skip_serializing)]
    pub(crate) spec: ClusterSpec,
    pub(super) status: ClusterStatus,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ClusterSpec {
    pub(crate) version: String,
    pause: bool,
    /// The datacenter's name, and a section for the provider.
    pub(super) cloud: Option<Json>,
    pub(super) machine_networks: Vec<Json>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ClusterStatus {
    pub(super) namespace_name: String,
    #[serde(skip_serializing)]
    extended_health: Health,
    pub(super) conditions: ClusterConditions,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Health {
    apiserver: String,
    controller: String,
    scheduler: String,
    etcd: String,
    cloud_provider_infrastructure: String,
    user_cluster_controller_manager: String,
    machine_controller: String,
}

/// Kubermatic keeps conditions in a map by type.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct ClusterConditions {
    #[serde(rename = "MachineDeploymentReconciledSuccessfully", skip_serializing_if = "Option::is_none")]
    pub(super) reconciled: Option<ClusterCondition>,
}

#[skip_serializing_none]
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ClusterCondition {
    pub(super) status: String,
    pub(super) kubermatic_version: String,
    pub(super) last_heartbeat_time: Option<Time>,
    pub(super) last_transition_time: Option<Time>,
    pub(super) reason: Option<String>,
    pub(super) message: Option<String>,
}

impl Resource for Cluster {
    const KIND: Kind<'static> = Kind::cluster_wide(KUBERMATIC, "Cluster");
}

impl Cluster {
    pub(crate) fn name(&self) -> &str {
        &self.metadata.name
    }

    pub(crate) fn project(&self) -> Option<&str> {
        self.metadata.label("project-id")
    }

    /// An empty request is none.
    pub(crate) fn request(&self) -> Option<&str> {
        self.metadata.annotation(REQUEST).filter(|request| !request.is_empty())
    }

    pub(super) fn pending_request(&self) -> Option<&str> {
        self.request().filter(|_| !self.metadata.is_deleting())
    }

    pub(crate) fn datacenter_name(&self) -> String {
        self.spec.cloud.as_ref().and_then(|cloud| cloud.raw().get("dc")?.as_str()).unwrap_or_default().into()
    }

    pub(super) fn why_unhandled(&self, settings: &Settings) -> Option<String> {
        if self.spec.pause {
            return Some("the Cluster is paused by spec.pause".into());
        }
        let (theirs, ours) = (self.metadata.label("worker-name").unwrap_or_default(), &settings.worker_name);
        (theirs != ours).then(|| {
            format!(
                "the Cluster's label worker-name is {}, but the setting workerName is {}",
                quoted(theirs),
                quoted(ours)
            )
        })
    }

    /// The components that machines need and that are not up.
    pub(super) fn unhealthy(&self) -> Vec<&'static str> {
        let health = &self.status.extended_health;
        let components = [
            ("apiserver", health.apiserver == UP),
            ("controller", health.controller == UP),
            ("scheduler", health.scheduler == UP),
            ("etcd", health.etcd == UP),
            ("cloudProviderInfrastructure", health.cloud_provider_infrastructure == UP),
            ("userClusterControllerManager", health.user_cluster_controller_manager == UP),
            // Not every cluster reports one.
            ("machineController", matches!(&*health.machine_controller, "" | UP)),
        ];
        components.into_iter().filter(|(_, is_up)| !is_up).map(|(name, _)| name).collect()
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Seed {
    pub(crate) spec: SeedSpec,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct SeedSpec {
    pub(crate) datacenters: BTreeMap<String, Json>,
}

impl Resource for Seed {
    const KIND: Kind<'static> = Kind::namespaced(KUBERMATIC, "Seed");
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct SshKey {
    pub(super) spec: SshKeySpec,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct SshKeySpec {
    pub(super) project: String,
    /// Keys are looked up by these names, so here it is only held to being a list.
    #[serde(rename = "clusters")]
    _clusters: Vec<IgnoredAny>,
    pub(super) public_key: String,
}

impl Resource for SshKey {
    const KIND: Kind<'static> = Kind::cluster_wide(KUBERMATIC, "UserSSHKey");
}

/// The Deployment of the webhook that must admit a new MachineDeployment.
pub(super) const WEBHOOK: &str = "machine-controller-webhook";
