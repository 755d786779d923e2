//! An autoscaler of Kubernetes or of KEDA, as far as it can get in another's way.

use std::collections::BTreeSet;
use std::fmt;

use crate::admission::gathered;
use crate::hpa::controllers::autoscaler::{SCALED_OBJECT, ScaledObject};
use crate::kube::objects::{Hpa, ObjectRef};
use crate::kube::{Kind, ObjectMeta, quoted};

/// Keeps a target that could be no workload, such as a Secret, from being asked of a host.
pub(super) fn is_scalable(target: &ObjectRef) -> bool {
    !target.kind.is_empty() && (!target.kind().group().is_empty() || target.kind == "ReplicationController")
}

pub(super) struct Scaler {
    pub(super) target: ObjectRef,
    name: String,
    pub(super) is_deleting: bool,
    role: Role,
}

enum Role {
    Hpa { scaled_objects: BTreeSet<String>, is_hidden_from_keda: bool },
    Keda { adopts: Option<String> },
}

impl Scaler {
    pub(super) fn of_hpa(Hpa { metadata, spec, .. }: &Hpa) -> Self {
        let metadata = &metadata.valid().cloned().unwrap_or_default();
        let owners = metadata.owner_references.iter().filter(|owner| owner.kind == SCALED_OBJECT.name);
        let role = Role::Hpa {
            scaled_objects: gathered(owners.map(|owner| owner.name.clone())),
            is_hidden_from_keda: metadata.annotation("validations.keda.sh/hpa-ownership") == Some("false"),
        };
        Self::new(metadata, spec.scale_target_ref.clone(), role)
    }

    pub(super) fn of_keda(ScaledObject { metadata, spec }: &ScaledObject) -> Self {
        let transfers = metadata.annotation("scaledobject.keda.sh/transfer-hpa-ownership") == Some("true");
        let adopts = transfers.then(|| spec.advanced.horizontal_pod_autoscaler_config.name.clone());
        Self::new(metadata, spec.target(), Role::Keda { adopts })
    }

    fn new(metadata: &ObjectMeta, target: ObjectRef, role: Role) -> Self {
        Self { target, name: metadata.name.clone(), is_deleting: metadata.is_deleting(), role }
    }

    /// Whether it is another autoscaler than `ours`, and will stay.
    pub(super) fn is_rival_of(&self, ours: &Self) -> bool {
        let is_namesake = self.name == ours.name && self.kind() == ours.kind();
        !is_namesake && !self.is_deleting && !self.works_with(ours)
    }

    /// Whether the two are one autoscaler to KEDA.
    fn works_with(&self, other: &Self) -> bool {
        match (&self.role, &other.role) {
            (Role::Keda { .. }, Role::Keda { .. }) => false,
            (Role::Hpa { .. }, Role::Keda { .. }) => other.works_with(self),
            (Role::Hpa { scaled_objects: ours, .. }, Role::Hpa { scaled_objects: theirs, .. }) => {
                !ours.is_disjoint(theirs)
            }
            (Role::Keda { adopts }, Role::Hpa { scaled_objects, is_hidden_from_keda }) => {
                scaled_objects.contains(&self.name) || adopts.as_ref() == Some(&other.name) || *is_hidden_from_keda
            }
        }
    }

    fn kind(&self) -> &'static str {
        if matches!(self.role, Role::Hpa { .. }) { Kind::HPA.name } else { SCALED_OBJECT.name }
    }
}

impl fmt::Display for Scaler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind(), quoted(&self.name))
    }
}
