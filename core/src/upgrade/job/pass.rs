//! What all steps of a job have in common: conditions, hooks and deadlines.

use std::fmt::Display;

use crate::Result;
use crate::engine::{Draft, Flow, Stop, View, why};
use crate::kube::{Condition, Duration, Time};
use crate::plan::EventType;
use crate::upgrade::Settings;
use crate::upgrade::hooks::{Firing, Hooks, Progress};
use crate::upgrade::objects::{UpgradeJob, condition};

/// A deadline is passed only after it, so the pass that acts on it comes this much later.
pub(super) const TICK: Duration = Duration::from_secs(1);

/// What the message of a condition `Failed` has before its cause.
pub(in crate::upgrade) const FAILURE_PREFIX: &str = "the job has failed: ";

pub(super) struct Pass<'a, 'w> {
    pub(super) draft: &'a mut Draft<'w>,
    pub(super) settings: &'a Settings,
    pub(super) now: Time,
    pub(super) job: View<UpgradeJob>,
    hooks: Hooks,
}

impl<'a, 'w> Pass<'a, 'w> {
    pub(super) fn new(draft: &'a mut Draft<'w>, settings: &'a Settings, job: View<UpgradeJob>) -> Result<Self> {
        Ok(Self { now: draft.now(), hooks: Hooks::of(draft, &job)?, draft, settings, job })
    }

    pub(super) fn condition(&self, r#type: &str) -> Option<&Condition> {
        self.job.status.conditions.get(r#type)
    }

    /// Sets a condition whose message is also the write's.
    pub(super) fn set(&mut self, r#type: &str, status: bool, reason: &str, message: impl Into<String>) -> Flow {
        let message = message.into();
        self.write(Condition::new(r#type, status, reason).saying(&message), &message)
    }

    /// Sets a condition whose message is left empty.
    pub(super) fn flag(&mut self, r#type: &str, status: bool, reason: &str, message: &str) -> Flow {
        self.write(Condition::new(r#type, status, reason).saying(""), message)
    }

    fn write(&mut self, condition: Condition, message: &str) -> Flow {
        if self.condition(&condition.r#type).is_some_and(|old| says_the_same(old, &condition)) {
            return Ok(());
        }
        let (why, now) = (why(condition.reason(), message), self.now);
        self.draft.edit(&mut self.job, why, |job| job.status.conditions.set(condition, now))?;
        Ok(())
    }

    /// Ends the job, and the pass with it. The write wakes the pass that winds up.
    pub(super) fn fail(&mut self, reason: &str, cause: impl Display) -> Flow {
        let message = format!("{FAILURE_PREFIX}{cause}");
        self.draft.event(EventType::Warning, self.job.object(), why(reason, &message));
        self.set(condition::FAILED, true, reason, message)?;
        Err(Stop::Done)
    }

    /// Starts the event's hooks without waiting for them.
    pub(super) fn launch_hooks(&mut self, firing: Firing<'_>) -> Flow<Progress> {
        self.hooks.launch(self.draft, &self.job, firing)
    }

    pub(super) fn run_hooks(&mut self, firing: Firing<'_>) -> Flow {
        let Progress { running, abort } = self.launch_hooks(firing)?;
        if !running.is_empty() {
            return Err(Stop::wait("HookRunning", format!("{} to finish", firing.describe(&running))));
        }
        let has_verdict = self.condition(condition::SUCCEEDED).or(self.condition(condition::FAILED)).is_some();
        match abort {
            Some(cause) if !has_verdict => self.fail("HookFailed", cause),
            _ => Ok(()),
        }
    }

    /// Delays count from `startAfter`, however late the job started.
    pub(super) fn after(&self, elapsed: Duration) -> Time {
        self.job.start_after() + elapsed
    }

    pub(super) fn timeout(&self) -> Time {
        self.job.timeout()
    }

    pub(super) fn wake_at_deadlines(&mut self) {
        self.draft.requeue_at(self.timeout() + TICK);
        for entry in &self.job.spec.config.machine_config_pools {
            for delay in [entry.delay_upgrade.delay_min, entry.delay_upgrade.delay_max] {
                self.draft.requeue_at(self.job.start_after() + delay);
            }
        }
    }
}

/// Most passes set conditions to what they are, and this spares them the cost of an edit.
fn says_the_same(old: &Condition, new: &Condition) -> bool {
    (&old.status, &old.reason, &old.message) == (&new.status, &new.reason, &new.message)
        && old.last_transition_time.is_some()
        && old.observed_generation.is_none()
}
