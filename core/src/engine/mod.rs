//! How a reconciler runs.
//!
//! It reads typed views from a [`Store`] of objects and edits them through a [`Draft`], giving a reason each time.
//! Later steps see earlier edits, and the draft's journal becomes the plan's actions. A [`Simulation`] runs many
//! reconcilers on one store until they have nothing left to do. An [`Inquiry`] tries them without changing the store.

mod address;
mod change;
mod controller;
mod decode_cache;
mod diagnosis;
mod draft;
mod flow;
mod index;
mod inquiry;
mod journal;
mod lookup;
mod namespaces;
mod object;
mod server;
mod shares;
mod simulation;
mod store;
mod threads;
mod trace;
mod view;
mod why;

pub(crate) use change::Change;
pub(crate) use controller::{Access, AnyController, Area, Controller, FieldDefault, Need, Planned};
pub(crate) use draft::{Draft, reconcile};
pub(crate) use flow::{Flow, Stop, worst};
pub(crate) use index::SelectorField;
pub(crate) use inquiry::{Explainer, Inquiry, Rehearsal};
pub(crate) use namespaces::{DEFAULT_NAMESPACE, GivenNamespace};
pub(crate) use object::Object;
pub(crate) use simulation::Simulation;
pub(crate) use store::Store;
pub(crate) use threads::OneThread;
pub use threads::Threads;
pub(crate) use view::{Resource, View};
pub(crate) use why::{Deletion, Why, why};

#[cfg(test)]
mod tests;
