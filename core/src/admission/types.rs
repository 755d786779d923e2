//! What a review takes and gives.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::Settings;
use crate::kube::{Json, Time};
use crate::plan::{FailedQuery, Query};

/// A change to review.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ReviewRequest {
    /// An `admission.k8s.io/v1` AdmissionRequest.
    pub request: Json,
    /// Other objects of the cluster. A rule that lacks the ones it needs is silent.
    #[serde(default)]
    pub objects: Vec<Json>,
    /// The queries of `admission.reads` that could not be run. The rules that need one are left out, with a warning.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failed: Vec<FailedQuery>,
    /// Without it, the rules that look at the calendar are silent.
    pub now: Option<Time>,
    /// Severities in place of the rules' own.
    #[serde(default)]
    pub settings: Settings,
}

impl ReviewRequest {
    /// A review without other objects or the time, and with each rule's own severity.
    pub fn new(request: Json) -> Self {
        Self { request, objects: Vec::new(), failed: Vec::new(), now: None, settings: Settings::default() }
    }
}

/// The verdict on a change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Review {
    /// True if no rule denies it.
    pub allowed: bool,
    /// The ids of the rules that deny, sorted.
    pub denied: Vec<String>,
    /// The ids of the rules that warn, sorted.
    pub warned: Vec<String>,
    /// Sorted by rule, then path.
    pub findings: Vec<Finding>,
}

impl Review {
    pub(super) fn of(mut findings: Vec<Finding>) -> Self {
        findings.sort_by(|a, b| (&a.rule, &a.path).cmp(&(&b.rule, &b.path)));
        let [denied, warned] = [Severity::Deny, Severity::Warn].map(|severity| {
            let mut ids: Vec<_> = findings.iter().filter(|it| it.severity == severity).map(|it| &it.rule).collect();
            ids.dedup();
            ids.into_iter().cloned().collect::<Vec<_>>()
        });
        Self { allowed: denied.is_empty(), denied, warned, findings }
    }
}

/// What one rule has against one field. `Display` gives it as one line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// The rule's id, such as `worker.zones-reordered`.
    pub rule: String,
    /// Whether it blocks the change.
    pub severity: Severity,
    /// The field, such as `spec.provider.workers[1].zones`; empty for the whole object.
    pub path: String,
    /// What will happen, for people.
    pub message: String,
    /// The smallest edit that avoids it, for people.
    pub fix: String,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rule, path, message, fix, .. } = self;
        let gap = if path.is_empty() { "" } else { ": " };
        write!(f, "[{rule}] {path}{gap}{message}. Fix: {fix}.")
    }
}

/// Whether a finding blocks the change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Severity {
    /// It does.
    Deny,
    /// It does not.
    Warn,
}

/// What to load for a review.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ReviewReads {
    /// Sorted and without repeats. Those that were given before are given again.
    pub queries: Vec<Query>,
}
