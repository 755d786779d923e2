//! `hpa.recommend`: the cheapest minimum and target that a history of usage allows.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::coverage::Coverage;
use super::model::{Model, check_factor, check_lag};
use super::search::{self, Choice};
use super::{Exclusion, Series, Settings};
use crate::kube::error::At;
use crate::kube::{Duration, Time};
use crate::{Error, ErrorCode, Result, limits};

/// A workload's history of usage.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct RecommendRequest {
    /// The cores used by all pods together.
    pub usage: Series,
    /// The time from wanting a pod to having it ready.
    pub lag: Duration,
    /// One pod's CPU limit, in cores.
    pub pod_cpu: f64,
    /// The most replicas that there may be.
    pub max_replicas: i64,
    /// The end of the window.
    pub now: Time,
    /// Times whose usage is not to count.
    #[serde(default)]
    pub excluded: Vec<Exclusion>,
    /// The window, the red line, the range of targets and the kind of search.
    #[serde(default)]
    pub settings: Settings,
}

impl RecommendRequest {
    /// A request with the default settings and no exclusions.
    pub fn new(usage: Series, lag: Duration, pod_cpu: f64, max_replicas: i64, now: Time) -> Self {
        Self { usage, lag, pod_cpu, max_replicas, now, excluded: Vec::new(), settings: Settings::default() }
    }
}

/// An autoscaler config, and what it rests on.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Recommendation {
    /// The fewest replicas.
    pub min: i64,
    /// The most replicas, as given.
    pub max: i64,
    /// The CPU target, in percent of the pods' limit.
    pub target: i64,
    /// Present if the config is only the cautious one: `maxReplicas` throughout, and `minTarget`.
    pub fallback: Option<Fallback>,
    /// The share of the window from the first sample to the last. Gaps count: this is what `minCoveragePercent` bounds.
    pub coverage_percent: f64,
    /// The share of the window's steps that have a measured sample.
    pub real_samples_percent: f64,
}

/// Why no saving is recommended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Fallback {
    /// The cause, for programs.
    pub reason: FallbackReason,
    /// The cause, for people.
    pub message: String,
}

/// The cause of a [`Fallback`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum FallbackReason {
    /// The samples span too little of the window.
    LowCoverage,
    /// The exclusions leave no sample.
    AllExcluded,
    /// `podCpu` is 0.
    NoCpuLimit,
    /// `maxReplicas` is below 1, or `minTarget` is above `maxTarget`.
    NothingToTry,
    /// Usage goes over the red line even with `maxReplicas` ready, so the fallback breaches too.
    MaxTooLow,
    /// No config that was tried both stays under the red line and saves anything.
    NoSavings,
}

/// Finds the minimum and the CPU target that save the most without a breach.
///
/// ```
/// use reckon_core::hpa::{RecommendRequest, Series, recommend};
///
/// let cores = [2.1, 2.4, 3.3, 4.6, 6.1, 6.4, 5.2, 3.1].map(Some).into();
/// let usage = Series::new("2027-01-05T20:53:00Z".parse()?, "1m".parse()?, cores);
/// let mut request = RecommendRequest::new(usage, "1m".parse()?, 1.0, 20, "2027-01-05T21:00:00Z".parse()?);
/// request.settings.window = "8m".parse()?;
/// let config = recommend(&request)?;
/// assert_eq!((config.min, config.max, config.target), (4, 20, 49));
/// # Ok::<(), reckon_core::Error>(())
/// ```
pub fn recommend(request: &RecommendRequest) -> Result<Recommendation> {
    let RecommendRequest { usage, lag, pod_cpu, max_replicas, now, excluded, settings } = request;
    let pod = Pod::new(*lag, *pod_cpu)?;
    if *max_replicas < 0 {
        return Err(Error::invalid(format!("must not be negative, got {max_replicas}")).at("maxReplicas"));
    }
    History { usage, excluded, now: *now, settings }.recommend(*max_replicas, || Ok(pod))
}

