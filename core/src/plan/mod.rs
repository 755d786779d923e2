//! What a reconciler reads, how it records its writes, and the plan that results.
//!
//! A reconciler reads typed views from a snapshot of the objects and edits them through a draft,
//! giving a reason each time. Later steps see earlier edits, and the draft's journal becomes the
//! [`Plan`]'s actions.

mod action;
mod address;
mod change;
mod controller;
mod draft;
mod field_index;
mod flow;
mod journal;
mod object;
mod outcome;
mod query;
mod readings;
mod request;
mod snapshot;
mod trace;
mod view;

pub use action::{Action, ActionTarget, Propagation, Subresource, Verb};
pub use outcome::{Event, EventType, Failure, Plan, Table, Waiting};
pub use query::Query;
pub use request::{ReconcileRequest, Target};

pub(crate) use action::{Deletion, Why, why};
pub(crate) use change::Change;
pub(crate) use controller::{Area, Controller, FieldDefault, Planned};
pub(crate) use draft::{Draft, reconcile};
pub(crate) use flow::{Flow, Stop, gravest};
pub(crate) use object::Object;
pub(crate) use snapshot::Snapshot;
pub(crate) use trace::Read;
pub(crate) use view::{Resource, View};

#[cfg(test)]
mod tests;
