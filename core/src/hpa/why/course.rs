//! Where the count is going, and what may hold it. The controller's memory is not in a dump, so a hold is a "may".

use std::cmp::Ordering;

use super::arithmetic::Arithmetic;
use super::{Scaled, inactive};
use crate::hpa::DecisionSettings;
use crate::hpa::kubernetes::explain::count;
use crate::hpa::kubernetes::rules::Rules;
use crate::kube::{Duration, Time};
use crate::plan::ObjectState::{Held, Impaired, Progressing, Well};
use crate::plan::{Diagnosis, Evidence};

pub(super) fn diagnose(scaled: &Scaled, arithmetic: &Arithmetic, settings: &DecisionSettings, now: Time) -> Diagnosis {
    let &Arithmetic { current, desired, .. } = arithmetic;
    let (rules, object) = (Rules::new(&scaled.autoscaler.spec, settings), scaled.autoscaler.object());
    if let Some(reason) = &arithmetic.failure {
        let inactive = inactive(reason).shown_by(Evidence::field(object, "spec.metrics"));
        let cause = arithmetic.fault.iter().fold(inactive.cause.clone(), |cause, fault| format!("{cause}: {fault}"));
        return Diagnosis { cause, ..inactive };
    }
    let (proposal, replicas) = (arithmetic.proposal.unwrap_or(desired), count(current.into(), "replica"));
    let stays = |state, reason, cause: String, field| {
        Diagnosis::new(state, reason, format!("it stays at {replicas}, {cause}"))
            .shown_by(Evidence::field(object, field))
    };
    let (direction, window) =
        if proposal > current { ("scaleUp", rules.up_window) } else { ("scaleDown", rules.down_window) };
    match proposal.cmp(&current) {
        _ if desired != current => moving(scaled, arithmetic, direction, window, now),
        Ordering::Equal => {
            stays(Well, "DesiredWithinRange", "which is what its metrics ask for".into(), "spec.metrics".into())
        }
        Ordering::Greater if current >= rules.max => stays(
            Impaired,
            "TooManyReplicas",
            format!("its maxReplicas, though its metrics ask for {proposal}"),
            "spec.maxReplicas".into(),
        )
        .advise("raise spec.maxReplicas, or give each pod more"),
        Ordering::Less if current <= rules.min => stays(
            Well,
            "TooFewReplicas",
            format!("its minReplicas, though {proposal} would do"),
            "spec.minReplicas".into(),
        ),
        _ => stays(
            Held,
            "ScalingRestrained",
            format!("as behavior.{direction} allows no move towards {proposal}"),
            format!("spec.behavior.{direction}"),
        )
        .advise(format!("change the selectPolicy or the policies of behavior.{direction}")),
    }
}

/// While others work, nothing in the conditions shows it.
pub(super) fn failing_metric(scaled: &Scaled, arithmetic: &Arithmetic) -> Option<Diagnosis> {
    let fault = arithmetic.fault.as_ref().filter(|_| arithmetic.failure.is_none())?;
    Some(
        Diagnosis::new(Impaired, "MetricFailing", format!("it cannot scale down, because {fault}"))
            .shown_by(Evidence::field(scaled.autoscaler.object(), "spec.metrics"))
            .advise("check that this metric is served, or remove it"),
    )
}

fn moving(scaled: &Scaled, arithmetic: &Arithmetic, direction: &str, window: Duration, now: Time) -> Diagnosis {
    let (&Arithmetic { current, desired, .. }, object) = (arithmetic, scaled.autoscaler.object());
    let has = format!("it has {}", count(current.into(), "replica"));
    let reason = if desired > current { "ScalingUp" } else { "ScalingDown" };
    let Some(proposal) = arithmetic.proposal else {
        return Diagnosis::new(Progressing, reason, format!("{has}, which is outside its bounds"))
            .shown_by(Evidence::field(object, if desired > current { "spec.minReplicas" } else { "spec.maxReplicas" }))
            .next(format!("its next pass scales to {desired}"), None);
    };

    let asked = format!("{has} and its metrics ask for {proposal}");
    let last_scale = scaled.status.last_scale_time;
    let rules = scaled.autoscaler.spec.directions().filter(|(field, _)| field.ends_with(direction));
    let periods = rules.flat_map(|(_, rules)| rules.policies.iter().flatten()).map(|policy| policy.period_seconds);
    let period = Duration::from_secs(periods.max().unwrap_or_default().into());
    let rate_until = last_scale.map(|time| time + period).filter(|end| *end > now);
    let history = match last_scale {
        Some(time) if time + window > now => {
            format!("it last scaled at {time}, inside that window, so it probably stays until {}", time + window)
        }
        Some(time) => format!(
            "it last scaled at {time}, before that window, so it is held only if the load has changed within it"
        ),
        None => "it has no status.lastScaleTime to judge that by".into(),
    };
    let moved = format!("it scales to {desired} by then, if the load stays as it is");

    let diagnosis = if window > Duration::ZERO {
        let conditions = &scaled.status.conditions;
        let was_held = conditions.get("AbleToScale").is_some_and(|able| able.reason().ends_with("Stabilized"));
        Diagnosis::new(
            Progressing,
            reason,
            format!("{asked}; its stabilization window of {} may delay it", window.roughly()),
        )
        .shown_by(Evidence::condition(object, conditions, "AbleToScale").filter(|_| was_held))
        .details([history])
        .details(rate_until.map(|end| format!("the policies of behavior.{direction} may delay it too, until {end}")))
        .next(moved, rate_until.unwrap_or(now).max(now + window))
    } else if let Some(end) = rate_until {
        Diagnosis::new(
            Progressing,
            reason,
            format!("{asked}; the policies of behavior.{direction} may delay it, since it scaled within their period"),
        )
        .shown_by(Evidence::field(object, "status.lastScaleTime"))
        .next(moved, end)
    } else {
        Diagnosis::new(Progressing, reason, asked).next(format!("its next pass scales to {desired}"), None)
    };
    let evidence = diagnosis.evidence.clone().unwrap_or_else(|| Evidence::field(object, "spec.metrics"));
    diagnosis.shown_by(evidence)
}
