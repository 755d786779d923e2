//! What the controllers take as flags.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::objects::ClusterVersion;
use crate::Result;
use crate::engine::{Area, Draft, Flow, Resource, Stop, Store, View};
use crate::kube::{Duration, Kind, quoted};
use crate::plan::{Query, Target};

/// The flags of the upgrade controller, with its defaults.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[schemars(rename = "UpgradeSettings")]
#[non_exhaustive]
pub struct Settings {
    /// The only namespace whose APPUiO objects count. Empty is all, so that whoever may create an UpgradeJob anywhere
    /// can upgrade the cluster.
    pub watch_namespace: String,
    /// The name of OpenShift's ClusterVersion (`config.openshift.io`).
    pub managed_upstream_cluster_version_name: String,
    /// The name of APPUiO's ClusterVersion (`managedupgrade.appuio.io`).
    pub managed_cluster_version_name: String,
    /// The namespace of APPUiO's ClusterVersion, unless `watchNamespace` names one.
    pub managed_cluster_version_namespace: String,
    /// The namespace whose Machines have metrics. Empty is all.
    pub machine_namespace: String,
    /// How often a draining node is looked at for new pods. Zero is never.
    pub node_drain_reconcile_interval: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            watch_namespace: String::new(),
            managed_upstream_cluster_version_name: "version".into(),
            managed_cluster_version_name: "version".into(),
            managed_cluster_version_namespace: "default".into(),
            machine_namespace: "openshift-machine-api".into(),
            node_drain_reconcile_interval: Duration::from_secs(180),
        }
    }
}

impl Settings {
    /// The namespace that the controllers keep to; `None` for all.
    pub(super) fn scope(&self) -> Option<&str> {
        Some(self.watch_namespace.as_str()).filter(|namespace| !namespace.is_empty())
    }

    /// Every object of each of these kinds that is in scope, as those without a namespace always are.
    pub(super) fn all_in_scope<const N: usize>(&self, kinds: [Kind<'_>; N]) -> Vec<Query> {
        kinds.map(|kind| Query::list(kind, self.scope())).into()
    }

    /// Ends the pass over a target in another namespace.
    pub(super) fn keep_to_scope(&self, draft: &mut Draft<'_>, target: &Target) -> Flow {
        if self.serves(target) {
            return Ok(());
        }
        draft.note(format_args!("ignored, since watchNamespace is {}", quoted(&self.watch_namespace)));
        Err(Stop::Done)
    }

    pub(super) fn managed_namespace(&self) -> &str {
        self.scope().unwrap_or(&self.managed_cluster_version_namespace)
    }

    pub(super) fn managed_target(&self) -> Target {
        Target::new(self.managed_namespace(), &self.managed_cluster_version_name)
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
