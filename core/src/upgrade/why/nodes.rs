//! Nodes that the machine config operator is draining, waits for, or has given up on.

use serde::Deserialize;

use crate::Result;
use crate::engine::{Inquiry, Object, Resource, SelectorField, View};
use crate::kube::{Condition, Duration, Kind, LabelSelector, Labels, ObjectMeta, Report, Time};
use crate::plan::ObjectState::{Progressing, Stuck};
use crate::plan::{Diagnosis, Evidence};
use crate::upgrade::drain::{DESIRED_DRAIN, is_draining};

const STATE: &str = "machineconfiguration.openshift.io/state";
const REASON: &str = "machineconfiguration.openshift.io/reason";
/// After this long the machine config daemon calls a drain failed, though it goes on.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(3600);
/// Even a large machine has restarted after this long.
const LONG_RESTART: Duration = Duration::from_secs(3600);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Node {
    metadata: ObjectMeta,
    spec: NodeSpec,
    status: Report,
}

impl Node {
    /// Its condition `Ready`, if that has not held for longer than a restart takes.
    fn absence(&self, now: Time) -> Option<&Condition> {
        let unready = self.status.conditions.get("Ready").filter(|ready| !ready.is_true())?;
        (now > unready.last_transition_time? + LONG_RESTART).then_some(unready)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NodeSpec {
    taints: Vec<Taint>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Taint {
    key: String,
    time_added: Option<Time>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Budget {
    status: Option<BudgetStatus>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct BudgetStatus {
    disruptions_allowed: i32,
    current_healthy: i32,
    desired_healthy: i32,
    expected_pods: i32,
}

impl Resource for Budget {
    const KIND: Kind<'static> = Kind::DISRUPTION_BUDGET;
}

/// The labels of each such node and what is to be said of it, worst first.
pub(super) struct Troubles(Vec<(Labels, Diagnosis)>);

impl Troubles {
    pub(super) fn of(inquiry: &Inquiry<'_>) -> Result<Self> {
        let mut nodes = inquiry.list_as::<Node>(Kind::NODE, None)?;
        nodes.retain(|it| is_emptied(&it.metadata) || is_degraded(&it.metadata) || it.absence(inquiry.now()).is_some());
        let diagnose = |node: &View<Node>| Ok((node.metadata.labels.clone(), diagnose(inquiry, node)?));
        let mut troubles = nodes.iter().map(diagnose).collect::<Result<Vec<_>>>()?;
        troubles.sort_by_key(|(_, diagnosis)| diagnosis.state);
        Ok(Self(troubles))
    }

    /// A pool that was given without its selector may have any node.
    pub(super) fn worst_among(&self, selector: Option<&LabelSelector>) -> Option<Diagnosis> {
        let found = self.0.iter().find(|(labels, _)| selector.is_none_or(|selector| selector.matches(labels)));
        found.map(|(_, diagnosis)| diagnosis.clone())
    }
}

/// The same annotations also ask for the uncordon that follows a drain.
fn is_emptied(node: &ObjectMeta) -> bool {
    is_draining(node) && node.annotation(DESIRED_DRAIN).is_some_and(|request| !request.starts_with("uncordon"))
}

fn is_degraded(node: &ObjectMeta) -> bool {
    matches!(node.annotation(STATE), Some("Degraded" | "Unreconcilable"))
}

fn diagnose(inquiry: &Inquiry<'_>, node: &View<Node>) -> Result<Diagnosis> {
    let (name, metadata) = (node.name(), &node.metadata);
    if let Some(unready) = node.absence(inquiry.now()) {
        return Ok(Diagnosis::new(Stuck, "NodeNotReady", format!("node {name} is not ready{}", unready.since()))
            .shown_by(Evidence::condition(node.object(), &node.status.conditions, "Ready"))
            .next("it counts against its pool's maxUnavailable until it is back or deleted", None)
            .advise("read the machine's console output, or replace it"));
    }
    let complaint = is_degraded(metadata)
        .then(|| Evidence::annotation(node.object(), REASON).saying(metadata.annotation(REASON).unwrap_or_default()));
    if !is_emptied(metadata) {
        return Ok(Diagnosis::new(Stuck, "NodeDegraded", format!("node {name} cannot apply its new configuration"))
            .shown_by(complaint)
            .advise("read the log of the machine-config-daemon on that node"));
    }

    let cordon = node.spec.taints.iter().find(|taint| taint.key == "node.kubernetes.io/unschedulable");
    let cordoned = cordon.and_then(|taint| taint.time_added);
    let guard = guarded_pod(inquiry, node)?;
    let is_stuck = complaint.is_some()
        || cordoned.is_some_and(|since| inquiry.now() > since + DRAIN_TIMEOUT)
        || guard.as_ref().is_some_and(|guard| guard.state == Stuck);
    let drain = match is_stuck {
        true => Diagnosis::new(Stuck, "NodeNotDraining", format!("node {name} will not drain"))
            .next("the drain never ends, unless a NodeForceDrain deletes the pods", None)
            .advise("look for pods that cannot be evicted in the log of the machine-config-controller"),
        false => Diagnosis::new(Progressing, "NodeDraining", format!("node {name} is draining")),
    };
    let drain = drain
        .shown_by(complaint.unwrap_or_else(|| Evidence::annotation(node.object(), DESIRED_DRAIN)))
        .details(cordoned.map(|since| format!("it has been cordoned since {since}")));
    Ok(match guard {
        Some(guard) => Diagnosis { reason: drain.reason.clone(), ..drain.because(guard) },
        None => drain
            .lacking(inquiry.missing(Kind::POD, None, "which pod stays on the node"))
            .lacking(inquiry.missing(Kind::DISRUPTION_BUDGET, None, "which PodDisruptionBudget keeps it there")),
    })
}

/// A pod of the node that a disruption budget does not let go.
fn guarded_pod(inquiry: &Inquiry<'_>, node: &View<Node>) -> Result<Option<Diagnosis>> {
    let selector = SelectorField { path: &["spec", "selector"], absent_matches_all: false };
    let mut guards = Vec::new();
    for pod in inquiry.objects_by(Kind::POD, None, &["spec", "nodeName"], node.name()) {
        let metadata = pod.metadata()?;
        let stays_anyway =
            metadata.controller().is_some_and(|owner| owner.is(Kind::DAEMON_SET) || owner.is(Kind::NODE));
        let phase = pod.json().raw().path(&["status", "phase"]).and_then(|phase| phase.as_str());
        let is_unguarded = matches!(phase.as_deref(), Some("Succeeded" | "Failed" | "Pending"));
        if !stays_anyway && !is_unguarded && !metadata.is_deleting() {
            let budgets = inquiry.selecting::<Budget>(pod.namespace(), selector, &metadata.labels)?;
            guards.extend(budgets.iter().find_map(|budget| guard(&pod, budget)));
        }
    }
    Ok(Diagnosis::worst(guards))
}

fn guard(pod: &Object, budget: &View<Budget>) -> Option<Diagnosis> {
    let BudgetStatus { current_healthy, desired_healthy, expected_pods, .. } =
        budget.status.filter(|status| status.disruptions_allowed == 0)?;
    // Otherwise it lets the pod go once another is healthy.
    let state = if desired_healthy >= expected_pods { Stuck } else { Progressing };
    let cause = format!("{} allows no eviction of {}", budget.object().reference(), pod.reference());
    let count = format!("0, as {current_healthy} of {expected_pods} pods are healthy and {desired_healthy} must be");
    Some(
        Diagnosis::new(state, "EvictionRefused", cause)
            .shown_by(Evidence::field(budget.object(), "status.disruptionsAllowed").saying(count))
            .advise("give that workload another healthy replica, loosen the budget, or delete the pod"),
    )
}
