//! The rules on autoscalers, on Ottoscalr's objects, and on the workloads that both refer to.

mod autoscaler;
mod ottoscalr;
mod pod;
mod rivals;
mod spec;
mod workload;

pub(super) use autoscaler::Hpa;
pub(super) use rivals::ScaledObject;
pub(super) use workload::Workload;
