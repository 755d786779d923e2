//! Gardener's workers.

mod audit;
mod errors;
mod impact;
mod lifecycle;
mod maintenance;
mod properties;
mod rollout;
mod seed;
