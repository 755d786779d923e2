//! A plan for people.

use std::io::{Result, Write};

use reckon_core::kube::Reference;
use reckon_core::plan::{Effect, Failure, PlanSummary, PlanVerdict, WholePlan};
use reckon_core::report::{self, ObjectChange, SubjectReport};
use reckon_input::quoting_advice;

use super::fields;
use crate::error::about_settings;
use crate::input::Manifests;
use crate::output::{BOLD, DIM, GREEN, RED, YELLOW, counted, plain, styled, write_table};

pub(super) fn write(out: &mut dyn Write, plan: &WholePlan, manifests: &Manifests, is_verbose: bool) -> Result<()> {
    let mut printer = Printer { out, manifests, warnings: 0, notes: 0 };
    for subject in report::subjects(plan, &manifests.objects, is_verbose) {
        printer.subject(&subject)?;
    }
    printer.summary(plan, is_verbose)
}

struct Printer<'a> {
    out: &'a mut dyn Write,
    manifests: &'a Manifests,
    /// How many have been printed.
    warnings: usize,
    notes: usize,
}

impl Printer<'_> {
    fn subject(&mut self, subject: &SubjectReport) -> Result<()> {
        writeln!(self.out, "{}\n", styled(BOLD, &subject.object))?;
        for table in &subject.tables {
            write_table(self.out, "  ", &table.columns, &table.rows)?;
            writeln!(self.out)?;
        }
        subject.changes.iter().try_for_each(|change| self.change(change))?;
        let remarks = self.remarks(subject);
        if !remarks.is_empty() {
            writeln!(self.out, "  {}\n", remarks.join("\n  "))?;
        }
        self.warnings += subject.warnings.len();
        self.notes += subject.notes.len();
        Ok(())
    }

    fn change(&mut self, change: &ObjectChange) -> Result<()> {
        let (style, sign) = match change.effect {
            Effect::Create => (GREEN, '+'),
            Effect::Delete => (RED, '-'),
            Effect::Bookkeeping => (DIM, '~'),
            _ => (YELLOW, '~'),
        };
        let cluster = change.cluster.as_ref().map(|cluster| format!(" (in the {cluster} cluster)")).unwrap_or_default();
        writeln!(self.out, "  {}", styled(style, format_args!("{sign} {}{cluster}", change.object)))?;
        for message in &change.messages {
            writeln!(self.out, "      {}", styled(DIM, format_args!("# {message}")))?;
        }
        let lines = match change.effect {
            Effect::Create => fields::outline(&change.fields),
            _ => change.fields.iter().map(fields::before_and_after).collect(),
        };
        for line in lines {
            writeln!(self.out, "      {}", plain(&line))?;
        }
        writeln!(self.out)
    }

    fn remarks(&self, subject: &SubjectReport) -> Vec<String> {
        let labelled = |style, label, text: &String| format!("{} {}", styled(style, label), plain(text));
        let mut remarks: Vec<_> = subject.warnings.iter().map(|text| labelled(YELLOW, "warning:", text)).collect();
        remarks.extend(subject.events.iter().map(|event| styled(DIM, format_args!("event: {event}"))));
        remarks.extend(subject.notes.iter().map(|note| labelled(BOLD, "note:", note)));
        remarks.extend(subject.failures.iter().map(|failure| self.failure(failure, &subject.object)));
        for waiting in &subject.waiting {
            let until = waiting.until.map(|time| format!(" (until {time})")).unwrap_or_default();
            remarks.push(labelled(YELLOW, "waiting for", &waiting.message) + &until);
        }
        remarks
    }

    fn failure(&self, failure: &Failure, subject: &Reference) -> String {
        let object = failure.object.as_ref().unwrap_or(subject);
        let place = self.manifests.line_of(object, failure.path.as_deref().unwrap_or_default()).map(|line| line + ": ");
        let text = about_settings(&failure.message)
            .unwrap_or_else(|| place.unwrap_or_default() + &failure.message + quoting_advice(&failure.message));
        format!("{} {}", styled(RED.bold(), "failed:"), plain(&text))
    }

    fn summary(&mut self, plan: &WholePlan, is_verbose: bool) -> Result<()> {
        let PlanSummary { verdict, created, updated, deleted, failed, contradicted, bookkeeping, .. } = plan.summary;
        let faults = self.manifests.faults.len();
        let headline = if verdict != PlanVerdict::Unchanged {
            let failed = if failed > 0 { format!("; {failed} failed") } else { String::new() };
            format!("Plan: {created} to create, {updated} to change, {deleted} to delete{failed}.")
        } else if plan.steps.is_empty() {
            let objects = counted(self.manifests.objects.len(), "object");
            let extent = self.manifests.inventory().map(|inventory| format!("in {}", inventory.extent()));
            format!(
                "No changes: no controller has anything to do {}.",
                extent.unwrap_or(format!("for the {objects} read"))
            )
        } else {
            self.no_changes(plan.reconciled)
        };
        writeln!(self.out, "{}", styled(BOLD, headline))?;
        if contradicted > 0 {
            let coming = format!("Expect more changes for {}; see the warnings.", counted(contradicted, "object"));
            writeln!(self.out, "{}", styled(YELLOW, coming))?;
        }
        if faults > 0 {
            let faults = counted(faults, "error");
            writeln!(self.out, "{}", styled(RED, format_args!("The plan is incomplete: the input has {faults}.")))?;
        }
        if bookkeeping > 0 && !is_verbose {
            let folded = counted(bookkeeping, "minor write");
            writeln!(
                self.out,
                "{}",
                styled(DIM, format_args!("-v also shows {folded} (status, finalizers or timestamps)."))
            )?;
        }
        Ok(())
    }

    fn no_changes(&self, reconciled: u32) -> String {
        let counts = [(self.warnings, "warning"), (self.notes, "note")];
        let said: Vec<_> =
            counts.iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(count, noun)).collect();
        let but = if said.is_empty() { String::new() } else { format!(", but {} above", said.join(" and ")) };
        let ran_on = match self.manifests.inventory() {
            Some(inventory) => format!("{} in {}", counted(reconciled, "object"), inventory.extent()),
            None => format!("{reconciled} of {}", counted(self.manifests.objects.len(), "object")),
        };
        format!("No changes{but}. The controllers ran on {ran_on}.")
    }
}
