//! What the text and the Markdown form both say. `name` makes users' text safe for the one or the other.

use reckon_core::worker::{EditImpact, FieldEdit, PoolEffect, PoolImpact, ZoneImpact};

use crate::output::clock::{span, utc};
use crate::output::counted;
use crate::output::gardener::{Name, machines, problem_cause, problem_heading, version_move};

/// The last four are only for a pool that rolls.
const COLUMNS: [&str; 11] =
    ["zone", "effect", "min", "max", "machines", "surge", "unavailable", "waves", "time", "fewest", "peak"];

pub(super) fn changed_pools(edit: &EditImpact) -> impl Iterator<Item = &PoolImpact> {
    let pools = edit.impact.iter().flat_map(|impact| &impact.pools);
    pools.filter(|pool| pool.effect != PoolEffect::None || !pool.refused.is_empty() || !pool.evicting_taints.is_empty())
}

pub(super) fn is_notable(edit: &EditImpact) -> bool {
    changed_pools(edit).next().is_some()
        || edit.failure.is_some()
        || !edit.denials.is_empty()
        || !edit.problems.is_empty()
}

/// Follows the pool's name.
pub(super) fn headline(pool: &PoolImpact) -> String {
    let (verb, fate) = match pool.effect {
        PoolEffect::Roll => ("rolls", "affected"),
        PoolEffect::InPlace if pool.manual => ("waits for a manual in-place update", "to update"),
        PoolEffect::InPlace => ("is updated in place", "affected"),
        PoolEffect::Scale => ("scales", "removed"),
        PoolEffect::Create => return format!("is created with {}{}", machines(pool.peak, false), resources(pool)),
        PoolEffect::Delete => ("is deleted", "removed"),
        PoolEffect::None => return "keeps its machines".into(),
        _ => ("may roll", "at risk"),
    };
    format!("{verb}: {} {fate}, {} at peak{}", machines(pool.affected, pool.estimated), pool.peak, resources(pool))
}

fn resources(pool: &PoolImpact) -> String {
    const GIB: u64 = 1 << 30;
    let peak = pool.peak_cpus.zip(pool.peak_memory).filter(|_| pool.peak > 0);
    peak.map(|(cpus, bytes)| format!(" ({}, {}Gi)", counted(cpus, "CPU"), bytes.unsigned_abs().div_ceil(GIB)))
        .unwrap_or_default()
}

/// The headings, and a row for each zone.
pub(super) fn zone_table(pool: &PoolImpact, name: Name) -> (&'static [&'static str], Vec<Vec<String>>) {
    let width = COLUMNS.len() - if pool.rollout.is_some() { 0 } else { 4 };
    (&COLUMNS[..width], pool.zones.iter().map(|zone| row(zone, name).into_iter().take(width).collect()).collect())
}

fn row(zone: &ZoneImpact, name: Name) -> Vec<String> {
    let change = |before: Option<i32>, after: i32| match before {
        Some(before) if before != after => format!("{before} -> {after}"),
        _ => after.to_string(),
    };
    let zones: Vec<_> = zone.zone_before.iter().chain(&zone.zone).map(|zone| name(zone)).collect();
    let sizes = [
        if zones.is_empty() { "-".into() } else { zones.join(" -> ") },
        effect(zone.effect).into(),
        change(zone.minimum_before, zone.minimum),
        change(zone.maximum_before, zone.maximum),
        change(Some(zone.current), zone.desired),
        zone.max_surge.to_string(),
        zone.max_unavailable.to_string(),
    ];
    let roll = zone
        .rollout
        .map(|it| [it.waves.to_string(), span(it.duration), it.fewest_available.to_string(), it.peak.to_string()]);
    sizes.into_iter().chain(roll.unwrap_or(["-"; 4].map(Into::into))).collect()
}

pub(super) fn effect(effect: PoolEffect) -> &'static str {
    match effect {
        PoolEffect::None => "none",
        PoolEffect::Scale => "scale",
        PoolEffect::Create => "create",
        PoolEffect::Delete => "delete",
        PoolEffect::InPlace => "in place",
        PoolEffect::Roll => "roll",
        _ => "unknown",
    }
}

