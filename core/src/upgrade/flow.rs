//! Ways to end a pass that the controllers here have in common.

use crate::Error;
use crate::plan::{Failure, Flow, Object, Stop};

/// The outcome of parts that are each done whatever became of the others: the first of the gravest.
pub(super) fn gravest(outcomes: impl IntoIterator<Item = Flow>) -> Flow {
    let rank = |outcome: &Flow| match outcome {
        Err(Stop::Error(_)) => 0,
        Err(Stop::Fail(_)) => 1,
        Err(Stop::Wait(_)) => 2,
        Err(Stop::Done) | Ok(()) => 3,
    };
    outcomes.into_iter().min_by_key(rank).unwrap_or(Ok(()))
}

/// A failure that points at the field of `object` where `error` is placed.
pub(super) fn at_fault(reason: &str, object: &Object, error: Error) -> Stop {
    Failure::caused_by(reason, &object.blame(error)).into()
}
