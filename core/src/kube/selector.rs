//! Label selectors.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::error::At;
use super::label_index::term;
use super::{Labels, quoted};
use crate::{Error, Result};

/// A selector as written. [`Self::checked`] gives one that can match.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct LabelSelector {
    #[serde(skip_serializing_if = "Labels::is_empty")]
    pub(crate) match_labels: Labels,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) match_expressions: Vec<Requirement>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Requirement {
    key: String,
    operator: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    values: Vec<String>,
}

/// A selector that is known to be valid.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Selector<'a>(&'a LabelSelector);

impl LabelSelector {
    /// An empty selector matches everything.
    pub(crate) fn is_empty(&self) -> bool {
        self.match_labels.is_empty() && self.match_expressions.is_empty()
    }

    pub(crate) fn checked(&self) -> Result<Selector<'_>> {
        for (key, value) in &self.match_labels {
            check_key(key).and_then(|()| check_value(value)).at("matchLabels")?;
        }
        for (index, requirement) in self.match_expressions.iter().enumerate() {
            requirement.check().at(format_args!("matchExpressions[{index}]"))?;
        }
        Ok(Selector(self))
    }

    /// For each requirement that a label must be there for, the terms of which labels need one. Never empty.
    pub(crate) fn required_terms(&self) -> Vec<Vec<String>> {
        let labels = self.match_labels.iter().map(|(key, value)| vec![term(key, Some(value))]);
        let mut required: Vec<_> = labels.chain(self.match_expressions.iter().filter_map(Requirement::terms)).collect();
        required.extend(required.is_empty().then(|| vec![String::new()]));
        required
    }

    /// An invalid selector matches nothing.
    pub(crate) fn matches(&self, labels: &Labels) -> bool {
        Selector(self).matches(labels) && self.checked().is_ok()
    }
}

impl Selector<'_> {
    pub(crate) fn required_terms(self) -> Vec<Vec<String>> {
        self.0.required_terms()
    }

    pub(crate) fn matches(self, labels: &Labels) -> bool {
        self.0.match_labels.iter().all(|(key, value)| labels.get(key) == Some(value))
            && self.0.match_expressions.iter().all(|requirement| requirement.holds(labels))
    }
}

impl Requirement {
    fn check(&self) -> Result<()> {
        check_key(&self.key).at("key")?;
        let operator = self.operator.as_str();
        match (operator, self.values.is_empty()) {
            ("In" | "NotIn", false) | ("Exists" | "DoesNotExist", true) => {
                self.values.iter().try_for_each(|value| check_value(value)).at("values")
            }
            ("In" | "NotIn", true) => Err(Error::invalid(format!("{operator} needs at least one value")).at("values")),
            ("Exists" | "DoesNotExist", false) => {
                Err(Error::invalid(format!("{operator} takes no values")).at("values"))
            }
            _ => Err(Error::invalid(format!("must be In, NotIn, Exists or DoesNotExist, got {}", quoted(operator)))
                .at("operator")),
        }
    }

    fn terms(&self) -> Option<Vec<String>> {
        match self.operator.as_str() {
            "In" => {
                let mut seen = BTreeSet::new();
                Some(
                    self.values
                        .iter()
                        .filter(|it| seen.insert(*it))
                        .map(|value| term(&self.key, Some(value)))
                        .collect(),
                )
            }
            "Exists" => Some(vec![term(&self.key, None)]),
            _ => None,
        }
    }

    fn holds(&self, labels: &Labels) -> bool {
        let value = labels.get(&self.key);
        let listed = value.is_some_and(|value| self.values.contains(value));
        match self.operator.as_str() {
            "In" => listed,
            "NotIn" => !listed,
            "Exists" => value.is_some(),
            _ => value.is_none(),
        }
    }
}

fn check_key(key: &str) -> Result<()> {
    is_label_key(key).then_some(()).ok_or_else(|| Error::invalid(format!("{} is not a legal label key", quoted(key))))
}

fn check_value(value: &str) -> Result<()> {
    is_label_value(value)
        .then_some(())
        .ok_or_else(|| Error::invalid(format!("{} is not a legal label value", quoted(value))))
}

/// A name, optionally after a DNS subdomain and a slash.
pub(crate) fn is_label_key(key: &str) -> bool {
    let is_name = |name: &str| !name.is_empty() && is_label_value(name);
    match key.split_once('/') {
        Some((prefix, name)) => prefix.len() <= 253 && prefix.split('.').all(is_dns_word) && is_name(name),
        None => is_name(key),
    }
}

pub(crate) fn is_dns_label(name: &str) -> bool {
    name.len() <= 63 && is_dns_word(name)
}

fn is_dns_word(part: &str) -> bool {
    is_word(part, b"-") && !part.bytes().any(|byte| byte.is_ascii_uppercase())
}

fn is_label_value(value: &str) -> bool {
    value.is_empty() || (value.len() <= 63 && is_word(value, b"-_."))
}

/// Letters and digits, with `inner` allowed anywhere but at the ends.
fn is_word(text: &str, inner: &[u8]) -> bool {
    let alphanumeric = |c: char| c.is_ascii_alphanumeric();
    text.starts_with(alphanumeric)
        && text.ends_with(alphanumeric)
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || inner.contains(&byte))
}
