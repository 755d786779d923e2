//! OpenShift's worker latency profiles.

mod cluster;
mod properties;
mod refusals;
mod rollout;
