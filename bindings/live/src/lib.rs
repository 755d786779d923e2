//! Reads Kubernetes clusters and Prometheus. It sends only requests that change nothing.
//!
//! What to read is the core's decision, so no kind is named here. It prints nothing, and no error holds a credential.

#![forbid(unsafe_code)]
#![deny(missing_docs, unreachable_pub)]

mod cluster;
mod contexts;
mod discovery;
mod endpoint;
mod error;
mod prometheus;
mod server;
mod threads;

pub use contexts::{Context, Contexts};
pub use endpoint::Endpoint;
pub use error::{Error, Result};
pub use prometheus::Prometheus;
pub use threads::several_at_once;
