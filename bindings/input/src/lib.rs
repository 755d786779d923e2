//! Input as people have it: files, folders and pipes of YAML or JSON manifests, and exports of CPU usage.
//!
//! It prints nothing. Every fault names its file and line.

#![forbid(unsafe_code)]
#![deny(missing_docs, unreachable_pub)]

mod contents;
mod documents;
mod error;
mod fleet;
mod known;
mod lines;
mod lists;
mod loader;
mod manifests;
mod origin;
mod repeats;
mod settings;
mod source;
mod unrendered;
pub mod usage;
mod yaml;

pub use error::{Error, Result, plain, quoting_advice};
pub use fleet::FleetFolder;
pub use manifests::{Manifests, read_manifests};
pub use source::Source;
