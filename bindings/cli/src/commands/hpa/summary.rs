//! Advice as text: what runs today beside what is proposed.

use std::io::{self, Write};

use reckon_core::hpa::{Baseline, DecidingMoment, Holdout, Replay, TradeOff};

use super::answer::Proposal;
use super::figures::{self, amount, few, minutes, percent, range, real_share};
use super::grouped;
use crate::output::{self, BOLD, DIM, plain, styled};

pub(super) fn write_one(out: &mut dyn Write, proposal: &Proposal<'_>) -> io::Result<()> {
    let Proposal { min, max, target, replay, today, tuning, .. } = *proposal;
    writeln!(out, "{}, {}", styled(BOLD, proposal.workload), figures::period(replay))?;
    let row = |label: String, replicas: String, target: Option<i32>, replay: &Replay| {
        let target = target.map_or("-".into(), |percent| format!("{percent}%"));
        let [short, over, at_max] =
            [replay.minutes_short, replay.minutes_over_red_line, replay.minutes_at_max].map(minutes);
        let at_max =
            if replay.fewest_replicas == replay.most_replicas && target == "-" { target.clone() } else { at_max };
        [label, replicas, target, amount(replay.pod_hours), short, over, at_max]
    };
    let rows = today.map(|it| row(format!("today, {}", runs_under(it)), range(it.min, it.max), it.target, &it.replay));
    let rows = rows.into_iter().chain([row(proposal.label().into(), range(min, max), Some(target), replay)]);
    output::write_table(out, "  ", &["", "replicas", "target", "pod-hours", "short", "over red line", "at max"], rows)?;

    let saving = today.filter(|_| proposal.autoscaler.is_some()).map(|today| match today.savings_percent {
        saved @ 0.0.. => ("saves", format!("{} of today's pod-hours", percent(saved))),
        saved => ("costs", format!("{} more pod-hours than today", percent(-saved))),
    });
    let decided = tuning.and_then(|tuning| tuning.decided_by.as_ref()).map(|moment| ("decided", decided(moment)));
    let usage = ("usage", format!("real samples cover {}% of the window", real_share(proposal.real_samples_percent)));
    let converted = proposal.unconverted.filter(|percent| *percent != i64::from(target));
    let converted =
        converted.map(|percent| ("target", format!("{percent}% of a pod's CPU limit is {target}% of its request")));
    let lines =
        [saving, converted, decided, proposal.holdout.map(|holdout| ("checked", checked(holdout))), Some(usage)];
    writeln!(out)?;
    for (name, text) in lines.into_iter().flatten().chain(proposal.notes.iter().map(|note| ("note", note.clone()))) {
        writeln!(out, "  {DIM}{name:<8}{DIM:#} {}", plain(&text))?;
    }
    match tuning.map(|tuning| tuning.trade_off.as_slice()) {
        Some(points @ [_, _, ..]) => write_trade_off(out, points, proposal),
        _ => Ok(()),
    }
}

fn runs_under(today: &Baseline) -> String {
    today.autoscaler.as_ref().map_or("no autoscaler".into(), |it| format!("{} {}", figures::kind(it), it.name))
}

fn decided(DecidingMoment { time, cores, cheaper, .. }: &DecidingMoment) -> String {
    let (cores, TradeOff { min, target, .. }) = (amount(*cores), cheaper);
    let [short, over] = [cheaper.minutes_short, cheaper.minutes_over_red_line].map(minutes);
    format!(
        "at {time}, by {cores} cores: the cheaper minimum of {min} with a target of {target}% would be {short} short \
         and {over} over the red line"
    )
}

fn checked(Holdout { min, target, replay, .. }: &Holdout) -> String {
    let [short, over] = [replay.minutes_short, replay.minutes_over_red_line].map(minutes);
    format!(
        "without the last week the advice is {min} and {target}%, which in that week is {short} short and {over} \
         over the red line"
    )
}

fn write_trade_off(out: &mut dyn Write, points: &[TradeOff], proposal: &Proposal<'_>) -> io::Result<()> {
    let row = |point: &TradeOff| {
        let is_proposed = (point.min, point.target) == (proposal.min, proposal.target);
        [
            if is_proposed { proposal.label() } else { "" }.into(),
            range(point.min, proposal.max),
            format!("{}%", point.target),
            amount(point.pod_hours),
            minutes(point.minutes_short),
            minutes(point.minutes_over_red_line),
        ]
    };
    writeln!(out)?;
    let columns = ["other budgets", "replicas", "target", "pod-hours", "short", "over red line"];
    output::write_table(out, "  ", &columns, points.iter().map(row))
}

pub(super) fn write_several(out: &mut dyn Write, proposals: &[Proposal<'_>]) -> io::Result<()> {
    let columns =
        ["workload", "replicas", "target", "pod-hours today", "proposed", "saving", "minutes short today", "proposed"];
    let compared = |today: Option<[f64; 2]>, [hours, short]: [f64; 2]| {
        let before = |figure: fn([f64; 2]) -> f64| today.map_or("-".into(), |today| amount(figure(today)));
        let saving = today.map_or("-".into(), |[today, _]| percent((today - hours) / today * 100.0));
        [before(|it| it[0]), amount(hours), saving, before(|it| it[1]), amount(short)]
    };
    let figures = |replay: &Replay| [replay.pod_hours, replay.minutes_short];
    let row = |it: &Proposal<'_>| {
        let (today, workload) = (it.today.map(|today| figures(&today.replay)), it.workload);
        let config = match it.autoscaler {
            Some(_) => [workload.to_string(), range(it.min, it.max), format!("{}%", it.target)],
            None => [format!("{workload} ({})", it.label()), "-".into(), "-".into()],
        };
        // With nothing to apply, all stays as it is.
        let proposed = if it.autoscaler.is_some() { Some(figures(it.replay)) } else { today };
        let cells = proposed.map_or(["-"; 5].map(String::from), |proposed| compared(today, proposed));
        ([&config[..], &cells].concat(), today.zip(proposed))
    };
    let (mut rows, pairs): (Vec<_>, Vec<_>) = proposals.iter().map(row).unzip();
    let add = |a: [f64; 2], b: [f64; 2]| [a[0] + b[0], a[1] + b[1]];
    if let Some((today, proposed)) = pairs.iter().flatten().copied().reduce(|a, b| (add(a.0, b.0), add(a.1, b.1))) {
        let counted = pairs.iter().flatten().count();
        let label = if counted == pairs.len() {
            "total".into()
        } else {
            format!("total of the {counted} that can be compared")
        };
        rows.push([&[label, String::new(), String::new()][..], &compared(Some(today), proposed)].concat());
    }
    output::write_table(out, "", &columns, rows)?;

    let notes = grouped(proposals.iter().flat_map(|it| it.notes.iter().map(|note| (it.workload, note.as_str()))));
    for (index, (workloads, note)) in notes.iter().enumerate() {
        let whose = if workloads.len() == proposals.len() {
            "all".into()
        } else {
            few(workloads.iter().map(ToString::to_string))
        };
        writeln!(out, "{}{DIM}note{DIM:#}  {}: {}", if index == 0 { "\n" } else { "" }, plain(&whose), plain(note))?;
    }
    Ok(())
}

/// In two sentences, for the comments of a manifest.
pub(super) fn comparison(proposal: &Proposal<'_>) -> Vec<String> {
    let today = proposal.today.map(|today| format!("today: {}", figures::summary(&today.replay)));
    today.into_iter().chain([format!("with this: {}", figures::summary(proposal.replay))]).collect()
}
