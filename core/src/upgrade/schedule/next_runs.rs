//! `upgrade.nextRuns`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Schedule;
use crate::kube::Time;
use crate::{Error, Result, limits};

/// A schedule, as in an UpgradeConfig's `spec.schedule`, and where to start looking.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct NextRunsRequest {
    /// Five cron fields or a descriptor such as `@daily`, optionally after `TZ=` and a zone.
    pub cron: String,
    /// Runs are strictly after this time.
    pub after: Time,
    /// `@odd`, `@even` or one ISO 8601 week number. Empty for every week.
    #[serde(default)]
    pub iso_week: String,
    /// An IANA time zone. Empty and `Local` mean UTC.
    #[serde(default)]
    pub location: String,
    /// How many runs to give, from 1 to 1000.
    #[serde(default = "default_count")]
    pub count: u32,
}

fn default_count() -> u32 {
    10
}

impl NextRunsRequest {
    /// Asks for ten runs, in any week, in UTC.
    pub fn new(cron: impl Into<String>, after: Time) -> Self {
        Self { cron: cron.into(), after, iso_week: String::new(), location: String::new(), count: default_count() }
    }
}

/// When a schedule runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct NextRuns {
    /// In order. There are fewer than were asked for if 50 years pass without one.
    pub runs: Vec<Time>,
}

/// The next runs of a schedule. A time that a clock change skips has no run, and one that it repeats has two.
///
/// ```
/// use reckon_core::upgrade::{NextRunsRequest, next_runs};
///
/// let mut request = NextRunsRequest::new("0 22 * * 2", "2026-12-20T00:00:00Z".parse()?);
/// request.iso_week = "@odd".into();
/// request.location = "Europe/Zurich".into();
/// let runs = next_runs(&request)?.runs;
/// // 2026 has a week 53, so two odd weeks follow one another.
/// assert_eq!(runs[0].to_string(), "2026-12-29T21:00:00Z");
/// assert_eq!(runs[1].to_string(), "2027-01-05T21:00:00Z");
/// # Ok::<(), reckon_core::Error>(())
/// ```
pub fn next_runs(request: &NextRunsRequest) -> Result<NextRuns> {
    let count = match request.count as usize {
        0 => Err(Error::invalid("must be at least 1, got 0").at("count")),
        count if count > limits::RUNS => Err(Error::over_limit(limits::RUNS, "runs").at("count")),
        count => Ok(count),
    }?;
    let schedule = Schedule::parse(&request.cron, &request.iso_week, &request.location)?;
    Ok(NextRuns { runs: schedule.runs_after(request.after).take(count).collect() })
}
