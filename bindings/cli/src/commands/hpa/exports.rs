//! The series of one metric, from files or from Prometheus, and those that each workload gets.

use std::collections::BTreeSet;
use std::path::PathBuf;

use reckon_core::hpa::{
    ExportedSeries, FindUsageRequest, FoundUsage, MetricSeries, SeriesIdentity, SumUsageRequest, UsagePart, UsagePiece,
    UsagePoint, UsageSum, WorkloadUsage, find_usage, sum_usage,
};
use reckon_input::usage::{self, Locale};

use super::figures::few;
use crate::error::{Error, Result};
use crate::input::{self, Source};
use crate::output;

pub(super) struct Exports {
    series: Vec<Export>,
    metric: Option<String>,
    sum: bool,
    pub(super) is_fetched: bool,
}

struct Export {
    identity: SeriesIdentity,
    points: Vec<UsagePoint>,
    fault: Option<String>,
    /// Whether its file has other series too.
    has_company: bool,
}

impl Exports {
    /// `metric` is absent for CPU.
    pub(super) fn load(paths: &[PathBuf], metric: Option<&str>, locale: &Locale, sum: bool) -> Result<Self> {
        let (mut series, mut empty) = (Vec::new(), Vec::new());
        for path in paths {
            let Source { name: file, text, .. } = input::reading(&[path], || Source::read_export(path))?;
            let read = usage::parse(&text, locale).map_err(|cause| Error::at(&file, cause))?;
            read.warnings.iter().for_each(|warning| output::warn(&format_args!("{file}: {warning}")));
            let has_company = read.series.len() > 1;
            empty.extend(read.series.is_empty().then(|| file.clone()));
            series.extend(read.series.into_iter().map(|series| Export::new(&file, series, has_company)));
        }
        if series.is_empty() {
            return Err(Error::at(few(empty.into_iter()), "the result is empty: the query matched no series"));
        }
        if !empty.is_empty() {
            output::warn(&format_args!("{}: the result is empty, so that time is a gap", few(empty.into_iter())));
        }
        Ok(Self { series, metric: metric.map(Into::into), sum, is_fetched: false })
    }

    /// `metric` is absent for CPU.
    pub(super) fn fetched(address: &str, series: Vec<ExportedSeries>, metric: Option<&str>) -> Self {
        let has_company = series.len() > 1;
        let series = series.into_iter().map(|series| Export::new(address, series, has_company)).collect();
        Self { series, metric: metric.map(Into::into), sum: false, is_fetched: true }
    }

    /// On an error, all are kept.
    pub(super) fn keep(&mut self, text: &str) -> Result<()> {
        let is_a_legend = self.series.iter().any(|export| export.identity.name == text);
        let is_wanted = |Export { identity, .. }: &Export| {
            if is_a_legend { identity.name == text } else { identity.title().contains(text) }
        };
        if !self.series.iter().any(is_wanted) {
            return Err(Error::at("--series", format_args!("no series matches {text:?}; found {}", self.listing())));
        }
        self.series.retain(is_wanted);
        Ok(())
    }

    /// Asks the core which series is whose.
    pub(super) fn find(&self, mut request: FindUsageRequest) -> reckon_core::Result<FoundUsage> {
        (request.series, request.sum) = (self.series.iter().map(|export| export.identity.clone()).collect(), self.sum);
        request.metric.clone_from(&self.metric);
        find_usage(&request)
    }

    /// A pod that is not recognised would make its workload look smaller than it is.
    pub(super) fn warn_of_unclaimed(&self, positions: &[u32]) {
        // The query for many workloads also returns their neighbours.
        if !positions.is_empty() && !self.is_fetched {
            let names = few(positions.iter().map(|position| self.series[*position as usize].title()));
            output::warn(&format_args!("skipped these series, which belong to no workload in the manifests: {names}"));
        }
    }

