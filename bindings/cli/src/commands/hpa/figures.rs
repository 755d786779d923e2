//! The figures of a replay, for people.

use reckon_core::hpa::{Replay, ReplayDistance};
use reckon_core::kube::Reference;

/// To one decimal, but never so that a little reads as nothing.
pub(super) fn amount(number: f64) -> String {
    let tenths = if number > 0.0 { (number * 10.0).round().max(1.0) } else { 0.0 };
    (tenths / 10.0).to_string()
}

/// The share of real samples, rounded as the warning about it is.
pub(super) fn real_share(percent: f64) -> String {
    if percent < 0.1 { ((percent * 1000.0).round().max(1.0) / 1000.0).to_string() } else { amount(percent) }
}

pub(super) fn summary(replay: &Replay) -> String {
    let Replay { pod_hours, minutes_short, minutes_over_red_line, minutes_at_max, .. } = *replay;
    let [hours, short, over, at_max] = [pod_hours, minutes_short, minutes_over_red_line, minutes_at_max].map(amount);
    format!("{hours} pod-hours; {short} min short of capacity, {over} min over the red line, {at_max} min at max")
}

/// Such as `7 days from 2027-01-05T21:00:00Z`.
pub(super) fn period(replay: &Replay) -> String {
    format!("{} from {}", length((replay.end - replay.start).as_secs_f64()), replay.start)
}

pub(super) fn distance(distance: &ReplayDistance) -> String {
    let ReplayDistance { mean_difference, most_above, most_below, replayed_pod_hours, actual_pod_hours, .. } =
        *distance;
    let [mean, above, below, replayed, actual] =
        [mean_difference, most_above, most_below, replayed_pod_hours, actual_pod_hours].map(amount);
    let time = length(distance.minutes_compared * 60.0);
    format!(
        "{mean} replicas off on average, at most {above} more and {below} fewer; \
         {replayed} pod-hours against {actual} in {time}"
    )
}

fn length(seconds: f64) -> String {
    let units = [(86_400.0, "days"), (3600.0, "hours")];
    let (length, unit) = units.into_iter().find(|(length, _)| seconds >= 2.0 * length).unwrap_or((60.0, "min"));
    format!("{} {unit}", amount(seconds / length))
}

pub(super) fn kind(autoscaler: &Reference) -> &str {
    if autoscaler.kind == "HorizontalPodAutoscaler" { "HPA" } else { &autoscaler.kind }
}

pub(super) fn range(fewest: i32, most: i32) -> String {
    if fewest == most { most.to_string() } else { format!("{fewest} to {most}") }
}

pub(super) fn minutes(count: f64) -> String {
    format!("{} min", amount(count))
}

/// A saving, which is negative for what costs more.
pub(super) fn percent(share: f64) -> String {
    format!("{}{}%", if share < 0.0 { "-" } else { "" }, amount(share.abs()))
}

/// The first names, and how many more there are.
pub(super) fn few(names: impl ExactSizeIterator<Item = String>) -> String {
    const SHOWN: usize = 3;
    let more = names.len().saturating_sub(SHOWN);
    let shown = names.take(SHOWN).collect::<Vec<_>>().join(", ");
    if more == 0 { shown } else { format!("{shown} and {more} more") }
}
