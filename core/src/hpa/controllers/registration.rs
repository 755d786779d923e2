//! `hpa.reconcileRegistration`: every workload gets a PolicyRecommendation.

use super::policy::Ladder;
use super::record::{Config, INITIALIZED, Record};
use super::workload::Workload;
use crate::Result;
use crate::hpa::Settings;
use crate::kube::{Condition, ObjectMeta};
use crate::plan::{self, Draft, Flow, Plan, ReconcileRequest, Resource, Target, View, why};

/// Creates the PolicyRecommendation of a workload that has none: on the safest policy, and queued for its first run.
pub fn reconcile_registration(request: &ReconcileRequest<Settings>) -> Result<Plan> {
    plan::reconcile::<Settings>(&request.objects, request.now, |draft| {
        register(draft, &request.target, &request.settings)
    })
}

pub(super) fn register(draft: &mut Draft<'_>, target: &Target, settings: &Settings) -> Flow {
    if draft.object(Record::KIND, &target.namespace, &target.name).is_some() {
        return if settings.finish_registration { finish(draft, target) } else { Ok(()) };
    }
    let workload = Workload::targeted(draft, target, settings)?;
    let policy = Ladder::of(draft)?.safest()?.metadata.name.clone();
    let (now, message) = (draft.now(), format!("{} starts on policy {policy}", workload.object().reference()));

    let mut record = Record { metadata: ObjectMeta::named(&target.namespace, &target.name), ..Record::default() };
    record.metadata.owner_references.push(workload.as_owner());
    record.spec.workload = workload.to_ref();
    record.spec.policy = policy;
    record.spec.target_config = Some(Config::default());
    record.spec.current_config = Some(Config::default());
    record.spec.transitioned_at = Some(now);
    record.flag(now);
    let mut record = draft.create(&record, why("WorkloadRegistered", message))?;
    initialize(draft, &mut record)
}

/// Registration takes two writes, and without the second nothing is ever enforced.
fn finish(draft: &mut Draft<'_>, target: &Target) -> Flow {
    let mut record = Record::targeted(draft, target)?;
    if record.status.conditions.get(INITIALIZED).is_some() { Ok(()) } else { initialize(draft, &mut record) }
}

fn initialize(draft: &mut Draft<'_>, record: &mut View<Record>) -> Flow {
    let (now, reason, message) = (draft.now(), "PolicyRecommendationCreated", "the workload is registered");
    let initialized = Condition::new(INITIALIZED, true, reason).saying(message);
    draft.edit(record, why(reason, message), |record| record.set(initialized, now))?;
    Ok(())
}
