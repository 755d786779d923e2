//! The Shoot, and the Cluster that carries it into the seed.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::{ByName, Image, Kubelet, Pool, Profile, Updates, Volume, kinds, named_by};
use crate::engine::Resource;
use crate::kube::json::Deferred;
use crate::kube::{Duration, IntOrPercent, Json, Kind, ObjectMeta, Time};
use crate::worker::Taint;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Cluster {
    pub(crate) spec: ClusterSpec,
}

impl Resource for Cluster {
    const KIND: Kind<'static> = kinds::CLUSTER;
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ClusterSpec {
    pub(crate) shoot: Option<Shoot>,
    pub(crate) cloud_profile: Deferred<Profile>,
}

impl Cluster {
    /// Gardener has given up on such a shoot until someone asks for a retry.
    pub(crate) fn has_failed_shoot(&self) -> bool {
        self.spec.shoot.as_ref().is_some_and(Shoot::has_failed)
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Shoot {
    pub(crate) metadata: ObjectMeta,
    pub(crate) spec: ShootSpec,
    pub(crate) status: ShootStatus,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ShootSpec {
    pub(crate) region: String,
    pub(crate) kubernetes: Kubernetes,
    pub(crate) provider: ShootProvider,
    pub(crate) hibernation: Switch,
    pub(crate) system_components: SystemComponents,
    pub(crate) maintenance: Maintenance,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Kubernetes {
    pub(crate) version: String,
    pub(crate) kubelet: Option<Kubelet>,
    pub(crate) kube_proxy: KubeProxy,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct KubeProxy {
    pub(crate) enabled: Option<bool>,
    pub(crate) mode: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ShootProvider {
    pub(crate) r#type: String,
    pub(crate) infrastructure_config: Option<Json>,
    pub(crate) workers: Vec<ShootWorker>,
    pub(crate) workers_settings: Deferred<WorkersSettings>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct WorkersSettings {
    pub(crate) ssh_access: Option<Switch>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Switch {
    pub(crate) enabled: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct SystemComponents {
    #[serde(rename = "nodeLocalDNS")]
    pub(crate) node_local_dns: Option<Switch>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Maintenance {
    pub(crate) confine_spec_update_rollout: bool,
    pub(crate) time_window: Deferred<TimeWindow>,
    pub(crate) auto_update: Deferred<AutoUpdate>,
    pub(crate) auto_rotation: Deferred<AutoRotation>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct TimeWindow {
    pub(crate) begin: String,
    pub(crate) end: String,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct AutoUpdate {
    #[serde(default)]
    pub(crate) kubernetes_version: bool,
    pub(crate) machine_image_version: Option<bool>,
}

/// Of a Shoot that has no `autoUpdate` at all.
impl Default for AutoUpdate {
    fn default() -> Self {
        Self { kubernetes_version: true, machine_image_version: None }
    }
}

impl AutoUpdate {
    pub(crate) fn has_images(self) -> bool {
        self.machine_image_version != Some(false)
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct AutoRotation {
    pub(crate) credentials: Periods,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Periods {
    pub(crate) observability: Option<Period>,
    pub(crate) ssh_keypair: Option<Period>,
    pub(crate) etcd_encryption_key: Option<Period>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Period {
    pub(crate) rotation_period: Option<Duration>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ShootStatus {
    #[serde(rename = "technicalID")]
    pub(crate) technical_id: String,
    pub(crate) hibernated: bool,
    pub(crate) last_operation: LastShootOperation,
    pub(crate) credentials: Option<Credentials>,
    pub(crate) in_place_updates: Deferred<InPlaceProgress>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct InPlaceProgress {
    pub(crate) pending_worker_updates: PendingUpdates,
}

/// The pools whose nodes have not all taken the last change.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct PendingUpdates {
    auto_in_place_update: BTreeSet<String>,
    manual_in_place_update: BTreeSet<String>,
}

impl PendingUpdates {
    pub(crate) fn is_empty(&self) -> bool {
        self.auto_in_place_update.is_empty() && self.manual_in_place_update.is_empty()
    }

    pub(crate) fn has(&self, pool: &str) -> bool {
        self.auto_in_place_update.contains(pool) || self.manual_in_place_update.contains(pool)
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct LastShootOperation {
    pub(crate) r#type: String,
    pub(crate) state: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Credentials {
    pub(crate) rotation: Rotations,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Rotations {
    pub(crate) certificate_authorities: Rotation,
    pub(crate) service_account_key: Rotation,
    pub(crate) etcd_encryption_key: Deferred<Rotation>,
    pub(crate) observability: Deferred<Rotation>,
    pub(crate) ssh_keypair: Deferred<Rotation>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Rotation {
    pub(crate) phase: String,
    pub(crate) last_initiation_time: Option<Time>,
    pub(crate) last_completion_time: Deferred<Time>,
    pub(crate) pending_workers_rollouts: ByName<PendingRollout>,
}

impl Rotation {
    pub(crate) fn is_idle(&self) -> bool {
        matches!(&*self.phase, "" | "Completed")
    }

    pub(crate) fn waits_for_workers(&self) -> bool {
        self.phase == "WaitingForWorkersRollout"
    }

    /// The start of the last rotation that the pool has taken part in.
    pub(crate) fn as_seen_by(&self, pool: &str) -> Option<Time> {
        let pending = self.pending_workers_rollouts.named(pool).first();
        pending.map_or(self.last_initiation_time, |pending| pending.last_initiation_time)
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct PendingRollout {
    pub(crate) name: String,
    pub(crate) last_initiation_time: Option<Time>,
}
named_by!(PendingRollout, name);

/// One entry of `spec.provider.workers`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ShootWorker {
    pub(crate) name: String,
    pub(crate) machine: ShootMachine,
    pub(crate) kubernetes: WorkerKubernetes,
    pub(crate) cri: Option<Runtime>,
    pub(crate) volume: Option<Volume>,
    pub(crate) data_volumes: Vec<Volume>,
    pub(crate) provider_config: Option<Json>,
    pub(crate) zones: Vec<String>,
    pub(crate) minimum: i32,
    pub(crate) maximum: i32,
    pub(crate) max_surge: Option<IntOrPercent>,
    pub(crate) max_unavailable: Option<IntOrPercent>,
    pub(crate) update_strategy: Updates,
    pub(crate) priority: Option<i32>,
    pub(crate) system_components: Option<Hosting>,
    pub(crate) taints: Deferred<Vec<Taint>>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct ShootMachine {
    pub(crate) r#type: String,
    pub(crate) image: Option<Image>,
    pub(crate) architecture: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct WorkerKubernetes {
    pub(crate) version: Option<String>,
    pub(crate) kubelet: Option<Kubelet>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Runtime {
    pub(crate) name: String,
    pub(crate) container_runtimes: Deferred<Vec<ContainerRuntime>>,
}

pub(crate) const DEFAULT_RUNTIME: &str = "containerd";

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub(crate) struct ContainerRuntime {
    pub(crate) r#type: String,
}

/// Whether a pool runs the cluster's system components.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Hosting {
    pub(crate) allow: bool,
}

impl ShootWorker {
    pub(crate) fn runtime(&self) -> Option<&str> {
        self.cri.as_ref().map(|runtime| runtime.name.as_str())
    }

    /// As people name it, whatever its position.
    pub(crate) fn path(&self) -> String {
        format!("spec.provider.workers[{}]", self.name)
    }

    /// A manual update has no surge and no unavailability.
    fn apply_defaults(&mut self) {
        let runtime = self.cri.get_or_insert_default();
        if runtime.name.is_empty() {
            runtime.name = DEFAULT_RUNTIME.into();
        }
        self.system_components.get_or_insert(Hosting { allow: true });
        if !self.update_strategy.is_manual() {
            let is_in_place = self.update_strategy.is_in_place();
            self.max_surge.get_or_insert(IntOrPercent::Int((!is_in_place).into()));
            self.max_unavailable.get_or_insert(IntOrPercent::Int(is_in_place.into()));
        }
    }
}

impl Shoot {
    /// What Gardener's API server fills in from nothing but the Shoot.
    pub(crate) fn apply_defaults(&mut self) {
        self.spec.kubernetes.kube_proxy.enabled.get_or_insert(true);
        self.spec.provider.workers.iter_mut().for_each(ShootWorker::apply_defaults);
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.status.last_operation.state == "Failed"
    }

    /// A manifest has none, and neither has a Shoot that gardenlet has not taken up yet.
    pub(crate) fn has_last_operation(&self) -> bool {
        !(self.status.last_operation.r#type.is_empty() && self.status.last_operation.state.is_empty())
    }

    /// The Kubernetes version of a worker's nodes.
    pub(crate) fn version_of<'a>(&'a self, worker: &'a ShootWorker) -> &'a str {
        worker.kubernetes.version.as_ref().unwrap_or(&self.spec.kubernetes.version)
    }

    pub(crate) fn is_hibernating(&self) -> bool {
        self.spec.hibernation.enabled
    }

    pub(crate) fn has_node_local_dns(&self) -> bool {
        self.spec.system_components.node_local_dns.as_ref().is_some_and(|dns| dns.enabled)
    }

    pub(crate) fn uses_ipvs(&self) -> bool {
        let proxy = &self.spec.kubernetes.kube_proxy;
        proxy.enabled == Some(true) && proxy.mode == "IPVS"
    }

    /// The pool that gardenlet writes for one of the workers, but for its key. A worker's own kubelet hides the
    /// Shoot's whole.
    pub(crate) fn pool_of(&self, worker: &ShootWorker) -> Pool {
        let (own, shared) = (&worker.kubernetes, &self.spec.kubernetes);
        Pool {
            name: worker.name.clone(),
            machine_type: worker.machine.r#type.clone(),
            machine_image: worker.machine.image.clone().unwrap_or_default(),
            kubernetes_version: Some(self.version_of(worker).into()),
            kubelet_config: own.kubelet.as_ref().or(shared.kubelet.as_ref()).cloned(),
            volume: worker.volume.clone(),
            data_volumes: worker.data_volumes.clone(),
            provider_config: worker.provider_config.clone(),
            zones: worker.zones.clone(),
            minimum: worker.minimum,
            maximum: worker.maximum,
            max_surge: worker.max_surge.clone().unwrap_or_default(),
            max_unavailable: worker.max_unavailable.clone().unwrap_or_default(),
            update_strategy: worker.update_strategy,
            priority: worker.priority,
            taints: worker.taints.clone(),
            ..Pool::default()
        }
    }
}
