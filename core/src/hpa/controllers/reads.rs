//! What a host must load for each of the controllers.

use super::policy::Policy;
use super::record::Record;
use super::workload::Workload;
use crate::Result;
use crate::hpa::Settings;
use crate::kube::Kind;
use crate::plan::{Query, Resource, Snapshot, Target};

pub(super) fn policy(_: &Snapshot, _: &Target, _: &Settings) -> Result<Vec<Query>> {
    Ok(vec![policies(), Query::list(Record::KIND, None)])
}

pub(super) fn registration(world: &Snapshot, target: &Target, settings: &Settings) -> Result<Vec<Query>> {
    Ok([workload(world, target, settings)?, vec![policies()]].concat())
}

pub(super) fn workload(_: &Snapshot, target: &Target, settings: &Settings) -> Result<Vec<Query>> {
    Ok(settings.workload_kinds().chain([Record::KIND]).map(|kind| get(kind, target)).collect())
}

pub(super) fn breach(_: &Snapshot, target: &Target, _: &Settings) -> Result<Vec<Query>> {
    Ok(vec![get(Record::KIND, target)])
}

pub(super) fn enforcement(world: &Snapshot, target: &Target, settings: &Settings) -> Result<Vec<Query>> {
    let mut queries = vec![get(Record::KIND, target)];
    if let Some((kind, workload)) = workload_of(world, target, settings)? {
        queries.extend([get(kind, &workload), Query::list(settings.autoscaler.kind(), Some(&target.namespace))]);
    }
    Ok(queries)
}

pub(super) fn run(world: &Snapshot, target: &Target, settings: &Settings) -> Result<Vec<Query>> {
    let mut queries = enforcement(world, target, settings)?;
    if let Some((kind, workload)) = workload_of(world, target, settings)? {
        queries.extend([policies(), get(Record::KIND, &workload)]);
        let workload = world.get_as::<Workload>(kind, &workload.namespace, &workload.name)?;
        if let Some(labels) = workload.as_ref().map(|it| it.pod_labels()).filter(|labels| !labels.is_empty()) {
            queries.push(Query::list(Kind::POD, Some(&target.namespace)).with_labels(labels));
        }
    }
    Ok(queries)
}

fn policies() -> Query {
    Query::list(Policy::KIND, None)
}

fn get(kind: Kind<'_>, target: &Target) -> Query {
    Query::get(kind, &target.namespace, &target.name)
}

/// The workload that a recommendation names, once that is loaded.
fn workload_of(world: &Snapshot, target: &Target, settings: &Settings) -> Result<Option<(Kind<'static>, Target)>> {
    Ok(world.get::<Record>(&target.namespace, &target.name)?.and_then(|record| {
        let workload = &record.spec.workload;
        Some((settings.kind_of(workload).ok()?, Target::new(&target.namespace, &workload.name)))
    }))
}
