//! How a pass goes from step to step, and how it ends early.

use super::Object;
use crate::Error;
use crate::kube::Time;
use crate::plan::{Failure, Waiting};

/// The result of a reconciler's step. With `?`, a pass reads as the list of its steps.
pub(crate) type Flow<T = ()> = Result<T, Stop>;

/// Why a pass ends before its last step. The writes so far stand, unless it is an error.
#[derive(Debug)]
pub(crate) enum Stop {
    /// There is nothing more to do.
    Done,
    Wait(Box<Waiting>),
    Fail(Box<Failure>),
    /// The request is bad, so there is no plan.
    Error(Error),
}

impl Stop {
    /// `awaited` follows "waiting for". A wait sets no timer of itself.
    pub(crate) fn wait(reason: &str, awaited: impl Into<String>) -> Self {
        Self::wait_until(reason, awaited, None)
    }

    pub(crate) fn wait_until(reason: &str, awaited: impl Into<String>, until: impl Into<Option<Time>>) -> Self {
        Self::Wait(Box::new(Waiting { reason: reason.into(), message: awaited.into(), until: until.into() }))
    }

    pub(crate) fn fail(reason: &str, message: impl Into<String>) -> Self {
        Failure::new(reason, message).into()
    }

    /// A failure that points at the field of `object` where `error` is placed.
    pub(crate) fn at_fault(reason: &str, object: &Object, error: Error) -> Self {
        Failure::caused_by(reason, &object.locate_error(error)).into()
    }

    /// Changes an error, and leaves any other stop as it is.
    pub(crate) fn map_error(self, change: impl FnOnce(Error) -> Error) -> Self {
        match self {
            Self::Error(error) => Self::Error(change(error)),
            other => other,
        }
    }

    /// The failure that this is, or that an error in an object amounts to.
    pub(crate) fn into_failure(self) -> Option<Failure> {
        match self {
            Self::Fail(failure) => Some(*failure),
            Self::Error(error) => Some(Failure::caused_by(Failure::INVALID_OBJECT, &error)),
            Self::Done | Self::Wait(_) => None,
        }
    }
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Fail(Box::new(failure))
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

/// The outcome of parts that are each done whatever became of the others: the first of the gravest.
pub(crate) fn worst(outcomes: impl IntoIterator<Item = Flow>) -> Flow {
    let rank = |outcome: &Flow| match outcome {
        Err(Stop::Error(_)) => 0,
        Err(Stop::Fail(_)) => 1,
        Err(Stop::Wait(_)) => 2,
        Err(Stop::Done) | Ok(()) => 3,
    };
    outcomes.into_iter().min_by_key(rank).unwrap_or(Ok(()))
}
