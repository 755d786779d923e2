//! Which pods a drain may delete.

use std::collections::BTreeMap;

use super::NodeForceDrain;
use super::nodes::Node;
use crate::Result;
use crate::engine::{Flow, Object, Stop, Store, View, Why, why};
use crate::jq::{Program, Verdict};
use crate::kube::error::At;
use crate::kube::{Duration, Kind, LabelSelector, ObjectMeta, Time};

/// A pod on an overdue node that nothing spares.
pub(super) struct Candidate<'n> {
    pub(super) node: &'n Node,
    pub(super) pod: Object,
    /// When its deletion was asked for, if it is terminating.
    pub(super) terminating_since: Option<Time>,
    /// Its owner, if that is a DaemonSet which is not among the objects.
    pub(super) missing_daemon_set: Option<String>,
}

/// A drain's selectors for namespaces and pods, known to be valid.
pub(super) struct PodFilter {
    namespaces: LabelSelector,
    program: Option<Program>,
    /// The first pod that the program gave no verdict on, and why.
    undecided: Option<(Object, String)>,
}

impl PodFilter {
    pub(super) fn of(drain: &View<NodeForceDrain>, now: Time) -> Flow<Self> {
        let spec = &drain.spec;
        or_fail(drain, "InvalidSelector", spec.namespace_selector.checked().at("spec.namespaceSelector"))?;
        let program = (!spec.pod_jq_selector.is_empty()).then(|| Program::compile(&spec.pod_jq_selector, now));
        let program = or_fail(drain, "InvalidJqSelector", program.transpose().at("spec.podJQSelector"))?;
        Ok(Self { namespaces: spec.namespace_selector.clone(), program, undecided: None })
    }

    /// In the order of node, namespace and name.
    pub(super) fn candidates<'n>(&mut self, world: &Store, nodes: &[&'n Node]) -> Result<Vec<Candidate<'n>>> {
        let mut candidates = Vec::new();
        let mut namespaces = BTreeMap::new();
        for &node in nodes {
            for pod in world.objects_by(Kind::POD, None, &["spec", "nodeName"], node.name()) {
                if !namespaces.contains_key(pod.namespace()) {
                    namespaces.insert(pod.namespace().to_owned(), self.takes_namespace(world, pod.namespace())?);
                }
                let metadata = pod.metadata()?;
                if namespaces.get(pod.namespace()) == Some(&true)
                    && !is_bound_to_node(world, &metadata)
                    && self.selects(&pod)
                {
                    let owner = metadata.controller().filter(|owner| owner.is_exactly(Kind::DAEMON_SET));
                    let missing_daemon_set = owner.map(|owner| format!("{}/{}", metadata.namespace, owner.name));
                    candidates.push(Candidate {
                        node,
                        pod,
                        terminating_since: terminating_since(&metadata),
                        missing_daemon_set,
                    });
                }
            }
        }
        candidates.sort_by_key(|candidate| candidate.node.name());
        Ok(candidates)
    }

    /// Set if a pod was spared only because the program could not say.
    pub(super) fn warning(&self) -> Option<Why> {
        let (pod, cause) = self.undecided.as_ref()?;
        let message = format!("{} is spared, and perhaps others, because podJQSelector {cause}", pod.reference());
        Some(why("PodSelectorUndecided", message))
    }

    fn takes_namespace(&self, world: &Store, name: &str) -> Result<bool> {
        if self.namespaces.is_empty() {
            return Ok(true);
        }
        let namespace = world.object(Kind::NAMESPACE, "", name).map(Object::metadata).transpose()?;
        Ok(namespace.is_some_and(|namespace| self.namespaces.matches(&namespace.labels)))
    }

    fn selects(&mut self, pod: &Object) -> bool {
        let Some(program) = &mut self.program else {
            return true;
        };
        match program.judge(pod.json()) {
            Verdict::Selected => true,
            Verdict::NotSelected => false,
            Verdict::Undecided(cause) => {
                self.undecided.get_or_insert_with(|| (pod.clone(), cause));
                false
            }
        }
    }
}

/// Turns an error in a field of the drain into the pass's failure.
pub(super) fn or_fail<T>(drain: &View<NodeForceDrain>, reason: &str, checked: Result<T>) -> Flow<T> {
    checked.map_err(|error| Stop::at_fault(reason, drain.object(), error))
}

/// A DaemonSet's pod or a static pod would come straight back, and no drain waits for it.
fn is_bound_to_node(world: &Store, pod: &ObjectMeta) -> bool {
    pod.controller().is_some_and(|owner| {
        owner.is_exactly(Kind::NODE)
            || (owner.is_exactly(Kind::DAEMON_SET)
                && world.object(Kind::DAEMON_SET, &pod.namespace, &owner.name).is_some())
    })
}

/// A pod's `deletionTimestamp` is the end of its grace period, not the start.
fn terminating_since(pod: &ObjectMeta) -> Option<Time> {
    Some(pod.deletion_timestamp? - Duration::from_secs(pod.deletion_grace_period_seconds.unwrap_or_default()))
}
