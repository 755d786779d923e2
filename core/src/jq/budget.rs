//! What a run may spend, and the ways in which it ends early.

use std::cell::Cell;

use super::value::Value;

/// Reading or writing this many bytes of text is one step. A value takes about as much memory.
const BYTES_PER_STEP: usize = 32;

pub(super) type Run<T = ()> = Result<T, Abort>;

#[derive(Clone, Debug)]
pub(super) enum Abort {
    /// The one that `try` catches.
    Error(Value),
    Halt,
    /// The run is given up, though jq might have gone on. The text follows "the program".
    GaveUp(&'static str),
}

impl Abort {
    pub(super) fn error(message: impl AsRef<str>) -> Self {
        Self::Error(Value::String(message.as_ref().into()))
    }

    pub(super) fn wrong_type(value: &Value) -> Self {
        Self::error(format!("the operation does not apply to this {}", value.type_name()))
    }
}

/// Work is paid for before it is done, so the steps bound both time and memory.
pub(super) struct Budget(Cell<usize>);

impl Budget {
    pub(super) fn new(steps: usize) -> Self {
        Self(Cell::new(steps))
    }

    pub(super) fn left(&self) -> usize {
        self.0.get()
    }

    pub(super) fn spend(&self, steps: usize) -> Run {
        let left = self.0.get().checked_sub(steps);
        self.0.set(left.unwrap_or(0));
        left.map(drop).ok_or(Abort::GaveUp("takes too many steps"))
    }

    pub(super) fn spend_on_bytes(&self, bytes: usize) -> Run {
        self.spend(1 + bytes / BYTES_PER_STEP)
    }
}
