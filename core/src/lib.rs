//! Desired state for Kubernetes cluster operations, computed without side effects.
//!
//! Objects, the time and settings go in; a plan, a verdict or a recommendation comes out. The crate
//! does no I/O and reads no clock, so the same request gives the same bytes everywhere.
//!
//! Each operation is a function over its own types, in the module of its area. [`api::call`] offers
//! them all by name, as JSON:
//!
//! ```
//! let response = reckon_core::api::call("worker.distribute", br#"{"value": 5, "zoneCount": 3}"#);
//! assert_eq!(response, r#"{"result":{"zones":[2,2,1]}}"#);
//! ```
//!
//! Imports run one way: [`api`]; [`report`] and [`admission`]; the areas; the private engine; [`plan`]; [`kube`].

#![forbid(unsafe_code)]
#![deny(missing_docs, unreachable_pub)]
// WASM cannot catch a panic, and the host is someone's controller or admission path.
#![deny(
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    clippy::string_slice,
    clippy::unreachable,
    clippy::unwrap_used
)]

pub mod admission;
pub mod api;
pub mod bootstrap;
mod diff;
mod engine;
pub mod hpa;
mod jq;
pub mod kube;
pub mod latency;
pub mod limits;
pub mod plan;
pub mod report;
pub mod upgrade;
pub mod worker;

pub use kube::error::{Error, ErrorCode, Result};
