//! The UpgradeJob controller: takes one upgrade from its start window to its end.

mod delays;
mod ending;
mod pass;
mod start;
mod upgrade;

pub(super) use self::pass::FAILURE_PREFIX;
use self::pass::Pass;
use self::upgrade::{AFTER_UPGRADE, BEFORE_UPGRADE};
use super::Settings;
use super::hooks::{self, BATCH_JOB, Firing};
use super::objects::{
    ClusterVersion, HookEvent, MachineConfigPool, SuspensionWindow, UpgradeJob, UpgradeJobHook, condition,
};
use crate::Result;
use crate::engine::{self, Change, Controller, Draft, Flow, Planned, Resource, Stop, Store, View};
use crate::plan::{Plan, Query, ReconcileRequest, Target};

pub(super) const CONTROLLER: Controller<Settings> = Controller {
    op: "upgrade.reconcileJob",
    reads,
    watched: |settings| {
        Ok(settings.all_in_scope([UpgradeJob::KIND, BATCH_JOB, ClusterVersion::KIND, MachineConfigPool::KIND]))
    },
    triggers,
    access: super::registry::job_access,
    planned: Some(Planned {
        kinds: |_| vec![UpgradeJob::KIND],
        pass: |draft, job, settings| pass(draft, &job.into(), settings),
    }),
};

/// One pass over an UpgradeJob: as many of its steps as need no waiting. The plan says what it then waits for.
pub fn reconcile_job(request: &ReconcileRequest<Settings>) -> Result<Plan> {
    engine::reconcile::<Settings>(&request.objects, request.now, |draft| {
        pass(draft, &request.target, &request.settings)
    })
}

/// Every pass starts from the top, and a step that is done lets it through.
fn pass(draft: &mut Draft<'_>, target: &Target, settings: &Settings) -> Flow {
    settings.keep_to_scope(draft, target)?;
    let mut job = draft.get::<UpgradeJob>(&target.namespace, &target.name)?;
    hooks::track(draft, target, job.as_mut())?;
    let job = job.filter(|job| !job.metadata.is_deleting()).ok_or(Stop::Done)?;
    let mut pass = Pass::new(draft, settings, job)?;

    if pass.job.is(condition::SUCCEEDED) {
        return pass.wind_up_success();
    }
    if pass.job.is(condition::FAILED) {
        pass.note_failure();
        return pass.wind_up_failure();
    }
    pass.run_hooks(Firing::of(HookEvent::Create, ""))?;
    pass.start_in_window()?;
    pass.run_hooks(Firing::of(HookEvent::Start, "Started"))?;
    pass.check_timeout()?;
    let mut cluster = pass.take_lock()?;
    under_lock(&mut pass, &mut cluster).inspect_err(|stop| {
        if matches!(stop, Stop::Wait(_)) {
            pass.wake_at_deadlines();
        }
    })
}

fn under_lock(pass: &mut Pass<'_, '_>, cluster: &mut View<ClusterVersion>) -> Flow {
    let mut pools = pass.draft.list::<MachineConfigPool>(None)?;
    if pools.is_empty() {
        pass.draft.warn("there is no MachineConfigPool among the objects, so none is checked, paused or waited for");
    }
    let delays = pass.delays_of(&pools);
    pass.delay_pools(&mut pools, &delays)?;
    pass.check_health(&BEFORE_UPGRADE, cluster)?;
    pass.request_upgrade(cluster)?;
    pass.await_upgrade(cluster, &pools)?;
    pass.check_health(&AFTER_UPGRADE, cluster)?;
    pass.run_hooks(Firing::of(HookEvent::UpgradeComplete, "Completed"))?;
    pass.await_pools(&pools, &delays)?;
    pass.succeed()
}

fn reads(_: &Store, target: &Target, settings: &Settings) -> Result<Vec<Query>> {
    let namespace = Some(target.namespace.as_str());
    Ok(vec![
        Query::get(UpgradeJob::KIND, &target.namespace, &target.name),
        Query::list(UpgradeJobHook::KIND, namespace),
        Query::list(SuspensionWindow::KIND, namespace),
        // Not only those with this job's label: any Job may hold a name that a hook needs.
        Query::list(BATCH_JOB, namespace),
        Query::list(MachineConfigPool::KIND, None),
        settings.upstream_query(),
    ])
}

fn triggers(change: &Change, world: &Store, settings: &Settings) -> Result<Vec<Target>> {
    if change.is(ClusterVersion::KIND) || change.is(MachineConfigPool::KIND) {
        return lock_holder(world, settings).map(Vec::from_iter);
    }
    change.itself_or_owner(UpgradeJob::KIND, BATCH_JOB)
}

fn lock_holder(world: &Store, settings: &Settings) -> Result<Option<Target>> {
    let Some(cluster) = world.object(ClusterVersion::KIND, "", &settings.managed_upstream_cluster_version_name) else {
        return Ok(None);
    };
    let metadata = cluster.metadata()?;
    let holder = metadata.annotation(ClusterVersion::LOCK).and_then(|lock| lock.split_once('/'));
    Ok(holder.filter(|(_, name)| !name.contains('/')).map(|(namespace, name)| Target::new(namespace, name)))
}
