//! The runs that were decided before the objects were read, as far as those show what became of them.

use std::collections::BTreeSet;

use super::{Scope, UpgradeWindow, WindowOutcome, too_much};
use crate::engine::View;
use crate::kube::{Time, or_zero_time};
use crate::upgrade::objects::{UpgradeConfig, UpgradeJob};
use crate::upgrade::schedule::{Rhythm, Schedule};
use crate::{Result, limits};

impl Scope<'_> {
    pub(super) fn ended_window(&self, job: &View<UpgradeJob>) -> Result<UpgradeWindow> {
        let fate = match job.failure_reason() {
            _ if job.is_skipped() => {
                let (labels, moment) = (&job.metadata.labels, job.ended_at().unwrap_or(job.start_after()));
                let freeze = self.first_freeze(self.of_jobs.candidates(labels), |it| it.stops_job(labels, moment))?;
                (WindowOutcome::Skipped, freeze.map(|freeze| freeze.metadata.name.clone()))
            }
            _ if !job.has_failed() => (WindowOutcome::Succeeded, None),
            "Expired" => (WindowOutcome::Expired, None),
            _ => (WindowOutcome::Failed, None),
        };
        let window = UpgradeWindow::new(
            self.namespace,
            job.metadata.creation_timestamp,
            job.start_after()..job.start_before(),
            fate,
        );
        Ok(UpgradeWindow { job: Some(job.name().into()), ..window })
    }

    /// The runs that are past or already dealt with, and have none of the `known` windows. `jobs` are newest first.
    pub(super) fn runs_without_job(
        &self,
        config: &UpgradeConfig,
        schedule: &Schedule,
        jobs: &[&View<UpgradeJob>],
        known: &[UpgradeWindow],
    ) -> Result<Vec<UpgradeWindow>> {
        let (spec, recorded) = (&config.spec, config.status.last_scheduled_upgrade);
        let dealt_with = jobs.first().map(|job| job.start_after()).max(recorded);
        let anchor = match schedule.rhythm {
            Rhythm::Fields(_) => or_zero_time(config.metadata.creation_timestamp),
            // Its runs count from the one before, so the earlier ones cannot be worked out.
            Rhythm::Every(_) => dealt_with.or(config.metadata.creation_timestamp).unwrap_or(self.now),
        };
        let is_decided = |run: &Time| *run < self.span.end && (*run < self.now || Some(*run) <= dealt_with);
        let runs =
            schedule.runs_from(anchor, self.span.start).take_while(is_decided).take(limits::CALENDAR_WINDOWS + 1);
        let mut runs: BTreeSet<_> = runs.chain(recorded.filter(|run| self.span.contains(run))).collect();
        if runs.len() > limits::CALENDAR_WINDOWS {
            return Err(too_much(limits::CALENDAR_WINDOWS, "windows"));
        }
        for window in known {
            runs.remove(&window.start_after);
        }
        let window = |run| {
            let fate = match self.config_freeze(&config.metadata, spec.opening(run))? {
                Some(freeze) => (WindowOutcome::Frozen, Some(freeze.metadata.name.clone())),
                None if dealt_with.is_some_and(|latest| run > latest) => (WindowOutcome::Missed, None),
                None if spec.schedule.suspend && Some(run) == recorded => (WindowOutcome::Suspended, None),
                None => (WindowOutcome::Unknown, None),
            };
            Ok(UpgradeWindow::new(
                self.namespace,
                Some(spec.opening(run).without_fraction()),
                run..spec.start_before(run),
                fate,
            ))
        };
        runs.into_iter().map(window).collect()
    }
}
