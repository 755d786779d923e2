//! One pass of Kubernetes' autoscaler controller.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::decision::{Decision, DecisionCondition, MetricWorking, ScaleLimit, ScalingWorking};
use super::explain;
use super::history::{ScaleHistory, ScaleRecord, inside, store};
use super::metrics::Observed;
use super::pods::{POD_METRICS, Selected, selected};
use super::readings::{MetricItems, Readings};
use super::rules::{Recent, Rules, Scaled};
use super::settings::DecisionSettings;
use crate::Result;
use crate::engine::{Resource, Store, View};
use crate::kube::objects::{Hpa, ObjectRef, Pod, Workload};
use crate::kube::{Condition, Conditions, Json, Kind, LabelSelector, Time};
use crate::plan::Target;

const ABLE: &str = "AbleToScale";
const ACTIVE: &str = "ScalingActive";
const LIMITED: &str = "ScalingLimited";

/// One pass over one HorizontalPodAutoscaler.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct DecideRequest {
    /// The autoscaler.
    pub target: Target,
    /// The time of the pass.
    pub now: Time,
    /// The autoscalers of its namespace, their scale targets, Pods and PodMetrics, in any order.
    #[serde(default)]
    pub objects: Vec<Json>,
    /// Custom and external metrics.
    #[serde(default)]
    pub metrics: MetricItems,
    /// What the previous pass returned.
    #[serde(default)]
    pub history: ScaleHistory,
    /// The controller's flags.
    #[serde(default)]
    pub settings: DecisionSettings,
}

impl DecideRequest {
    /// A first pass with the default settings.
    pub fn new(target: Target, now: Time, objects: Vec<Json>) -> Self {
        let (metrics, history, settings) = Default::default();
        Self { target, now, objects, metrics, history, settings }
    }
}

/// How many replicas Kubernetes' HorizontalPodAutoscaler would ask for now, and why.
///
/// ```
/// use reckon_core::hpa::{DecideRequest, decide};
/// use reckon_core::plan::Target;
///
/// let web = r#"{
///     "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"namespace": "shop", "name": "web"},
///     "spec": {"replicas": 12}
/// }"#;
/// let autoscaler = r#"{
///     "apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler",
///     "metadata": {"namespace": "shop", "name": "web"},
///     "spec": {"maxReplicas": 10, "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}}
/// }"#;
/// let (now, objects) = ("2027-01-05T21:00:00Z".parse()?, vec![web.parse()?, autoscaler.parse()?]);
/// let decision = decide(&DecideRequest::new(Target::new("shop", "web"), now, objects))?;
/// assert_eq!(decision.explanation, ["maxReplicas is 10", "scales from 12 to 10 replicas"]);
/// # Ok::<(), reckon_core::Error>(())
/// ```
pub fn decide(request: &DecideRequest) -> Result<Decision> {
    let world = Store::new(&request.objects)?;
    let autoscaler = Hpa::find(&world, &request.target)?;
    let pass = Pass {
        request,
        world: &world,
        autoscaler: &autoscaler,
        rules: Rules::new(&autoscaler.spec, &request.settings),
        conditions: autoscaler.status.valid().map(|status| status.conditions.clone()).unwrap_or_default(),
        history: request.history.clone(),
        metrics: Vec::new(),
        scaling: None,
        explanation: Vec::new(),
    };
    pass.run()
}

struct Pass<'a> {
    request: &'a DecideRequest,
    world: &'a Store,
    autoscaler: &'a View<Hpa>,
    rules: Rules<'a>,
    conditions: Conditions,
    history: ScaleHistory,
    metrics: Vec<MetricWorking>,
    scaling: Option<ScalingWorking>,
    explanation: Vec<String>,
}

