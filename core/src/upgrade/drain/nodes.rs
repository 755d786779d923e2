//! What the machine config operator says about a node.

use crate::Result;
use crate::engine::{Store, View};
use crate::kube::{Kind, Metadata, ObjectMeta, Selector};

pub(super) type Node = View<Metadata>;

pub(crate) const DESIRED_DRAIN: &str = "machineconfiguration.openshift.io/desiredDrain";
const LAST_APPLIED_DRAIN: &str = "machineconfiguration.openshift.io/lastAppliedDrain";

/// Whether a drain, or the uncordon after one, has been asked for and is not done yet.
pub(crate) fn is_draining(node: &ObjectMeta) -> bool {
    node.annotation(DESIRED_DRAIN).unwrap_or_default() != drain_id(node)
}

/// Tells one drain of a node from the next: it is the last request that was carried out.
pub(super) fn drain_id(node: &ObjectMeta) -> &str {
    node.annotation(LAST_APPLIED_DRAIN).unwrap_or_default()
}

/// The draining nodes among those that the selector matches, in name order.
pub(super) fn draining(world: &Store, selector: Selector<'_>) -> Result<Vec<Node>> {
    world.selected(Kind::NODE, None, selector, is_draining)
}
