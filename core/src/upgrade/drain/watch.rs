//! What the reconciler reads, and what wakes it.

use serde::Deserialize;

use super::nodes::draining;
use super::{NODE_FORCE_DRAIN, NodeForceDrain};
use crate::Result;
use crate::kube::{Kind, LabelSelector};
use crate::plan::{Change, Object, Query, Snapshot, Target};

pub(super) fn reads(world: &Snapshot, target: &Target) -> Result<Vec<Query>> {
    let mut queries = vec![Query::get(NODE_FORCE_DRAIN, &target.namespace, &target.name)];
    let Some(drain) = world.get::<NodeForceDrain>(&target.namespace, &target.name)? else {
        return Ok(queries);
    };
    let Ok(selector) = drain.spec.node_selector.checked() else {
        return Ok(queries);
    };
    let labels = drain.spec.node_selector.match_labels.iter();
    queries.push(labels.fold(Query::list(Kind::NODE, None), |query, (key, value)| query.with_label(key, value)));
    for node in draining(world, selector)? {
        queries.push(Query::list(Kind::POD, None).with_field("spec.nodeName", node.name()));
        queries.push(Query::list(Kind::DAEMON_SET, None));
    }
    if !drain.spec.namespace_selector.is_empty() {
        queries.extend(world.objects(Kind::POD, None).map(|pod| Query::get(Kind::NAMESPACE, "", pod.namespace())));
    }
    Ok(queries)
}

pub(super) fn woken(change: &Change, world: &Snapshot) -> Result<Vec<Target>> {
    if change.is(NODE_FORCE_DRAIN) {
        return Ok(vec![change.object().target()]);
    }
    if !change.is(Kind::NODE) {
        return Ok(Vec::new());
    }
    let sides = change.sides().map(Object::metadata).collect::<Result<Vec<_>>>()?;
    // A drain that cannot be read selects no node, and must not keep the others asleep.
    let selects_node = |drain: &&Object| {
        let drain = drain.decode::<Selection>();
        drain.is_ok_and(|drain| sides.iter().any(|node| drain.spec.node_selector.matches(&node.labels)))
    };
    Ok(world.objects(NODE_FORCE_DRAIN, None).filter(selects_node).map(Object::target).collect())
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Selection {
    spec: SelectionSpec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SelectionSpec {
    node_selector: LabelSelector,
}
