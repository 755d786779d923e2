//! What `diff`, `calendar` and `audit` all say of Shoots. A [`Name`] makes users' text safe for the form of output.

use reckon_core::kube::Reference;
use reckon_core::worker::{MaintenanceProblem, MaintenanceProblemKind, UpdateReason, VersionMove};

use super::clock::utc;
use super::counted;

pub(crate) type Name = fn(&str) -> String;

pub(crate) const AT_MAXIMUM: &str = "Where no MachineDeployment or Node gives the size of a zone, its maximum is used. Add them with -f for exact counts.";

/// `garden-shop/prod`.
pub(crate) fn short_name(object: &Reference) -> String {
    if object.namespace.is_empty() { object.name.clone() } else { format!("{}/{}", object.namespace, object.name) }
}

/// `3 machines`, `up to 11 machines`.
pub(crate) fn machines(count: i64, is_estimated: bool) -> String {
    format!("{}{}", if is_estimated && count > 0 { "up to " } else { "" }, counted(count, "machine"))
}

/// `gardenlinux 1877.4.0 -> 1877.6.0 in pool web (forced: expired)`.
pub(crate) fn version_move(it: &VersionMove, name: Name) -> String {
    let subject = it.image.as_deref().map_or("Kubernetes".into(), name);
    let pool = it.pool.as_ref().map(|pool| format!(" in pool {}", name(pool))).unwrap_or_default();
    let reason = match it.reason {
        UpdateReason::Automatic => "automatic",
        UpdateReason::Expired => "forced: expired",
        _ => "forced: no longer offered",
    };
    format!("{subject} {} -> {}{pool} ({reason})", name(&it.from), name(&it.to))
}

/// `no version to update to from 2027-01-05 21:00 UTC`.
pub(crate) fn problem_heading(problem: &MaintenanceProblem) -> String {
    let kind = match problem.kind {
        MaintenanceProblemKind::Refused => "maintenance is refused",
        MaintenanceProblemKind::NoTarget => "no version to update to",
        MaintenanceProblemKind::Invalid => "cannot be read",
        _ => "unknown",
    };
    problem.at.map_or(kind.into(), |at| format!("{kind} from {} UTC", utc(at)))
}

pub(crate) fn problem_cause(problem: &MaintenanceProblem) -> String {
    let object = problem.object.as_ref().map(|object| format!("{object}: ")).unwrap_or_default();
    format!("{object}{}: {}", problem.field, problem.message)
}
