//! The reason that goes with every write, and the options of a deletion.

use crate::plan::{Action, Propagation, Verb};

/// Why a write is made, or an event recorded.
#[derive(Clone, Debug)]
pub(crate) struct Why {
    pub(super) reason: String,
    pub(crate) message: String,
}

/// `reason` is one CamelCase word for programs; `message` is a lower-case phrase for people.
pub(crate) fn why(reason: impl Into<String>, message: impl Into<String>) -> Why {
    Why { reason: reason.into(), message: message.into() }
}

/// The options of a deletion.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Deletion {
    pub(crate) propagation: Option<Propagation>,
    pub(crate) grace_period_seconds: Option<i64>,
}

impl Action {
    pub(super) fn new(verb: Verb, why: Why, cluster: Option<&str>) -> Self {
        Self {
            verb,
            reason: why.reason,
            message: why.message,
            target: None,
            cluster: cluster.map(Into::into),
            object: None,
            subresource: None,
            patch: None,
            propagation_policy: None,
            grace_period_seconds: None,
            bookkeeping: false,
        }
    }
}
