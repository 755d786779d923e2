//! The command, run as people run it.

mod call;
mod check;
mod diff;
mod hpa;
mod input;
mod plan;
mod test_dir;
mod upgrade;
mod verdict;
