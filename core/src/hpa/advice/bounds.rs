//! The replicas that advice must stay between, and what keeps it from being applied at all.

use super::{AdviseRequest, Remarks};
use crate::engine::Object;
use crate::hpa::controllers::autoscaler::{CREATED_BY, OTTOSCALR, SCALED_OBJECT};
use crate::hpa::controllers::workload::{MAX_PODS, max_pods};
use crate::hpa::workload::{KEDA_MAX, Overlaps, World, keeper_of};
use crate::kube::json::Raw;
use crate::kube::listed;
use crate::kube::objects::{DisruptionBudget, Workload};
use crate::{Error, Result};

pub(super) fn maximum(
    request: &AdviseRequest,
    workload: &Object,
    existing: Option<&Object>,
    remarks: &mut Remarks,
) -> Result<i32> {
    match request.max_replicas {
        Some(max @ ..=0) => return Err(Error::invalid(format!("must be at least 1, got {max}")).at("maxReplicas")),
        Some(max) => return Ok(max),
        None => {}
    }
    let (metadata, Workload { spec, .. }) = (workload.metadata()?, workload.decode()?);
    let of_autoscaler = existing.and_then(|it| match it.is(SCALED_OBJECT) {
        true => count(it, "maxReplicaCount").or(Some(KEDA_MAX)),
        false => count(it, "maxReplicas"),
    });
    let sources = [
        (max_pods(&metadata).and_then(|max| max.try_into().ok()), format!("the annotation {MAX_PODS}")),
        (of_autoscaler, "the workload's autoscaler".into()),
        (spec.replicas, "the workload's spec.replicas".into()),
    ];
    let found = sources.into_iter().find_map(|(max, source)| Some((max.filter(|max| *max > 0)?, source)));
    let (max, source) = found.ok_or_else(|| {
        let cause = format!("is required: {} has no {MAX_PODS}, autoscaler or spec.replicas", workload.reference());
        Error::invalid(cause).at("maxReplicas")
    })?;
    remarks.notes.push(format!("the maximum comes from {source}"));
    Ok(max)
}

/// The lowest minimum that may be advised, and why no lower one.
pub(in crate::hpa) struct Floor {
    pub(in crate::hpa) replicas: i32,
    pub(in crate::hpa) note: String,
}

pub(super) fn floor(
    required: i32,
    world: &World,
    (workload, existing): (&Object, Option<&Object>),
    max: i32,
    remarks: &mut Remarks,
) -> Result<Floor> {
    let mut demands = vec![(required.max(1), "is required".to_owned())];
    // KEDA refuses a minimum that is not above it.
    let idle = existing.and_then(|it| count(it, "idleReplicaCount"));
    demands.extend(idle.map(|idle| (idle.saturating_add(1), "the ScaledObject's idleReplicaCount needs".into())));
    let budgets = world.disruption_budgets(workload);
    if budgets.len() > 1 {
        let names = listed(budgets.iter().map(|it| it.name()));
        let message = format!("a pod under several PodDisruptionBudgets ({names}) cannot be evicted, however many run");
        remarks.warn("NoEviction", message);
    }
    for budget in budgets {
        let name = budget.name();
        match budget.decode::<DisruptionBudget>()?.fewest_replicas().map_err(|error| budget.locate_error(error))? {
            Some(fewest) => demands.push((fewest, format!("PodDisruptionBudget {name} needs to let a pod be evicted"))),
            None => remarks
                .warn("NoEviction", format!("PodDisruptionBudget {name} lets no pod be evicted, however many run")),
        }
    }
    for (replicas, why) in demands.iter().filter(|(replicas, _)| *replicas > max) {
        remarks.warn("MaxBelowMinimum", format!("the maximum of {max} is below the minimum of {replicas} that {why}"));
    }
    let (replicas, why) = demands.into_iter().rev().max_by_key(|(replicas, _)| *replicas).unwrap_or_default();
    let held_at = if replicas > max { "the maximum".into() } else { format!("the {replicas} that {why}") };
    Ok(Floor { replicas: replicas.min(max), note: format!("the minimum is held at {held_at}") })
}

