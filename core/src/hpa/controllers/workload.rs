//! Deployments and Argo Rollouts, and their pods.

use crate::engine::{Flow, Stop, Store, View};
use crate::hpa::Settings;
use crate::kube::objects::{CPU, ObjectRef, Pod, Workload};
use crate::kube::{Kind, Labels, ObjectMeta, OwnerReference, quoted};
use crate::plan::Target;
use crate::{Error, Result};

pub(crate) const ROLLOUT: Kind<'static> = Kind::namespaced("argoproj.io/v1alpha1", "Rollout");

pub(crate) const MAX_PODS: &str = "ottoscalr.io/max-pods";
pub(crate) const OPT_IN: &str = "ottoscalr.io/enable-hpa-enforcement";
pub(crate) const OPT_OUT: &str = "ottoscalr.io/skip-hpa-enforcement";

/// The maximum that a workload's annotation states, unless it is no whole number.
pub(crate) fn max_pods(workload: &ObjectMeta) -> Option<i64> {
    workload.annotation(MAX_PODS)?.parse().ok()
}

impl Settings {
    pub(super) fn workload_kinds(&self) -> impl Iterator<Item = Kind<'static>> + use<> {
        [Kind::DEPLOYMENT].into_iter().chain(self.argo_rollouts.then_some(ROLLOUT))
    }

    /// The kind that a recommendation's workload is of. Its `apiVersion` plays no part.
    pub(super) fn kind_of(&self, workload: &ObjectRef) -> Flow<Kind<'static>> {
        self.workload_kinds().find(|kind| kind.name == workload.kind).ok_or_else(|| {
            let known = if self.argo_rollouts { "Deployment or Rollout" } else { "Deployment (argoRollouts is off)" };
            Stop::fail(
                "UnknownWorkloadKind",
                format!("spec.workload.kind must be {known}, got {}", quoted(&workload.kind)),
            )
        })
    }
}

impl ObjectRef {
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
}

impl View<Workload> {
    pub(super) fn to_ref(&self) -> ObjectRef {
        let reference = self.object().reference();
        ObjectRef { api_version: reference.api_version.clone(), kind: reference.kind.clone(), name: self.name().into() }
    }

    pub(super) fn template_labels(&self) -> Result<Labels> {
        self.pod_labels().map_err(|error| self.object().locate_error(error))
    }

    pub(super) fn as_owner(&self) -> Result<OwnerReference> {
        let reference = self.object().reference();
        let kind = Kind::namespaced(&reference.api_version, &reference.kind);
        Ok(OwnerReference::controlled_by(kind, &self.object().metadata()?))
    }

    /// The CPU limit, in cores, of the first pod that has all labels of the template.
    pub(super) fn pod_cpu(&self, world: &Store) -> Result<f64> {
        let (wanted, workload) = (self.template_labels()?, self.object().reference());
        if wanted.is_empty() {
            return Err(Error::invalid(format!("{workload} has no template labels to find its pods by")));
        }
        for pod in world.objects(Kind::POD, Some(self.namespace())) {
            let labels = pod.metadata()?.labels;
            if wanted.iter().all(|(key, value)| labels.get(key) == Some(value)) {
                let Pod { spec, .. } = pod.decode()?;
                spec.check(&[CPU]).map_err(|error| pod.locate_error(error.at("spec")))?;
                return Ok(
                    spec.containers.iter().filter_map(|it| it.resources.limit(CPU)).sum::<i128>() as f64 / 1000.0
                );
            }
        }
        Err(Error::invalid(format!("{workload} has no pod to take the CPU limit from")))
    }
}
