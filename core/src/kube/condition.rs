//! The `status.conditions` list.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::Time;
use super::json::Unknown;

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Condition {
    pub(crate) r#type: String,
    pub(crate) status: String,
    pub(crate) reason: Option<String>,
    pub(crate) message: Option<String>,
    pub(crate) last_transition_time: Option<Time>,
    pub(crate) observed_generation: Option<i64>,
    #[serde(flatten)]
    pub(crate) unknown: Unknown,
}

impl Condition {
    pub(crate) fn new(r#type: &str, status: bool, reason: &str) -> Self {
        Self {
            r#type: r#type.into(),
            status: if status { "True" } else { "False" }.into(),
            reason: Some(reason.into()),
            ..Self::default()
        }
    }

    pub(crate) fn saying(self, message: impl Into<String>) -> Self {
        Self { message: Some(message.into()), ..self }
    }

    pub(crate) fn is_true(&self) -> bool {
        self.status == "True"
    }

    pub(crate) fn is_false(&self) -> bool {
        self.status == "False"
    }

    pub(crate) fn reason(&self) -> &str {
        self.reason.as_deref().unwrap_or_default()
    }

    /// `Failed=True (TimedOut): the message`.
    pub(crate) fn in_words(&self) -> String {
        let reason = Some(self.reason()).filter(|reason| !reason.is_empty());
        let message = self.message.as_deref().filter(|message| !message.is_empty() && Some(*message) != reason);
        let reason = reason.map(|reason| format!(" ({reason})")).unwrap_or_default();
        let message = message.map(|message| format!(": {message}")).unwrap_or_default();
        format!("{}={}{reason}{message}", self.r#type, self.status)
    }

    /// The end of a sentence that says since when it holds, if that is known.
    pub(crate) fn since(&self) -> String {
        self.last_transition_time.map(|time| format!(" since {time}")).unwrap_or_default()
    }
}

/// Of several conditions of one type, the first counts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Conditions(Vec<Condition>);

/// Any object, for its conditions alone.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Reporting {
    pub(crate) status: Report,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Report {
    pub(crate) conditions: Conditions,
}

impl Conditions {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Condition> {
        self.0.iter()
    }

    pub(crate) fn get(&self, r#type: &str) -> Option<&Condition> {
        self.iter().find(|condition| condition.r#type == r#type)
    }

    pub(crate) fn is_true(&self, r#type: &str) -> bool {
        self.get(r#type).is_some_and(Condition::is_true)
    }

    /// Writes the condition. Its transition time moves to `now` only if it is new or its status changes.
    pub(crate) fn set(&mut self, condition: Condition, now: Time) {
        let unchanged = self.get(&condition.r#type).filter(|old| old.status == condition.status);
        let since = unchanged.and_then(|old| old.last_transition_time).unwrap_or(now);
        self.stamp(condition, since);
    }

    /// Writes the condition with this transition time, whatever it was before.
    pub(crate) fn stamp(&mut self, mut condition: Condition, since: Time) {
        condition.last_transition_time = Some(since);
        match self.0.iter_mut().find(|old| old.r#type == condition.r#type) {
            Some(old) => *old = Condition { unknown: std::mem::take(&mut old.unknown), ..condition },
            None => self.0.push(condition),
        }
    }
}
