//! What the text and the iCalendar form of a calendar both say.

use reckon_core::upgrade::{UpgradeWindow, WindowOutcome};

use crate::output::wire_word;

pub(super) fn qualified(namespace: &str, name: &str) -> String {
    format!("{namespace}/{name}")
}

/// The config, or the job if it has none.
pub(super) fn subject(window: &UpgradeWindow) -> String {
    qualified(&window.namespace, window.config.as_deref().or(window.job.as_deref()).unwrap_or_default())
}

pub(super) fn outcome_word(outcome: WindowOutcome) -> String {
    wire_word(&outcome)
}

/// `scheduled`, `frozen by year-end`.
pub(super) fn outcome(window: &UpgradeWindow) -> String {
    let cause = window.by.as_ref().map(|freeze| format!(" by {freeze}")).unwrap_or_default();
    outcome_word(window.outcome) + &cause
}
