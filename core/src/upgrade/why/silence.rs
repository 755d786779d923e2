//! A running job that the controller has stopped looking after.

use super::job::Job;
use super::{controller_silent, hooks};
use crate::Result;
use crate::engine::{Inquiry, Object, Resource};
use crate::kube::{Reporting, Time};
use crate::plan::{Diagnosis, Evidence, Plan};
use crate::upgrade::Settings;
use crate::upgrade::objects::{MachineConfigPool, UpgradeJob, condition};

/// Set if a pass would move the job on, and nothing that it waits for has changed for a while.
pub(super) fn abandoned(
    inquiry: &Inquiry<'_>,
    job: &Job,
    after: &UpgradeJob,
    plan: &Plan,
    settings: &Settings,
) -> Result<Option<Diagnosis>> {
    let gains = |r#type| after.is(r#type) && !job.is(r#type);
    let writes_pool = plan.actions.iter().filter_map(|it| it.subject()).any(|it| it.is(MachineConfigPool::KIND));
    let steps = [
        (gains(condition::SUCCEEDED), "ended"),
        (gains(condition::UPGRADE_COMPLETED), "noted that the upgrade is complete"),
        // APPUiO's controller has a timer for a delay only while the job is paused.
        (writes_pool && job.is(condition::PAUSED), "unpaused a pool"),
    ];
    let Some((_, step)) = steps.into_iter().find(|(is_due, _)| *is_due && job.is(condition::STARTED)) else {
        return Ok(None);
    };
    let since = last_change(inquiry, job, settings)?.filter(|since| inquiry.is_overdue(*since));
    Ok(since.map(|since| {
        controller_silent(format!("job {} could have {step} at {since} and has not", job.name()))
            .shown_by(Evidence::field(job.object(), "status.conditions"))
            .next("the job fails, unless the controller is back by then", job.timeout())
    }))
}

/// Of all that the job may have waited for. `None` if some of that is left out, or does not say when it changed.
fn last_change(inquiry: &Inquiry<'_>, job: &Job, settings: &Settings) -> Result<Option<Time>> {
    let Some(cluster) = settings.find_upstream(inquiry)?.filter(|_| inquiry.has_any(MachineConfigPool::KIND)) else {
        return Ok(None);
    };
    let hook_jobs = hooks::hook_jobs(inquiry, job)?;
    let delays = job.spec.config.delays().map(|(_, _, delay)| job.start_after() + delay.delay_min);
    let mut last = delays.filter(|end| *end <= inquiry.now()).max();
    let awaited = inquiry.objects(MachineConfigPool::KIND, None).chain(hook_jobs.iter().map(|it| it.object()));
    for object in awaited.chain([job.object(), cluster.object()]) {
        let Some(changed) = changed_at(object)? else {
            return Ok(None);
        };
        last = last.max(Some(changed));
    }
    Ok(last)
}

fn changed_at(object: &Object) -> Result<Option<Time>> {
    Ok(object.decode::<Reporting>()?.status.conditions.iter().filter_map(|it| it.last_transition_time).max())
}
