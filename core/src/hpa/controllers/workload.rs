//! Deployments and Argo Rollouts, and their pods.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::recommendation::WorkloadRef;
use crate::engine::{Flow, Stop, Store, View};
use crate::hpa::Settings;
use crate::kube::{Kind, Labels, Metadata, ObjectMeta, OwnerReference, Quantity, quoted};
use crate::plan::Target;
use crate::{Error, Result};

pub(crate) const ROLLOUT: Kind<'static> = Kind::namespaced("argoproj.io/v1alpha1", "Rollout");

pub(crate) const MAX_PODS: &str = "ottoscalr.io/max-pods";
pub(crate) const OPT_IN: &str = "ottoscalr.io/enable-hpa-enforcement";
pub(crate) const OPT_OUT: &str = "ottoscalr.io/skip-hpa-enforcement";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Workload {
    pub(super) metadata: ObjectMeta,
    pub(super) spec: WorkloadSpec,
}

#[skip_serializing_none]
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct WorkloadSpec {
    pub(super) replicas: Option<i64>,
    template: Metadata,
}

/// The maximum that a workload's annotation states, unless it is no whole number.
pub(crate) fn max_pods(workload: &ObjectMeta) -> Option<i64> {
    workload.annotation(MAX_PODS)?.parse().ok()
}

impl Settings {
    pub(super) fn workload_kinds(&self) -> impl Iterator<Item = Kind<'static>> + use<> {
        [Kind::DEPLOYMENT].into_iter().chain(self.argo_rollouts.then_some(ROLLOUT))
    }

    /// The kind that a recommendation's workload is of. Its `apiVersion` plays no part.
    pub(super) fn kind_of(&self, workload: &WorkloadRef) -> Flow<Kind<'static>> {
        self.workload_kinds().find(|kind| kind.name == workload.kind).ok_or_else(|| {
            let known = if self.argo_rollouts { "Deployment or Rollout" } else { "Deployment (argoRollouts is off)" };
            Stop::fail(
                "UnknownWorkloadKind",
                format!("spec.workload.kind must be {known}, got {}", quoted(&workload.kind)),
            )
        })
    }
}

impl WorkloadRef {
    pub(super) fn absence(&self) -> String {
        format!("there is no {} {}", self.kind, quoted(&self.name))
    }
}

impl Workload {
    /// A Deployment goes before a Rollout of the same name. Without either there is nothing to do.
    pub(super) fn targeted(world: &Store, target: &Target, settings: &Settings) -> Flow<View<Self>> {
        let mut found = settings.workload_kinds().map(|kind| world.get_as(kind, &target.namespace, &target.name));
        Ok(found.find_map(Result::transpose).ok_or(Stop::Done)??)
    }

    pub(super) fn pod_labels(&self) -> &Labels {
        &self.spec.template.metadata.labels
    }
}

impl View<Workload> {
    pub(super) fn to_ref(&self) -> WorkloadRef {
        let reference = self.object().reference();
        WorkloadRef {
            api_version: reference.api_version.clone(),
            kind: reference.kind.clone(),
            name: self.name().into(),
        }
    }

    pub(super) fn as_owner(&self) -> OwnerReference {
        let reference = self.object().reference();
        OwnerReference::controlled_by(Kind::namespaced(&reference.api_version, &reference.kind), &self.metadata)
    }

    /// The CPU limit, in cores, of the first pod that has all labels of the template.
    pub(super) fn pod_cpu(&self, world: &Store) -> Result<f64> {
        let (wanted, workload) = (self.pod_labels(), self.object().reference());
        if wanted.is_empty() {
            return Err(Error::invalid(format!("{workload} has no template labels to find its pods by")));
        }
        for pod in world.objects(Kind::POD, Some(self.namespace())) {
            let labels = pod.metadata()?.labels;
            if wanted.iter().all(|(key, value)| labels.get(key) == Some(value)) {
                let limits = pod.decode::<Pod>()?.spec.containers.into_iter().filter_map(|it| it.resources.limits.cpu);
                return Ok(limits.map(|cpu| cpu.milli()).fold(0, i64::saturating_add) as f64 / 1000.0);
            }
        }
        Err(Error::invalid(format!("{workload} has no pod to take the CPU limit from")))
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Pod {
    spec: PodSpec,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PodSpec {
    containers: Vec<Container>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Container {
    resources: Resources,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Resources {
    limits: Limits,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Limits {
    cpu: Option<Quantity>,
}
