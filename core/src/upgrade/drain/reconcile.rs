//! One pass over a NodeForceDrain.

use std::collections::{BTreeMap, BTreeSet};

use super::NodeForceDrain;
use super::nodes::{Node, drain_id, draining};
use super::objects::{ObservedDrain, Spec};
use super::pods::{Candidate, PodFilter, or_fail};
use crate::Result;
use crate::engine::{self, Deletion, Draft, Flow, Stop, View, why};
use crate::kube::error::At;
use crate::kube::json::Unknown;
use crate::kube::{Duration, Time, listed};
use crate::plan::{EventType, Plan, ReconcileRequest, Target};
use crate::upgrade::Settings;

/// Notes when each selected node began to drain. Once a node's grace period is over it deletes the pods that
/// are still there, and later forces those that do not terminate.
pub fn reconcile_force_drain(request: &ReconcileRequest<Settings>) -> Result<Plan> {
    engine::reconcile::<Settings>(&request.objects, request.now, |draft| {
        pass(draft, &request.target, &request.settings)
    })
}

pub(super) fn pass(draft: &mut Draft<'_>, target: &Target, settings: &Settings) -> Flow {
    settings.keep_to_scope(draft, target)?;
    let drain = draft.get::<NodeForceDrain>(&target.namespace, &target.name)?;
    let mut drain = drain.filter(|drain| !drain.metadata.is_deleting()).ok_or(Stop::Done)?;
    let selector = or_fail(&drain, "InvalidSelector", drain.spec.node_selector.checked().at("spec.nodeSelector"))?;
    let mut filter = PodFilter::of(&drain, draft.now())?;
    let nodes = draining(draft, selector)?;
    if nodes.is_empty() {
        return Ok(());
    }
    // Pods are not watched, so this is how new ones are noticed.
    draft.requeue_after(settings.node_drain_reconcile_interval);

    observe(draft, &mut drain, &nodes)?;
    let mut next = NextDeadline::default();
    let overdue = overdue(draft.now(), &drain, &nodes, &mut next);
    let candidates = filter.candidates(draft, &overdue)?;
    for candidate in &candidates {
        match candidate.terminating_since {
            None => delete(draft, &drain.spec, candidate),
            Some(since) => force(draft, &drain.spec, candidate, since, &mut next),
        }
    }
    let missing: BTreeSet<_> =
        candidates.iter().filter_map(|candidate| candidate.missing_daemon_set.as_ref()).collect();
    if !missing.is_empty() {
        let missing = listed(missing);
        draft.warn(format_args!(
            "a DaemonSet's pods are spared only if it is among the objects, and these are not: {missing}"
        ));
    }
    if let Some(warning) = filter.warning() {
        draft.event(EventType::Warning, drain.object(), warning);
    }
    next.wait(draft)
}

/// Starts the clock for each drain that has not been seen before.
fn observe(draft: &mut Draft<'_>, drain: &mut View<NodeForceDrain>, nodes: &[Node]) -> Result<()> {
    let positions = positions(drain);
    let is_new = |node: &&Node| {
        entry(drain, &positions, node).is_none_or(|observed| observed.drain_id != drain_id(&node.metadata))
    };
    let new: Vec<_> = nodes.iter().filter(is_new).collect();
    let message = match new.as_slice() {
        [] => return Ok(()),
        [node] => format!("node {} has begun to drain", node.name()),
        [node, ..] => format!("{} nodes have begun to drain, among them {}", new.len(), node.name()),
    };
    let observed_time = draft.now();
    draft.edit(drain, why("NodeDrainObserved", message), |drain| {
        let entries = &mut drain.status.last_observed_node_drain;
        for node in new {
            let (node_name, drain_id) = (node.name().into(), drain_id(&node.metadata).into());
            match positions.get(node.name()).and_then(|position| entries.get_mut(*position)) {
                Some(entry) => (entry.drain_id, entry.observed_time) = (drain_id, observed_time),
                None => entries.push(ObservedDrain { node_name, drain_id, observed_time, unknown: Unknown::new() }),
            }
        }
    })?;
    Ok(())
}

fn overdue<'n>(now: Time, drain: &NodeForceDrain, nodes: &'n [Node], next: &mut NextDeadline) -> Vec<&'n Node> {
    let positions = positions(drain);
    let mut overdue = Vec::new();
    for node in nodes {
        let since = entry(drain, &positions, node).map_or(now, |observed| observed.observed_time);
        let deadline = since + drain.spec.node_drain_grace_period;
        if now >= deadline {
            overdue.push(node);
        } else {
            next.offer(deadline, "NodeDraining", || format!("node {} to drain by itself", node.name()));
        }
    }
    overdue
}

fn delete(draft: &mut Draft<'_>, spec: &Spec, Candidate { node, pod, .. }: &Candidate<'_>) {
    let grace = spec.node_drain_grace_period;
    if grace == Duration::ZERO {
        return;
    }
    let message = format!("{} is still on node {} after {grace} of draining", pod.reference(), node.name());
    let why = why("NodeDrainDeletePod", message);
    draft.delete(pod, why.clone());
    draft.event(EventType::Warning, node.object(), why);
    draft.requeue_after(spec.pod_force_delete_grace_period);
}

fn force(draft: &mut Draft<'_>, spec: &Spec, candidate: &Candidate<'_>, since: Time, next: &mut NextDeadline) {
    let (Candidate { node, pod, .. }, grace) = (candidate, spec.pod_force_delete_grace_period);
    if grace == Duration::ZERO {
        return;
    }
    if draft.now() < since + grace {
        return next.offer(since + grace, "PodTerminating", || format!("{} to terminate by itself", pod.reference()));
    }
    let message = format!("{} is still on node {} after {grace} of terminating", pod.reference(), node.name());
    let why = why("NodeDrainForcingPodTermination", message);
    // Zero would drop the pod from the API server without waiting for the kubelet to stop it.
    draft.delete_with(pod, Deletion { grace_period_seconds: Some(1), ..Deletion::default() }, why.clone());
    draft.event(EventType::Warning, node.object(), why);
}

/// Where each node's entry stands in the status. Of several the first counts.
fn positions(drain: &NodeForceDrain) -> BTreeMap<String, usize> {
    let entries = drain.status.last_observed_node_drain.iter().enumerate().rev();
    let mut positions = BTreeMap::new();
    positions.extend(entries.map(|(position, entry)| (entry.node_name.clone(), position)));
    positions
}

fn entry<'d>(drain: &'d NodeForceDrain, positions: &BTreeMap<String, usize>, node: &Node) -> Option<&'d ObservedDrain> {
    drain.status.last_observed_node_drain.get(*positions.get(node.name())?)
}

/// The grace period that ends soonest, and the wait for it.
#[derive(Default)]
struct NextDeadline(Option<(Time, Stop)>);

impl NextDeadline {
    fn offer(&mut self, deadline: Time, reason: &str, awaited: impl FnOnce() -> String) {
        if self.0.as_ref().is_none_or(|(soonest, _)| deadline < *soonest) {
            self.0 = Some((deadline, Stop::wait_until(reason, awaited(), deadline)));
        }
    }

    fn wait(self, draft: &mut Draft<'_>) -> Flow {
        let Some((deadline, wait)) = self.0 else {
            return Ok(());
        };
        draft.requeue_at(deadline);
        Err(wait)
    }
}
