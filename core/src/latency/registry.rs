//! What the controller reads, what wakes it, and how the whole plan runs it.

use super::objects::{CLUSTER, NodeConfig, Operator, operator_kind};
use super::profiles::{Profiles, non_empty};
use super::revisions::{config_map_name, is_day_zero};
use super::{BuiltInOperator, Settings, reconciler, why};
use crate::Result;
use crate::engine::Need::{Get, PatchStatus};
use crate::engine::{Access, Area, Change, Controller, Draft, Explainer, Flow, Planned, Resource, Store};
use crate::kube::{Kind, Reference};
use crate::plan::{Query, Target};

pub(super) const CONTROLLER: Controller<Settings> =
    Controller { op: "latency.reconcile", reads, watched, triggers, access, planned: Some(Planned { kinds, pass }) };

impl Area for Settings {
    const CONTROLLERS: &'static [Controller<Self>] = &[CONTROLLER];

    const EXPLAINERS: &'static [Explainer<Self>] = why::EXPLAINERS;

    const KINDS: &'static [Kind<'static>] = &[
        NodeConfig::KIND,
        BuiltInOperator::KubeApiserver.table().kind,
        BuiltInOperator::KubeControllerManager.table().kind,
        Kind::CONFIG_MAP,
    ];
}

fn reads(world: &Store, _: &Target, settings: &Settings) -> Result<Vec<Query>> {
    let profiles = Profiles::of(settings)?;
    let kind = profiles.operator_kind()?;
    let mut queries = vec![Query::get(kind, "", CLUSTER), Query::get(NodeConfig::KIND, "", CLUSTER)];
    let operator = world.get_as::<Operator>(kind, "", CLUSTER)?;
    let revisions = operator.map(|operator| operator.status.active_revisions()).unwrap_or_default();
    if !is_day_zero(&revisions) {
        let config_map = |revision| Query::get(Kind::CONFIG_MAP, profiles.namespace, &config_map_name(revision));
        queries.extend(revisions.into_iter().map(config_map));
    }
    Ok(queries)
}

/// Each operator's kind, and the namespace of its revisions. Without a table in the settings, both built-in ones.
pub(super) fn operators(settings: &Settings) -> Result<Vec<(Kind<'_>, &str)>> {
    if !settings.names_a_table() {
        return Ok(BuiltInOperator::ALL.map(BuiltInOperator::table).map(|table| (table.kind, table.namespace)).into());
    }
    let profiles = Profiles::of(settings)?;
    Ok(vec![(profiles.operator_kind()?, profiles.namespace)])
}

fn watched(settings: &Settings) -> Result<Vec<Query>> {
    let queries = |(kind, namespace)| [Query::list(kind, None), Query::list(Kind::CONFIG_MAP, Some(namespace))];
    Ok(operators(settings)?.into_iter().flat_map(queries).chain([Query::list(NodeConfig::KIND, None)]).collect())
}

fn access(settings: &Settings) -> Result<Vec<Access<'_>>> {
    let access = |(kind, namespace)| {
        [Access::to(kind, &[Get, PatchStatus]), Access::within(Some(namespace), Kind::CONFIG_MAP, &[Get])]
    };
    Ok(operators(settings)?.into_iter().flat_map(access).chain([Access::to(NodeConfig::KIND, &[Get])]).collect())
}

fn triggers(change: &Change, _: &Store, settings: &Settings) -> Result<Vec<Target>> {
    let concerns = |(kind, namespace)| {
        change.is(kind) || (change.is(Kind::CONFIG_MAP) && change.object().namespace() == namespace)
    };
    let wakes = operators(settings)?.into_iter().any(concerns) || change.is(NodeConfig::KIND);
    Ok(wakes.then(|| Target::new("", CLUSTER)).into_iter().collect())
}

pub(super) fn kinds(settings: &Settings) -> Vec<Kind<'_>> {
    match (non_empty(&settings.operator_kind), settings.operator) {
        (Some(kind), _) => vec![operator_kind(kind)],
        (None, Some(operator)) => vec![operator.table().kind],
        (None, None) => BuiltInOperator::ALL.map(|operator| operator.table().kind).into(),
    }
}

/// Where the settings name no table, the kind of the operator object picks it.
fn pass(draft: &mut Draft<'_>, target: &Reference, settings: &Settings) -> Flow {
    if settings.names_a_table() {
        return reconciler::pass(draft, &target.name, settings);
    }
    let operator = BuiltInOperator::ALL.into_iter().find(|operator| target.is(operator.table().kind));
    reconciler::pass(draft, &target.name, &Settings { operator, ..settings.clone() })
}
