//! From the metrics to a count: by `hpa.decide` where the samples are given, and otherwise from the status.

use serde::de::IgnoredAny;

use super::status::{goal_of, is_total};
use super::{Scaled, readings};
use crate::Result;
use crate::engine::{Inquiry, View};
use crate::hpa::kubernetes::explain;
use crate::hpa::kubernetes::pods::POD_METRICS;
use crate::hpa::kubernetes::ratio::{Goal, Group, Tally};
use crate::hpa::kubernetes::rules::{Recent, Rules};
use crate::hpa::{
    DecideRequest, Decision, DecisionSettings, MetricWorking, PodCensus, ScaleHistory, ScaleRecord, decide,
};
use crate::kube::Time;
use crate::kube::objects::Workload;
use crate::kube::objects::hpa::{Metric, SourceType};

pub(super) struct Arithmetic {
    pub(super) current: i32,
    /// The largest count that a metric asks for. Absent if the pass ends before that.
    pub(super) proposal: Option<i32>,
    /// What a pass would write if nothing that came before held it back.
    pub(super) desired: i32,
    /// The reason of a pass that fails.
    pub(super) failure: Option<String>,
    /// Why the first metric that fails does so.
    pub(super) fault: Option<String>,
    /// Those that work.
    pub(super) gauges: Vec<Gauge>,
    pub(super) lines: Vec<String>,
}

/// One metric, as far as is needed to try other loads on it.
pub(super) struct Gauge {
    pub(super) title: String,
    pub(super) goal: Goal,
    /// Whether its value is shared out over the pods before it is held against the goal.
    pub(super) is_shared: bool,
    ready: u32,
    unready: u32,
    missing: u32,
}

