//! Kubernetes' autoscaler: one decision, its replay over a history, and advice that is checked by replay.

mod advise;
mod applicable;
mod decide;
mod find_usage;
mod fixtures;
mod keda;
mod metrics;
mod replay;
mod replay_is_decide;
mod tune;
mod versions;
mod workloads;
