//! `hpa.advise`: from a workload's manifest and its usage to an autoscaler that can be applied.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::manifest;
use super::replay::{Replay, Stage, check_usage};
use super::warning::UsageWarning;
use super::workload::{self, PodCpu, ScaleTargets};
use crate::engine::{Object, View};
use crate::hpa::controllers::workload::{MAX_PODS, max_pods};
use crate::hpa::kubernetes::explain::rounded;
use crate::hpa::{
    DecisionSettings, FallbackReason, RecommendRequest, Recommendation, Series, Settings, SimulateRequest, recommend,
    simulate,
};
use crate::kube::error::At;
use crate::kube::objects::{Hpa, Workload};
use crate::kube::{Duration, Json, Quantity, Reference, Time};
use crate::plan::Target;
use crate::{Error, Result};

/// A workload's manifest and its history of usage.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct AdviseRequest {
    /// The workload: a Deployment, a StatefulSet or a Rollout, looked for in that order.
    pub target: Target,
    /// The workload, and its HorizontalPodAutoscaler if it has one.
    pub objects: Vec<Json>,
    /// The cores used by all pods together. The window ends at the last sample.
    pub usage: Series,
    /// The time from wanting a pod to having it ready.
    pub lag: Duration,
    /// By default the annotation `ottoscalr.io/max-pods`, else the autoscaler's, else the workload's `spec.replicas`.
    pub max_replicas: Option<i32>,
    /// Whether the replay is to return every step.
    #[serde(default)]
    pub timeline: bool,
    /// As for `hpa.recommend`, and `minRequiredReplicas`.
    #[serde(default)]
    pub settings: Settings,
    /// The namespace of objects that name none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
}

impl AdviseRequest {
    /// A request with the default settings.
    pub fn new(target: Target, objects: Vec<Json>, usage: Series, lag: Duration) -> Self {
        Self {
            target,
            objects,
            usage,
            lag,
            max_replicas: None,
            timeline: false,
            settings: Settings::default(),
            namespace: None,
        }
    }
}

/// An autoscaler for one workload, and how it was found.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Advice {
    /// The workload.
    pub workload: Reference,
    /// The fewest replicas.
    pub min: i32,
    /// The most replicas.
    pub max: i32,
    /// The CPU target as an autoscaler reads it: in percent of the pods' requests.
    pub target: i32,
    /// What Ottoscalr's model saves against running `max` pods throughout.
    pub savings_percent: f64,
    /// Ottoscalr's answer. Its target is in percent of the limits, and it says whether it is only the fallback.
    pub recommendation: Recommendation,
    /// The HorizontalPodAutoscaler to apply. Absent for a fallback, which would pin the workload at `max`.
    pub autoscaler: Option<Json>,
    /// What that autoscaler would have done over the window, by Kubernetes' own rules.
    pub replay: Replay,
    /// How the figures came about, for people.
    pub notes: Vec<String>,
    /// What to know before applying it.
    pub warnings: Vec<UsageWarning>,
}

/// Recommends as [`recommend`] does, converts the target from limits to requests, and checks the result by replay.
pub fn advise(request: &AdviseRequest) -> Result<Advice> {
    let AdviseRequest { lag, settings, .. } = request;
    let world = workload::store(&request.objects, request.namespace.as_deref())?;
    let workload = workload::named(&world, &request.target)?;
    let autoscalers = world.list::<Hpa>(None)?;
    let mut targets = ScaleTargets::new(&world);
    let existing = autoscalers.iter().find(|it| targets.of(it).map(Object::reference) == Some(workload.reference()));
    let controller = DecisionSettings::default();
    let pod = PodCpu::of(workload, None, true, &controller)?;
    let (usage, now) = window(&request.usage, settings.window).at("usage")?;

    let mut notes = Vec::new();
    let max = maximum(request, workload, existing, &mut notes)?;
    let mut search = RecommendRequest::new(usage.clone(), *lag, pod.cores(1), max.into(), now);
    search.settings = settings.clone();
    let recommendation = recommend(&search)?;
    let min = minimum(&recommendation, settings, &mut notes);
    let target = converted(recommendation.target, &pod, &mut notes);
    let mut model =
        SimulateRequest::new(search.usage, *lag, pod.cores(1), min.into(), max.into(), recommendation.target);
    model.settings = search.settings;
    let savings_percent = if recommendation.fallback.is_some() { 0.0 } else { simulate(&model)?.savings_percent };

    let existing = existing.map(|it| Hpa::converted(it.object())).transpose()?;
    let existing = existing.as_ref().map(View::object);
    let locate = |error: Error| existing.unwrap_or(workload).locate_error(error.at("spec"));
    let red_line = settings.red_line;
    let tried = |target: i32, timeline: bool| {
        let autoscaler = manifest::autoscaler(workload, existing, min, max, target)?;
        let stage = Stage { usage: &usage, lag: *lag, replicas: None, red_line, timeline, settings: &controller };
        stage.play(&autoscaler.decode::<Hpa>()?.spec, workload, locate).map(|replay| (autoscaler, replay))
    };
    let (autoscaler, mut replay) = tried(target, request.timeline)?;

    let mut warnings = std::mem::take(&mut replay.warnings);
    warnings.extend(thin_evidence(&recommendation, settings));
    warnings.extend(match &recommendation.fallback {
        Some(fallback) if fallback.reason == FallbackReason::MaxTooLow => Some(low_maximum(&usage, &pod, red_line)),
        None if breaches(&replay) => {
            let safer = safer_target(target, |lower| Ok(!breaches(&tried(lower, false)?.1)))?;
            Some(failed_check(&replay, safer))
        }
        _ => None,
    });
    Ok(Advice {
        workload: workload.reference().clone(),
        min,
        max,
        target,
        savings_percent,
        autoscaler: recommendation.fallback.is_none().then_some(autoscaler),
        recommendation,
        replay,
        notes,
        warnings,
    })
}

