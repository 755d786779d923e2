//! The Worker, read in two ways: for what it wants, and for how far its controller has come.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{OPERATION, Pool, kinds};
use crate::engine::Resource;
use crate::kube::json::Deferred;
use crate::kube::{Json, Kind, Labels, ObjectMeta, Time};
use crate::worker::provider::{Infrastructure, ProviderStatus};
use crate::{Error, Result};

/// What a Worker's machine deployments are worked out from.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Blueprint {
    pub(crate) spec: BlueprintSpec,
    pub(crate) status: BlueprintStatus,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct BlueprintSpec {
    pub(crate) r#type: String,
    pub(crate) region: String,
    pub(crate) pools: Vec<Pool>,
    pub(crate) infrastructure_provider_status: Deferred<Infrastructure>,
}

impl Blueprint {
    /// No API server stores a Worker without these, so it is cut short, and its pools may be missing too.
    pub(crate) fn require_whole(&self) -> Result<()> {
        let fields = [("spec.type", &self.spec.r#type), ("spec.region", &self.spec.region)];
        fields.into_iter().find(|(_, value)| value.is_empty()).map_or(Ok(()), |(field, _)| Err(Error::partial(field)))
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct BlueprintStatus {
    pub(crate) provider_status: Deferred<ProviderStatus>,
}

/// What the life cycle reads and writes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Worker {
    pub(crate) metadata: ObjectMeta,
    #[serde(skip_serializing)]
    pub(crate) spec: WorkerSpec,
    pub(crate) status: WorkerStatus,
}

impl Resource for Worker {
    const KIND: Kind<'static> = kinds::WORKER;
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct WorkerSpec {
    pub(crate) r#type: String,
    pub(crate) class: Option<String>,
    pub(crate) secret_ref: SecretReference,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct SecretReference {
    pub(crate) namespace: String,
    pub(crate) name: String,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct WorkerStatus {
    pub(crate) observed_generation: Option<i64>,
    pub(crate) last_operation: Option<LastOperation>,
    pub(crate) last_error: Option<LastError>,
    pub(crate) machine_deployments: Option<Vec<DeploymentBounds>>,
    pub(crate) machine_deployments_last_update_time: Option<Time>,
    pub(crate) in_place_updates: Option<InPlaceUpdates>,
    pub(crate) state: Option<Json>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct LastOperation {
    pub(crate) r#type: String,
    pub(crate) state: String,
    pub(crate) progress: Option<i32>,
    pub(crate) description: String,
    pub(crate) last_update_time: Option<Time>,
}

impl LastOperation {
    pub(crate) fn has_succeeded(&self) -> bool {
        self.state == "Succeeded"
    }
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct LastError {
    pub(crate) description: String,
    pub(crate) last_update_time: Option<Time>,
    pub(crate) codes: Option<Vec<String>>,
    #[serde(rename = "taskID")]
    pub(crate) task_id: Option<String>,
}

/// What the cluster autoscaler is configured from.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct DeploymentBounds {
    pub(crate) name: String,
    pub(crate) minimum: Option<i32>,
    pub(crate) maximum: Option<i32>,
    pub(crate) priority: Option<i32>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct InPlaceUpdates {
    #[serde(skip_serializing_if = "Labels::is_empty")]
    pub(crate) worker_pool_to_hash_map: Labels,
}

/// What a Worker's controller is at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Operation {
    Create,
    Reconcile,
    Delete,
    Migrate,
    Restore,
}

impl Operation {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Create => "Create",
            Self::Reconcile => "Reconcile",
            Self::Delete => "Delete",
            Self::Migrate => "Migrate",
            Self::Restore => "Restore",
        }
    }
}

impl Worker {
    pub(crate) fn has_work_pending(&self) -> bool {
        self.requested().is_some()
            || self.metadata.is_deleting()
            || self.status.observed_generation < self.metadata.generation
            || !self.status.last_operation.as_ref().is_some_and(LastOperation::has_succeeded)
    }

    pub(crate) fn requested(&self) -> Option<&str> {
        self.metadata.annotation(OPERATION)
    }

    /// The operation that is due: one that is asked for, else one that has not finished.
    pub(crate) fn operation(&self) -> Operation {
        use Operation::{Create, Delete, Migrate, Reconcile, Restore};
        match (self.requested(), &self.status.last_operation) {
            (Some("migrate"), _) => Migrate,
            _ if self.metadata.is_deleting() => Delete,
            (Some("restore"), _) => Restore,
            (_, None) => Create,
            (_, Some(last)) => [Create, Migrate, Restore]
                .into_iter()
                .find(|operation| operation.name() == last.r#type && !last.has_succeeded())
                .unwrap_or(Reconcile),
        }
    }

    /// Whether another seed has taken over.
    pub(crate) fn is_migrated(&self) -> bool {
        let last = self.status.last_operation.as_ref();
        last.is_some_and(|last| last.r#type == Operation::Migrate.name() && last.has_succeeded())
    }
}
