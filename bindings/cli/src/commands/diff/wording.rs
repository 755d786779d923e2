//! What the text and the Markdown form both say. `name` makes users' text safe for the one or the other.

use reckon_core::worker::{Diff, EditImpact, Impact, PoolEffect, PoolImpact, ZoneImpact};

use crate::output::counted;

pub(super) const COLUMNS: [&str; 7] = ["zone", "effect", "min", "max", "machines", "surge", "unavailable"];
pub(super) const DEFERRED: &str = "The edit waits for the Shoot's maintenance window.";

pub(super) type Name = fn(&str) -> String;

pub(super) fn changed_pools(impact: &Impact) -> impl Iterator<Item = &PoolImpact> {
    impact
        .pools
        .iter()
        .filter(|pool| pool.effect != PoolEffect::None || !pool.refused.is_empty() || !pool.evicting_taints.is_empty())
}

/// Follows the pool's name.
pub(super) fn headline(pool: &PoolImpact) -> String {
    let (verb, fate) = match pool.effect {
        PoolEffect::Roll => ("rolls", "affected"),
        PoolEffect::InPlace => ("is updated in place", "affected"),
        PoolEffect::Scale => ("scales", "removed"),
        PoolEffect::Create => return format!("is created with {}", machines(pool.peak)),
        PoolEffect::Delete => ("is deleted", "removed"),
        PoolEffect::None => return "keeps its machines".into(),
        _ => ("may roll", "at risk"),
    };
    let bound = if pool.estimated && pool.affected > 0 { "up to " } else { "" };
    format!("{verb}: {bound}{} {fate}, {} at peak", machines(pool.affected), pool.peak)
}

fn machines(count: i64) -> String {
    counted(count, "machine")
}

pub(super) fn row(zone: &ZoneImpact, name: Name) -> [String; 7] {
    let change = |before: Option<i32>, after: i32| match before {
        Some(before) if before != after => format!("{before} -> {after}"),
        _ => after.to_string(),
    };
    let zones: Vec<_> = zone.zone_before.iter().chain(&zone.zone).map(|zone| name(zone)).collect();
    [
        if zones.is_empty() { "-".into() } else { zones.join(" -> ") },
        effect(zone.effect).into(),
        change(zone.minimum_before, zone.minimum),
        change(zone.maximum_before, zone.maximum),
        change(Some(zone.current), zone.desired),
        zone.max_surge.to_string(),
        zone.max_unavailable.to_string(),
    ]
}

fn effect(effect: PoolEffect) -> &'static str {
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
    if !matches!(pool.effect, PoolEffect::Create | PoolEffect::Delete) {
        let lead = if pool.effect == PoolEffect::Unknown { "depends on" } else { "because of" };
        remarks.extend(pool.causes.iter().map(|field| format!("{lead} {}", name(field))));
    }
    let zones = |is_meant: fn(&ZoneImpact) -> bool| {
        let zones: Vec<_> =
            pool.zones.iter().filter(|zone| is_meant(zone)).filter_map(|zone| zone.zone.as_deref()).map(name).collect();
        (!zones.is_empty()).then(|| zones.join(", "))
    };
    let is_bare = |zone: &ZoneImpact| {
        matches!(zone.effect, PoolEffect::Roll | PoolEffect::Unknown) && zone.max_surge == 0 && zone.desired > 0
    };
    remarks.extend(
        zones(is_bare).map(|zones| format!("no surge in {zones}: a node drains before its replacement exists")),
    );
    let moved = zones(|zone| zone.zone_before.is_some());
    remarks.extend(
        moved.map(|zones| {
            format!("deployments are named by position, so those of {zones} have machines in another zone")
        }),
    );
    remarks
}

/// One line for each denial that no pool's remarks give.
pub(super) fn denials(edit: &EditImpact, name: Name) -> Vec<String> {
    let has_refusals = edit.impact.iter().flat_map(|impact| &impact.pools).any(|pool| !pool.refused.is_empty());
    let is_said = |rule: &str| has_refusals && matches!(rule, "worker.zones-reordered" | "worker.in-place-change");
    let unsaid = edit.denials.iter().filter(|finding| !is_said(&finding.rule));
    unsaid.map(|finding| format!("refused: {}", name(&finding.to_string()))).collect()
}

/// The verdict, and what qualifies it.
pub(super) fn summary(diff: &Diff) -> (String, Option<&'static str>) {
    let summary = &diff.summary;
    let mut sentences = Vec::new();
    if summary.affected_pools > 0 {
        let (bound, pools) = (if summary.estimated { "up to " } else { "" }, counted(summary.affected_pools, "pool"));
        sentences.push(format!("Disruptive: {bound}{} in {pools}.", machines(summary.affected)));
    }
    let evicting = summary.evicting_pools;
    sentences
        .extend((evicting > 0).then(|| format!("Disruptive: pods are evicted from {}.", counted(evicting, "pool"))));
    let (open, failed) = (summary.unknown_pools, summary.failed);
    sentences.extend((open > 0).then(|| format!("The effect on {} is unknown.", counted(open, "pool"))));
    sentences.extend((failed > 0).then(|| format!("{} could not be compared.", counted(failed, "object"))));
    if sentences.is_empty() {
        let (new, compared) = (summary.created_pools, counted(summary.pools - summary.created_pools, "pool"));
        let new = if new > 0 { format!(", {new} new") } else { String::new() };
        sentences.push(format!("No running machine is affected ({compared} compared{new})."));
    }
    let created = summary.created;
    sentences.extend(
        (created > 0).then(|| format!("Taken as new, for lack of an earlier state: {}.", counted(created, "object"))),
    );
    sentences
        .extend((summary.refused_pools > 0 || summary.denied > 0).then(|| "Gardener would refuse the edit.".into()));
    let hint =
        "Zones are taken to be at their maximum. Give MachineDeployments or Nodes with -f for the present sizes.";
    (sentences.join(" "), summary.estimated.then_some(hint))
}
