//! APPUiO's ClusterVersion: what OpenShift's object of the same name should say, now and later.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{VersionSpec, appuio};
use crate::engine::Resource;
use crate::kube::{Kind, ObjectMeta, Time};

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ManagedClusterVersion {
    #[serde(skip_serializing)]
    pub(crate) metadata: ObjectMeta,
    #[serde(skip_serializing)]
    pub(crate) spec: ManagedSpec,
    pub(crate) status: ManagedStatus,
}

impl Resource for ManagedClusterVersion {
    const KIND: Kind<'static> = appuio("ClusterVersion");
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct ManagedSpec {
    pub(crate) template: SpecHolder,
    pub(crate) overlays: Vec<Overlay>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Overlay {
    pub(crate) from: Option<Time>,
    pub(crate) overlay: SpecHolder,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SpecHolder {
    pub(crate) spec: VersionSpec,
}

#[skip_serializing_none]
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ManagedStatus {
    pub(crate) current: VersionSpec,
    pub(crate) overlay_applied: Option<Time>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) overlays: Vec<OverlayPreview>,
}

#[skip_serializing_none]
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct OverlayPreview {
    pub(crate) from: Option<Time>,
    pub(crate) preview: SpecHolder,
}
