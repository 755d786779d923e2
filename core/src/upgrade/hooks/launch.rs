//! Finds the hooks of an event and creates the Jobs that they lack.

use std::collections::BTreeMap;

use super::environment::{Announcement, variables};
use super::new_job::{NewHookJob, job_name};
use super::{BATCH_JOB, HookVariable};
use crate::Result;
use crate::kube::{Time, quoted};
use crate::plan::{Draft, Flow, Stop, View, gravest, why};
use crate::upgrade::objects::{Claim, HookEvent, TrackedHook, UpgradeJob, UpgradeJobHook};

/// One event of one upgrade.
#[derive(Clone, Copy)]
pub(crate) struct Firing<'a> {
    pub(crate) event: HookEvent,
    pub(crate) reason: &'a str,
    /// For an event that happens once for each pool.
    pub(crate) pool: Option<&'a str>,
    /// When a past event happened. Hooks that were created later have missed it.
    pub(crate) happened_at: Option<Time>,
}

impl<'a> Firing<'a> {
    pub(crate) fn of(event: HookEvent, reason: &'a str) -> Self {
        Self { event, reason, pool: None, happened_at: None }
    }

    pub(crate) fn unpausing(pool: &'a str, reason: &'a str) -> Self {
        Self { pool: Some(pool), ..Self::of(HookEvent::MachineConfigPoolUnpause, reason) }
    }

    pub(super) fn key(&self) -> &str {
        self.pool.unwrap_or_default()
    }

    /// The hooks of this event that have the names, for a message.
    pub(crate) fn describe(&self, hooks: &[String]) -> String {
        let plural = if hooks.len() == 1 { "" } else { "s" };
        let pool = self.pool.map(|pool| format!(" for pool {pool}")).unwrap_or_default();
        format!("the {} hook{plural} {}{pool}", self.event, hooks.join(", "))
    }
}

/// How far the hooks of one event have come.
#[derive(Default)]
pub(crate) struct Progress {
    pub(crate) running: Vec<String>,
    /// Says which hook with `failurePolicy: Abort` failed, and how.
    pub(crate) abort: Option<String>,
}

/// If one hook's Job cannot be created, the others still are.
pub(crate) fn launch(
    draft: &mut Draft<'_>,
    job: &View<UpgradeJob>,
    hooks: &mut [View<UpgradeJobHook>],
    firing: Firing<'_>,
) -> Flow<Progress> {
    let hooks = claim(draft, job, hooks, firing)?;
    let (mut progress, untracked) = look_up(job, &hooks, firing);
    if untracked.is_empty() {
        return Ok(progress);
    }
    let announcement = Announcement { name: &firing.event.to_string(), reason: firing.reason, pool: firing.pool };
    let is_disruptive = hooks.iter().any(|hook| hook.spec.disruptive);
    let env =
        variables(job.object().json(), &announcement, is_disruptive).map_err(|error| job.object().blame(error))?;
    let outcomes: Vec<_> = untracked.iter().map(|hook| create(draft, job, hook, firing, &env)).collect();
    gravest(outcomes)?;
    progress.running.extend(untracked.iter().map(|hook| hook.name().into()));
    progress.running.sort();
    Ok(progress)
}

/// The hooks that serve the job at this event. Those that run only once are claimed for it.
fn claim<'h>(
    draft: &mut Draft<'_>,
    job: &View<UpgradeJob>,
    hooks: &'h mut [View<UpgradeJobHook>],
    firing: Firing<'_>,
) -> Result<Vec<&'h View<UpgradeJobHook>>> {
    let (event, mut serving) = (firing.event.to_string(), Vec::new());
    for hook in hooks {
        let came_too_late = firing.happened_at.is_some() && hook.metadata.creation_timestamp > firing.happened_at;
        if came_too_late || !hook.spec.events.contains(&event) || !hook.serves(job) {
            continue;
        }
        if hook.runs_once() {
            let grounds = why("HookClaimed", format!("claim the hook's one run for job {}", job.name()));
            draft.edit(hook, grounds, |hook| hook.status.claimed_by = Claim::by(job))?;
        }
        serving.push(&*hook);
    }
    Ok(serving)
}

/// What the tracker says of the hooks, and those that it does not know.
fn look_up<'h>(
    job: &UpgradeJob,
    hooks: &[&'h View<UpgradeJobHook>],
    firing: Firing<'_>,
) -> (Progress, Vec<&'h View<UpgradeJobHook>>) {
    let (event, mut tracked) = (firing.event.to_string(), BTreeMap::<&str, Vec<&TrackedHook>>::new());
    for entry in &job.status.hook_tracker {
        if entry.hook_event == event && entry.tracking_key == firing.key() {
            tracked.entry(&entry.upgrade_job_hook).or_default().push(entry);
        }
    }
    let (mut progress, mut untracked) = (Progress::default(), Vec::new());
    for hook in hooks {
        let Some(entries) = tracked.get(hook.name()) else {
            untracked.push(*hook);
            continue;
        };
        let having = |status| entries.iter().find(|entry| entry.status == status);
        if having(TrackedHook::ACTIVE).is_some() {
            progress.running.push(hook.name().into());
        }
        if let Some(failed) = having(TrackedHook::FAILED).filter(|_| hook.aborts_on_failure()) {
            let cause =
                if failed.message.is_empty() { String::new() } else { format!(": {}", quoted(&failed.message)) };
            progress.abort.get_or_insert(format!("{} failed{cause}", firing.describe(&[hook.name().into()])));
        }
    }
    (progress, untracked)
}

fn create(
    draft: &mut Draft<'_>,
    job: &View<UpgradeJob>,
    hook: &View<UpgradeJobHook>,
    firing: Firing<'_>,
    env: &[HookVariable],
) -> Flow {
    let is_taken = |name: &str| draft.object(BATCH_JOB, job.namespace(), name).is_some();
    let (event, described) = (firing.event.to_string(), firing.describe(&[hook.name().into()]));
    let mut name = job_name(&[job.name(), hook.name(), &event]);
    if let Some(pool) = firing.pool.filter(|_| is_taken(&name)) {
        name = job_name(&[job.name(), hook.name(), &event, pool]);
    }
    if is_taken(&name) {
        return Err(Stop::fail("HookJobNameTaken", format!("{described} needs the name of the existing Job {name}")));
    }
    let hook_job = NewHookJob::new(&name, job, hook, firing, env)?;
    draft.create_as(BATCH_JOB, &hook_job, why("HookStarted", format!("run {described}")))?;
    Ok(())
}
