//! What a reconciler is asked, and what it answers: requests, plans, actions, queries and explanations.

mod action;
mod explanation;
mod inventory;
mod outcome;
mod query;
mod request;
mod whole;

pub use action::{Action, ActionTarget, Effect, Propagation, Subresource, Verb, Write};
pub use explanation::{Diagnosis, Evidence, Explanation, MissingObjects, ObjectState, Outlook};
pub use inventory::Inventory;
pub(crate) use inventory::Unplanned;
pub use outcome::{Event, EventType, Failure, InputWarning, Plan, Table, Waiting};
pub use query::{FailedQuery, Query};
pub(crate) use query::{Places, is_askable};
pub use request::{ReconcileRequest, Target};
pub use whole::{PlanSummary, PlanVerdict, Step, WholePlan};