impl Gauge {
    /// `census` is absent for a metric that is not measured on each pod.
    fn new(metric: &Metric, census: Option<&PodCensus>, scaled: &Scaled) -> Option<Self> {
        let (r#type, source) = metric.source()?;
        let (existing, ready) = counts(scaled)?;
        let is_of_pods = !matches!(r#type, SourceType::Object | SourceType::External);
        let is_shared = !is_of_pods && !is_total(source);
        let [ready, unready, missing] = match census {
            Some(census) => [&census.counted, &census.unready, &census.missing].map(|pods| pods.len() as u32),
            None if is_shared => [existing, 0, 0],
            None if is_of_pods => [ready, existing.saturating_sub(ready), 0],
            None => [ready, 0, 0],
        };
        Some(Self { title: metric.title(), goal: goal_of(source)?, is_shared, ready, unready, missing })
    }

    /// Its pods, if the ready ones show this level. Each requests 100, so that usage reads as percent.
    pub(super) fn at(&self, level: i128) -> Tally {
        Tally {
            ready: Group::of(self.ready, level, 100),
            unready: Group::of(self.unready, 0, 100),
            missing: Group::of(self.missing, self.goal.assumed_usage(100), 100),
            ..Tally::default()
        }
    }
}

/// How many pods there are, and how many are ready. A metric that has a value had a ready pod.
fn counts(scaled: &Scaled) -> Option<(u32, u32)> {
    let status =
        scaled.workload.as_ref().and_then(|workload| workload.status().ok()).filter(|status| status.ready_replicas > 0);
    let (existing, ready) =
        status.map(|it| (it.replicas, it.ready_replicas)).or(scaled.replicas().map(|all| (all, all)))?;
    Some((existing.max(1).unsigned_abs(), ready.max(1).unsigned_abs()))
}

impl Arithmetic {
    /// `None` if the metrics are nowhere to be found.
    pub(super) fn of(inquiry: &Inquiry<'_>, scaled: &Scaled, settings: &DecisionSettings) -> Result<Option<Self>> {
        let Some((decision, has_samples)) = decision(inquiry, scaled, settings)? else {
            return Ok(Self::of_status(scaled, settings, inquiry.now()));
        };
        // A metric may fail here only because its samples were left out.
        let is_whole = decision.metrics.iter().all(|metric| metric.proposal.is_some());
        let existing = scaled.workload.as_ref().and_then(|workload| workload.status().ok()).map_or(0, |it| it.replicas);
        // And with some of the pods it would ask for a share of the count.
        if !decision.metrics.is_empty() && (1..existing.max(0).unsigned_abs() as usize).contains(&scaled.pods.len()) {
            return Ok(Self::of_status(scaled, settings, inquiry.now()));
        }
        let recorded = (!is_whole).then(|| Self::of_status(scaled, settings, inquiry.now())).flatten();
        Ok(recorded.or_else(|| (is_whole || has_samples).then(|| Self::of_decision(scaled, decision))))
    }

    fn of_decision(scaled: &Scaled, decision: Decision) -> Self {
        let metrics = scaled.autoscaler.spec.metrics();
        let working = metrics.iter().zip(&decision.metrics).filter(|(_, working)| working.proposal.is_some());
        let refusal = decision.conditions.iter().find(|it| it.r#type == "ScalingActive" && it.status == "False");
        let (current, mut lines) = (decision.current_replicas.unwrap_or_default(), decision.explanation);
        // The last line is the outcome of a controller that remembers nothing.
        lines.pop();
        Self {
            current,
            proposal: decision.scaling.map(|scaling| scaling.proposal),
            desired: decision.desired_replicas.unwrap_or(current),
            failure: refusal.map(|refusal| refusal.reason.clone()),
            fault: first_fault(&decision.metrics),
            gauges: working.filter_map(|(metric, working)| Gauge::new(metric, working.pods.as_ref(), scaled)).collect(),
            lines,
        }
    }

    fn of_status(scaled: &Scaled, settings: &DecisionSettings, now: Time) -> Option<Self> {
        let (spec, current) = (&scaled.autoscaler.spec, scaled.replicas()?);
        let rules = Rules::new(spec, settings);
        // The status is from before the last change of scale, if that pass made one.
        let seen = scaled.status.current_replicas.filter(|seen| *seen > 0).unwrap_or(current);
        let (mut gauges, mut workings) = (Vec::new(), Vec::new());
        for (index, metric) in spec.metrics().iter().enumerate() {
            let read = Gauge::new(metric, None, scaled).zip(metric.source()).and_then(|(gauge, (r#type, source))| {
                let level = scaled.status.level(index, r#type, source, gauge.goal)?;
                let then = match seen == current {
                    true => gauge.at(level),
                    false => Tally { ready: Group::of(seen.unsigned_abs(), level, 100), ..Tally::default() },
                };
                Some((then.propose(gauge.goal, seen, rules.dead_band)?, gauge))
            });
            let outcome = read.as_ref().map(|(proposal, gauge)| (gauge.goal, *proposal));
            let outcome = outcome.ok_or_else(|| "the status has no value for it".into());
            workings.push(explain::metric(metric.title(), outcome, None, rules.dead_band));
            gauges.extend(read.map(|(_, gauge)| gauge));
        }
        let (largest, fault) = (workings.iter().filter_map(|it| it.proposal).max()?.max(0), first_fault(&workings));
        let proposal = if fault.is_some() { largest.max(current) } else { largest };
        let lines =
            workings.iter().map(|it| format!("by status.currentMetrics, {} {}", it.metric, it.explanation)).collect();
        let recent = Recent { lowest: proposal, highest: proposal };
        let desired = rules.scale(current, recent, &ScaleHistory::default(), now).desired;
        Some(Self { current, proposal: Some(proposal), desired, failure: None, fault, gauges, lines })
    }
}

fn first_fault(metrics: &[MetricWorking]) -> Option<String> {
    metrics.iter().find(|it| it.proposal.is_none()).map(|it| format!("{} {}", it.metric, it.explanation))
}

/// A pass on the objects that bear on this autoscaler, and whether every metric's API is among them.
fn decision(inquiry: &Inquiry<'_>, scaled: &Scaled, settings: &DecisionSettings) -> Result<Option<(Decision, bool)>> {
    // A manifest's replicas are not those that run.
    let is_running =
        |workload: &&View<Workload>| !scaled.pods.is_empty() || workload.object().json().raw().get("status").is_some();
    let Some(workload) = scaled.workload.as_ref().filter(is_running) else {
        return Ok(None);
    };
    let samples: Vec<View<IgnoredAny>> = match workload.selector() {
        Some(selector) => inquiry.selected(POD_METRICS, Some(scaled.namespace()), selector.checked()?, |_| true)?,
        None => Vec::new(),
    };
    // Old conditions would pass for this pass's own.
    let autoscaler = scaled.autoscaler.object().json().patched(&r#"{"status": null}"#.parse()?);
    let objects = [workload.object()]
        .into_iter()
        .chain(scaled.pods.iter().map(View::object))
        .chain(samples.iter().map(View::object));
    let objects = objects.map(|object| object.json().clone()).chain([autoscaler]).collect();

    let mut request = DecideRequest::new(scaled.autoscaler.object().target(), inquiry.now(), objects);
    (request.metrics, request.settings) = (readings::items_for(inquiry, scaled)?, settings.clone());
    // An empty history is a controller that has just started, which holds the present count for a whole window.
    request.history.recommendations.push(ScaleRecord::new(Time::from_unix(i64::MIN), 0));

    let has_samples =
        scaled.autoscaler.spec.metrics().iter().filter_map(Metric::source).all(|(r#type, _)| match r#type {
            SourceType::Resource | SourceType::ContainerResource => !samples.is_empty() && !scaled.pods.is_empty(),
            SourceType::Pods | SourceType::Object => !request.metrics.custom.is_empty() && !scaled.pods.is_empty(),
            SourceType::External => !request.metrics.external.is_empty() && !scaled.pods.is_empty(),
        });
    Ok(Some((decide(&request)?, has_samples)))
}
