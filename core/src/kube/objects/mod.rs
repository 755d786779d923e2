//! Kubernetes' built-in kinds, one type each. Custom resources are in their areas.
//!
//! What only some decisions read is [`Deferred`](super::json::Deferred), so that a fault in it fails only those. Of a
//! Node nothing but the [`Metadata`](super::Metadata) is read.

mod disruption_budget;
pub(crate) mod hpa;
pub(crate) mod hpa_versions;
mod limit_range;
mod pod;
mod workload;

pub(crate) use disruption_budget::DisruptionBudget;
pub(crate) use hpa::Hpa;
pub(crate) use limit_range::ContainerDefaults;
pub(crate) use pod::{CPU, Container, Pod, PodSpec};
pub(crate) use workload::{ObjectRef, Workload};
