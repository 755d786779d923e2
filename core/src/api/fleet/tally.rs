//! What the answer of each operation counts for in a fleet.

use super::ClusterAnswer;
use super::FleetVerdict::{self, Changes, Incomplete, Sound, Troubled, Unknown};
use crate::admission::{Check, Severity};
use crate::api::{ExplainSummary, ExplainVerdict};
use crate::plan::{PlanSummary, PlanVerdict};
use crate::upgrade::{Calendar, WindowOutcome};
use crate::worker::{Audit, MaintenanceCalendar, MaintenanceProblemKind};

/// A column and its value.
type Count = (&'static str, u32);

pub(super) struct Tally {
    pub(super) verdict: FleetVerdict,
    /// The gravest first.
    grave: Vec<Count>,
    /// It makes a cluster no worse.
    harmless: Option<Count>,
}

impl Tally {
    pub(super) fn all_of(cluster: &ClusterAnswer) -> Vec<Self> {
        let tallies = [
            cluster.explain.as_ref().map(Self::of_explanations),
            cluster.plan.as_ref().map(Self::of_plan),
            cluster.check.as_ref().map(Self::of_check),
            cluster.audit.as_ref().map(Self::of_audit),
            cluster.breaches.map(Self::of_breaches),
            cluster.maintenance.as_ref().map(Self::of_maintenance),
            cluster.calendar.as_ref().map(Self::of_calendar),
        ];
        tallies.into_iter().flatten().collect()
    }

    /// Each with whether it is harmless.
    pub(super) fn counts(&self) -> impl Iterator<Item = (bool, Count)> {
        self.grave.iter().map(|count| (false, *count)).chain(self.harmless.map(|count| (true, count)))
    }

    fn of_explanations(summary: &ExplainSummary) -> Self {
        let &ExplainSummary { verdict, failed, stuck, unknown, impaired, held, progressing, well } = summary;
        let verdict = match verdict {
            ExplainVerdict::Sound => Sound,
            ExplainVerdict::Unknown => Unknown,
            ExplainVerdict::Troubled => Troubled,
            ExplainVerdict::Invalid => Incomplete,
        };
        let grave = vec![
            ("failed", failed),
            ("stuck", stuck),
            ("unknown", unknown),
            ("impaired", impaired),
            ("held", held),
            ("progressing", progressing),
        ];
        Self { verdict, grave, harmless: Some(("well", well)) }
    }

    fn of_plan(plan: &PlanSummary) -> Self {
        let verdict = match plan.verdict {
            PlanVerdict::Unchanged => Sound,
            PlanVerdict::Changes => Changes,
            PlanVerdict::Failed => Troubled,
            PlanVerdict::Invalid => Incomplete,
        };
        let grave =
            vec![("failed", plan.failed), ("delete", plan.deleted), ("change", plan.updated), ("create", plan.created)];
        Self { verdict, grave, harmless: Some(("bookkeeping", plan.bookkeeping)) }
    }

    fn of_check(check: &Check) -> Self {
        let has_error = check.results.iter().any(|result| result.error.is_some());
        let findings = || check.results.iter().flat_map(|result| &result.findings);
        let denials = findings().filter(|finding| finding.severity == Severity::Deny).count() as u32;
        Self {
            verdict: if has_error { Incomplete } else { sound_if(check.allowed) },
            grave: vec![("denials", denials), ("warnings", findings().count() as u32 - denials)],
            harmless: Some(("reviewed", check.reviewed)),
        }
    }

    fn of_audit(audit: &Audit) -> Self {
        let grave =
            vec![("rolling", audit.rolling), ("machines", saturated(audit.machines)), ("unverified", audit.unverified)];
        Self { verdict: sound_if(audit.passed), grave, harmless: Some(("reproduced", audit.reproduced)) }
    }

    fn of_breaches(count: u32) -> Self {
        Self { verdict: sound_if(count == 0), grave: vec![("breaches", count)], harmless: None }
    }

    fn of_maintenance(calendar: &MaintenanceCalendar) -> Self {
        let has_error = calendar.problems.iter().any(|problem| problem.kind == MaintenanceProblemKind::Invalid);
        Self {
            verdict: if has_error { Incomplete } else { sound_if(calendar.problems.is_empty()) },
            grave: vec![("problems", calendar.problems.len() as u32), ("machines", saturated(calendar.machines))],
            harmless: Some(("shoots", calendar.shoots)),
        }
    }

    fn of_calendar(calendar: &Calendar) -> Self {
        let may_run =
            |outcome| matches!(outcome, WindowOutcome::Scheduled | WindowOutcome::Succeeded | WindowOutcome::Unknown);
        let stopped = calendar.windows.iter().filter(|window| !may_run(window.outcome)).count() as u32;
        Self {
            verdict: sound_if(!calendar.broken),
            grave: vec![("notices", calendar.notices.len() as u32), ("stopped", stopped)],
            harmless: Some(("windows", calendar.windows.len() as u32)),
        }
    }
}

fn sound_if(condition: bool) -> FleetVerdict {
    if condition { Sound } else { Troubled }
}

fn saturated(count: i64) -> u32 {
    count.clamp(0, u32::MAX.into()) as u32
}
