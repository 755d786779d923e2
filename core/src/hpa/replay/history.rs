//! The series that a replay runs on: checked, with the excluded times bridged, and laid on its own times.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::signal::{NO_READING, Readings, SYNC_PERIOD};
use crate::hpa::series::merged;
use crate::hpa::{Exclusion, Series, UsageWarning};
use crate::kube::error::At;
use crate::kube::objects::CPU;
use crate::kube::{Duration, Time};
use crate::{Error, Result, limits};

/// The history of one container's CPU, or of a metric other than CPU.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct MetricSeries {
    /// `cpu`, in cores; `memory`, in bytes; the name of a Pods, Object or External metric; or that of a ScaledObject's
    /// `prometheus` trigger.
    pub metric: String,
    /// The container that it is about. `cpu` needs one, since `usage` is the whole pod's.
    pub container: Option<String>,
    /// The sum over all pods. It may have another start and step than `usage`.
    pub series: Series,
}

impl MetricSeries {
    /// The history of this metric, for the whole pod or for one container.
    pub fn new(metric: impl Into<String>, container: Option<String>, series: Series) -> Self {
        Self { metric: metric.into(), container, series }
    }
}

pub(in crate::hpa) struct History {
    pub(in crate::hpa) usage: Series,
    pub(super) metrics: Rc<[MetricSeries]>,
    pub(super) notes: Vec<String>,
    pub(super) warnings: Vec<UsageWarning>,
}

impl History {
    pub(in crate::hpa) fn new(usage: &Series, metrics: &[MetricSeries], excluded: &[Exclusion]) -> Result<Self> {
        check_usage(usage).at("usage")?;
        check_metrics(metrics).at("metrics")?;
        if let Some(index) = excluded.iter().position(|it| it.end <= it.start) {
            return Err(Error::invalid("must be after its start").at(format_args!("excluded[{index}].end")));
        }
        let (excluded, mut notes, mut warnings) = (merged(excluded.into()), Vec::new(), Vec::new());
        let (usage, covered) = usage.bridged(&excluded);
        if usage.values.iter().all(Option::is_none) {
            let cause = if covered > 0 { "has no sample outside the excluded times" } else { "has no sample" };
            return Err(Error::invalid(cause).at("usage"));
        }
        if covered > 0 {
            notes.push("the usage in the excluded times is interpolated".into());
        } else if !excluded.is_empty() {
            warnings.push(UsageWarning::new("NothingExcluded", "no sample lies in the excluded times"));
        }
        let bridged =
            |it: &MetricSeries| MetricSeries::new(&it.metric, it.container.clone(), it.series.bridged(&excluded).0);
        Ok(Self { usage, metrics: metrics.iter().map(bridged).collect(), notes, warnings })
    }

    /// The part that ends at the last sample and is at most this long.
    pub(in crate::hpa) fn last(&self, length: Duration) -> Self {
        let last = self.usage.values.iter().rposition(Option::is_some).unwrap_or(0);
        let steps = (length.whole_secs() / self.usage.step.whole_secs()).clamp(0, last as i64);
        self.part(last - steps as usize..last + 1)
    }

    pub(in crate::hpa) fn part(&self, samples: Range<usize>) -> Self {
        let start = self.time_of(samples.start);
        let usage = Series::new(start, self.usage.step, self.usage.values.get(samples).unwrap_or_default().into());
        Self { usage, metrics: self.metrics.clone(), notes: self.notes.clone(), warnings: self.warnings.clone() }
    }

    pub(in crate::hpa) fn first_sample(&self) -> usize {
        self.usage.values.iter().position(Option::is_some).unwrap_or(0)
    }

    /// For a metric that nothing throttles, from its amount at each pass.
    pub(super) fn readings(&self, amounts: Vec<i64>) -> Readings {
        let pass = self.usage.step.whole_secs() * self.first_sample() as i64 / SYNC_PERIOD.whole_secs();
        Readings { first: amounts.get(pass as usize).copied().unwrap_or(NO_READING), amounts, ceilings: Vec::new() }
    }

    pub(in crate::hpa) fn time_of(&self, sample: usize) -> Time {
        let seconds = self.usage.step.whole_secs().saturating_mul(sample as i64);
        Time::from_unix(self.usage.start.unix().saturating_add(seconds))
    }

    pub(in crate::hpa) fn length(&self) -> Duration {
        Duration::from_nanos(self.usage.step.nanos().saturating_mul(self.usage.values.len() as i64))
    }

    pub(in crate::hpa) fn passes(&self) -> usize {
        let passes = self.length().nanos().unsigned_abs().div_ceil(SYNC_PERIOD.nanos().unsigned_abs());
        passes.try_into().unwrap_or(usize::MAX)
    }

    /// The Unix time of each pass.
    pub(super) fn pass_times(&self) -> impl Iterator<Item = i64> + use<> {
        let start = self.usage.start.unix();
        (0..self.passes() as i64).map(move |pass| start + pass * SYNC_PERIOD.whole_secs())
    }

    /// For each pass, what holds then of a list with an entry for each sample.
    pub(super) fn by_pass<T: Copy>(&self, by_sample: &[T]) -> Vec<T> {
        let (start, step) = (self.usage.start.unix(), self.usage.step.whole_secs());
        self.pass_times().filter_map(|time| by_sample.get(((time - start) / step) as usize).copied()).collect()
    }

    /// What another series holds at the time of each sample.
    pub(super) fn by_sample<'s>(&self, other: &'s Series) -> impl Iterator<Item = Option<f64>> + use<'s> {
        let (start, step) = (self.usage.start.unix(), self.usage.step.whole_secs());
        (0..self.usage.values.len() as i64).map(move |sample| other.at(start + sample * step))
    }

    pub(super) fn series_of<'h>(&'h self, metric: &'h str) -> impl Iterator<Item = &'h MetricSeries> {
        self.metrics.iter().filter(move |it| it.metric == metric)
    }
}

pub(super) fn check_usage(usage: &Series) -> Result<()> {
    usage.check()?;
    match usage.values.iter().position(|value| value.is_some_and(|amount| amount < 0.0)) {
        Some(index) => Err(Error::invalid("must not be negative").at(format_args!("values[{index}]"))),
        None => Ok(()),
    }
}

fn check_metrics(metrics: &[MetricSeries]) -> Result<()> {
    if metrics.len() > limits::AUTOSCALER_RULES {
        return Err(Error::over_limit(limits::AUTOSCALER_RULES, "series"));
    }
    let mut seen = BTreeSet::new();
    for (index, MetricSeries { metric, container, series }) in metrics.iter().enumerate() {
        check_usage(series).at(format_args!("[{index}].series"))?;
        if metric == CPU && container.is_none() {
            return Err(Error::invalid("is required for cpu; the whole pod's is `usage`")
                .at(format_args!("[{index}].container")));
        }
        if !seen.insert((metric, container)) {
            return Err(
                Error::invalid("has the metric and the container of an earlier series").at(format_args!("[{index}]"))
            );
        }
    }
    Ok(())
}
