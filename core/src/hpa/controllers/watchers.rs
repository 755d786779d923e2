//! `hpa.reconcileWorkload` and `hpa.reconcilePolicy`: changes that call for new runs.

use serde::Deserialize;

use super::policy::Policy;
use super::recommendation::PolicyRecommendation;
use super::workload::{MAX_PODS, Workload};
use crate::Result;
use crate::engine::{self, Draft, Flow, Resource, Stop, View, Why, why};
use crate::hpa::Settings;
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
    /// The whole plan leaves a queued recommendation as it is.
    IdleOnly,
}

pub(super) fn policy_changed(draft: &mut Draft<'_>, name: &str, queue: Queue) -> Flow {
    let mut policy = draft.get::<Policy>("", name)?.ok_or(Stop::Done)?;
    if policy.metadata.is_deleting() {
        // The finalizer goes last: once the policy is gone, nothing would queue its users.
        queue.users_of(draft, name)?;
        let why = why("PolicyReleased", "its workloads are queued, so the policy may go");
        draft.edit(&mut policy, why, |policy| policy.metadata.remove_finalizer(FINALIZER))?;
        return Ok(());
    }
    let why = why("FinalizerAdded", "the policy must stay until its workloads are queued");
    draft.edit(&mut policy, why, |policy| policy.metadata.add_finalizer(FINALIZER))?;
    if policy.is_default() {
        unseat_other_defaults(draft, name)?;
        queue.everyone(draft, name)
    } else {
        queue.users_of(draft, name)
    }
}

fn unseat_other_defaults(draft: &mut Draft<'_>, name: &str) -> Flow {
    for mut other in draft.list::<Policy>(None)? {
        if other.is_default() && other.name() != name {
            let why = why("DefaultReplaced", format!("policy {name} is the default now"));
            draft.edit(&mut other, why, |other| other.spec.is_default = None)?;
        }
    }
    Ok(())
}

impl Queue {
    fn everyone(self, draft: &mut Draft<'_>, default: &str) -> Flow {
        let recommendations = draft.list(None)?;
        self.these(
            draft,
            recommendations,
            &why("DefaultPolicyChanged", format!("queued, as the default is policy {default}")),
        )
    }

    fn users_of(self, draft: &mut Draft<'_>, policy: &str) -> Flow {
        // Of the others only this field is read, so one that is malformed holds up no policy but its own.
        let users = draft
            .list_as::<User>(PolicyRecommendation::KIND, None)?
            .into_iter()
            .filter(|user| user.spec.policy == policy);
        let recommendations =
            users.map(|user| PolicyRecommendation::targeted(draft, &user.object().target())).collect::<Flow<_>>()?;
        self.these(draft, recommendations, &why("PolicyChanged", format!("queued, as it is on policy {policy}")))
    }

    fn these(self, draft: &mut Draft<'_>, recommendations: Vec<View<PolicyRecommendation>>, why: &Why) -> Flow {
        let now = draft.now();
        for mut recommendation in
            recommendations.into_iter().filter(|recommendation| self == Self::All || !recommendation.is_queued())
        {
            draft.edit(&mut recommendation, why.clone(), |recommendation| recommendation.queue(now))?;
        }
        Ok(())
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct User {
    spec: UserSpec,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct UserSpec {
    policy: String,
}
