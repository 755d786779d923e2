//! How the end of a pass shows in the Worker's status.

use super::{POLL, Pass};
use crate::engine::{Flow, Stop, why};
use crate::kube::{Duration, Time};
use crate::worker::objects::{LastError, LastOperation, Operation, Worker};

/// How long the waits of one attempt may take together.
const PATIENCE: Duration = Duration::from_secs(300);

/// The `state` of a last operation.
#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    Processing,
    Succeeded,
    Error,
}

impl State {
    fn name(self) -> &'static str {
        match self {
            Self::Processing => "Processing",
            Self::Succeeded => "Succeeded",
            Self::Error => "Error",
        }
    }

    fn progress(self) -> i32 {
        match self {
            Self::Processing => 1,
            Self::Succeeded => 100,
            Self::Error => 50,
        }
    }
}

/// When the attempt began that a pass would continue. The annotation `reconcile` asks for a new one.
pub(in crate::worker) fn start_of_attempt(worker: &Worker, operation: Operation) -> Option<Time> {
    let last = worker.status.last_operation.as_ref()?;
    let continues = last.state == State::Processing.name()
        && last.r#type == operation.name()
        && worker.requested() != Some("reconcile");
    continues.then(|| last.last_update_time.unwrap_or(Time::from_unix(0)))
}

impl Pass<'_, '_> {
    /// A wait, or a failure once the attempt has run out of time.
    pub(super) fn wait(&self, reason: &str, awaited: impl Into<String>) -> Stop {
        let deadline = self.attempt_started.unwrap_or(self.draft.now()) + PATIENCE;
        if self.draft.now() >= deadline {
            return Stop::fail("TimedOut", format!("gave up after 5 minutes of waiting for {}", awaited.into()));
        }
        Stop::wait_until(reason, awaited, deadline)
    }

    pub(super) fn record(&mut self, outcome: Flow) -> Flow {
        match &outcome {
            Ok(()) => self.set_status(State::Succeeded, "has succeeded".into())?,
            Err(Stop::Fail(failure)) => self.set_status(State::Error, format!("has failed: {}", failure.message))?,
            Err(Stop::Wait(waiting)) => {
                self.draft.requeue_after(POLL);
                if self.attempt_started.is_none() {
                    self.set_status(State::Processing, format!("is waiting for {}", waiting.message))?;
                }
            }
            Err(Stop::Done | Stop::Error(_)) => {}
        }
        outcome
    }

    fn set_status(&mut self, state: State, predicate: String) -> Flow {
        let (name, now) = (self.operation.name(), Some(self.draft.now()));
        let description = format!("{name} {predicate}");
        let why = why(format!("{name}{}", state.name()), &description);
        self.draft.edit(self.worker, why, |Worker { metadata, status, .. }| {
            if state != State::Processing {
                let error =
                    LastError { description: description.clone(), last_update_time: now, ..LastError::default() };
                status.observed_generation = metadata.generation;
                status.last_error = (state == State::Error).then_some(error);
            }
            // Another controller's words for the same success are no reason to write.
            let last = status.last_operation.take();
            let same = last.filter(|last| state == State::Succeeded && last.has_succeeded() && last.r#type == name);
            status.last_operation = Some(LastOperation {
                r#type: name.into(),
                state: state.name().into(),
                progress: Some(state.progress()),
                description: same.map_or(description, |last| last.description),
                last_update_time: now,
            });
        })?;
        Ok(())
    }
}