impl Pass<'_> {
    fn run(mut self) -> Result<Decision> {
        let (target, now) = (&self.autoscaler.spec.scale_target_ref, self.request.now);
        let Some(scale) = self.workload(target)? else {
            self.set(ABLE, false, "FailedGetScale");
            self.explanation.push(format!("the scale target {} {} is not among the objects", target.kind, target.name));
            return Ok(self.into_decision(None, None));
        };
        self.set(ABLE, true, "SucceededGetScale");
        let current = scale.replicas();
        if self.history.recommendations.is_empty() {
            self.history.recommendations.push(ScaleRecord::new(now, current));
        }

        let desired = match self.out_of_bounds(current) {
            Some(bound) => bound,
            None => self.propose(&scale)?.map_or(current, |proposal| self.restrain(current, proposal)),
        };
        if desired == current {
            self.explanation.push(format!("stays at {}", explain::count(current.into(), "replica")));
        } else {
            self.set(ABLE, true, "SucceededRescale");
            self.rules.remember(current, desired, &mut self.history, now);
            self.explanation.push(format!("scales from {current} to {}", explain::count(desired.into(), "replica")));
        }
        Ok(self.into_decision(Some(current), Some(desired)))
    }

    fn workload(&self, target: &ObjectRef) -> Result<Option<View<Workload>>> {
        self.world.get_as(target.kind(), self.autoscaler.namespace(), &target.name)
    }

    /// The result for a count that no metric has a say in.
    fn out_of_bounds(&mut self, current: i32) -> Option<i32> {
        let (bound, limit) = match current {
            0 if self.rules.min != 0 => {
                self.fail("ScalingDisabled", "scaling is off while the target has 0 replicas".into());
                return Some(0);
            }
            _ if current > self.rules.max => (self.rules.max, ScaleLimit::TooManyReplicas),
            _ if current < self.rules.min => (self.rules.min, ScaleLimit::TooFewReplicas),
            _ => return None,
        };
        self.explanation.push(explain::limit(limit, bound, &self.rules));
        Some(bound)
    }

    /// What the metrics ask for, or `None` if the pass fails.
    fn propose(&mut self, scale: &View<Workload>) -> Result<Option<i32>> {
        let Some(selector) = scale.selector() else {
            self.fail("InvalidSelector", "the target's selector is absent, empty or invalid".into());
            return Ok(None);
        };
        let (namespace, checked) = (self.autoscaler.namespace(), selector.checked()?);
        let metrics = self.autoscaler.spec.metrics();
        let resources: Vec<_> = metrics.iter().filter_map(|it| Some(it.source()?.1.name.as_str())).collect();
        let pods =
            selected(self.world.objects(Kind::POD, Some(namespace)), checked, |pod: &Pod| pod.check(&resources))?;
        if let Some(clash) = self.clash(&pods)? {
            self.fail("AmbiguousSelector", clash);
            return Ok(None);
        }
        let observed = Observed {
            now: self.request.now,
            settings: &self.request.settings,
            dead_band: self.rules.dead_band,
            current: scale.replicas(),
            existing: scale.status().map_err(|error| scale.object().locate_error(error))?.replicas,
            pods: &pods,
            pod_metrics: &selected(self.world.objects(POD_METRICS, Some(namespace)), checked, |_| Ok(()))?,
            readings: Readings::new(&self.request.metrics, namespace)?,
        };
        Ok(self.largest_proposal(&observed))
    }

    /// Says which other autoscaler selects one of these pods too.
    fn clash(&self, pods: &[Selected<'_, Pod>]) -> Result<Option<String>> {
        let namespace = self.autoscaler.namespace();
        let others = self.world.objects(Hpa::KIND, Some(namespace));
        // The pods of a StatefulSet all differ, so a selector is first held against the labels that any pod has.
        let in_use = LazyCell::new(|| pods.iter().flat_map(|pod| &pod.labels).collect::<BTreeSet<_>>());
        let selects_any = |selector: &LabelSelector| {
            selector.match_labels.iter().all(|label| in_use.contains(&label))
                && pods.iter().any(|pod| selector.matches(&pod.labels))
        };
        for other in others.filter(|other| other.name() != self.autoscaler.name()) {
            let Hpa { spec, .. } = other.decode()?;
            let bounds = spec.min_replicas.unwrap_or(1)..=spec.max_replicas;
            let scale = self.workload(&spec.scale_target_ref)?.filter(|scale| bounds.contains(&scale.replicas()));

            if scale.is_some_and(|scale| scale.selector().is_some_and(selects_any)) {
                return Ok(Some(format!("the autoscaler {} selects some of the same pods", other.name())));
            }
        }
        Ok(None)
    }

    fn largest_proposal(&mut self, observed: &Observed<'_>) -> Option<i32> {
        let metrics = self.autoscaler.spec.metrics();
        self.metrics = metrics.iter().map(|metric| observed.work_out(metric)).collect();
        self.explanation.extend(self.metrics.iter().map(|it| format!("{} {}", it.metric, it.explanation)));
        let largest = self.metrics.iter().filter_map(|working| working.proposal).max();
        let failed = metrics.iter().zip(&self.metrics).find(|(_, working)| working.proposal.is_none());
        if let Some((metric, _)) = failed.filter(|_| largest.is_none_or(|largest| largest < observed.current)) {
            let reason = metric.source().map(|_| format!("FailedGet{}Metric", metric.r#type));
            let cause =
                if largest.is_some() { "there is no scaling down while a metric fails" } else { "no metric works" };
            self.fail(reason.as_deref().unwrap_or("InvalidMetricSourceType"), cause.into());
            return None;
        }
        self.set(ACTIVE, true, "ValidMetricFound");
        largest.map(|largest| largest.max(0))
    }

    /// Takes the proposal through stabilization, the rate limits and the bounds.
    fn restrain(&mut self, current: i32, proposal: i32) -> i32 {
        let (rules, now, earlier) = (&self.rules, self.request.now, &mut self.history.recommendations);
        let recent = Recent {
            lowest: inside(earlier, now, rules.up_window).fold(proposal, i32::min),
            highest: inside(earlier, now, rules.down_window).fold(proposal, i32::max),
        };
        store(earlier, ScaleRecord::new(now, proposal), rules.up_window.max(rules.down_window));
        let Scaled { stabilized, rate_limit, desired } = rules.scale(current, recent, &self.history, now);

        let limited_by = match rate_limit {
            _ if desired == stabilized => None,
            Some(limit) if desired < stabilized && limit < rules.max => Some(ScaleLimit::ScaleUpLimit),
            _ if desired < stabilized => Some(ScaleLimit::TooManyReplicas),
            Some(limit) if limit > rules.min => Some(ScaleLimit::ScaleDownLimit),
            _ => Some(ScaleLimit::TooFewReplicas),
        };
        let readiness = match stabilized {
            _ if stabilized == proposal => "ReadyForNewScale",
            _ if rules.has_behavior() && proposal >= current => "ScaleUpStabilized",
            _ => "ScaleDownStabilized",
        };
        let working = ScalingWorking { proposal, stabilized, rate_limit, limited_by };
        self.explanation.extend(explain::stabilization(&working, rules));
        self.explanation.extend(limited_by.map(|limit| explain::limit(limit, desired, rules)));
        self.scaling = Some(working);
        self.set(ABLE, true, readiness);
        self.set(LIMITED, limited_by.is_some(), limited_by.map_or("DesiredWithinRange", ScaleLimit::reason));
        desired
    }

    fn set(&mut self, r#type: &str, status: bool, reason: &str) {
        self.conditions.set(Condition::new(r#type, status, reason), self.request.now);
    }

    fn fail(&mut self, reason: &str, cause: String) {
        self.set(ACTIVE, false, reason);
        self.explanation.push(cause);
    }

    fn into_decision(self, current_replicas: Option<i32>, desired_replicas: Option<i32>) -> Decision {
        let conditions = [ABLE, ACTIVE, LIMITED].into_iter().filter_map(|r#type| self.conditions.get(r#type));
        let brief = |condition: &Condition| DecisionCondition {
            r#type: condition.r#type.clone(),
            status: condition.status.clone(),
            reason: condition.reason().into(),
        };
        Decision {
            desired_replicas,
            current_replicas,
            conditions: conditions.map(brief).collect(),
            history: self.history,
            dead_band: self.rules.dead_band,
            metrics: self.metrics,
            scaling: self.scaling,
            explanation: self.explanation,
        }
    }
}
