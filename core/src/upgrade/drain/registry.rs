//! What the controller reads, what wakes it, and how the whole plan runs it.

use serde::Deserialize;

use super::nodes::draining;
use super::{NodeForceDrain, reconcile};
use crate::Result;
use crate::engine::Need::{Delete, Get, List, ListByField, PatchStatus, Report};
use crate::engine::{Access, Change, Controller, Object, Planned, Resource, Store};
use crate::kube::{Kind, LabelSelector};
use crate::plan::{Query, Target};
use crate::upgrade::Settings;

pub(in crate::upgrade) const CONTROLLER: Controller<Settings> = Controller {
    op: "upgrade.reconcileForceDrain",
    reads: |world, target, _| reads(world, target),
    watched: |settings| Ok(settings.all_in_scope([NodeForceDrain::KIND, Kind::NODE])),
    triggers,
    access,
    planned: Some(Planned {
        kinds: |_| vec![NodeForceDrain::KIND],
        pass: |draft, target, settings| reconcile::pass(draft, &target.into(), settings),
    }),
};

fn reads(world: &Store, target: &Target) -> Result<Vec<Query>> {
    let mut queries = vec![Query::get(NodeForceDrain::KIND, &target.namespace, &target.name)];
    let Some(drain) = world.get::<NodeForceDrain>(&target.namespace, &target.name)? else {
        return Ok(queries);
    };
    let Ok(selector) = drain.spec.node_selector.checked() else {
        return Ok(queries);
    };
    queries.push(Query::list(Kind::NODE, None).with_labels(&drain.spec.node_selector.match_labels));
    for node in draining(world, selector)? {
        queries.push(Query::list(Kind::POD, None).with_field("spec.nodeName", node.name()));
        queries.push(Query::list(Kind::DAEMON_SET, None));
    }
    if !drain.spec.namespace_selector.is_empty() {
        queries.extend(world.objects(Kind::POD, None).map(|pod| Query::get(Kind::NAMESPACE, "", pod.namespace())));
    }
    Ok(queries)
}

fn access(settings: &Settings) -> Result<Vec<Access<'_>>> {
    Ok(vec![
        Access::within(settings.scope(), NodeForceDrain::KIND, &[Get, List, PatchStatus, Report]),
        Access::to(Kind::NODE, &[List, Report]),
        Access::to(Kind::POD, &[ListByField, Delete]),
        Access::to(Kind::DAEMON_SET, &[List]),
        Access::to(Kind::NAMESPACE, &[Get]),
    ])
}

fn triggers(change: &Change, world: &Store, settings: &Settings) -> Result<Vec<Target>> {
    if change.is(NodeForceDrain::KIND) {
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
    Ok(world.objects(NodeForceDrain::KIND, settings.scope()).filter(selects_node).map(Object::target).collect())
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
