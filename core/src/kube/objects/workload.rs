//! Deployments, StatefulSets, and the custom resources that are shaped like them.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::PodSpec;
use crate::Result;
use crate::kube::error::At;
use crate::kube::json::Deferred;
use crate::kube::{Kind, LabelSelector, Labels, ObjectMeta};

/// Only `spec.replicas` can be written.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Workload {
    #[serde(skip_serializing)]
    metadata: Deferred<ObjectMeta>,
    pub(crate) spec: WorkloadSpec,
    #[serde(skip_serializing)]
    status: Deferred<WorkloadStatus>,
}

#[skip_serializing_none]
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct WorkloadSpec {
    pub(crate) replicas: Option<i32>,
    /// Some kinds keep something other than a label selector here.
    #[serde(skip_serializing)]
    selector: Deferred<LabelSelector>,
    /// A Rollout may borrow another workload's.
    #[serde(skip_serializing)]
    template: Deferred<PodTemplate>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct PodTemplate {
    metadata: Deferred<PodMeta>,
    spec: Deferred<PodSpec>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct PodMeta {
    labels: Labels,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct WorkloadStatus {
    pub(crate) replicas: i32,
    pub(crate) ready_replicas: i32,
    pub(crate) updated_replicas: i32,
}

impl Workload {
    pub(crate) fn metadata(&self) -> Result<ObjectMeta> {
        self.metadata.or_default().at("metadata")
    }

    pub(crate) fn status(&self) -> Result<WorkloadStatus> {
        self.status.or_default().at("status")
    }

    /// With an API server's default.
    pub(crate) fn replicas(&self) -> i32 {
        self.spec.replicas.unwrap_or(1)
    }

    /// `None` unless it is a valid selector that asks for something.
    pub(crate) fn selector(&self) -> Option<&LabelSelector> {
        self.spec.selector.valid().filter(|selector| !selector.is_empty() && selector.checked().is_ok())
    }

    pub(crate) fn pod_labels(&self) -> Result<Labels> {
        let metadata = self.template()?.map(|template| template.metadata.or_default()).transpose();
        Ok(metadata.at("spec.template.metadata")?.unwrap_or_default().labels)
    }

    /// `None` if there is no template.
    pub(crate) fn pod(&self) -> Result<Option<PodSpec>> {
        self.template()?.map(|template| template.spec.or_default()).transpose().at("spec.template.spec")
    }

    fn template(&self) -> Result<Option<&PodTemplate>> {
        self.spec.template.read().at("spec.template")
    }
}

/// Names an object of the same namespace, such as an autoscaler's target.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ObjectRef {
    pub(crate) api_version: String,
    pub(crate) kind: String,
    pub(crate) name: String,
}

impl ObjectRef {
    pub(crate) fn kind(&self) -> Kind<'_> {
        Kind::namespaced(&self.api_version, &self.kind)
    }
}
