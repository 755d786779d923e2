//! The conformance corpus, and what it takes to run it against any surface.

pub mod case;
pub mod compare;
pub mod hostile;
mod inventory;
pub mod program;
pub mod world;

use proptest::test_runner::{Config, RngSeed};

/// Property tests try the same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// The programs of the Rust page are built, and all but the one that needs a file are run.
#[cfg(doctest)]
#[doc = include_str!("../../docs/rust.md")]
struct RustPage;
