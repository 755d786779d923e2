//! What the controllers take as flags.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::objects::ClusterVersion;
use crate::Result;
use crate::engine::{Flow, Resource, Stop, Store, View};
use crate::kube::{Duration, quoted};
use crate::plan::{Query, Target};

/// The flags of the upgrade controller, with its defaults.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[schemars(rename = "UpgradeSettings")]
#[non_exhaustive]
pub struct Settings {
    /// The name of OpenShift's ClusterVersion (`config.openshift.io`).
    pub managed_upstream_cluster_version_name: String,
    /// The name of APPUiO's ClusterVersion (`managedupgrade.appuio.io`).
    pub managed_cluster_version_name: String,
    /// The namespace of APPUiO's ClusterVersion.
    pub managed_cluster_version_namespace: String,
    /// The namespace whose Machines have metrics. Empty is all.
    pub machine_namespace: String,
    /// How often a draining node is looked at for new pods. Zero is never.
    pub node_drain_reconcile_interval: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            managed_upstream_cluster_version_name: "version".into(),
            managed_cluster_version_name: "version".into(),
            managed_cluster_version_namespace: "default".into(),
            machine_namespace: "openshift-machine-api".into(),
            node_drain_reconcile_interval: Duration::from_secs(180),
        }
    }
}

impl Settings {
    pub(super) fn managed_target(&self) -> Target {
        Target::new(&self.managed_cluster_version_namespace, &self.managed_cluster_version_name)
    }

    pub(super) fn upstream_query(&self) -> Query {
        Query::get(ClusterVersion::KIND, "", &self.managed_upstream_cluster_version_name)
    }

    pub(super) fn find_upstream(&self, world: &Store) -> Result<Option<View<ClusterVersion>>> {
        world.get("", &self.managed_upstream_cluster_version_name)
    }

    /// OpenShift's ClusterVersion, for a step that cannot do without it.
    pub(super) fn upstream(&self, world: &Store) -> Flow<View<ClusterVersion>> {
        self.find_upstream(world)?.ok_or_else(|| {
            let name = quoted(&self.managed_upstream_cluster_version_name);
            Stop::fail("ClusterVersionMissing", format!("there is no config.openshift.io ClusterVersion named {name}"))
        })
    }
}
