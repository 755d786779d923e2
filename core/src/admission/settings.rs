//! How strict a review is.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Severity;
use super::catalogue::Rule;
use crate::kube::quoted;
use crate::{Error, Result};

/// How strict a review is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[schemars(rename = "AdmissionSettings")]
#[non_exhaustive]
pub struct Settings {
    /// By rule id, a severity in place of the rule's own.
    pub rules: BTreeMap<String, RuleSeverity>,
    /// Makes every finding a warning.
    pub warn_only: bool,
}

/// What to make of a rule's findings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum RuleSeverity {
    /// They block the change.
    Deny,
    /// They are warnings.
    Warn,
    /// They are dropped.
    Off,
}

impl Settings {
    /// Refuses an id that no rule has.
    pub fn check(&self) -> Result<()> {
        let ids = || Rule::ALL.iter().map(|rule| rule.id());
        let Some(unknown) = self.rules.keys().find(|id| !ids().any(|known| known == *id)) else {
            return Ok(());
        };
        let siblings: Vec<_> = ids().filter(|id| id.split('.').next() == unknown.split('.').next()).collect();
        let hint = if siblings.is_empty() { String::new() } else { format!("; there are {}", siblings.join(", ")) };
        Err(Error::invalid(format!("no rule is called {}{hint}", quoted(unknown))).at("rules"))
    }

    /// `None` if the rule is off. `warnOnly` plays no part yet.
    pub(super) fn severity(&self, rule: Rule, default: Severity) -> Option<Severity> {
        match self.rules.get(rule.id()) {
            None => Some(default),
            Some(RuleSeverity::Deny) => Some(Severity::Deny),
            Some(RuleSeverity::Warn) => Some(Severity::Warn),
            Some(RuleSeverity::Off) => None,
        }
    }
}
