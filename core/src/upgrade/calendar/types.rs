//! What `upgrade.calendar` takes and gives.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::Fate;
use crate::kube::{Json, Time};
use crate::plan::InputWarning;

/// Schedules, and the span of time to look at.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CalendarRequest {
    /// UpgradeConfigs, UpgradeJobs and UpgradeSuspensionWindows, in any order. Other kinds are passed over.
    #[serde(default)]
    pub objects: Vec<Json>,
    /// The start of the span. Without `now`, also the time at which the objects are as given.
    pub from: Time,
    /// The end of the span, which is not part of it. At most 3660 days after `from`.
    pub until: Time,
    /// The time at which the objects are as given. With it, the runs of the span that are past or already decided are
    /// listed too.
    pub now: Option<Time>,
    /// The namespace of objects that name none. Without it: `default`.
    pub namespace: Option<String>,
}

impl CalendarRequest {
    /// Asks for the windows from `from` up to, but without, `until`.
    pub fn new(objects: Vec<Json>, from: Time, until: Time) -> Self {
        Self { objects, from, until, now: None, namespace: None }
    }
}

/// When upgrades run, and what to watch out for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Calendar {
    /// Sorted by `startAfter`, namespace, config and job.
    pub windows: Vec<UpgradeWindow>,
    /// Sorted by time, namespace, config and kind.
    pub notices: Vec<CalendarNotice>,
    /// True if a schedule is invalid or never fires.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub broken: bool,
    /// Doubts about the objects that were given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<InputWarning>,
}

/// One run of a schedule, or one job. One that has ended is listed only for a request with `now`.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct UpgradeWindow {
    /// The namespace of the config or job.
    pub namespace: String,
    /// The UpgradeConfig; absent for a job that belongs to none of those given.
    pub config: Option<String>,
    /// The UpgradeJob, if it exists already.
    pub job: Option<String>,
    /// When the job is created, which pins its version. For a run without a job, when it would have been.
    pub pin_at: Option<Time>,
    /// When the upgrade may start.
    pub start_after: Time,
    /// When it must have started.
    pub start_before: Time,
    /// The config's time zone.
    pub location: Option<String>,
    /// `startAfter` on the clocks of `location`, in RFC 3339 with the offset.
    pub local_time: Option<String>,
    /// What becomes of it.
    pub outcome: WindowOutcome,
    /// The suspension window, for `skipped` and `frozen`.
    pub by: Option<String>,
}

impl UpgradeWindow {
    pub(super) fn new(namespace: &str, pin_at: Option<Time>, start: Range<Time>, (outcome, by): Fate) -> Self {
        Self {
            namespace: namespace.into(),
            config: None,
            job: None,
            pin_at,
            start_after: start.start,
            start_before: start.end,
            location: None,
            local_time: None,
            outcome,
            by,
        }
    }
}

/// What becomes of an [`UpgradeWindow`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum WindowOutcome {
    /// Its job starts.
    Scheduled,
    /// It has a job, which a suspension window's `jobSelector` stops.
    Skipped,
    /// It has a job, but too late to start.
    Expired,
    /// It has no job, because of the config's `spec.schedule.suspend`.
    Suspended,
    /// It has no job, because of a suspension window's `configSelector`.
    Frozen,
    /// It has no job, because it was not taken up in time: mostly, the previous job was still waiting.
    Missed,
    /// It is past, and its job has succeeded.
    Succeeded,
    /// It is past, and its job has failed.
    Failed,
    /// It is past or already decided, and the objects do not show how. Old jobs are deleted.
    Unknown,
}

/// Something about a schedule that its author may not expect.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CalendarNotice {
    /// What it is about, for programs.
    pub kind: NoticeKind,
    /// The config's namespace.
    pub namespace: String,
    /// The UpgradeConfig.
    pub config: String,
    /// When it happens.
    pub at: Time,
    /// The suspension window, for `freezeMissed`.
    pub by: Option<String>,
    /// What it is about, for people.
    pub message: String,
}

/// The subject of a [`CalendarNotice`]. Kinds are ordered by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum NoticeKind {
    /// A clock change skips the time of a run.
    DstGap,
    /// A clock change repeats the time of a run, so there are two.
    DstOverlap,
    /// An upgrade runs during a suspension window that selects its config.
    FreezeMissed,
    /// The location, cron or week is invalid.
    InvalidSchedule,
    /// The schedule has no run.
    NeverFires,
    /// More than 100 runs in a row are missed, after which APPUiO's controller schedules no more.
    TooManyMissed,
    /// A year has 53 weeks, which upsets the rhythm of `@odd` and `@even`.
    Week53,
}