/// Whether an autoscaler for this workload would work beside the others. Warnings say why not, and what to beware of.
pub(super) fn can_apply(
    world: &World,
    workload: &Object,
    autoscalers: &[&Object],
    max: i32,
    remarks: &mut Remarks,
) -> bool {
    let named = |objects: &[&Object]| listed(objects.iter().map(|it| format!("{} {}", it.reference().kind, it.name())));
    let Overlaps { scaled: sharing, foreign } = world.overlaps(workload);
    let miscounts = || {
        format!(
            "its selector also matches the pods of {}, whose usage an autoscaler counts as its own",
            named(&foreign)
        )
    };
    let astray: Vec<_> = world.astray_from(workload).iter().collect();
    if !astray.is_empty() {
        let (astray, right) = (named(&astray), &workload.reference().api_version);
        let message = format!(
            "the scaleTargetRef of {astray} has another API group than {right}, so reckon assumes it does not scale this \
             workload; correct that and run again, or delete it"
        );
        remarks.warn("WrongGroup", message);
    }
    let obstacle = match autoscalers {
        [_, _, ..] => format!("{} all scale it, so they block each other; delete all but one", named(autoscalers)),
        _ if !sharing.is_empty() => {
            format!(
                "its pods overlap with those of {}, and two autoscalers on the same pods both stop",
                named(&sharing)
            )
        }
        [] if !foreign.is_empty() => miscounts(),
        [only] if let Some(keeper) = keeper_of(only) => {
            format!("{} belongs to ScaledObject {keeper}, which would undo any edit; give that too", named(autoscalers))
        }
        [only] if count(only, "idleReplicaCount").is_some_and(|idle| idle >= max) => {
            "KEDA refuses a minimum that is not above idleReplicaCount, and the maximum leaves room for none".into()
        }
        _ => {
            let is_enforced = |it: &&Object| it.metadata().is_ok_and(|it| it.label(CREATED_BY) == Some(OTTOSCALR));
            if autoscalers.iter().any(is_enforced) {
                remarks.warn(
                    "Enforced",
                    "Ottoscalr writes this autoscaler, and will undo an edit while the workload opts in",
                );
            } else if let Some(owner) = autoscalers.iter().find_map(|it| it.metadata().ok()?.controller().cloned()) {
                let message = format!(
                    "{} {} controls this autoscaler, and may undo an edit; set the numbers there",
                    owner.kind, owner.name
                );
                remarks.warn("Controlled", message);
            }
            if autoscalers.iter().any(|it| reaches_zero(it)) {
                let message = "the current autoscaler may scale to zero, which its replay ignores; this one never \
                               does, so it saves less than shown";
                remarks.warn("NoLongerZero", message);
            }
            if !foreign.is_empty() {
                remarks.warn("ForeignPods", miscounts());
            }
            return true;
        }
    };
    remarks.withhold(&obstacle);
    false
}

/// By its minimum, which advice raises. KEDA needs a trigger that works without pods for that.
fn reaches_zero(autoscaler: &Object) -> bool {
    if !autoscaler.is(SCALED_OBJECT) {
        return count(autoscaler, "minReplicas") == Some(0);
    }
    let mut triggers = autoscaler.json().raw().path(&["spec", "triggers"]).into_iter().flat_map(Raw::items);
    count(autoscaler, "minReplicaCount").unwrap_or(0) == 0
        && count(autoscaler, "idleReplicaCount").is_none()
        && triggers.any(|it| !matches!(it.get("type").and_then(Raw::as_str).as_deref(), Some("cpu" | "memory")))
}

fn count(autoscaler: &Object, field: &str) -> Option<i32> {
    autoscaler.json().raw().path(&["spec", field]).and_then(Raw::as_i64)?.try_into().ok()
}
