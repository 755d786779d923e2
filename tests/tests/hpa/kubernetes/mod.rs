//! Kubernetes' autoscaler: one decision, its replay over a history, and advice that is checked by replay.

mod advise;
mod decide;
mod find_usage;
mod fixtures;
mod keda;
mod metrics;
mod replay;
mod replay_is_decide;
mod versions;
mod workloads;
