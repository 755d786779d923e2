//! A decision's arithmetic in words.

use super::decision::{MetricWorking, PodCensus, ScaleLimit, ScalingWorking};
use super::ratio::{Basis, DeadBand, Goal, Proposal};
use super::rules::Rules;

pub(in crate::hpa) fn metric(
    metric: String,
    outcome: Result<(Goal, Proposal), String>,
    pods: Option<PodCensus>,
    dead_band: DeadBand,
) -> MetricWorking {
    let census = pods.as_ref().map(|pods| format!(" ({})", census(pods))).unwrap_or_default();
    let (goal, proposal) = match outcome {
        Ok(worked) => worked,
        Err(cause) => {
            let explanation = format!("fails: {cause}{census}");
            return MetricWorking { metric, pods, explanation, ..MetricWorking::default() };
        }
    };
    let (scale, unit) = if matches!(goal, Goal::Utilization(_)) { (1.0, "%") } else { (1000.0, "") };
    let (value, target) = (proposal.level as f64 / scale, goal.amount() as f64 / scale);
    let Proposal { ratio, adjusted, replicas, .. } = proposal;

    let mut steps = vec![format!("is {value}{unit} against a target of {target}{unit}{census}")];
    steps.extend(ratio.is_finite().then(|| format!("the ratio is {}", rounded(ratio))));
    steps.extend(adjusted.map(|adjusted| {
        let assumed = if ratio > 1.0 { "unready and missing pods as idle" } else { "missing pods as busy" };
        format!("counting {assumed} makes it {}", rounded(adjusted))
    }));
    steps.push(match proposal.basis {
        Basis::InDeadBand => {
            let (low, high) = (rounded(dead_band.low), rounded(dead_band.high));
            format!("that is within the tolerance of {low} to {high}, so it asks for {replicas}")
        }
        Basis::Times(pods) => {
            // Enough digits to show why 1.12 × 25 is 29.
            let product = adjusted.unwrap_or(ratio) * f64::from(pods);
            let shown = if rounded(product).ceil() == product.ceil() { rounded(product) } else { product };
            format!("times {} is {shown}, so it asks for {replicas}", count(pods.into(), "pod"))
        }
        Basis::Quotient => format!("{value} over {target}, rounded up, asks for {replicas}"),
        Basis::Doubtful => format!("that leaves the direction in doubt, so it asks for {replicas}"),
    });
    MetricWorking {
        metric,
        value: Some(value),
        target: Some(target),
        pods,
        ratio: ratio.is_finite().then_some(ratio),
        adjusted_ratio: adjusted,
        proposal: Some(replicas),
        explanation: steps.join("; "),
    }
}

fn census(pods: &PodCensus) -> String {
    let others = [
        (&pods.unready, "unready"),
        (&pods.missing, "without a sample"),
        (&pods.ignored, "failed or terminating"),
        (&pods.strays, "sampled but not selected"),
    ];
    let others = others.iter().filter(|(names, _)| !names.is_empty());
    let others: String = others.map(|(names, state)| format!(", {} {state}", names.len())).collect();
    format!("{} counted{others}", count(pods.counted.len() as i64, "pod"))
}

pub(in crate::hpa) fn stabilization(working: &ScalingWorking, rules: &Rules<'_>) -> Option<String> {
    let ScalingWorking { proposal, stabilized, .. } = *working;
    let (side, window) = if stabilized > proposal { ("higher", rules.down_window) } else { ("lower", rules.up_window) };
    (stabilized != proposal)
        .then(|| format!("a {side} recommendation within the last {window} turns {proposal} into {stabilized}"))
}

pub(in crate::hpa) fn limit(limit: ScaleLimit, desired: i32, rules: &Rules<'_>) -> String {
    let cause = match limit {
        ScaleLimit::ScaleUpLimit if rules.has_behavior() => "behavior.scaleUp allows no more than",
        ScaleLimit::ScaleUpLimit => "without behavior, one pass may double the count or reach 4: no more than",
        ScaleLimit::ScaleDownLimit => "behavior.scaleDown allows no fewer than",
        ScaleLimit::TooManyReplicas => "maxReplicas is",
        ScaleLimit::TooFewReplicas => "minReplicas is",
    };
    format!("{cause} {desired}")
}

pub(in crate::hpa) fn count(number: i64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// To three decimals.
pub(in crate::hpa) fn rounded(number: f64) -> f64 {
    (number * 1000.0).round() / 1000.0
}
