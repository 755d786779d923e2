//! The rules on autoscalers, on Ottoscalr's objects, and on the workloads that both refer to.

mod autoscaler;
mod neighbours;
mod ottoscalr;
mod pod;
mod rivals;
mod scaler;
mod spec;
mod workload;

pub(super) use autoscaler::Hpa;
pub(super) use scaler::ScaledObject;
pub(super) use workload::Workload;
