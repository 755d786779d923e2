//! The conformance corpus, and what it takes to run it against any surface.

pub mod case;
pub mod compare;
pub mod world;
