//! What a host must load for each of the controllers.

use super::policy::Policy;
use super::recommendation::PolicyRecommendation;
use crate::Result;
use crate::engine::{Resource, Store};
use crate::hpa::Settings;
use crate::kube::Kind;
use crate::kube::objects::Workload;
use crate::plan::{Query, Target};

pub(super) fn policy(_: &Store, _: &Target, _: &Settings) -> Result<Vec<Query>> {
    Ok(vec![policies(), Query::list(PolicyRecommendation::KIND, None)])
}

pub(super) fn registration(world: &Store, target: &Target, settings: &Settings) -> Result<Vec<Query>> {
    Ok([workload(world, target, settings)?, vec![policies()]].concat())
}

pub(super) fn workload(_: &Store, target: &Target, settings: &Settings) -> Result<Vec<Query>> {
    Ok(settings.workload_kinds().chain([PolicyRecommendation::KIND]).map(|kind| get(kind, target)).collect())
}

pub(super) fn breach(_: &Store, target: &Target, _: &Settings) -> Result<Vec<Query>> {
    Ok(vec![get(PolicyRecommendation::KIND, target)])
}

pub(super) fn enforcement(world: &Store, target: &Target, settings: &Settings) -> Result<Vec<Query>> {
    let mut queries = vec![get(PolicyRecommendation::KIND, target)];
    if let Some((kind, workload)) = workload_of(world, target, settings)? {
        queries.extend([get(kind, &workload), Query::list(settings.autoscaler.kind(), Some(&target.namespace))]);
    }
    Ok(queries)
}

pub(super) fn run(world: &Store, target: &Target, settings: &Settings) -> Result<Vec<Query>> {
    let mut queries = enforcement(world, target, settings)?;
    if let Some((kind, workload)) = workload_of(world, target, settings)? {
        queries.extend([policies(), get(PolicyRecommendation::KIND, &workload)]);
        let workload = world.get_as::<Workload>(kind, &workload.namespace, &workload.name)?;
        if let Some(labels) = workload.map(|it| it.template_labels()).transpose()?.filter(|labels| !labels.is_empty()) {
            queries.push(Query::list(Kind::POD, Some(&target.namespace)).with_labels(&labels));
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
fn workload_of(world: &Store, target: &Target, settings: &Settings) -> Result<Option<(Kind<'static>, Target)>> {
    Ok(world.get::<PolicyRecommendation>(&target.namespace, &target.name)?.and_then(|recommendation| {
        let workload = &recommendation.spec.workload;
        Some((settings.kind_of(workload).ok()?, Target::new(&target.namespace, &workload.name)))
    }))
}
