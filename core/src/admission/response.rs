//! A review as an API server takes it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Review, Severity};
use crate::Error;
use crate::kube::steers_text;

/// Of denials, and of warnings. An API server cuts warnings short once they are 4096 characters in all.
const FINDINGS_SHOWN: usize = 10;

/// What a webhook or a policy answers.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct AdmissionResponse {
    /// Whether the change may go ahead.
    pub allowed: bool,
    /// The HTTP status of a refusal: 403 if a rule denies the change, 400 if it could not be reviewed.
    pub code: Option<i32>,
    /// Why it is refused, with a line for each of the first ten denials.
    pub message: Option<String>,
    /// The first ten warnings, each on one line.
    pub warnings: Vec<String>,
}

impl AdmissionResponse {
    pub(super) fn of(review: &Review) -> Self {
        let message = (!review.allowed).then(|| lines(review, Severity::Deny).join("\n"));
        let code = message.is_some().then_some(403);
        Self { allowed: review.allowed, code, message, warnings: lines(review, Severity::Warn) }
    }

    /// The answer where there is no review, because of this error.
    pub fn unreviewed(error: &Error, warn_only: bool) -> Self {
        let message = one_line(format!("reckon could not review the request: {error}"));
        match warn_only {
            true => Self { allowed: true, code: None, message: None, warnings: vec![message] },
            false => Self { allowed: false, code: Some(400), message: Some(message), warnings: Vec::new() },
        }
    }
}

fn lines(review: &Review, severity: Severity) -> Vec<String> {
    let mut findings = review.findings.iter().filter(|finding| finding.severity == severity);
    let mut lines: Vec<_> = findings.by_ref().take(FINDINGS_SHOWN).map(|it| one_line(it.to_string())).collect();
    if let more @ 1.. = findings.count() {
        lines.push(format!("{more} more; `reckon check` lists them all."));
    }
    lines
}

/// An API server drops a warning that holds a control character.
fn one_line(text: String) -> String {
    text.replace(steers_text, " ")
}
