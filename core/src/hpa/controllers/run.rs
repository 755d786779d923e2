//! `hpa.reconcileRecommendation`: one run recommends a config and moves the workload at most one rung up.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::policy::{Ladder, Policy};
use super::recommendation::{ACHIEVED, Config, GENERATED, PROGRESS, PolicyRecommendation, QUEUED};
use super::workload::{MAX_PODS, max_pods};
use crate::engine::{self, Draft, Flow, Stop, Store, View, why};
use crate::hpa::recommend::{History, Pod};
use crate::hpa::{Exclusion, Fallback, Recommendation, Series, Settings};
use crate::kube::error::At;
use crate::kube::objects::ObjectRef;
use crate::kube::objects::Workload;
use crate::kube::{Condition, Duration, Json, Time, quoted};
use crate::plan::{EventType, Failure, Plan, Target};
use crate::{Error, Result};

/// One run for one PolicyRecommendation, with the metrics of its workload.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RecommendationRunRequest {
    /// The PolicyRecommendation.
    pub target: Target,
    /// The time of the pass.
    pub now: Time,
    /// What the controller may read, in any order. `reads` says what that is.
    #[serde(default)]
    pub objects: Vec<Json>,
    /// Ottoscalr's settings.
    #[serde(default)]
    pub settings: Settings,
    /// The cores used by all pods together. Without it the run fails.
    pub usage: Option<Series>,
    /// The time from wanting a pod to having it ready. It is needed once there is enough usage.
    pub lag: Option<Duration>,
    /// Times whose usage is not to count.
    #[serde(default)]
    pub excluded: Vec<Exclusion>,
    /// Has a sample, of any value, wherever the workload was over the red line since the last run.
    pub breaches: Option<Series>,
}

impl RecommendationRunRequest {
    /// A request with the default settings and no metrics yet.
    pub fn new(target: Target, now: Time, objects: Vec<Json>) -> Self {
        let settings = Settings::default();
        Self { target, now, objects, settings, usage: None, lag: None, excluded: Vec::new(), breaches: None }
    }
}

/// Makes one run, whether or not the recommendation is queued. Apply the plan once: a second run may move another rung.
pub fn reconcile_recommendation(request: &RecommendationRunRequest) -> Result<Plan> {
    request.breaches.iter().try_for_each(Series::check).at("breaches")?;
    engine::reconcile::<Settings>(&request.objects, request.now, |draft| {
        let mut recommendation = PolicyRecommendation::targeted(draft, &request.target)?;
        draft.event(EventType::Normal, recommendation.object(), why("HPARecoQueuedForExecution", "a run has begun"));
        match (Run { world: draft, request, workload: &recommendation.spec.workload }).decide() {
            Ok(outcome) => write(draft, &mut recommendation, outcome),
            Err(Stop::Fail(failure)) => report(draft, &mut recommendation, *failure),
            Err(stop) => Err(stop),
        }
    })
}

/// The whole plan has no metrics, so all that it can do is to say that a run is due.
pub(super) fn await_metrics(draft: &mut Draft<'_>, target: &Target) -> Flow {
    match PolicyRecommendation::targeted(draft, target)?.is_queued() {
        true => Err(Stop::wait("MetricsNeeded", "the workload's CPU metrics, which the queued run needs")),
        false => Ok(()),
    }
}

struct Run<'a> {
    world: &'a Store,
    request: &'a RecommendationRunRequest,
    workload: &'a ObjectRef,
}

struct Outcome {
    goal: Config,
    current: Config,
    policy: String,
    fallback: Option<Fallback>,
}

