//! The search for the minimum and the target that save the most.

mod plain;

pub(super) use plain::best;

/// A config that is free of breaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Choice {
    pub(super) min: i64,
    pub(super) target: i64,
}
