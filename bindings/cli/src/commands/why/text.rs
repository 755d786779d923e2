//! Explanations for people.

use std::io::{Result, Write};

use reckon_core::api::{ExplainRequest, ExplainSummary, Explanations};
use reckon_core::kube::Time;
use reckon_core::plan::{Diagnosis, Evidence, Explanation, MissingObjects, ObjectState, Outlook};
use reckon_input::quoting_advice;

use crate::error::about_settings;
use crate::input::Manifests;
use crate::output::{BOLD, DIM, GREEN, RED, YELLOW, counted, plain, styled, wire_word};

pub(super) fn write(
    out: &mut dyn Write,
    answer: &Explanations,
    manifests: &Manifests,
    request: &ExplainRequest,
) -> Result<()> {
    for (index, explanation) in answer.explanations.iter().enumerate() {
        writeln!(out, "{}{}", if index == 0 { "" } else { "\n" }, block(explanation, manifests, request.now))?;
    }
    let mut closing = Vec::new();
    if request.subject.is_none() {
        let unseen = answer.unseen.iter().map(|it| format!(" Not in the input: {} ({}).", it.query.kind, it.command));
        closing.push(styled(BOLD, summary(answer, manifests)) + &plain(&unseen.collect::<String>()));
    }
    if !manifests.faults.is_empty() {
        let faults = counted(manifests.faults.len(), "error");
        closing.push(styled(RED, format_args!("The answer is incomplete: the input has {faults}.")));
    }
    if !closing.is_empty() {
        writeln!(out, "{}{}", if answer.explanations.is_empty() { "" } else { "\n" }, closing.join("\n"))?;
    }
    Ok(())
}

fn block(Explanation { object, diagnosis, .. }: &Explanation, manifests: &Manifests, now: Time) -> String {
    let Diagnosis { state, reason, cause, evidence, details, next, advice, missing, .. } = diagnosis;
    let style = match state {
        ObjectState::Failed | ObjectState::Stuck => RED,
        ObjectState::Progressing | ObjectState::Well => GREEN,
        _ => YELLOW,
    };
    let mut lines =
        vec![format!("{}: {} ({})", styled(BOLD, object), styled(style.bold(), wire_word(state)), plain(reason))];
    let mut add = |label: &str, texts: Vec<String>| {
        for (index, text) in texts.iter().enumerate() {
            let label = if index == 0 { label } else { "" };
            lines.push(format!("  {} {}", styled(DIM, format_args!("{label:<8}")), plain(text)));
        }
    };
    add("cause", vec![about_settings(cause).unwrap_or_else(|| format!("{cause}{}", quoting_advice(cause)))]);
    add(
        "shown by",
        evidence.iter().flat_map(|it| [Some(place(it, manifests)), it.message.clone()]).flatten().collect(),
    );
    add("details", details.clone());
    add("next", next.iter().map(|outlook| when(outlook, now)).collect());
    add("you can", advice.iter().cloned().collect());
    add("missing", missing.iter().map(way_to).collect());
    lines.join("\n")
}

fn place(Evidence { object, path, .. }: &Evidence, manifests: &Manifests) -> String {
    let line = manifests.line_of(object, path).map(|line| format!(" ({line})"));
    format!("{object}{}{path}{}", if path.is_empty() { "" } else { ", " }, line.unwrap_or_default())
}

fn when(Outlook { message, at, .. }: &Outlook, now: Time) -> String {
    match *at {
        Some(at) if at > now => format!("{at} (in {}): {message}", (at - now).roughly()),
        Some(at) => format!("{at}: {message}"),
        None => message.clone(),
    }
}

fn way_to(MissingObjects { query, tells, command, .. }: &MissingObjects) -> String {
    let objects =
        query.name.as_ref().map_or_else(|| format!("{} objects", query.kind), |name| format!("{} {name}", query.kind));
    format!("{objects}, to tell {tells}: {command}")
}

fn summary(answer: &Explanations, manifests: &Manifests) -> String {
    let ExplainSummary { failed, stuck, unknown, impaired, held, progressing, .. } = answer.summary;
    let counts = [
        (failed, "failed"),
        (stuck, "stuck"),
        (unknown, "unknown"),
        (impaired, "impaired"),
        (held, "held"),
        (progressing, "progressing"),
    ];
    let unwell: Vec<_> =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, state)| format!("{count} {state}")).collect();
    let well: Vec<_> = answer.well.iter().map(|kind| counted(kind.count, &kind.kind)).collect();
    let (unwell, well, read) = (unwell.join(", "), well.join(", "), counted(manifests.objects.len(), "object"));
    let extent = manifests.inventory().map(|inventory| format!("in {}", inventory.extent()));
    let among = extent.clone().unwrap_or(format!("among the {read} read"));
    match (unwell.is_empty(), well.is_empty(), extent) {
        (true, true, Some(_)) => format!("Nothing to explain: found no object of a supported kind {among}."),
        (true, true, None) => {
            format!("Nothing to explain: found no supported kind among the {read} read. See reckon why --help.")
        }
        (true, ..) if manifests.faults.is_empty() && answer.unseen.is_empty() => {
            format!("No problems found: {well}, {among}.")
        }
        (true, _, Some(_)) => format!("No problems found in what could be read {among}: {well}."),
        (true, _, None) => format!("No problems found, judging only by the {read} read: {well}."),
        (false, true, _) => format!("{unwell}, {among}."),
        (false, false, _) => format!("{unwell}. Healthy: {well}, {among}."),
    }
}