/// One line each, under the pool's headline.
pub(super) fn remarks(pool: &PoolImpact, name: Name) -> Vec<String> {
    let mut remarks: Vec<_> =
        pool.refused.iter().map(|field| format!("Gardener refuses the change of {}", name(field))).collect();
    let evicts = |taint: &String| {
        format!(
            "the new taint {} reaches all its nodes at once, and evicts each pod that does not tolerate it",
            name(taint)
        )
    };
    remarks.extend(pool.evicting_taints.iter().map(evicts));
    let lead = if pool.effect == PoolEffect::Unknown { "depends on" } else { "because of" };
    remarks.extend(pool.changes.iter().map(|edit| format!("{lead} {}", field_edit(edit, name))));
    remarks.extend(pool.manual.then(|| {
        "no node is touched until you select it for the update, and Gardener refuses another update until all are done".into()
    }));
    remarks.extend(pool.rollout.map(|roll| {
        let (time, waves, fewest) =
            (span(roll.duration), counted(roll.waves, "wave"), machines(roll.fewest_available, false));
        let verb = if pool.effect == PoolEffect::Unknown { "a roll would take" } else { "takes" };
        format!("{verb} {time} in {waves}, with {fewest} available at the lowest point")
    }));
    let zones = |is_meant: fn(&ZoneImpact) -> bool| {
        let zones: Vec<_> =
            pool.zones.iter().filter(|zone| is_meant(zone)).filter_map(|zone| zone.zone.as_deref()).map(name).collect();
        (!zones.is_empty()).then(|| zones.join(", "))
    };
    remarks.extend(match zones(|zone| zone.dark) {
        _ if pool.dark => Some("OUTAGE OF THE WHOLE POOL: for a while none of its machines is available".into()),
        Some(zones) => Some(format!("OUTAGE in {zones}: for a while no machine is available there")),
        None => None,
    });
    let is_bare = |zone: &ZoneImpact| {
        matches!(zone.effect, PoolEffect::Roll | PoolEffect::Unknown)
            && zone.max_surge == 0
            && zone.desired > 0
            && !zone.dark
    };
    let risk = if pool.estimated { ", so a zone with only one node has none for a while" } else { "" };
    remarks.extend(
        zones(is_bare).map(|zones| format!("no surge in {zones}: a node drains before its replacement exists{risk}")),
    );
    let moved = zones(|zone| zone.zone_before.is_some());
    remarks.extend(
        moved.map(|zones| {
            format!("MachineDeployments are named by their zone's position in the list, so those for {zones} still have machines in another zone")
        }),
    );
    remarks
}

fn field_edit(FieldEdit { object, field, before, after, .. }: &FieldEdit, name: Name) -> String {
    // The core names the request's field, which people know as two flags.
    if field == "settings.scheme" {
        return format!("the change of hash scheme, from {} to {}", name("--scheme-before"), name("--scheme"));
    }
    let place =
        object.as_ref().map_or_else(|| name(field), |object| format!("{}, {}", name(&object.to_string()), name(field)));
    if before.is_none() && after.is_none() {
        return place;
    }
    let [before, after] = [before, after].map(|value| value.as_deref().map_or("(none)".into(), name));
    format!("{place}: {before} -> {after}")
}

/// One line for each denial that no pool's remarks give, and for each problem of maintenance.
pub(super) fn objections(edit: &EditImpact, name: Name) -> Vec<String> {
    let has_refusals = changed_pools(edit).any(|pool| !pool.refused.is_empty());
    let is_said = |rule: &str| has_refusals && matches!(rule, "worker.zones-reordered" | "worker.in-place-change");
    let unsaid = edit.denials.iter().filter(|finding| !is_said(&finding.rule));
    let denials = unsaid.map(|finding| format!("refused: {}", name(&finding.to_string())));
    let problems = edit.problems.iter().map(|it| format!("{}: {}", problem_heading(it), name(&problem_cause(it))));
    denials.chain(problems).collect()
}

/// When it happens, if not at once, and whether it is meant.
pub(super) fn timing(edit: &EditImpact, name: Name) -> Vec<String> {
    let mut lines = Vec::new();
    let is_told_by_moves = edit.moves.first().is_some_and(|first| Some(first.at) == edit.deferred_until);
    if edit.impact.as_ref().is_some_and(|impact| impact.deferred) && !is_told_by_moves {
        let time = edit.deferred_until.map(|time| format!(", from {} UTC", utc(time))).unwrap_or_default();
        lines.push(format!("The edit waits for the Shoot's maintenance window{time}."));
    }
    lines.extend(edit.moves.iter().map(|it| format!("Maintenance at {} UTC: {}.", utc(it.at), version_move(it, name))));
    lines.extend(
        (edit.acknowledged && changed_pools(edit).any(|pool| pool.affected > 0))
            .then(|| "The edit accepts its rolls with the annotation reckon/acknowledge-roll.".into()),
    );
    lines
}
