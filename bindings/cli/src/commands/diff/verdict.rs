//! What a whole diff comes to, in words.

use reckon_core::worker::{Diff, DiffSummary};

use crate::output::clock::span;
use crate::output::counted;
use crate::output::gardener::{AT_MAXIMUM, Name, machines};

pub(super) fn verdict(summary: &DiffSummary) -> String {
    let said =
        |count: u32, noun, sentence: &dyn Fn(String) -> String| (count > 0).then(|| sentence(counted(count, noun)));
    let affected = machines(summary.affected, summary.estimated);
    let faults = [
        said(summary.affected_pools, "pool", &|pools| format!("Disruptive: {affected} in {pools}.")),
        said(summary.dark_pools, "pool", &|pools| format!("A zone is left with no available machine in {pools}.")),
        said(summary.evicting_pools, "pool", &|pools| format!("Disruptive: pods are evicted from {pools}.")),
        said(summary.unknown_pools, "pool", &|pools| format!("The effect on {pools} is unknown.")),
        said(summary.unchecked_profiles.len() as u32, "edited profile", &|profiles| {
            format!("The effect of {profiles} is unknown.")
        }),
        said(summary.failed, "object", &|objects| format!("{objects} could not be compared.")),
    ];
    let mut sentences: Vec<_> = faults.into_iter().flatten().collect();
    if sentences.is_empty() {
        let (new, compared) = (summary.created_pools, counted(summary.pools - summary.created_pools, "pool"));
        let new = if new > 0 { format!(", {new} new") } else { String::new() };
        sentences.push(format!("No running machine is affected ({compared} compared{new})."));
    }
    let others = [
        said(summary.created, "object", &|objects| {
            format!("Treated as new, because no old version was given: {objects}.")
        }),
        said(summary.stuck, "Shoot", &|shoots| format!("Maintenance will fail for {shoots}.")),
        (summary.refused_pools > 0 || summary.denied > 0).then(|| "Gardener would refuse the edit.".into()),
        (summary.acceptable && !summary.harmless).then(|| allowance(summary)),
    ];
    sentences.extend(others.into_iter().flatten());
    sentences.join(" ")
}

fn allowance(&DiffSummary { affected, acknowledged, max_machines, .. }: &DiffSummary) -> String {
    match acknowledged {
        0 => format!("That is within the {max_machines} allowed."),
        _ if acknowledged == affected => "That is acknowledged.".into(),
        _ => format!("Of those, {acknowledged} are acknowledged, and the rest within the {max_machines} allowed."),
    }
}

/// What qualifies the verdict.
pub(super) fn hints(Diff { edits, summary, .. }: &Diff, name: Name) -> Vec<String> {
    let unchecked =
        |profile| format!("No Shoot that uses {} was given. Give them with -f.", name(&format!("{profile}")));
    let mut hints: Vec<_> = summary.unchecked_profiles.iter().map(unchecked).collect();
    let deleted = edits.iter().filter(|edit| !edit.in_after).count();
    hints.extend((deleted > 1 && deleted + 1 >= edits.len()).then(|| {
        format!("{deleted} objects are only in BEFORE, and count as deleted. If that is a dump of the fleet, add --no-prune.")
    }));
    hints.extend(summary.estimated.then(|| AT_MAXIMUM.into()));
    let mut pools = edits.iter().filter_map(|edit| edit.impact.as_ref()).flat_map(|impact| &impact.pools);
    hints.extend(pools.any(|pool| pool.rollout.is_some()).then(|| {
        let (join, drain) = (span(summary.join_time), span(summary.drain_time));
        format!(
            "Times assume {join} for a machine to join and {drain} to drain. Change that with --join-time and --drain-time."
        )
    }));
    hints
}
