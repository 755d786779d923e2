//! Forced node drains: pods that hold up a drain for too long are deleted, and then deleted by force.

mod nodes;
mod objects;
mod pods;
mod reconcile;
mod registry;

pub use reconcile::reconcile_force_drain;

pub(crate) use nodes::{DESIRED_DRAIN, is_draining};
pub(crate) use objects::NodeForceDrain;
pub(super) use registry::CONTROLLER;