    /// Leaves out the workloads that have no series. That is an error only if none is left.
    pub(super) fn measured(&self, workloads: Vec<WorkloadUsage>) -> Result<Vec<WorkloadUsage>> {
        let (measured, others): (Vec<_>, Vec<_>) =
            workloads.into_iter().partition(|found| !found.parts.is_empty() || found.ambiguity.is_some());
        let unmeasured = few(others.iter().map(|found| found.workload.to_string()));
        match (measured.len(), others.len()) {
            (_, 0) => {}
            (0, _) if self.is_fetched => {
                return Err(Error::at("--prometheus", format_args!("it has no usage of {unmeasured} in the period")));
            }
            (0, count) => {
                let advice = if count == 1 {
                    "--sum uses them whatever their names"
                } else {
                    "--print-query gives a query that labels them"
                };
                let cause = format!("no series is named after {unmeasured}; found {}; {advice}", self.listing());
                return Err(Error::at("--usage", cause));
            }
            _ => output::warn(&format_args!(
                "skipped these workloads, because no series is named after them: {unmeasured}"
            )),
        }
        Ok(measured)
    }

    /// The sum of all the workload's series.
    pub(super) fn total(&self, found: &WorkloadUsage) -> Result<UsageSum> {
        if let Some(ambiguity) = &found.ambiguity {
            let remedy = if self.is_fetched {
                "--prometheus-label NAME=VALUE"
            } else {
                "--series TEXT, or add them up with --sum"
            };
            return Err(Error::Usage(format!("{ambiguity}; pick with {remedy}")));
        }
        self.sum_of(found.parts.iter())
    }

    /// The sum for each container that has series of its own.
    pub(super) fn by_container(&self, found: &WorkloadUsage) -> Result<Vec<MetricSeries>> {
        let containers: BTreeSet<_> = found.parts.iter().filter_map(|part| part.container.as_ref()).collect();
        let of_container = |name: &String| {
            let sum = self.sum_of(found.parts.iter().filter(|part| part.container.as_ref() == Some(name)))?;
            Ok(MetricSeries::new(self.metric(), Some(name.clone()), sum.usage))
        };
        containers.into_iter().map(of_container).collect()
    }

    pub(super) fn metric(&self) -> &str {
        self.metric.as_deref().unwrap_or("cpu")
    }

    fn sum_of<'p>(&self, parts: impl Iterator<Item = &'p UsagePart>) -> Result<UsageSum> {
        let numbered = parts.zip(0..).flat_map(|(part, number)| part.series.iter().map(move |at| (number, at)));
        let pieces = numbered.map(|(part, position)| self.series[*position as usize].piece(part));
        Ok(sum_usage(&SumUsageRequest::new(pieces.collect::<Result<_>>()?))?)
    }

    /// Which series were read, where there was a choice.
    pub(super) fn note_on(&self, found: &WorkloadUsage) -> Option<String> {
        // By container is how the printed query has it, so that is no choice.
        let containers: BTreeSet<_> = found.parts.iter().filter_map(|part| part.container.as_ref()).collect();
        let firsts =
            found.parts.iter().filter(|_| containers.len() < found.parts.len()).filter_map(|it| it.series.first());
        match firsts.map(|position| &self.series[*position as usize]).collect::<Vec<_>>()[..] {
            [] => None,
            [only] if only.identity.name == found.workload.name || only.identity.labels.contains_key("workload") => {
                None
            }
            [only] => only.has_company.then(|| format!("the usage is the series {}", only.identity.title())),
            ref several => Some(format!("the usage is the sum of {} series", several.len())),
        }
    }

    fn listing(&self) -> String {
        few(self.series.iter().map(Export::title))
    }
}

impl Export {
    fn new(source: &str, ExportedSeries { identity, points, fault, .. }: ExportedSeries, has_company: bool) -> Self {
        Self { identity: SeriesIdentity::new(source, identity.name, identity.labels), points, fault, has_company }
    }

    fn title(&self) -> String {
        format!("{} in {}", self.identity.title(), self.identity.source)
    }

    fn piece(&self, part: u32) -> Result<UsagePiece> {
        let file = &self.identity.source;
        match &self.fault {
            None => Ok(UsagePiece::new(part, file, self.points.clone())),
            Some(cause) if self.has_company => Err(Error::at(format_args!("{file}: {}", self.identity.title()), cause)),
            Some(cause) => Err(Error::at(file, cause)),
        }
    }
}
