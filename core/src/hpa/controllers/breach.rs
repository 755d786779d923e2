//! `hpa.checkBreach`: the two timers of a registered workload.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::recommendation::{BREACHED, PolicyRecommendation};
use crate::Result;
use crate::engine::{self, Draft, Flow, View, why};
use crate::hpa::{Series, Settings};
use crate::kube::error::At;
use crate::kube::{Condition, Json, Time};
use crate::plan::{EventType, Plan, Target};

/// One firing of one of a workload's timers.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct BreachRequest {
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
    /// Has a sample, of any value, wherever the workload was over the red line.
    pub breaches: Option<Series>,
    /// The timer that fired.
    #[serde(default)]
    pub tick: Tick,
}

impl BreachRequest {
    /// The breach timer, with no breaches and the default settings.
    pub fn new(target: Target, now: Time, objects: Vec<Json>) -> Self {
        Self { target, now, objects, settings: Settings::default(), breaches: None, tick: Tick::default() }
    }
}

/// One of the timers that a host runs for each registered workload.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Tick {
    /// Fires every `breachInterval`, and queues a run if there was a breach.
    #[default]
    Breach,
    /// Fires every `periodicInterval`, and always queues a run.
    Periodic,
}

/// Queues a recommendation after a breach, or because its time has come. `requeueAfter` is the timer's next firing.
pub fn check_breach(request: &BreachRequest) -> Result<Plan> {
    let BreachRequest { target, now, objects, settings, breaches, tick } = request;
    breaches.iter().try_for_each(Series::check).at("breaches")?;
    engine::reconcile::<Settings>(objects, *now, |draft| {
        let mut recommendation = PolicyRecommendation::targeted(draft, target)?;
        if *tick == Tick::Periodic {
            draft.requeue_after(settings.periodic_interval);
            draft.edit(&mut recommendation, why("RunDue", "queued by the periodic timer"), |recommendation| {
                recommendation.queue(*now)
            })?;
            return Ok(());
        }
        draft.requeue_after(settings.breach_interval);
        match breaches.as_ref().is_some_and(|breaches| breaches.has_sample(*now - settings.breach_interval, *now)) {
            true => raise(draft, &mut recommendation),
            false => clear(draft, &mut recommendation),
        }
    })
}

fn raise(draft: &mut Draft<'_>, recommendation: &mut View<PolicyRecommendation>) -> Flow {
    let (now, reason, message) = (draft.now(), "BreachDetected", "CPU usage went over the red line");
    draft.event(EventType::Warning, recommendation.object(), why(reason, message));
    draft.edit(recommendation, why(reason, format!("queued, as {message}")), |recommendation| {
        if !recommendation.status.conditions.is_true(BREACHED) {
            recommendation.set(Condition::new(BREACHED, true, reason).saying(message), now);
        }
        recommendation.queue(now);
    })?;
    Ok(())
}

fn clear(draft: &mut Draft<'_>, recommendation: &mut View<PolicyRecommendation>) -> Flow {
    let (now, reason, message) = (draft.now(), "NoBreachDetected", "CPU usage is back under the red line");
    if recommendation.status.conditions.is_true(BREACHED) {
        let calm = Condition::new(BREACHED, false, reason).saying(message);
        draft.edit(recommendation, why(reason, message), |recommendation| recommendation.set(calm, now))?;
    }
    Ok(())
}
