//! One config's controller, woken at each moment at which it would ask to be.

use std::collections::{BTreeMap, BTreeSet};

use super::{Fate, Scope, UpgradeWindow, WindowOutcome, too_much};
use crate::engine::View;
use crate::kube::{Duration, Time};
use crate::upgrade::config::scheduling::first_not_missed;
use crate::upgrade::objects::{UpgradeConfig, UpgradeJob, condition};
use crate::upgrade::schedule::Schedule;
use crate::{Result, limits};

/// APPUiO's controller gives up for good if it has to pass over more runs than this.
pub(in crate::upgrade) const MOST_MISSED: usize = 100;

/// How far past the span's end a run within it may still be taken up.
const LONGEST_OVERTIME: Duration = Duration::from_secs(7 * 86_400);

pub(super) struct Stepper<'a> {
    scope: &'a Scope<'a>,
    config: &'a UpgradeConfig,
    schedule: &'a Schedule,
    /// The `startAfter` of the latest job. Jobs end as they start, so nothing else of it matters.
    latest_job: Option<Time>,
    /// `status.lastScheduledUpgrade`, or else the config's creation.
    last: Time,
    /// When the controller is going to wake.
    moments: BTreeSet<Time>,
    /// By run. Each is missed until something else befalls it.
    windows: BTreeMap<Time, UpgradeWindow>,
    /// The first moment at which too many runs were missed.
    overrun: Option<Time>,
}

impl<'a> Stepper<'a> {
    /// `jobs` are the config's, newest first.
    pub(super) fn new(
        scope: &'a Scope<'a>,
        config: &'a UpgradeConfig,
        schedule: &'a Schedule,
        jobs: &[&View<UpgradeJob>],
    ) -> Self {
        let from = scope.now;
        let waiting = jobs.iter().filter(|job| !job.has_ended() && !job.is(condition::STARTED));
        Self {
            scope,
            config,
            schedule,
            latest_job: jobs.first().map(|job| job.start_after()),
            last: config.status.last_scheduled_upgrade.or(config.metadata.creation_timestamp).unwrap_or(from),
            moments: waiting.map(|job| job.start_after().max(from)).chain([from]).collect(),
            windows: BTreeMap::new(),
            overrun: None,
        }
    }

    /// The windows of the config's runs, and the first moment at which too many were missed.
    pub(super) fn run(mut self) -> Result<(Vec<UpgradeWindow>, Option<Time>)> {
        let (span, spec) = (self.scope.span, &self.config.spec);
        for run in
            self.schedule.runs_from(self.anchor(), span.start.max(self.scope.now)).take_while(|run| *run < span.end)
        {
            self.note(run, spec.opening(run), (WindowOutcome::Missed, None))?;
        }
        let overtime = (spec.max_scheduling_delay - spec.pin_version_window).clamp(Duration::ZERO, LONGEST_OVERTIME);
        while let Some(now) = self.moments.pop_first().filter(|now| *now <= span.end + overtime) {
            // The wakes before the controller has work again would only ask for further wakes.
            let idle_until = self.settle(now)?;
            self.moments.extend(self.schedule.runs_from(now, idle_until).next());
        }
        Ok((self.windows.into_values().collect(), self.overrun))
    }

    fn anchor(&self) -> Time {
        self.latest_job.unwrap_or(self.last)
    }

    /// Makes passes at `now` until one changes nothing, and gives the time before which no other would.
    fn settle(&mut self, now: Time) -> Result<Time> {
        loop {
            self.scope.spend(1)?;
            if let Some(start) = self.latest_job.filter(|start| *start > now) {
                return Ok(start);
            }
            let anchor = self.anchor();
            let Some(run) = first_not_missed(self.config, self.schedule, anchor, now) else {
                return Ok(now);
            };
            self.count_missed(anchor, run, now)?;
            let opening = self.config.spec.opening(run);
            if now < opening {
                self.moments.insert(opening);
                return Ok(opening);
            }
            self.take_up(run, now)?;
            if self.anchor() == anchor {
                return Ok(now);
            }
        }
    }

    fn count_missed(&mut self, anchor: Time, run: Time, now: Time) -> Result<()> {
        if self.overrun.is_none() {
            let missed =
                self.schedule.runs_after(anchor).take_while(|missed| *missed < run).take(MOST_MISSED + 1).count();
            self.scope.spend(missed)?;
            self.overrun = (missed > MOST_MISSED).then_some(now);
        }
        Ok(())
    }

    fn take_up(&mut self, run: Time, now: Time) -> Result<()> {
        self.last = run;
        let fate = if self.config.spec.schedule.suspend {
            (WindowOutcome::Suspended, None)
        } else if let Some(freeze) = self.scope.config_freeze(&self.config.metadata, now)? {
            (WindowOutcome::Frozen, Some(freeze.metadata.name.clone()))
        } else {
            return self.create_job(run, now);
        };
        if self.scope.span.contains(&run) {
            self.note(run, self.config.spec.opening(run), fate)?;
        }
        Ok(())
    }

    fn create_job(&mut self, run: Time, now: Time) -> Result<()> {
        self.latest_job = Some(run);
        if run > now {
            self.moments.insert(run);
        }
        if self.scope.lists(run, now) {
            let spec = &self.config.spec;
            let fate = self.scope.job_fate(&spec.job_template.metadata.labels, &(run..spec.start_before(run)), now)?;
            self.note(run, now, fate)?;
        }
        Ok(())
    }

    fn note(&mut self, run: Time, pinned: Time, fate: Fate) -> Result<()> {
        let start = run..self.config.spec.start_before(run);
        self.windows
            .insert(run, UpgradeWindow::new(self.scope.namespace, Some(pinned.without_fraction()), start, fate));
        if self.windows.len() > limits::CALENDAR_WINDOWS {
            return Err(too_much(limits::CALENDAR_WINDOWS, "windows"));
        }
        Ok(())
    }
}
