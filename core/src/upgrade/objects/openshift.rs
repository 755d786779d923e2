//! OpenShift's own objects: the ClusterVersion and the MachineConfigPools.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::engine::Resource;
use crate::kube::{Conditions, Json, Kind, ObjectMeta};

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ClusterVersion {
    pub(crate) metadata: ObjectMeta,
    pub(crate) spec: VersionSpec,
    #[serde(skip_serializing)]
    pub(crate) status: VersionStatus,
}

impl Resource for ClusterVersion {
    const KIND: Kind<'static> = Kind::cluster_wide("config.openshift.io/v1", "ClusterVersion");
}

impl ClusterVersion {
    /// The annotation that names the job that is upgrading the cluster, and the job that paused a pool.
    pub(crate) const LOCK: &str = "managedupgrade.appuio.io/upgrade-job";

    pub(crate) fn offers(&self, release: &Release) -> bool {
        self.status.available_updates.iter().any(|update| update.is(release.version(), release.image()))
    }

    pub(crate) fn has_reached(&self, release: &Release) -> bool {
        self.status.history.iter().any(|past| past.state == "Completed" && release.is(&past.version, &past.image))
    }

    pub(crate) fn is_degraded(&self) -> bool {
        self.status.conditions.iter().any(|condition| condition.r#type == "Degraded" && condition.is_true())
    }
}

#[skip_serializing_none]
#[serde_with::apply(Vec => #[serde(skip_serializing_if = "Vec::is_empty")])]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct VersionSpec {
    #[serde(rename = "clusterID")]
    pub(crate) cluster_id: Option<String>,
    pub(crate) upstream: Option<String>,
    pub(crate) channel: Option<String>,
    pub(crate) capabilities: Option<Capabilities>,
    pub(crate) signature_stores: Vec<Json>,
    pub(crate) overrides: Vec<Json>,
    pub(crate) desired_update: Option<Release>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Capabilities {
    pub(crate) baseline_capability_set: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) additional_enabled_capabilities: Vec<String>,
}

/// A release of OpenShift, on offer or asked for.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Release {
    pub(crate) architecture: Option<String>,
    pub(crate) version: Option<String>,
    pub(crate) image: Option<String>,
    pub(crate) force: Option<bool>,
}

impl Release {
    pub(crate) fn version(&self) -> &str {
        self.version.as_deref().unwrap_or_default()
    }

    pub(crate) fn image(&self) -> &str {
        self.image.as_deref().unwrap_or_default()
    }

    /// What to call it in a message.
    pub(crate) fn title(&self) -> &str {
        [self.version(), self.image()].into_iter().find(|name| !name.is_empty()).unwrap_or("an unnamed release")
    }

    /// With all four fields present, as Go writes it.
    pub(crate) fn spelt_out(&self) -> Self {
        Self {
            architecture: Some(self.architecture.clone().unwrap_or_default()),
            version: Some(self.version().into()),
            image: Some(self.image().into()),
            force: Some(self.force.unwrap_or_default()),
        }
    }

    fn is(&self, version: &str, image: &str) -> bool {
        self.version() == version && self.image() == image
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct VersionStatus {
    pub(crate) available_updates: Vec<Release>,
    history: Vec<PastUpdate>,
    pub(crate) conditions: Conditions,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct PastUpdate {
    state: String,
    version: String,
    image: String,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct MachineConfigPool {
    pub(crate) metadata: ObjectMeta,
    pub(crate) spec: PoolSpec,
    #[serde(skip_serializing)]
    pub(crate) status: PoolStatus,
}

impl Resource for MachineConfigPool {
    const KIND: Kind<'static> = Kind::cluster_wide("machineconfiguration.openshift.io/v1", "MachineConfigPool");
}

impl MachineConfigPool {
    pub(crate) fn is_paused(&self) -> bool {
        self.spec.paused == Some(true)
    }

    /// Whether some of its machines lack the latest configuration.
    pub(crate) fn is_behind(&self) -> bool {
        self.status.machine_count != self.status.updated_machine_count
    }

    /// Whether it is behind and free to catch up.
    pub(crate) fn is_rolling(&self) -> bool {
        self.is_behind() && !self.is_paused()
    }
}

#[skip_serializing_none]
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct PoolSpec {
    pub(crate) paused: Option<bool>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct PoolStatus {
    pub(crate) machine_count: i64,
    pub(crate) updated_machine_count: i64,
}
