//! A plan for people.

use std::io::{Result, Write};

use reckon_core::api::Step;
use reckon_core::kube::Reference;
use reckon_core::plan::{Event, EventType, Failure};

use super::changes::{Change, Changes, Effect, Group, Totals, effect};
use super::fields::{self, Field};
use crate::error::quoting_advice;
use crate::input::Manifests;
use crate::output::{BOLD, DIM, GREEN, RED, YELLOW, counted, plain, styled, write_table};

pub(super) fn write(out: &mut dyn Write, changes: &Changes<'_>, manifests: &Manifests, is_verbose: bool) -> Result<()> {
    let mut printer = Printer { out, manifests, is_verbose };
    for group in &changes.groups {
        printer.group(group)?;
    }
    printer.summary(changes)
}

struct Printer<'a> {
    out: &'a mut dyn Write,
    manifests: &'a Manifests,
    is_verbose: bool,
}

impl Printer<'_> {
    fn group(&mut self, group: &Group<'_>) -> Result<()> {
        let tables: Vec<_> = group.steps.iter().flat_map(|step| &step.plan.tables).collect();
        let is_shown = |change: &&Change<'_>| self.is_verbose || change.effect() != Effect::Bookkeeping;
        let changes: Vec<_> = group.changes.iter().filter(is_shown).collect();
        let remarks = self.remarks(group);
        if tables.is_empty() && changes.is_empty() && remarks.is_empty() {
            return Ok(());
        }
        writeln!(self.out, "{}\n", styled(BOLD, group.subject))?;
        for table in tables {
            write_table(self.out, "  ", &table.columns, &table.rows)?;
            writeln!(self.out)?;
        }
        for change in changes {
            self.change(change)?;
        }
        if !remarks.is_empty() {
            writeln!(self.out, "  {}\n", remarks.join("\n  "))?;
        }
        Ok(())
    }

    fn change(&mut self, change: &Change<'_>) -> Result<()> {
        let (style, sign) = match change.effect() {
            Effect::Create => (GREEN, '+'),
            Effect::Delete => (RED, '-'),
            Effect::Update => (YELLOW, '~'),
            Effect::Bookkeeping => (DIM, '~'),
        };
        let cluster = change.cluster.map(|cluster| format!(" (in the {cluster} cluster)")).unwrap_or_default();
        writeln!(self.out, "  {}", styled(style, format_args!("{sign} {}{cluster}", change.object)))?;
        let shown = change.actions.iter().filter(|action| self.is_verbose || effect(action) != Effect::Bookkeeping);
        let mut messages: Vec<_> = shown.map(|action| &action.message).collect();
        messages.dedup();
        for message in messages {
            writeln!(self.out, "      {}", styled(DIM, format_args!("# {message}")))?;
        }
        let fields = || fields::differing(change.before.as_ref(), change.after().as_ref(), self.is_verbose);
        let lines = match change.effect() {
            Effect::Delete => Vec::new(),
            Effect::Create => fields::outline(&fields()),
            Effect::Update | Effect::Bookkeeping => fields().into_iter().map(before_and_after).collect(),
        };
        for line in lines {
            writeln!(self.out, "      {}", plain(&line))?;
        }
        writeln!(self.out)
    }

    /// Warnings, other events, notes, and how each of the object's controllers ends.
    fn remarks(&self, group: &Group<'_>) -> Vec<String> {
        let warning = |message| format!("{} {}", styled(YELLOW, "warning:"), plain(message));
        let mut remarks: Vec<_> = warnings(group).into_iter().map(warning).collect();
        let is_shown =
            |event: &&Event| event.r#type != EventType::Warning && notes(group).all(|it| *it != event.message);
        let events = events(group).filter(|event| self.is_verbose && is_shown(event));
        remarks.extend(events.map(|event| styled(DIM, format_args!("event: {}", event.message))));
        remarks.dedup();
        remarks.extend(notes(group).map(|note| format!("{} {}", styled(BOLD, "note:"), plain(note))));
        for step in endings(group) {
            if let Some(waiting) = &step.plan.waiting {
                let until = waiting.until.map(|time| format!(" (until {time})")).unwrap_or_default();
                remarks.push(format!("{} {}{until}", styled(YELLOW, "waiting for"), plain(&waiting.message)));
            }
            remarks.extend(failures(step).map(|failure| self.failure(failure, group.subject)));
        }
        remarks
    }

    fn failure(&self, failure: &Failure, subject: &Reference) -> String {
        let position = self.manifests.position(failure.object.as_ref().unwrap_or(subject));
        let place =
            position.map(|position| self.manifests.place(position, failure.path.as_deref().unwrap_or_default()) + ": ");
        let text = place.unwrap_or_default() + &failure.message + quoting_advice(&failure.message);
        format!("{} {}", styled(RED.bold(), "failed:"), plain(&text))
    }

    fn summary(&mut self, changes: &Changes<'_>) -> Result<()> {
        let totals @ Totals { created, updated, deleted } = changes.totals();
        let failed =
            changes.groups.iter().filter(|group| endings(group).any(|step| step.plan.failure.is_some())).count();
        let headline = if totals.any() || failed > 0 || self.manifests.faults > 0 {
            let failed = if failed > 0 { format!("; {failed} failed") } else { String::new() };
            format!("Plan: {created} to create, {updated} to change, {deleted} to delete{failed}.")
        } else if changes.groups.is_empty() {
            format!(
                "No changes: no controller has anything to do for the {} read.",
                counted(self.manifests.objects.len(), "object")
            )
        } else {
            no_changes(&changes.groups)
        };
        writeln!(self.out, "{}", styled(BOLD, headline))?;
        if self.manifests.faults > 0 {
            let faults = counted(self.manifests.faults, "error");
            writeln!(self.out, "{}", styled(RED, format_args!("The plan is incomplete: the input has {faults}.")))?;
        }
        let actions = changes.groups.iter().flat_map(|group| &group.steps).flat_map(|step| &step.plan.actions);
        match actions.filter(|action| !action.bookkeeping && effect(action) == Effect::Bookkeeping).count() {
            folded @ 1.. if !self.is_verbose => {
                writeln!(
                    self.out,
                    "{}",
                    styled(DIM, format_args!("-v also shows {}.", counted(folded, "bookkeeping write")))
                )
            }
            _ => Ok(()),
        }
    }
}

