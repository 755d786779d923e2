//! The command, run as people run it.

mod call;
mod check;
mod damage;
mod diff;
mod fleet;
mod gate;
mod hpa;
mod input;
mod maintenance;
mod manual;
mod partial;
mod plan;
mod test_dir;
mod upgrade;
mod verdict;
mod why;
