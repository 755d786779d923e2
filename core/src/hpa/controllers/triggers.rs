//! The changes that wake each of the controllers.

use serde::Deserialize;

use super::autoscaler::Autoscaler;
use super::policy::Policy;
use super::recommendation::{ENFORCED, PolicyRecommendation};
use super::workload::MAX_PODS;
use crate::Result;
use crate::engine::{Change, Object, Resource, Store};
use crate::hpa::Settings;
use crate::kube::Metadata;
use crate::plan::Target;

pub(super) fn registration(change: &Change, _: &Store, settings: &Settings) -> Result<Vec<Target>> {
    match change {
        _ if !settings.registers_in(change.object().namespace()) => Ok(Vec::new()),
        Change::Created(_) => Ok(change.itself_if(is_workload(change, settings))),
        Change::Deleted(recommendation) if recommendation.is(PolicyRecommendation::KIND) => {
            let owners = recommendation.metadata()?.owner_references.into_iter();
            let workloads = owners.filter(|owner| settings.workload_kinds().any(|kind| owner.is(kind)));
            Ok(workloads.map(|owner| Target::new(recommendation.namespace(), owner.name)).collect())
        }
        _ => Ok(Vec::new()),
    }
}

pub(super) fn workload(change: &Change, _: &Store, settings: &Settings) -> Result<Vec<Target>> {
    let max_pods = |workload: &Object| Ok(workload.metadata()?.annotations.remove(MAX_PODS).unwrap_or_default());
    Ok(change.itself_if(is_workload(change, settings) && change.differs(max_pods)? == Some(true)))
}

pub(super) fn policy(change: &Change, _: &Store, _: &Settings) -> Result<Vec<Target>> {
    let substance = |policy: &Object| {
        let policy = policy.decode::<Policy>()?;
        let numbers = [policy.spec.risk_index, policy.spec.min_replica_percentage_cut, policy.spec.target_utilization];
        Ok((policy.metadata.generation(), numbers, policy.is_default()))
    };
    Ok(change.itself_if(change.is(Policy::KIND) && change.differs(substance)? != Some(false)))
}

pub(super) fn run(change: &Change, _: &Store, _: &Settings) -> Result<Vec<Target>> {
    let is_due = match change {
        _ if !change.is(PolicyRecommendation::KIND) => false,
        Change::Created(recommendation) => recommendation.decode::<PolicyRecommendation>()?.is_queued(),
        Change::Updated { old, new } => asks_for_a_run(&old.decode()?, &new.decode()?),
        Change::Deleted(_) => false,
    };
    Ok(change.itself_if(is_due))
}

fn asks_for_a_run(old: &PolicyRecommendation, new: &PolicyRecommendation) -> bool {
    let Some(asked) = new.spec.queued_for_execution_at else {
        return false;
    };
    let is_asked_anew = !old.is_queued() || old.spec.queued_for_execution_at.is_some_and(|before| before < asked);
    let is_unanswered = new.spec.generated_at.is_none_or(|answered| answered < asked);
    old.metadata.generation() != new.metadata.generation() && (is_unanswered || (new.is_queued() && is_asked_anew))
}

pub(super) fn enforcement(change: &Change, world: &Store, settings: &Settings) -> Result<Vec<Target>> {
    let object = change.object();
    let annotations = |workload: &Object| Ok(workload.metadata()?.annotations);
    match change {
        _ if !settings.enforces_in(object.namespace()) => Ok(Vec::new()),
        Change::Created(_) if change.is(PolicyRecommendation::KIND) => Ok(vec![object.target()]),
        // A change of `HPAEnforced` is taken for enforcement's own write.
        Change::Updated { .. } if change.is(PolicyRecommendation::KIND) => {
            let is_news = change.differs(version)? == Some(true) && change.differs(enforced)? == Some(false);
            Ok(change.itself_if(is_news))
        }
        Change::Deleted(_) if change.is(settings.autoscaler.kind()) => {
            owned_by(world, object.namespace(), &Autoscaler::read(object)?.workload)
        }
        _ if is_workload(change, settings) && change.differs(annotations)? != Some(false) => {
            owned_by(world, object.namespace(), object.name())
        }
        _ => Ok(Vec::new()),
    }
}

fn version(object: &Object) -> Result<String> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Versioned {
        metadata: Version,
    }
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct Version {
        resource_version: String,
    }
    Ok(object.decode::<Versioned>()?.metadata.resource_version)
}

/// The fields of `HPAEnforced` as Go compares them: an absent one equals an empty one.
fn enforced(recommendation: &Object) -> Result<Option<impl PartialEq + use<>>> {
    Ok(recommendation.decode::<PolicyRecommendation>()?.status.conditions.get(ENFORCED).cloned().map(|it| {
        let texts = [it.status, it.reason.unwrap_or_default(), it.message.unwrap_or_default()];
        (texts, it.last_transition_time, it.observed_generation.unwrap_or_default())
    }))
}

/// The recommendations with an owner of this name, of whatever kind.
fn owned_by(world: &Store, namespace: &str, name: &str) -> Result<Vec<Target>> {
    let owned = world.list_where::<Metadata>(PolicyRecommendation::KIND, Some(namespace), |recommendation| {
        recommendation.owner_references.iter().any(|owner| owner.name == name)
    })?;
    Ok(owned.iter().map(|recommendation| recommendation.object().target()).collect())
}

fn is_workload(change: &Change, settings: &Settings) -> bool {
    settings.workload_kinds().any(|kind| change.is(kind))
}
