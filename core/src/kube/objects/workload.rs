//! Deployments, StatefulSets, and the custom resources that are shaped like them.

use std::cell::OnceCell;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::PodSpec;
use crate::Result;
use crate::kube::error::At;
use crate::kube::json::Deferred;
use crate::kube::{Json, Kind, LabelSelector, Labels, ObjectMeta};

/// Only `spec.replicas` can be written.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Workload {
    #[serde(skip_serializing)]
    kind: Deferred<String>,
    /// For the kinds whose selector is only labels.
    #[serde(skip)]
    by_labels: OnceCell<Option<LabelSelector>>,
    #[serde(skip_serializing)]
    metadata: Deferred<ObjectMeta>,
    pub(crate) spec: WorkloadSpec,
    #[serde(skip_serializing)]
    status: Deferred<WorkloadStatus>,
}

#[skip_serializing_none]
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct WorkloadSpec {
    pub(crate) replicas: Option<i32>,
    /// Some kinds keep something other than a label selector here.
    #[serde(skip_serializing)]
    selector: Deferred<LabelSelector>,
    #[serde(skip_serializing)]
    template: Deferred<PodTemplate>,
    #[serde(skip_serializing)]
    workload_ref: Deferred<ObjectRef>,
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
    /// Whether it comes from an API server, which fills in `spec.replicas`, and not from a manifest.
    pub(crate) fn is_served(json: &Json) -> bool {
        let metadata = json.raw().get("metadata");
        ["uid", "resourceVersion", "creationTimestamp"]
            .iter()
            .any(|field| metadata.and_then(|it| it.get(field)).is_some())
    }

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
        let selector = match self.kind.valid().map(String::as_str) {
            Some("DeploymentConfig" | "ReplicationController") => {
                self.by_labels.get_or_init(|| self.by_labels()).as_ref()
            }
            _ => self.spec.selector.valid(),
        };
        selector.filter(|selector| !selector.is_empty() && selector.checked().is_ok())
    }

    /// Without any, an API server takes the template's.
    fn by_labels(&self) -> Option<LabelSelector> {
        let written = self.spec.selector.get_as::<Labels>().ok()?.filter(|labels| !labels.is_empty());
        Some(LabelSelector { match_labels: written.or_else(|| self.pod_labels().ok())?, ..LabelSelector::default() })
    }

    /// The workload from which a Rollout takes its template, and its selector if it has none.
    pub(crate) fn lender(&self) -> Result<Option<ObjectRef>> {
        self.spec.workload_ref.get().at("spec.workloadRef")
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
