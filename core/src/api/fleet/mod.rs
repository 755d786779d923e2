//! Many clusters. Each is asked by itself, so that none can bear on another; here their answers are put together.

mod detect;
mod summary;
mod tally;

pub use detect::{DetectFleetRequest, FleetSigns, InputFile, detect_fleet};
pub use summary::{ClusterAnswer, ClusterSummary, FleetRequest, FleetSummary, FleetVerdict, summarize_fleet};
