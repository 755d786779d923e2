//! The findings, each with its file and line.

use std::io::{self, Write};

use reckon_core::admission::{Check, CheckedObject, Finding, Severity};
use reckon_core::kube::Reference;
use reckon_input::quoting_advice;
use serde::Serialize;

use crate::output::{BOLD, DIM, RED, YELLOW, counted, plain, styled};

#[derive(Serialize)]
pub(super) struct Report {
    allowed: bool,
    /// How many were read, with or without rules for their kind.
    objects: u32,
    /// How many are of a kind that has rules, and how many of those replace an old object.
    reviewed: u32,
    updated: u32,
    /// What could not be read or reviewed.
    pub(super) errors: usize,
    findings: Vec<Placed>,
    #[serde(skip)]
    pub(super) check: Check,
}

#[derive(Serialize)]
struct Placed {
    /// `file:line`.
    place: String,
    object: Reference,
    #[serde(flatten)]
    finding: Finding,
}

impl Report {
    /// `faults` are those of reading the files. What was left out may be what would be denied.
    pub(super) fn new(check: Check, faults: usize, place_of: impl Fn(&CheckedObject, &str) -> String) -> Self {
        let errors = faults + check.results.iter().filter(|result| result.error.is_some()).count();
        let findings = check.results.iter().flat_map(|result| result.findings.iter().map(move |it| (result, it)));
        let placed = |(result, finding): (&CheckedObject, &Finding)| Placed {
            place: place_of(result, &finding.path),
            object: result.object.clone(),
            finding: finding.clone(),
        };
        Self {
            allowed: check.allowed && errors == 0,
            errors,
            objects: check.objects,
            reviewed: check.reviewed,
            updated: check.updated,
            findings: findings.map(placed).collect(),
            check,
        }
    }

    pub(super) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut denials = 0;
        for Placed { place, object, finding } in &self.findings {
            let denies = finding.severity == Severity::Deny;
            denials += usize::from(denies);
            let label = if denies { styled(RED.bold(), "denied") } else { styled(YELLOW.bold(), "warning") };
            let field = if finding.path.is_empty() { String::new() } else { format!(", {}", plain(&finding.path)) };
            let advice = quoting_advice(&finding.message);
            writeln!(out, "{}: {label} {}", plain(place), styled(DIM, format_args!("[{}]", finding.rule)))?;
            writeln!(out, "  {}{field}", styled(BOLD, object))?;
            writeln!(out, "  {}\n  fix: {}{advice}\n", plain(&finding.message), plain(&finding.fix))?;
        }
        let (objects, warnings) = (counted(self.objects, "object"), counted(self.findings.len() - denials, "warning"));
        writeln!(out, "Checked {objects}: {}, {warnings}.", counted(denials, "denial"))?;
        let Self { reviewed, updated, .. } = self;
        let scope = format!("Objects covered by a rule: {reviewed}. Checked as updates: {updated}.");
        writeln!(out, "{}", styled(DIM, scope))?;
        if self.errors > 0 {
            let errors = counted(self.errors, "error");
            writeln!(out, "{}", styled(RED, format_args!("The check is incomplete: the input has {errors}.")))?;
        }
        Ok(())
    }
}