impl Run<'_> {
    fn decide(&self) -> Flow<Outcome> {
        let kind = self.request.settings.kind_of(self.workload)?;
        let workload = self.world.get_as::<Workload>(kind, self.namespace(), &self.workload.name)?;
        let max = self.maximum(workload.as_ref())?;
        let recommendation = self.recommend(workload.as_ref(), max)?;
        let min = self.request.settings.raised_minimum(&recommendation);
        let goal = Config { min, max: recommendation.max, target_metric_value: recommendation.target };

        let (ladder, past) = (Ladder::of(self.world)?, self.past()?);
        let (chosen, closest) = (self.vote(&ladder, &past)?, ladder.closest_to(goal)?);
        let (risk, last_risk) = (chosen.spec.risk_index, closest.spec.risk_index);
        let has_arrived = risk > last_risk || (risk == last_risk && past.status.conditions.is_true(ACHIEVED));
        let (policy, current) = if has_arrived { (closest, goal) } else { (chosen, chosen.towards(goal)) };
        Ok(Outcome { goal, current, policy: policy.metadata.name.clone(), fallback: recommendation.fallback })
    }

    fn namespace(&self) -> &str {
        &self.request.target.namespace
    }

    fn maximum(&self, workload: Option<&View<Workload>>) -> Flow<i64> {
        let metadata = workload.map(|workload| workload.object().metadata()).transpose()?;
        if let Some(max) = metadata.as_ref().and_then(max_pods) {
            return Ok(max);
        }
        let api = self.request.settings.autoscaler;
        let autoscalers = api.of_workload(self.world, self.namespace(), &self.workload.name)?;
        if let Some(max) = autoscalers.first().and_then(|autoscaler| autoscaler.max) {
            return Ok(max.into());
        }
        let workload = workload.ok_or_else(|| Stop::fail("WorkloadMissing", self.workload.absence()))?;
        workload.spec.replicas.map(i64::from).ok_or_else(|| {
            let workload = workload.object().reference();
            Stop::fail("NoMaximum", format!("{workload} has no {MAX_PODS}, no autoscaler and no spec.replicas"))
        })
    }

    fn recommend(&self, workload: Option<&View<Workload>>, max: i64) -> Flow<Recommendation> {
        let RecommendationRunRequest { now, settings, usage, lag, excluded, .. } = self.request;
        let pod = || {
            let lag = lag.ok_or_else(|| Error::required("lag"))?;
            Pod::new(lag, workload.ok_or_else(|| Error::invalid(self.workload.absence()))?.pod_cpu(self.world)?)
        };
        let history = usage.as_ref().map(|usage| History { usage, excluded, now: *now, settings });
        let recommendation = history.ok_or_else(|| Error::required("usage")).and_then(|it| it.recommend(max, pod));
        recommendation.map_err(|error| Failure::caused_by("RecommendationFailed", &error).into())
    }

    /// Ottoscalr reads a workload's past from the recommendation of the workload's name, which is normally the target.
    fn past(&self) -> Flow<View<PolicyRecommendation>> {
        self.world.get(self.namespace(), &self.workload.name)?.ok_or_else(|| {
            let name = quoted(&self.workload.name);
            Stop::fail("RecommendationMisnamed", format!("no PolicyRecommendation has the workload's name, {name}"))
        })
    }

    /// The safest of three votes: the default policy, a step up with age, and a step down after a breach.
    fn vote<'l>(&self, ladder: &'l Ladder, past: &PolicyRecommendation) -> Flow<&'l Policy> {
        let RecommendationRunRequest { now, settings, breaches, .. } = self.request;
        let Some(current) = ladder.named(&past.spec.policy) else {
            return ladder.safest();
        };
        let has_aged = past.spec.transitioned_at.is_some_and(|since| since + settings.policy_expiry_age <= *now);
        let last_run = past.spec.generated_at.filter(|last_run| last_run < now);
        let has_breached = last_run.zip(breaches.as_ref()).is_some_and(|(since, seen)| seen.has_sample(since, *now));

        let by_age = ladder.above(current).filter(|_| has_aged).unwrap_or(current);
        let others = [ladder.ceiling(), ladder.below(current).filter(|_| has_breached)].into_iter().flatten();
        Ok(others.fold(by_age, |a, b| std::cmp::min_by_key(a, b, |policy| policy.rank())))
    }
}

fn write(draft: &mut Draft<'_>, recommendation: &mut View<PolicyRecommendation>, outcome: Outcome) -> Flow {
    let (now, Outcome { goal, current, policy, fallback }) = (draft.now(), outcome);
    let (achieved, mut message) = if current == goal {
        let achieved = Condition::new(ACHIEVED, true, "PolicyRecommendationAtTargetReco");
        (achieved.saying("the recommended config is in force"), format!("{goal}, as recommended"))
    } else {
        let achieved = Condition::new(ACHIEVED, false, "PolicyRecommendationNotAtTargetReco");
        let message = format!("{current} under policy {policy}, on the way to {goal}");
        (achieved.saying("the policy does not allow the recommended config yet"), message)
    };
    message.extend(fallback.map(|fallback| format!(" (a fallback: {})", fallback.message)));
    let why = why("HPARecommendationGenerated", message);
    draft.edit(recommendation, why.clone(), |recommendation| {
        let spec = &mut recommendation.spec;
        if spec.current_config.unwrap_or_default() != current || spec.transitioned_at.is_none() {
            spec.transitioned_at = Some(now);
        }
        (spec.target_config, spec.current_config, spec.policy) = (Some(goal), Some(current), policy);
        (spec.generated_at, spec.queued_for_execution) = (Some(now), Some(false));
        recommendation.set(Condition::new(PROGRESS, false, GENERATED).saying("the last run succeeded"), now);
        recommendation.set(Condition::new(QUEUED, false, "RecoTaskExecutionDone").saying("no run is queued"), now);
        recommendation.set(achieved, now);
    })?;
    draft.event(EventType::Normal, recommendation.object(), why);
    Ok(())
}

fn report(draft: &mut Draft<'_>, recommendation: &mut View<PolicyRecommendation>, failure: Failure) -> Flow {
    let (now, reason) = (draft.now(), "RecoTaskErrored");
    let errored = Condition::new(PROGRESS, false, reason).saying(&failure.message);
    draft.edit(recommendation, why(reason, &failure.message), |recommendation| {
        recommendation.status.conditions.stamp(errored, now)
    })?;
    Err(failure.into())
}
