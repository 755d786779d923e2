//! The rules on autoscalers, on Ottoscalr's objects, and on the workloads that both refer to.

mod autoscaler;
mod ladder;
mod manifests;
mod neighbours;
mod ottoscalr;
mod rivals;
mod scaler;
mod spec;
mod workload;

pub(super) use manifests::check_manifest;