fn no_changes(groups: &[Group<'_>]) -> String {
    let counts =
        [(groups.iter().flat_map(warnings).count(), "warning"), (groups.iter().flat_map(notes).count(), "note")];
    let said: Vec<_> =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(*count, noun)).collect();
    if said.is_empty() { "No changes.".into() } else { format!("No changes, but {} above.", said.join(" and ")) }
}

fn events<'a>(group: &'a Group<'_>) -> impl Iterator<Item = &'a Event> {
    group.steps.iter().flat_map(|step| &step.plan.events)
}

fn notes<'a>(group: &'a Group<'_>) -> impl Iterator<Item = &'a String> {
    group.steps.iter().flat_map(|step| &step.plan.notes)
}

/// Without those that only repeat a failure which is shown.
fn warnings<'a>(group: &'a Group<'_>) -> Vec<&'a str> {
    let failures: Vec<_> = endings(group).flat_map(failures).collect();
    let all = events(group).filter(|event| event.r#type == EventType::Warning).map(|event| event.message.as_str());
    let mut own: Vec<_> = all.filter(|warning| failures.iter().all(|it| !warning.ends_with(&it.message))).collect();
    own.dedup();
    own
}

fn failures(step: &Step) -> impl Iterator<Item = &Failure> {
    step.plan.failure.iter().flat_map(|failure| [failure].into_iter().chain(&failure.others))
}

fn before_and_after(Field { path, before, after }: Field) -> String {
    let [before, after] = [before, after].map(|side| side.unwrap_or_else(|| "(none)".into()));
    format!("{}: {before} -> {after}", fields::joined(&path))
}

/// The last step of each controller. What an earlier one waited for has come about since.
fn endings<'a>(group: &'a Group<'_>) -> impl Iterator<Item = &'a Step> {
    let is_last = |(index, step): &(usize, &&Step)| group.steps[index + 1..].iter().all(|later| later.op != step.op);
    group.steps.iter().enumerate().filter(is_last).map(|(_, step)| *step)
}
