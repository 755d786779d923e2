//! Admission: one review of a change to any area's objects.
//!
//! A rule denies only what an original would refuse or what can never work. The rest warn, and a fault that the object
//! already had never blocks. Rules call the areas' own checks, so that a policy and a controller cannot disagree.
//!
//! What is refused follows each area's original at the commit that the area names, and:
//! - Gardener's `pkg/api/{core,extensions}/validation` and `plugin/pkg/shoot/validator`, and its providers'
//!   `pkg/apis/*/validation`.
//! - `kubermatic/machine-controller` at `f1068332ad56`: `pkg/admission`.
//! - `openshift/kubernetes` at `78acd4d422b2`: the plugins `ValidateConfigNodeV1` and `DenyDeleteClusterConfiguration`.
//! - `kedacore/keda` at `02c2bdce3a6e`: `apis/keda/v1alpha1/scaledobject_webhook.go`.

mod bootstrap;
mod catalogue;
mod check;
mod context;
mod fault;
mod hpa;
mod kinds;
mod latency;
mod node_group;
mod other_objects;
mod response;
mod review;
mod settings;
mod types;
mod upgrade;
mod views;
mod worker;

pub use check::{Check, CheckRequest, CheckedObject, check, check_with_progress};
pub(crate) use check::{Denials, check_reads};
pub(crate) use kinds::{LOOKED_UP, RULES};
pub use response::AdmissionResponse;
pub use review::{Reviewer, reads, respond, review};
pub use settings::{RuleSeverity, Settings};
pub use types::{Finding, Review, ReviewReads, ReviewRequest, Severity};

pub use crate::plan::FailedQuery;

/// As `collect`, for a map or a set. That would bring a sort of its own for each use: 6 kB of the policy module.
fn gathered<T, C: Default + Extend<T>>(items: impl Iterator<Item = T>) -> C {
    let mut collection = C::default();
    collection.extend(items);
    collection
}
