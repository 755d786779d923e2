//! Upgrades: whole runs on a simulated cluster, the traps of schedules, and what a plan tells people.

mod calendar;
mod cluster;
mod drain;
mod explain;
mod namespace;
mod objects;
mod order;
mod plans;
mod properties;
mod story;
