//! The usage of one run: the flags that name its files, and all that one workload gets from it.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use jiff::tz::{TimeZone, TimeZoneDatabase};
use reckon_core::hpa::{FindUsageRequest, FoundUsage, MetricSeries, Series, WorkloadUsage};
use reckon_core::kube::Reference;
use reckon_input::usage::{DateOrder, Decimal, Locale};

use super::exports::Exports;
use super::prometheus::Connection;
use crate::error::{Error, Result};

const MEMORY: &str = "memory";
const HEADING: &str = "Usage files";

#[derive(clap::Args)]
pub(super) struct Flags {
    /// CPU usage in cores: the JSON of a Prometheus range query, or CSV; several files may overlap
    #[arg(long, value_name = "FILE", num_args = 1.., help_heading = HEADING)]
    usage: Vec<PathBuf>,
    /// The history of another metric: memory in bytes, or a Pods, Object or External metric; takes several files; may be repeated
    #[arg(long, value_name = "NAME=FILE", num_args = 1.., help_heading = HEADING)]
    metric: Vec<String>,
    /// Read only the series with this legend; if there is none, those whose legend or labels contain the text
    #[arg(long, value_name = "TEXT", help_heading = HEADING)]
    series: Option<String>,
    /// Add up all series, whatever they are called
    #[arg(long, help_heading = HEADING)]
    sum: bool,
    /// Which comes first in a date such as 01/02/2027
    #[arg(long, value_enum, value_name = "ORDER", help_heading = HEADING)]
    date_order: Option<DateOrder>,
    /// The decimal mark, for a number such as 1,250
    #[arg(long, value_enum, value_name = "MARK", help_heading = HEADING)]
    decimal: Option<Decimal>,
    /// The time zone for times that have no offset, such as Europe/Zurich [default: UTC]
    #[arg(long, value_name = "ZONE", value_parser = zone, help_heading = HEADING)]
    timezone: Option<TimeZone>,
}

fn zone(name: &str) -> Result<TimeZone, &'static str> {
    TimeZoneDatabase::bundled().get(name).map_err(|_| "must be a time zone such as Europe/Zurich")
}

pub(super) struct Sources {
    pub(super) cpu: Exports,
    others: Vec<Exports>,
}

/// For each metric but CPU, the series of each workload.
pub(super) struct OtherSeries(Vec<HashMap<Reference, WorkloadUsage>>);

/// One workload's series.
pub(super) struct Recorded {
    pub(super) usage: Series,
    pub(super) metrics: Vec<MetricSeries>,
    /// What is doubtful about the way that they were put together.
    pub(super) doubts: Vec<String>,
}

impl Flags {
    pub(super) fn load(&self) -> Result<Sources> {
        let mut cpu = Exports::load(&self.usage, None, &self.locale(), self.sum)?;
        self.series.iter().try_for_each(|text| cpu.keep(text))?;
        Ok(Sources { cpu, others: self.load_metrics()? })
    }

    /// A file for memory takes the place of the server's series.
    pub(super) fn fetch(&self, from: &Connection, queries: &FoundUsage, needs_memory: bool) -> Result<Sources> {
        let mut others = self.load_metrics()?;
        let cpu = from.fetch("fetching CPU usage", &queries.query, from.range)?;
        if cpu.is_empty() {
            let (start, end) = (from.range.start, from.range.end);
            let cause =
                format!("it has no usage of these workloads from {start} to {end}; --print-query shows the query");
            return Err(Error::at(from.address(), cause));
        }
        if needs_memory && others.iter().all(|exports| exports.metric() != MEMORY) {
            let memory = from.fetch("fetching memory usage", &queries.memory_query, from.range)?;
            others.push(Exports::fetched(from.address(), memory, Some(MEMORY)));
        }
        Ok(Sources { cpu: Exports::fetched(from.address(), cpu, None), others })
    }

    fn locale(&self) -> Locale {
        let mut locale = Locale::default();
        (locale.date_order, locale.decimal) = (self.date_order, self.decimal);
        locale.zone = self.timezone.clone().unwrap_or(TimeZone::UTC);
        locale
    }

    fn load_metrics(&self) -> Result<Vec<Exports>> {
        let mut locale = self.locale();
        locale.any_unit = true;
        let mut others = Vec::new();
        for (name, paths) in self.metric_files()? {
            let mut exports = Exports::load(&paths, Some(name), &locale, self.sum)?;
            // The text may be a cluster's name, which all files have, or the heading of a column that only one has.
            self.series.iter().for_each(|text| drop(exports.keep(text)));
            others.push(exports);
        }
        Ok(others)
    }

    fn metric_files(&self) -> Result<BTreeMap<&str, Vec<PathBuf>>> {
        let (mut files, mut name) = (BTreeMap::<_, Vec<_>>::new(), "");
        for word in &self.metric {
            let path;
            (name, path) = word.split_once('=').unwrap_or((name, word));
            match name {
                "" => return Err(Error::at("--metric", format_args!("must be NAME=FILE, such as memory={path}"))),
                "cpu" => return Err(Error::at("--metric", "CPU goes in --usage")),
                _ => files.entry(name).or_default().push(path.into()),
            }
        }
        Ok(files)
    }
}

impl Sources {
    /// Asks the core which series is whose.
    pub(super) fn find(&self, request: FindUsageRequest) -> reckon_core::Result<(FoundUsage, OtherSeries)> {
        let of_metric = |exports: &Exports| {
            let found = exports.find(request.clone())?;
            exports.warn_of_unclaimed(&found.unclaimed);
            Ok(found.workloads.into_iter().map(|found| (found.workload.clone(), found)).collect())
        };
        let others = self.others.iter().map(of_metric).collect::<reckon_core::Result<_>>()?;
        Ok((self.cpu.find(request)?, OtherSeries(others)))
    }

    pub(super) fn recorded(&self, found: &WorkloadUsage, others: &OtherSeries) -> Result<Recorded> {
        let total = self.cpu.total(found)?;
        let mut recorded =
            Recorded { usage: total.usage, metrics: self.cpu.by_container(found)?, doubts: total.warnings };
        for (exports, by_workload) in self.others.iter().zip(&others.0) {
            // Memory is fetched for all workloads if one needs it.
            if exports.is_fetched && !found.scales_on_memory {
                continue;
            }
            if let Some(found) =
                by_workload.get(&found.workload).filter(|it| !it.parts.is_empty() || it.ambiguity.is_some())
            {
                let total = exports.total(found)?;
                recorded.doubts.extend(total.warnings);
                recorded.metrics.push(MetricSeries::new(exports.metric(), None, total.usage));
                recorded.metrics.extend(exports.by_container(found)?);
            }
        }
        Ok(recorded)
    }
}
