//! What a failed look-up means. Kubewarden has no error codes, so its words are read; any that are not known count as
//! a failure, which users see.

use reckon_core::Error;

/// Keeps ten warnings within the 4096 characters that an API server passes on.
const CAUSE_CHARACTERS: usize = 160;

pub(crate) enum Refusal {
    /// The kind may be read, and has no object of that name.
    NoSuchObject,
    /// The cluster has no such kind, or its operator has chosen not to grant it. A warning would reach every
    /// user of a cluster that is set up as intended.
    Absent,
    /// With the cause.
    Failed(String),
}

impl Refusal {
    /// Only the start of a message decides between silence and a warning, since users choose the names further on.
    pub(crate) fn of(message: &str) -> Self {
        let message = message.trim_start_matches("Host error: ").trim_start_matches("Callback evaluation failure: ");
        let starts = |start| message.starts_with(start);
        if starts("Policy has not been granted access")
            || starts("Cannot find resource ")
            || starts("error finding resource ") && message.contains("code: 404")
            || starts("resource ") && message.contains(" is cluster wide")
        {
            Self::Absent
        } else if starts("Cannot find ") {
            Self::NoSuchObject
        } else if message.contains("code: 403") {
            // Without watch, Kubewarden would answer from its first list for ever.
            Self::Failed("forbidden; the policy server's service account needs get, list and watch".into())
        } else {
            Self::Failed(message.lines().next().unwrap_or_default().chars().take(CAUSE_CHARACTERS).collect())
        }
    }

    pub(crate) fn unreadable(error: Error) -> Self {
        Self::Failed(format!("Kubewarden's answer cannot be read: {error}"))
    }
}