/// What the model needs to know of a workload's pods.
#[derive(Clone, Copy)]
pub(super) struct Pod {
    lag: Duration,
    cpu: f64,
}

impl Pod {
    pub(super) fn new(lag: Duration, cpu: f64) -> Result<Self> {
        check_lag(lag).at("lag")?;
        if cpu != 0.0 {
            check_factor(cpu).at("podCpu")?;
        }
        Ok(Self { lag, cpu })
    }
}

/// The usage that a recommendation is to rest on.
pub(super) struct History<'a> {
    pub(super) usage: &'a Series,
    pub(super) excluded: &'a [Exclusion],
    pub(super) now: Time,
    pub(super) settings: &'a Settings,
}

impl History<'_> {
    /// `pod` is asked only once coverage has passed: a new workload may have no pod yet.
    pub(super) fn recommend(&self, max: i64, pod: impl FnOnce() -> Result<Pod>) -> Result<Recommendation> {
        let Self { usage, now, settings, .. } = *self;
        self.check()?;
        let from = now - settings.window;
        let samples = usage.prepared(usage.between(from, now));
        if samples.values.is_empty() {
            return Err(Error::invalid(format!("has no sample in the window from {from} to {now}")).at("usage"));
        }
        let coverage = Coverage::new(samples.values.len(), samples.real as usize, usage.step, settings.window);
        let outcome = match coverage.shortfall(settings) {
            Some(fallback) => Err(fallback),
            None => self.choose(&samples.without(self.excluded, from, now), max, pod()?)?,
        };
        let Choice { min, target } = outcome.clone().unwrap_or(Choice { min: max, target: settings.min_target.into() });
        Ok(Recommendation {
            min,
            max,
            target,
            fallback: outcome.err(),
            coverage_percent: coverage.spanned,
            real_samples_percent: coverage.real,
        })
    }

    fn check(&self) -> Result<()> {
        self.usage.check().at("usage")?;
        check_factor(self.settings.red_line).at("settings.redLine")?;
        Coverage::check(self.usage.step, self.settings.window)
    }

    fn choose(&self, usage: &[f64], max: i64, pod: Pod) -> Result<Result<Choice, Fallback>> {
        let Settings { search, red_line, min_target, max_target, .. } = *self.settings;
        if usage.is_empty() {
            return Ok(fall_back(FallbackReason::AllExcluded, "every sample is in an excluded time"));
        }
        if pod.cpu == 0.0 {
            return Ok(fall_back(FallbackReason::NoCpuLimit, "the pods have no CPU limit to size by"));
        }
        if max < 1 || min_target > max_target {
            let message = if max < 1 {
                format!("the maximum is {max} replicas")
            } else {
                format!("minTarget {min_target} is above maxTarget {max_target}")
            };
            return Ok(fall_back(FallbackReason::NothingToTry, message));
        }
        if max > limits::REPLICAS as i64 {
            let cause = format!("is over the limit of {} replicas, got {max}", limits::REPLICAS);
            return Err(Error::new(ErrorCode::LimitExceeded, cause).at("maxReplicas"));
        }
        let model = Model { pod_cpu: pod.cpu, red_line, lag: self.usage.steps_in(pod.lag), max };
        let choice = search::best(search, &model, usage, min_target.into()..=max_target.into())?;
        Ok(choice.map_or_else(|| without_savings(&model, usage), Ok))
    }
}

fn without_savings(model: &Model, usage: &[f64]) -> Result<Choice, Fallback> {
    let (peak, most, max) = (usage.iter().copied().fold(0.0, f64::max), model.capacity(model.full()), model.max);
    if peak > most {
        let message = format!("usage peaks at {peak:.2} cores, and at the maximum of {max} the red line is {most:.2}");
        return fall_back(FallbackReason::MaxTooLow, message);
    }
    fall_back(
        FallbackReason::NoSavings,
        format!("no config that was tried is both safe and cheaper than {max} throughout"),
    )
}

fn fall_back(reason: FallbackReason, message: impl Into<String>) -> Result<Choice, Fallback> {
    Err(Fallback { reason, message: message.into() })
}
