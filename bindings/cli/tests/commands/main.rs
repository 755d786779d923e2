//! The command, run as people run it.

mod call;
mod check;
mod desk;
mod diff;
mod hpa;
mod input;
mod plan;
mod upgrade;
