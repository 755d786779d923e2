//! Others that write the replicas of an autoscaler's target.

use serde::Deserialize;

use super::{Scaled, inactive, scaling};
use crate::Result;
use crate::engine::{Inquiry, Object};
use crate::hpa::controllers::autoscaler::SCALED_OBJECT;
use crate::kube::{Json, Kind, LAST_APPLIED, ObjectMeta, Time, listed, quoted};
use crate::plan::ObjectState::Impaired;
use crate::plan::{Diagnosis, Evidence};

/// The field manager under which the autoscaler's controller writes.
const OWN_MANAGER: &str = "kube-controller-manager";

/// Another autoscaler of the same target. KEDA's own HPA is no rival of its ScaledObject.
pub(super) fn rival(inquiry: &Inquiry<'_>, scaled: &Scaled) -> Result<Option<Diagnosis>> {
    let (own, target) = (scaled.autoscaler.object(), &scaled.autoscaler.spec.scale_target_ref);
    let of_kind = |kind| scaling(inquiry, kind, own.namespace(), &target.kind, &target.name);
    let others: Vec<_> = of_kind(Kind::HPA).into_iter().filter(|other| other.name() != own.name()).collect();
    let metadata = own.metadata()?;
    let is_owner = |other: &Object| {
        metadata.owner_references.iter().any(|owner| owner.is(SCALED_OBJECT) && owner.name == other.name())
            || own.name().strip_prefix("keda-hpa-") == Some(other.name())
    };
    let shown = |other: &Object| Evidence::field(other, "spec.scaleTargetRef");
    Ok(match (others.first(), of_kind(SCALED_OBJECT).iter().find(|other| !is_owner(other))) {
        (Some(first), _) => {
            let names = listed(others.iter().map(Object::name));
            let cause = format!(
                "{} {} is also scaled by the autoscaler {names}, and Kubernetes stops both",
                target.kind, target.name
            );
            Some(Diagnosis { cause, ..inactive("AmbiguousSelector") }.shown_by(shown(first)))
        }
        (None, Some(keda)) if scaled.complaint().is_none() => Some(
            Diagnosis::new(
                Impaired,
                "SecondWriter",
                format!("{} scales {} {} too", keda.reference(), target.kind, target.name),
            )
            .shown_by(shown(keda))
            .advise("keep one autoscaler for it"),
        ),
        _ => None,
    })
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Managed {
    metadata: Managers,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Managers {
    managed_fields: Vec<Manager>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Manager {
    manager: String,
    operation: String,
    time: Option<Time>,
    fields_v1: Option<Json>,
}

impl Manager {
    fn owns_replicas(&self) -> bool {
        self.fields_v1.as_ref().is_some_and(|fields| fields.raw().path(&["f:spec", "f:replicas"]).is_some())
    }
}

/// A person or a tool that sets `spec.replicas`.
pub(super) fn second_writer(scaled: &Scaled) -> Result<Option<Diagnosis>> {
    let Some(workload) = &scaled.workload else {
        return Ok(None);
    };
    let (object, metadata) = (workload.object(), workload.object().metadata()?);
    let managers = object.decode::<Managed>()?.metadata.managed_fields;
    // Whoever creates a workload owns the field until the first scaling takes it over.
    let has_scaled = scaled.status.last_scale_time.is_some_and(|time| !is_known_newer(&metadata, time));
    let is_second = |it: &Manager| {
        let has_written_since = has_scaled && it.time.is_none_or(|time| Some(time) >= scaled.status.last_scale_time);
        it.manager != OWN_MANAGER && it.owns_replicas() && (it.operation == "Apply" || has_written_since)
    };
    let applied = metadata.annotation(LAST_APPLIED).and_then(|manifest| manifest.parse::<Json>().ok());
    let applied = applied.and_then(|manifest| manifest.raw().path(&["spec", "replicas"])?.as_i64());

    let (cause, evidence) = match (managers.iter().enumerate().find(|(_, it)| is_second(it)), applied) {
        (Some((index, Manager { manager, operation, time, .. })), _) => {
            let when = time.map(|time| format!(" at {time}")).unwrap_or_default();
            let evidence = Evidence::field(object, format!("metadata.managedFields[{index}]"))
                .saying(format!("{operation}{when}"));
            (format!("{} also writes the replicas of {}", quoted(manager), object.reference()), evidence)
        }
        (None, Some(replicas)) => (
            format!("the manifest last applied to {} sets replicas to {replicas}", object.reference()),
            Evidence::annotation(object, LAST_APPLIED),
        ),
        (None, None) => {
            return Ok(managers
                .is_empty()
                .then(|| unexplained_count(scaled, workload.spec.replicas?, object))
                .flatten());
        }
    };
    Ok(Some(
        Diagnosis::new(Impaired, "SecondWriter", cause)
            .shown_by(evidence)
            .next("each such write sets the count back, and the autoscaler starts again from there", None)
            .advise("take spec.replicas out of that manifest, or stop that writer"),
    ))
}

/// Whether the workload was created after that time, as far as an API server has said.
fn is_known_newer(workload: &ObjectMeta, time: Time) -> bool {
    workload.generation.is_some() && workload.creation_timestamp > Some(time)
}

/// `kubectl get` leaves out who wrote what, unless it is asked.
fn unexplained_count(scaled: &Scaled, replicas: i32, workload: &Object) -> Option<Diagnosis> {
    let desired =
        scaled.status.desired_replicas.filter(|desired| *desired != replicas && *desired > 0 && replicas > 0)?;
    let cause = format!(
        "it last asked for {desired} replicas and {} has {replicas}, so something else may write them",
        workload.reference()
    );
    Some(
        Diagnosis::new(Impaired, "SecondWriter", cause)
            .shown_by(Evidence::field(workload, "spec.replicas"))
            .advise(format!("see who does: {} -o yaml --show-managed-fields", workload.reference().kubectl("get"))),
    )
}
