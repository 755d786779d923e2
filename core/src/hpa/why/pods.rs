//! The pods of an autoscaled workload: those without a node, those that are not ready, and those of a surge.

use super::Scaled;
use crate::Result;
use crate::engine::{Inquiry, View};
use crate::hpa::DecisionSettings;
use crate::hpa::kubernetes::explain::count;
use crate::kube::objects::Pod;
use crate::kube::{Condition, Reporting, Time, listed};
use crate::plan::ObjectState::{Impaired, Progressing, Stuck, Unknown};
use crate::plan::{Diagnosis, Evidence};

/// Whether the workload's status shows fewer ready pods than it asks for.
pub(super) fn are_short(scaled: &Scaled) -> bool {
    let workload = scaled.workload.as_ref().filter(|workload| workload.object().json().raw().get("status").is_some());
    workload.is_some_and(|workload| workload.status().is_ok_and(|status| status.ready_replicas < workload.replicas()))
}

pub(super) fn diagnose(inquiry: &Inquiry<'_>, scaled: &Scaled, settings: &DecisionSettings) -> Result<Vec<Diagnosis>> {
    let (mut unscheduled, mut unready) = (Vec::new(), Vec::new());
    for pod in &scaled.pods {
        let status = pod.status.read().map_err(|error| pod.object().locate_error(error.at("status")))?;
        let is_leaving =
            pod.object().metadata()?.is_deleting() || pod.is_in_phase("Failed") || pod.is_in_phase("Succeeded");
        let Some(conditions) = status.map(|status| &status.conditions).filter(|_| !is_leaving) else {
            continue;
        };
        match conditions.get("PodScheduled").filter(|scheduled| scheduled.is_false()) {
            Some(scheduled) => unscheduled.push(Lagging { pod, condition: Some(scheduled) }),
            None if !pod.is_running_and_ready() => unready.push(Lagging { pod, condition: conditions.get("Ready") }),
            None => {}
        }
    }

    let without_node = longest(&unscheduled).map(|first| {
        // A cluster autoscaler may yet bring a node.
        let state = if first.since().is_none_or(|since| inquiry.is_overdue(since)) { Stuck } else { Progressing };
        Diagnosis::new(
            state,
            "PodsUnschedulable",
            format!("{} of its pods cannot be scheduled: {}", unscheduled.len(), names(&unscheduled)),
        )
        .shown_by(first.evidence())
        .next("they stay pending until a node fits them; they count as idle, which slows scaling up", None)
        .advise("add nodes, or change what the pods request and where they may run")
    });
    let not_ready = longest(&unready).map(|first| {
        let is_starting = first.since().is_none_or(|since| inquiry.now() < since + settings.cpu_initialization_period);
        let cause = format!(
            "{} of its pods {} not ready: {}",
            unready.len(),
            if unready.len() == 1 { "is" } else { "are" },
            names(&unready)
        );
        let state = match scaled.pods.iter().any(|pod| pod.is_running_and_ready()) || !are_short(scaled) {
            _ if is_starting => Progressing,
            true => Impaired,
            false => Stuck,
        };
        Diagnosis::new(state, "PodsUnready", cause)
            .shown_by(first.evidence())
            .next("a pod that has never been ready counts as idle, which slows scaling up", None)
            .advise(format!("see why: {}", first.pod.object().reference().kubectl("describe")))
    });
    Ok([without_node, not_ready, by_workload_status(inquiry, scaled)?].into_iter().flatten().collect())
}

fn by_workload_status(inquiry: &Inquiry<'_>, scaled: &Scaled) -> Result<Option<Diagnosis>> {
    let Some(workload) = &scaled.workload else {
        return Ok(None);
    };
    let (object, wanted) = (workload.object(), workload.replicas());
    let status = workload.status().map_err(|error| object.locate_error(error))?;
    let replicas = count(wanted.into(), "replica");
    let conditions = object.decode::<Reporting>()?.status.conditions;
    let progress = conditions.get("Progressing");
    Ok(if progress.is_some_and(|it| it.reason() == "ProgressDeadlineExceeded") {
        let cause = format!(
            "the rollout of {} has stalled, with {} of {} pods updated",
            object.reference(),
            status.updated_replicas,
            status.replicas
        );
        Some(
            Diagnosis::new(Stuck, "RolloutStalled", cause)
                .shown_by(Evidence::condition(object, &conditions, "Progressing"))
                .next("nothing rolls it back", None)
                .advise("fix the new pods, or undo the rollout"),
        )
    } else if status.replicas > wanted && status.updated_replicas < status.replicas {
        let cause = format!("a rollout's surge runs {} pods for {replicas}", status.replicas);
        let effect = "the ratio is multiplied by the pods that are counted, so the surge may raise the count until the rollout ends";
        Some(
            Diagnosis::new(Progressing, "Surge", cause)
                .shown_by(Evidence::field(object, "status.replicas"))
                .next(effect, None),
        )
    } else if scaled.pods.is_empty() && are_short(scaled) {
        let cause = format!("{} of its {replicas} are ready", status.ready_replicas);
        // Otherwise only the pods tell whether they are starting, or never will.
        let is_recent = progress.is_some_and(|it| it.reason() == "ReplicaSetUpdated")
            || scaled.status.last_scale_time.is_some_and(|time| !inquiry.is_overdue(time));
        Some(
            Diagnosis::new(if is_recent { Progressing } else { Unknown }, "PodsUnready", cause)
                .shown_by(Evidence::field(object, "status.readyReplicas")),
        )
    } else {
        None
    })
}

/// A pod, and the condition that it does not meet.
struct Lagging<'a> {
    pod: &'a View<Pod>,
    condition: Option<&'a Condition>,
}

impl Lagging<'_> {
    fn since(&self) -> Option<Time> {
        self.condition?.last_transition_time
    }

    fn evidence(&self) -> Evidence {
        let (object, status) = (self.pod.object(), self.pod.status.valid());
        let shown = status
            .zip(self.condition)
            .and_then(|(status, it)| Evidence::condition(object, &status.conditions, &it.r#type));
        shown.unwrap_or_else(|| Evidence::field(object, "status.phase"))
    }
}

fn longest<'p, 'a>(pods: &'p [Lagging<'a>]) -> Option<&'p Lagging<'a>> {
    pods.iter().min_by_key(|pod| (pod.since().is_none(), pod.since()))
}

fn names(pods: &[Lagging<'_>]) -> String {
    listed(pods.iter().map(|lagging| lagging.pod.name()))
}
