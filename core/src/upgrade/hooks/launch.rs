//! Finds the hooks of an event and creates the Jobs that they lack.

use std::collections::{BTreeMap, BTreeSet};

use super::BATCH_JOB;
use super::environment::{Announcement, variables};
use super::new_job::{Environment, HookTemplate, job_name};
use crate::engine::{Draft, Flow, SelectorField, Stop, Store, View, why, worst};
use crate::kube::{Time, quoted};
use crate::upgrade::objects::{Claim, HookEvent, TrackedHook, UpgradeJob, UpgradeJobHook};
use crate::{Error, Result, limits};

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

type Hook = View<UpgradeJobHook>;

/// The hooks that select one job, for one pass. An event may fire once for each pool, so they are indexed.
pub(crate) struct Hooks {
    all: Vec<Hook>,
    /// Positions in `all`.
    by_event: BTreeMap<String, BTreeSet<usize>>,
    /// The job's tracker, sorted by [`subject`].
    tracker: Vec<TrackedHook>,
    /// Of the Jobs that the pass has created.
    bytes: usize,
}

impl Hooks {
    pub(crate) fn of(world: &Store, job: &View<UpgradeJob>) -> Result<Self> {
        let selector = SelectorField { path: &["spec", "selector"], absent_matches_all: true };
        let all = world.selecting::<UpgradeJobHook>(job.namespace(), selector, &job.metadata.labels)?;
        let mut by_event = BTreeMap::<_, BTreeSet<_>>::new();
        for (position, hook) in all.iter().enumerate() {
            for event in &hook.spec.events {
                by_event.entry(event.clone()).or_default().insert(position);
            }
        }
        let mut tracker = job.status.hook_tracker.clone();
        tracker.sort_by(|a, b| subject(a).cmp(&subject(b)));
        Ok(Self { all, by_event, tracker, bytes: 0 })
    }

    /// If one hook's Job cannot be created, the others still are.
    pub(crate) fn launch(
        &mut self,
        draft: &mut Draft<'_>,
        job: &View<UpgradeJob>,
        firing: Firing<'_>,
    ) -> Flow<Progress> {
        let serving = self.claim(draft, job, firing)?;
        let hooks: Vec<_> = serving.into_iter().filter_map(|position| self.all.get(position)).collect();
        let (mut progress, untracked) = look_up(&self.tracker, &hooks, firing);
        if untracked.is_empty() {
            return Ok(progress);
        }
        let announcement = Announcement { name: firing.event.name(), reason: firing.reason, pool: firing.pool };
        let is_disruptive = hooks.iter().any(|hook| hook.spec.disruptive);
        let env = variables(job.object().json(), &announcement, is_disruptive)
            .map_err(|error| job.object().locate_error(error))?;
        let env = Environment::new(&env);
        let mut templates = Vec::new();
        for hook in &untracked {
            let template = HookTemplate::of(hook)?;
            self.bytes += template.bytes_with(&env)?;
            if self.bytes > limits::HOOK_JOBS_BYTES {
                let error = Error::over_limit(limits::HOOK_JOBS_BYTES, "bytes of hook Jobs to create");
                return Err(job.object().locate_error(error).into());
            }
            templates.push(template);
        }
        let outcomes: Vec<_> =
            templates.into_iter().map(|template| create(draft, job, template, firing, &env)).collect();
        worst(outcomes)?;
        progress.running.extend(untracked.iter().map(|hook| hook.name().into()));
        progress.running.sort();
        Ok(progress)
    }

    /// The positions of the hooks that serve the job at this event. Those that run only once are claimed for it.
    fn claim(&mut self, draft: &mut Draft<'_>, job: &View<UpgradeJob>, firing: Firing<'_>) -> Result<Vec<usize>> {
        let is_in_time =
            |hook: &Hook| firing.happened_at.is_none() || hook.metadata.creation_timestamp <= firing.happened_at;
        let mut serving = Vec::new();
        for &position in self.by_event.get(firing.event.name()).into_iter().flatten() {
            let Some(hook) = self.all.get_mut(position).filter(|hook| is_in_time(hook) && hook.serves(job)) else {
                continue;
            };
            if hook.runs_once() && hook.claimant().is_none() {
                let why = why("HookClaimed", format!("claim the hook's one run for job {}", job.name()));
                draft.edit(hook, why, |hook| hook.status.claimed_by = Claim::by(job))?;
            }
            serving.push(position);
        }
        Ok(serving)
    }
}

fn subject(entry: &TrackedHook) -> [&str; 3] {
    [&entry.upgrade_job_hook, &entry.hook_event, &entry.tracking_key]
}

/// What the tracker says of the hooks, and those that it does not know.
fn look_up<'h>(tracker: &[TrackedHook], hooks: &[&'h Hook], firing: Firing<'_>) -> (Progress, Vec<&'h Hook>) {
    let (mut progress, mut untracked) = (Progress::default(), Vec::new());
    for hook in hooks {
        let wanted = [hook.name(), firing.event.name(), firing.key()];
        let onwards = tracker.iter().skip(tracker.partition_point(|entry| subject(entry) < wanted));
        let entries = onwards.take_while(|entry| subject(entry) == wanted);
        let having = |status| entries.clone().find(|entry| entry.status == status);
        if entries.clone().next().is_none() {
            untracked.push(*hook);
        }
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
    template: HookTemplate<'_>,
    firing: Firing<'_>,
    env: &Environment,
) -> Flow {
    let hook = template.hook;
    let is_taken = |name: &str| draft.object(BATCH_JOB, job.namespace(), name).is_some();
    let (event, described) = (firing.event.name(), firing.describe(&[hook.name().into()]));
    let mut name = job_name(&[job.name(), hook.name(), event]);
    if let Some(pool) = firing.pool.filter(|_| is_taken(&name)) {
        name = job_name(&[job.name(), hook.name(), event, pool]);
    }
    if is_taken(&name) {
        return Err(Stop::fail("HookJobNameTaken", format!("{described} needs the name of the existing Job {name}")));
    }
    let hook_job = template.into_job(&name, job, firing, env);
    draft.create_as(BATCH_JOB, &hook_job, why("HookStarted", format!("run {described}")))?;
    Ok(())
}
