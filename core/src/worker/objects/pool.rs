//! One entry of a Worker's `spec.pools`.

use std::collections::BTreeSet;

use serde::Deserialize;

use crate::Result;
use crate::kube::error::At;
use crate::kube::json::Deferred;
use crate::kube::{Duration, IntOrPercent, Json, Labels, Quantity, Version};
use crate::worker::Taint;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Pool {
    pub(crate) name: String,
    pub(crate) machine_type: String,
    pub(crate) machine_image: Image,
    pub(crate) architecture: Option<String>,
    pub(crate) kubernetes_version: Option<String>,
    pub(crate) kubelet_config: Option<Kubelet>,
    pub(crate) node_agent_secret_name: Option<String>,
    pub(crate) volume: Option<Volume>,
    pub(crate) data_volumes: Vec<Volume>,
    pub(crate) provider_config: Option<Json>,
    pub(crate) zones: Vec<String>,
    pub(crate) minimum: i32,
    pub(crate) maximum: i32,
    pub(crate) max_surge: IntOrPercent,
    pub(crate) max_unavailable: IntOrPercent,
    pub(crate) update_strategy: Updates,
    pub(crate) priority: Option<i32>,
    pub(crate) labels: Deferred<Labels>,
    pub(crate) annotations: Deferred<Labels>,
    pub(crate) taints: Deferred<Vec<Taint>>,
    pub(crate) machine_controller_manager: Deferred<ManagerOptions>,
    pub(crate) cluster_autoscaler: Deferred<AutoscalerOptions>,
}

impl Pool {
    /// `None` unless it has one that parses.
    pub(crate) fn version(&self) -> Option<Version> {
        self.kubernetes_version.as_ref()?.parse().ok()
    }

    /// The `NoExecute` taints that `after` adds, as kubectl spells them. A toleration may hold for one value only.
    pub(crate) fn evicting_taints(&self, after: &Self) -> Result<Vec<String>> {
        if self.taints == after.taints {
            return Ok(Vec::new());
        }
        let spelled = |Taint { key, value, effect, .. }: Taint| {
            let equals = if value.is_empty() { "" } else { "=" };
            (effect == "NoExecute").then(|| format!("{key}{equals}{value}:{effect}"))
        };
        let mut known = BTreeSet::new();
        known.extend(self.taints.or_default().at("taints")?.into_iter().filter_map(spelled));
        let taints = after.taints.or_default().at("taints")?.into_iter().filter_map(spelled);
        Ok(taints.filter(|taint| known.insert(taint.clone())).collect())
    }
}

/// A pool's `updateStrategy`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub(crate) enum Updates {
    #[serde(rename = "AutoInPlaceUpdate")]
    AutoInPlace,
    #[serde(rename = "ManualInPlaceUpdate")]
    ManualInPlace,
    #[default]
    #[serde(other)]
    Rolling,
}

impl Updates {
    pub(crate) fn is_in_place(self) -> bool {
        self != Self::Rolling
    }

    pub(crate) fn is_manual(self) -> bool {
        self == Self::ManualInPlace
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub(crate) struct Image {
    pub(crate) name: String,
    pub(crate) version: String,
}

/// The root volume or a data volume.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub(crate) struct Volume {
    pub(crate) name: String,
    pub(crate) size: String,
    pub(crate) r#type: Option<String>,
    pub(crate) encrypted: Option<bool>,
}

/// The kubelet's settings that a running node cannot take on.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Kubelet {
    pub(crate) kube_reserved: Option<Reserved>,
    pub(crate) eviction_hard: Option<Eviction>,
    pub(crate) cpu_manager_policy: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Reserved {
    pub(crate) cpu: Deferred<Quantity>,
    pub(crate) memory: Deferred<Quantity>,
    pub(crate) pid: Deferred<Quantity>,
    pub(crate) ephemeral_storage: Deferred<Quantity>,
}

impl Reserved {
    pub(crate) fn named(&self) -> [(&'static str, &Deferred<Quantity>); 4] {
        [
            ("cpu", &self.cpu),
            ("memory", &self.memory),
            ("pid", &self.pid),
            ("ephemeralStorage", &self.ephemeral_storage),
        ]
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Eviction {
    #[serde(rename = "imageFSAvailable")]
    pub(crate) image_space: String,
    #[serde(rename = "imageFSInodesFree")]
    pub(crate) image_inodes: String,
    #[serde(rename = "memoryAvailable")]
    pub(crate) memory: String,
    #[serde(rename = "nodeFSAvailable")]
    pub(crate) node_space: String,
    #[serde(rename = "nodeFSInodesFree")]
    pub(crate) node_inodes: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ManagerOptions {
    pub(crate) machine_drain_timeout: Option<Duration>,
    pub(crate) machine_health_timeout: Option<Duration>,
    pub(crate) machine_creation_timeout: Option<Duration>,
    pub(crate) in_place_update_timeout: Option<Duration>,
    pub(crate) machine_preserve_timeout: Option<Duration>,
    pub(crate) disable_health_timeout: Option<bool>,
    pub(crate) max_evict_retries: Option<i32>,
    pub(crate) node_conditions: Vec<String>,
    pub(crate) auto_preserve_failed_machine_max: i32,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct AutoscalerOptions {
    pub(crate) scale_down_utilization_threshold: String,
    pub(crate) scale_down_gpu_utilization_threshold: String,
    pub(crate) scale_down_unneeded_time: Option<Duration>,
    pub(crate) scale_down_unready_time: Option<Duration>,
    pub(crate) max_node_provision_time: Option<Duration>,
}
