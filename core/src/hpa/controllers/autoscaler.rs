//! What the controllers read of HorizontalPodAutoscalers and ScaledObjects.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::engine::{Object, Store};
use crate::hpa::AutoscalerApi;
use crate::kube::objects::{Hpa, ObjectRef, hpa_versions};
use crate::kube::{Json, Kind, ObjectMeta};

const HPA_V1: Kind<'static> = Kind::namespaced(hpa_versions::V1, "HorizontalPodAutoscaler");
pub(crate) const SCALED_OBJECT: Kind<'static> = Kind::namespaced("keda.sh/v1alpha1", "ScaledObject");

/// The label, and its value, by which Ottoscalr knows its own autoscalers.
pub(in crate::hpa) const CREATED_BY: &str = "created-by";
pub(in crate::hpa) const OTTOSCALR: &str = "ottoscalr";

impl AutoscalerApi {
    pub(super) fn kind(self) -> Kind<'static> {
        match self {
            Self::HpaV1 => HPA_V1,
            Self::HpaV2 => Kind::HPA,
            Self::Keda => SCALED_OBJECT,
        }
    }

    /// What the reasons of conditions and events call it.
    pub(super) fn noun(self) -> &'static str {
        if self == Self::Keda { "ScaledObject" } else { "HPA" }
    }

    /// The autoscalers that point at this name, whatever the kind, in name order.
    pub(super) fn of_workload(self, world: &Store, namespace: &str, name: &str) -> Result<Vec<Autoscaler>> {
        let found = world.objects_by(self.kind(), Some(namespace), &["spec", "scaleTargetRef", "name"], name);
        found.iter().map(Autoscaler::read).collect()
    }
}

/// KEDA's autoscaler.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct ScaledObject {
    pub(crate) metadata: ObjectMeta,
    pub(crate) spec: ScaledObjectSpec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ScaledObjectSpec {
    pub(crate) scale_target_ref: ObjectRef,
    max_replica_count: i32,
    pub(crate) advanced: Advanced,
}

impl ScaledObjectSpec {
    /// With KEDA's defaults.
    pub(crate) fn target(&self) -> ObjectRef {
        let or = |written: &str, default: &str| if written.is_empty() { default } else { written }.to_owned();
        let ObjectRef { api_version, kind, name } = &self.scale_target_ref;
        ObjectRef {
            api_version: or(api_version, Kind::DEPLOYMENT.api_version),
            kind: or(kind, Kind::DEPLOYMENT.name),
            name: name.clone(),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Advanced {
    pub(crate) horizontal_pod_autoscaler_config: OwnHpa,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct OwnHpa {
    pub(crate) name: String,
}

/// What Ottoscalr reads of an autoscaler of any of the three APIs.
pub(super) struct Autoscaler {
    pub(super) object: Object,
    metadata: ObjectMeta,
    /// The name of its target.
    pub(super) workload: String,
    pub(super) max: Option<i32>,
}

impl Autoscaler {
    pub(super) fn read(object: &Object) -> Result<Self> {
        let (target, max) = if object.is(SCALED_OBJECT) {
            let ScaledObject { spec, .. } = object.decode()?;
            (spec.scale_target_ref, spec.max_replica_count)
        } else {
            let Hpa { spec, .. } = object.decode()?;
            (spec.scale_target_ref, spec.max_replicas)
        };
        let (metadata, max) = (object.metadata()?, Some(max).filter(|max| *max != 0));
        Ok(Self { object: object.clone(), metadata, workload: target.name, max })
    }

    pub(super) fn is_deleting(&self) -> bool {
        self.metadata.is_deleting()
    }

    pub(super) fn is_ours(&self) -> bool {
        self.metadata.label(CREATED_BY) == Some(OTTOSCALR)
    }

    /// One that another tool has labelled is neither ours nor a user's.
    pub(super) fn is_users(&self) -> bool {
        self.metadata.label(CREATED_BY).is_none()
    }
}

/// An autoscaler whose spec is written whole.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Manifest {
    pub(super) metadata: ObjectMeta,
    pub(super) spec: Option<Json>,
}
