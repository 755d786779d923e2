//! The findings, each with its file and line.

use std::io::{self, Write};

use reckon_core::admission::{Finding, Severity};
use reckon_core::kube::Reference;
use serde::Serialize;

use super::change::Change;
use crate::error::quoting_advice;
use crate::output::{BOLD, DIM, RED, YELLOW, counted, plain, styled};

#[derive(Serialize)]
pub(super) struct Report {
    pub(super) allowed: bool,
    /// How many were read, with or without rules for their kind.
    objects: usize,
    findings: Vec<Placed>,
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
    pub(super) fn new(objects: usize) -> Self {
        Self { allowed: true, objects, findings: Vec::new() }
    }

    pub(super) fn add(&mut self, change: &Change<'_>, finding: Finding) {
        self.allowed &= finding.severity != Severity::Deny;
        self.findings.push(Placed { place: change.place(&finding.path), object: change.reference.clone(), finding });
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
        writeln!(out, "Checked {objects}: {}, {warnings}.", counted(denials, "denial"))
    }
}
