//! The usage files of one run, and the series that each workload gets from them.

use std::path::PathBuf;

use jiff::tz::{TimeZone, TimeZoneDatabase};
use reckon_core::hpa::{
    ExportedSeries, FindUsageRequest, FoundUsage, Series, SeriesIdentity, SumUsageRequest, UsagePiece, UsagePoint,
    UsageSum, WorkloadUsage, find_usage, sum_usage,
};
use reckon_input::usage::{self, DateOrder, Decimal, Locale};

use crate::error::{Error, Result};
use crate::input::{self, Source};
use crate::output;

const HEADING: &str = "Usage files";

#[derive(clap::Args)]
pub(super) struct Flags {
    /// CPU usage in cores: the JSON of a Prometheus range query, or CSV; several files may overlap
    #[arg(long, value_name = "FILE", num_args = 1.., required_unless_present = "print_query", help_heading = HEADING)]
    usage: Vec<PathBuf>,
    /// Read only the series whose legend is this text or, if none is, whose legend or labels hold it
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
    /// The zone of times that have no offset, such as Europe/Zurich [default: UTC]
    #[arg(long, value_name = "ZONE", value_parser = zone, help_heading = HEADING)]
    timezone: Option<TimeZone>,
}

fn zone(name: &str) -> Result<TimeZone, &'static str> {
    TimeZoneDatabase::bundled().get(name).map_err(|_| "must be a time zone such as Europe/Zurich")
}

pub(super) struct Exports {
    series: Vec<Export>,
    sum: bool,
}

struct Export {
    identity: SeriesIdentity,
    points: Vec<UsagePoint>,
    fault: Option<String>,
    /// Whether its file has other series too.
    has_company: bool,
}

impl Flags {
    pub(super) fn load(&self) -> Result<Exports> {
        let mut locale = Locale::default();
        (locale.date_order, locale.decimal) = (self.date_order, self.decimal);
        locale.zone = self.timezone.clone().unwrap_or(TimeZone::UTC);
        let mut series = Vec::new();
        for path in &self.usage {
            let Source { name: file, text, .. } = input::reading(&[path], || Source::read_export(path))?;
            let read = usage::parse(&text, &locale).map_err(|cause| Error::at(&file, cause))?;
            for warning in &read.warnings {
                output::warn(&format_args!("{file}: Prometheus warned: {warning}"));
            }
            let has_company = read.series.len() > 1;
            series.extend(read.series.into_iter().map(|ExportedSeries { identity, points, fault, .. }| Export {
                identity: SeriesIdentity::new(&file, identity.name, identity.labels),
                fault,
                points,
                has_company,
            }));
        }
        let mut exports = Exports { series, sum: self.sum };
        if let Some(text) = &self.series {
            exports.keep(text)?;
        }
        Ok(exports)
    }
}

impl Exports {
    fn keep(&mut self, text: &str) -> Result<()> {
        let is_a_legend = self.series.iter().any(|export| export.identity.name == text);
        let is_wanted = |Export { identity, .. }: &Export| {
            if is_a_legend { identity.name == text } else { identity.title().contains(text) }
        };
        if !self.series.iter().any(is_wanted) {
            return Err(Error::at("--series", format_args!("no series holds {text:?}; there is {}", self.listing())));
        }
        self.series.retain(is_wanted);
        Ok(())
    }

    /// Asks the core which series is whose.
    pub(super) fn find(&self, mut request: FindUsageRequest) -> reckon_core::Result<FoundUsage> {
        (request.series, request.sum) = (self.series.iter().map(|export| export.identity.clone()).collect(), self.sum);
        find_usage(&request)
    }

    /// A pod that is not recognised would make its workload look smaller than it is.
    pub(super) fn warn_of_unclaimed(&self, positions: &[u32]) {
        if !positions.is_empty() {
            let names = few(positions.iter().map(|position| self.series[*position as usize].title()));
            output::warn(&format_args!("left out, as they belong to no workload among the manifests: {names}"));
        }
    }

    /// Leaves out the workloads that have no series. That is an error only if none is left.
    pub(super) fn measured(&self, workloads: Vec<WorkloadUsage>) -> Result<Vec<WorkloadUsage>> {
        let (measured, others): (Vec<_>, Vec<_>) =
            workloads.into_iter().partition(|found| !found.parts.is_empty() || found.ambiguity.is_some());
        let unmeasured = few(others.iter().map(|found| found.workload.to_string()));
        match (measured.len(), others.len()) {
            (_, 0) => {}
            (0, count) => {
                let advice = if count == 1 {
                    "--sum takes them as they are"
                } else {
                    "--print-query gives a query that labels them"
                };
                let cause = format!("no series is named after {unmeasured}; there is {}; {advice}", self.listing());
                return Err(Error::at("--usage", cause));
            }
            _ => output::warn(&format_args!("left out, as no series is named after them: {unmeasured}")),
        }
        Ok(measured)
    }

    /// The workload's usage, and what is doubtful about the way that it was put together.
    pub(super) fn usage_of(&self, found: &WorkloadUsage) -> Result<(Series, Vec<String>)> {
        if let Some(ambiguity) = &found.ambiguity {
            return Err(Error::Usage(format!("{ambiguity}; pick with --series TEXT, or add them up with --sum")));
        }
        let numbered =
            found.parts.iter().zip(0..).flat_map(|(part, number)| part.series.iter().map(move |at| (number, at)));
        let pieces = numbered.map(|(part, position)| self.series[*position as usize].piece(part));
        let UsageSum { usage, warnings, .. } = sum_usage(&SumUsageRequest::new(pieces.collect::<Result<_>>()?))?;
        Ok((usage, warnings))
    }

    /// Which series were read, where there was a choice.
    pub(super) fn note_on(&self, found: &WorkloadUsage) -> Option<String> {
        let firsts = found.parts.iter().filter_map(|part| part.series.first());
        match firsts.map(|position| &self.series[*position as usize]).collect::<Vec<_>>()[..] {
            [] => None,
            [only] => only.has_company.then(|| format!("the usage is the series {}", only.identity.title())),
            ref several => Some(format!("the usage is the sum of {} series", several.len())),
        }
    }

    fn listing(&self) -> String {
        few(self.series.iter().map(Export::title))
    }
}

impl Export {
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

fn few(names: impl ExactSizeIterator<Item = String>) -> String {
    const SHOWN: usize = 3;
    let more = names.len().saturating_sub(SHOWN);
    let shown = names.take(SHOWN).collect::<Vec<_>>().join(", ");
    if more == 0 { shown } else { format!("{shown} and {more} more") }
}
