//! `reckon why`. Where a controller of reckon's writes a state, the tests get it by running that controller.

mod autoscalers;
mod bootstrap;
mod dump;
mod input;
mod latency;
mod upgrades;
mod workers;
