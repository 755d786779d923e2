//! Gardener's workers.

mod errors;
mod impact;
mod lifecycle;
mod properties;
mod seed;
