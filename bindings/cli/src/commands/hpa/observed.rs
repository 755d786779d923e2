//! What Prometheus knows of the workloads beside their usage: their lag, and the replicas that ran.

use std::collections::HashMap;

use reckon_core::hpa::{
    ExportedSeries, FindUsageRequest, FoundUsage, MeasureLagRequest, QueryRange, Series, UsageWarning, WorkloadLag,
    measure_lag,
};
use reckon_core::kube::{Duration, Reference};

use super::exports::Exports;
use super::prometheus::Connection;
use crate::error::Result;
use crate::output;

const DEFAULT_LAG: Duration = Duration::from_secs(120);

/// Empty without `--prometheus`.
#[derive(Default)]
pub(super) struct Observed {
    lags: HashMap<Reference, WorkloadLag>,
    /// `None` if they were not asked for.
    replicas: Option<HashMap<Reference, Series>>,
}

impl Observed {
    pub(super) fn fetch_lags(
        &mut self,
        from: &Connection,
        request: &FindUsageRequest,
        found: &FoundUsage,
    ) -> Result<()> {
        let range = QueryRange::new(from.range.start, from.range.end, found.startup_step);
        let series = if_possible(from, "fetching start-up times", found.startup_query.as_deref(), range);
        let mut asked = MeasureLagRequest::new(request.objects.clone(), series, DEFAULT_LAG);
        asked.namespace.clone_from(&request.namespace);
        self.lags = measure_lag(&asked)?.workloads.into_iter().map(|lag| (lag.workload.clone(), lag)).collect();
        Ok(())
    }

    pub(super) fn fetch_replicas(
        &mut self,
        from: &Connection,
        request: &FindUsageRequest,
        found: &FoundUsage,
    ) -> Result<()> {
        let series = if_possible(from, "fetching replica counts", found.replicas_query.as_deref(), from.range);
        let exports = Exports::fetched(from.address(), series, None);
        let workloads = exports.find(request.clone())?.workloads;
        let counts = workloads.iter().filter_map(|it| Some((it.workload.clone(), exports.total(it).ok()?.usage)));
        self.replicas = Some(counts.collect());
        Ok(())
    }

    /// The lag is not fetched if one is `given`.
    pub(super) fn lag(&self, workload: &Reference, given: Option<Duration>) -> Duration {
        given.or(self.lags.get(workload).map(|measured| measured.lag)).unwrap_or(DEFAULT_LAG)
    }

    pub(super) fn tell_of_lag(&self, workload: &Reference, notes: &mut Vec<String>, warnings: &mut Vec<UsageWarning>) {
        if let Some(lag) = self.lags.get(workload) {
            notes.extend(lag.note.clone());
            warnings.extend(lag.warning.clone());
        }
    }

    /// An error is for people.
    pub(super) fn replicas(&self, workload: &Reference) -> Result<Option<Series>, String> {
        let missing = || format!("{workload}: not compared with its actual replica counts, which were not found");
        self.replicas.as_ref().map(|all| all.get(workload).cloned().ok_or_else(missing)).transpose()
    }
}

/// There is an answer without these series, so a failure is only a warning.
fn if_possible(from: &Connection, doing: &'static str, query: Option<&str>, range: QueryRange) -> Vec<ExportedSeries> {
    let fetched = query.map(|query| from.fetch(doing, query, range)).transpose();
    fetched.inspect_err(|error| output::warn(&format_args!("{doing}: {error}"))).ok().flatten().unwrap_or_default()
}
