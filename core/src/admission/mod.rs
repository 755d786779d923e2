//! Admission: one review of a change to any area's objects.
//!
//! A rule denies only what an original would refuse or what can never work. The rest warn, and a fault that the object
//! already had never blocks. Rules call the areas' own checks, so that a policy and a controller cannot disagree.

mod bootstrap;
mod catalogue;
mod context;
mod fault;
mod hpa;
mod kinds;
mod latency;
mod review;
mod settings;
mod surroundings;
mod types;
mod upgrade;
mod views;
mod worker;

pub use review::{Reviewer, reads, review};
pub use settings::{RuleSeverity, Settings};
pub use types::{Finding, Review, ReviewReads, ReviewRequest, Severity};

/// As `collect`, for a map or a set. That would bring a sort of its own for each use: 6 kB of the policy module.
fn gathered<T, C: Default + Extend<T>>(items: impl Iterator<Item = T>) -> C {
    let mut collection = C::default();
    collection.extend(items);
    collection
}