/// The part of the usage that counts, and the time of its last sample.
fn window(usage: &Series, length: Duration) -> Result<(Series, Time)> {
    check_usage(usage)?;
    let last = usage.values.iter().rposition(Option::is_some).ok_or_else(|| Error::invalid("has no sample"))?;
    let seconds = |index: usize| usage.step.whole_secs().saturating_mul(index as i64);
    let time = |index: usize| Time::from_unix(usage.start.unix().saturating_add(seconds(index)));
    let first = last.saturating_sub((length.whole_secs() / usage.step.whole_secs()).clamp(0, last as i64) as usize);
    let values = usage.values.get(first..=last).unwrap_or_default();
    Ok((Series::new(time(first), usage.step, values.into()), time(last)))
}

fn maximum(
    request: &AdviseRequest,
    workload: &Object,
    existing: Option<&View<Hpa>>,
    notes: &mut Vec<String>,
) -> Result<i32> {
    match request.max_replicas {
        Some(max @ ..=0) => return Err(Error::invalid(format!("must be at least 1, got {max}")).at("maxReplicas")),
        Some(max) => return Ok(max),
        None => {}
    }
    let (metadata, Workload { spec, .. }) = (workload.metadata()?, workload.decode()?);
    let sources = [
        (max_pods(&metadata).and_then(|max| max.try_into().ok()), format!("the annotation {MAX_PODS}")),
        (existing.map(|it| it.spec.max_replicas), "the workload's autoscaler".into()),
        (spec.replicas, "the workload's spec.replicas".into()),
    ];
    let found = sources.into_iter().find_map(|(max, source)| Some((max.filter(|max| *max > 0)?, source)));
    let (max, source) = found.ok_or_else(|| {
        let cause = format!("is required: {} has no {MAX_PODS}, autoscaler or spec.replicas", workload.reference());
        Error::invalid(cause).at("maxReplicas")
    })?;
    notes.push(format!("the maximum of {max} comes from {source}"));
    Ok(max)
}

fn minimum(recommendation: &Recommendation, settings: &Settings, notes: &mut Vec<String>) -> i32 {
    let (found, min) = (recommendation.min, settings.raised_minimum(recommendation));
    if min != found {
        notes.push(format!("the minimum is raised from {found} to the {min} replicas that are required"));
    }
    min.try_into().unwrap_or(i32::MAX)
}

/// The same cores for each pod, as a share of its request. Rounding down errs towards more pods.
fn converted(percent_of_limit: i64, pod: &PodCpu, notes: &mut Vec<String>) -> i32 {
    let percent = i128::from(percent_of_limit) * i128::from(pod.capacity) / i128::from(pod.request.max(1));
    let percent = percent.clamp(1, i32::MAX.into()) as i32;
    if pod.capacity != pod.request {
        let [limit, request] = [pod.capacity, pod.request].map(Quantity::from_milli);
        notes.push(format!(
            "the target is converted: {percent_of_limit}% of the limit of {limit} is {percent}% of the request of \
             {request}, and an autoscaler's target is a share of requests"
        ));
    }
    percent
}

/// Ottoscalr fills gaps before it checks coverage, so two samples a week apart pass.
fn thin_evidence(recommendation: &Recommendation, settings: &Settings) -> Option<UsageWarning> {
    let (real, least) = (recommendation.real_samples_percent, settings.min_coverage_percent);
    (real < least.into() && recommendation.coverage_percent >= least.into()).then(|| {
        let message = format!(
            "real samples cover only {}% of the window; the {least}% that is required is met by filling the gaps",
            if real < 0.1 { rounded(real).max(0.001) } else { (real * 10.0).round() / 10.0 }
        );
        UsageWarning::new("FewRealSamples", message)
    })
}

fn low_maximum(usage: &Series, pod: &PodCpu, red_line: f64) -> UsageWarning {
    let peak = usage.values.iter().flatten().copied().fold(0.0, f64::max);
    let pods = (peak / (pod.cores(1) * red_line)).ceil();
    UsageWarning::new("MaxTooLow", format!("the peak needs a maximum of at least {pods} replicas"))
}

fn breaches(replay: &Replay) -> bool {
    replay.minutes_over_red_line > 0.0 || replay.minutes_short > 0.0
}

/// Bisects below a target that breaches. What it finds has passed, though a higher one might pass too.
fn safer_target(mut breaching: i32, passes: impl Fn(i32) -> Result<bool>) -> Result<Option<i32>> {
    let mut passing = 0;
    while breaching - passing > 1 {
        let middle = passing.midpoint(breaching);
        *(if passes(middle)? { &mut passing } else { &mut breaching }) = middle;
    }
    Ok((passing > 0).then_some(passing))
}

fn failed_check(replay: &Replay, safer_target: Option<i32>) -> UsageWarning {
    let [over, short] = [replay.minutes_over_red_line, replay.minutes_short].map(rounded);
    let remedy =
        safer_target.map_or("no lower target avoids that".into(), |it| format!("a target of {it}% avoids that"));
    let message = format!(
        "by Kubernetes' own rules, usage is over the red line for {over} min and above capacity for {short} min; {remedy}"
    );
    UsageWarning::new("ReplayBreaches", message)
}
