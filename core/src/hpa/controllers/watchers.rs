//! `hpa.reconcileWorkload` and `hpa.reconcilePolicy`: changes that call for new runs.

use super::policy::Policy;
use super::recommendation::PolicyRecommendation;
use super::workload::MAX_PODS;
use crate::Result;
use crate::engine::{self, Draft, Flow, Resource, Stop, Store, View, Why, why};
use crate::hpa::Settings;
use crate::kube::objects::Workload;
use crate::plan::{Plan, ReconcileRequest};

const FINALIZER: &str = "finalizer.ottoscaler.io";

/// Queues the recommendation of a workload whose `ottoscalr.io/max-pods` has changed.
pub fn reconcile_workload(request: &ReconcileRequest<Settings>) -> Result<Plan> {
    let ReconcileRequest { target, now, objects, settings } = request;
    engine::reconcile::<Settings>(objects, *now, |draft| {
        Workload::targeted(draft, target, settings)?;
        let mut recommendation = PolicyRecommendation::targeted(draft, target)?;
        let why = why("WorkloadChanged", format!("queued, as the workload's {MAX_PODS} may have changed"));
        draft.edit(&mut recommendation, why, |recommendation| recommendation.flag(*now))?;
        Ok(())
    })
}

/// Queues the recommendations that a Policy bears on, keeps its finalizer, and lets a default unseat the others.
pub fn reconcile_policy(request: &ReconcileRequest<Settings>) -> Result<Plan> {
    engine::reconcile::<Settings>(&request.objects, request.now, |draft| {
        policy_changed(draft, &request.target.name, Queue::All)
    })
}

/// Which of the recommendations that a policy bears on are queued.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Queue {
    /// Asking again makes sure that a run which is under way is followed by another.
    All,
    /// The whole plan sees no event, so it goes by what the objects show: the policy is new, is going, has just become
    /// the default, or does not give the config that is in force. It leaves a queued recommendation as it is.
    IfOutdated,
}

pub(super) fn policy_changed(draft: &mut Draft<'_>, name: &str, queue: Queue) -> Flow {
    let mut policy = draft.get::<Policy>("", name)?.ok_or(Stop::Done)?;
    let on_policy = why("PolicyChanged", format!("queued, as it is on policy {name}"));
    if policy.metadata.is_deleting() {
        // The finalizer goes last: once the policy is gone, nothing would queue its users.
        queue.these(draft, users_of(draft, name)?, &on_policy)?;
        let why = why("PolicyReleased", "its workloads are queued, so the policy may go");
        draft.edit(&mut policy, why, |policy| policy.metadata.remove_finalizer(FINALIZER))?;
        return Ok(());
    }
    let held = why("FinalizerAdded", "the policy must stay until its workloads are queued");
    let mut has_changed = draft.edit(&mut policy, held, |policy| policy.metadata.add_finalizer(FINALIZER))?;
    let (mut recommendations, why) = if policy.is_default() {
        has_changed |= unseat_other_defaults(draft, name)?;
        (draft.list(None)?, why("DefaultPolicyChanged", format!("queued, as the default is policy {name}")))
    } else {
        (users_of(draft, name)?, on_policy)
    };
    if queue == Queue::IfOutdated && !has_changed {
        recommendations.retain(|recommendation| is_outdated(recommendation, &policy, draft));
    }
    queue.these(draft, recommendations, &why)
}

fn unseat_other_defaults(draft: &mut Draft<'_>, name: &str) -> Result<bool> {
    let mut was_any = false;
    for mut other in draft.list::<Policy>(None)? {
        if other.is_default() && other.name() != name {
            let why = why("DefaultReplaced", format!("policy {name} is the default now"));
            was_any |= draft.edit(&mut other, why, |other| other.spec.is_default = None)?;
        }
    }
    Ok(was_any)
}

/// Of the others only one field is read, so one that is malformed holds up no policy but its own.
fn users_of(world: &Store, policy: &str) -> Result<Vec<View<PolicyRecommendation>>> {
    world.list_by(PolicyRecommendation::KIND, None, &["spec", "policy"], policy)
}

/// Whether the policy as it is now cannot have led to the recommendation, as its own or as the default above it.
fn is_outdated(PolicyRecommendation { spec, .. }: &PolicyRecommendation, policy: &Policy, world: &Store) -> bool {
    let (goal, current) = (spec.target_config.unwrap_or_default(), spec.current_config.unwrap_or_default());
    if spec.policy == policy.metadata.name {
        return current != policy.towards(goal) && !(current == goal && policy.leads_to(goal));
    }
    let own = world.object(Policy::KIND, "", &spec.policy).map(|own| world.shared::<Policy>(own));
    !own.is_some_and(|own| own.is_ok_and(|own| own.rank() < policy.rank()))
}

impl Queue {
    fn these(self, draft: &mut Draft<'_>, recommendations: Vec<View<PolicyRecommendation>>, why: &Why) -> Flow {
        let now = draft.now();
        for mut recommendation in recommendations.into_iter().filter(|it| self == Self::All || !it.is_queued()) {
            draft.edit(&mut recommendation, why.clone(), |recommendation| recommendation.queue(now))?;
        }
        Ok(())
    }
}
