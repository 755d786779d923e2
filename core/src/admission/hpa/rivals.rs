//! The rules on two autoscalers that would scale the same pods. Kubernetes then stops both.

use std::collections::BTreeSet;
use std::fmt;

use serde::Deserialize;

use super::{Hpa, Workload};
use crate::Result;
use crate::admission::catalogue::Rule;
use crate::admission::context::Context;
use crate::admission::fault::{Faults, listed};
use crate::admission::gathered;
use crate::admission::kinds::Reviewed;
use crate::admission::views::view;
use crate::hpa::controllers::autoscaler::SCALED_OBJECT;
use crate::hpa::kubernetes::autoscaler::ObjectRef;
use crate::kube::{Json, Kind, ObjectMeta, quoted};

const TARGET: &str = "spec.scaleTargetRef.name";

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct ScaledObject {
    metadata: ObjectMeta,
    spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    scale_target_ref: ObjectRef,
    advanced: Advanced,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Advanced {
    horizontal_pod_autoscaler_config: OwnHpa,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct OwnHpa {
    name: String,
}

impl Reviewed for ScaledObject {
    fn read(json: &Json) -> Result<Self> {
        view(json)
    }

    fn check(&self, context: &Context<'_>, faults: &mut Faults) {
        Scaler::of_keda(self).check(context, faults);
    }
}

/// Keeps a target that could be no workload, such as a Secret, from being asked of a host.
pub(super) fn is_scalable(target: &ObjectRef) -> bool {
    !target.kind.is_empty() && (!target.kind().group().is_empty() || target.kind == "ReplicationController")
}

/// An autoscaler of either kind.
pub(super) struct Scaler<'a> {
    metadata: &'a ObjectMeta,
    target: ObjectRef,
    role: Role<'a>,
}

enum Role<'a> {
    Hpa { scaled_objects: BTreeSet<&'a str> },
    Keda { adopts: Option<&'a str> },
}

impl<'a> Scaler<'a> {
    pub(super) fn of_hpa(Hpa { metadata, spec }: &'a Hpa) -> Self {
        let owners = metadata.owner_references.iter().filter(|owner| owner.kind == SCALED_OBJECT.name);
        let role = Role::Hpa { scaled_objects: gathered(owners.map(|owner| owner.name.as_str())) };
        Self { metadata, target: spec.scale_target_ref.clone(), role }
    }

    fn of_keda(ScaledObject { metadata, spec }: &'a ScaledObject) -> Self {
        let or = |written: &str, default: &str| if written.is_empty() { default } else { written }.to_owned();
        let ObjectRef { api_version, kind, name } = &spec.scale_target_ref;
        let target = ObjectRef {
            api_version: or(api_version, Kind::DEPLOYMENT.api_version),
            kind: or(kind, Kind::DEPLOYMENT.name),
            name: name.clone(),
        };
        let transfers = metadata.annotation("scaledobject.keda.sh/transfer-hpa-ownership") == Some("true");
        let adopts = transfers.then_some(spec.advanced.horizontal_pod_autoscaler_config.name.as_str());
        Self { metadata, target, role: Role::Keda { adopts } }
    }

    /// Whether the two are one autoscaler to KEDA.
    fn works_with(&self, other: &Self) -> bool {
        match (&self.role, &other.role) {
            (Role::Keda { .. }, Role::Keda { .. }) => false,
            (Role::Hpa { .. }, Role::Keda { .. }) => other.works_with(self),
            (Role::Hpa { scaled_objects: ours }, Role::Hpa { scaled_objects: theirs }) => !ours.is_disjoint(theirs),
            (Role::Keda { adopts }, Role::Hpa { scaled_objects }) => {
                scaled_objects.contains(self.metadata.name.as_str())
                    || *adopts == Some(&other.metadata.name)
                    || other.metadata.annotation("validations.keda.sh/hpa-ownership") == Some("false")
            }
        }
    }

    fn has_target(&self, target: &ObjectRef) -> bool {
        self.target.name == target.name && self.target.kind().is(&target.api_version, &target.kind)
    }

    pub(super) fn check(&self, context: &Context<'_>, faults: &mut Faults) {
        if !context.runs(Rule::SecondAutoscaler) && !context.runs(Rule::PodsShared) {
            return;
        }
        let hpas = context.list(Kind::HPA, Some(context.namespace()));
        let scaled_objects = context.list(SCALED_OBJECT, Some(context.namespace()));
        let others = hpas.iter().map(Scaler::of_hpa).chain(scaled_objects.iter().map(Scaler::of_keda));
        let rivals = others.filter(|other| !other.metadata.is_deleting() && !self.works_with(other));
        let (direct, elsewhere): (Vec<_>, Vec<_>) = rivals.partition(|rival| rival.has_target(&self.target));
        if !direct.is_empty() {
            let (name, rivals) = (quoted(&self.target.name), listed(direct.iter().map(Scaler::to_string)));
            let message =
                format!("{name} is already scaled by {rivals}, and two autoscalers on one workload both stop");
            faults.add(Rule::SecondAutoscaler, TARGET, message, format!("edit {rivals} instead, or delete that first"));
        }
        if !elsewhere.is_empty() && context.runs(Rule::PodsShared) {
            self.check_pods(&elsewhere, context, faults);
        }
    }

    fn check_pods(&self, rivals: &[Scaler<'_>], context: &Context<'_>, faults: &mut Faults) {
        let workload = |it: &ObjectRef| is_scalable(it).then(|| context.read_among::<Workload>(it.kind(), &it.name))?;
        let Some(ours) = workload(&self.target) else {
            return;
        };
        let sharing =
            rivals.iter().filter(|rival| workload(&rival.target).is_some_and(|it| it.shares_pods_with(&ours)));
        let sharing = listed(sharing.map(|rival| format!("{} (scaled by {rival})", quoted(&rival.target.name))));
        if !sharing.is_empty() {
            let name = quoted(&self.target.name);
            let message = format!(
                "the selectors of {name} and {sharing} overlap, and two autoscalers on the same pods both stop"
            );
            faults.add(Rule::PodsShared, TARGET, message, "give each workload a selector that only its own pods match");
        }
    }
}

impl fmt::Display for Scaler<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if matches!(self.role, Role::Hpa { .. }) { Kind::HPA } else { SCALED_OBJECT };
        write!(f, "{} {}", kind.name, quoted(&self.metadata.name))
    }
}
