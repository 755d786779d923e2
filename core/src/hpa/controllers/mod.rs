//! Ottoscalr's controllers.
//!
//! Registration gives each workload a PolicyRecommendation. Changes of the workload or of a policy, breaches and a
//! timer queue it. A run then recommends a config and moves the workload one rung towards it, and enforcement
//! writes the autoscaler.

pub(crate) mod autoscaler;
mod breach;
mod enforcement;
pub(crate) mod policy;
mod reads;
pub(crate) mod recommendation;
mod registration;
mod registry;
mod run;
mod triggers;
mod watchers;
pub(crate) mod workload;
mod written;

pub use breach::{BreachRequest, Tick, check_breach};
pub use enforcement::reconcile_enforcement;
pub use registration::reconcile_registration;
pub use run::{RecommendationRunRequest, reconcile_recommendation};
pub use watchers::{reconcile_policy, reconcile_workload};
