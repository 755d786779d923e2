//! `hpa.reconcileRegistration`: every workload gets a PolicyRecommendation.

use super::policy::Ladder;
use super::recommendation::{Config, INITIALIZED, PolicyRecommendation};
use crate::Result;
use crate::engine::{self, Draft, Flow, Resource, View, why};
use crate::hpa::Settings;
use crate::kube::objects::Workload;
use crate::kube::{Condition, ObjectMeta};
use crate::plan::{Plan, ReconcileRequest, Target};

/// Creates the PolicyRecommendation of a workload that has none: on the safest policy, and queued for its first run.
pub fn reconcile_registration(request: &ReconcileRequest<Settings>) -> Result<Plan> {
    engine::reconcile::<Settings>(&request.objects, request.now, |draft| {
        register(draft, &request.target, &request.settings)
    })
}

pub(super) fn register(draft: &mut Draft<'_>, target: &Target, settings: &Settings) -> Flow {
    if draft.object(PolicyRecommendation::KIND, &target.namespace, &target.name).is_some() {
        return if settings.finish_registration { finish(draft, target) } else { Ok(()) };
    }
    let workload = Workload::targeted(draft, target, settings)?;
    let policy = Ladder::of(draft)?.safest()?.metadata.name.clone();
    let (now, message) = (draft.now(), format!("{} starts on policy {policy}", workload.object().reference()));

    let mut recommendation = PolicyRecommendation {
        metadata: ObjectMeta::named(&target.namespace, &target.name),
        ..PolicyRecommendation::default()
    };
    recommendation.metadata.owner_references.push(workload.as_owner()?);
    recommendation.spec.workload = workload.to_ref();
    recommendation.spec.policy = policy;
    recommendation.spec.target_config = Some(Config::default());
    recommendation.spec.current_config = Some(Config::default());
    recommendation.spec.transitioned_at = Some(now);
    recommendation.flag(now);
    let mut recommendation = draft.create(&recommendation, why("WorkloadRegistered", message))?;
    initialize(draft, &mut recommendation)
}

/// Registration takes two writes, and without the second nothing is ever enforced.
fn finish(draft: &mut Draft<'_>, target: &Target) -> Flow {
    let mut recommendation = PolicyRecommendation::targeted(draft, target)?;
    if recommendation.status.conditions.get(INITIALIZED).is_some() {
        Ok(())
    } else {
        initialize(draft, &mut recommendation)
    }
}

fn initialize(draft: &mut Draft<'_>, recommendation: &mut View<PolicyRecommendation>) -> Flow {
    let (now, reason, message) = (draft.now(), "PolicyRecommendationCreated", "the workload is registered");
    let initialized = Condition::new(INITIALIZED, true, reason).saying(message);
    draft.edit(recommendation, why(reason, message), |recommendation| recommendation.set(initialized, now))?;
    Ok(())
}
