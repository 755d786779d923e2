//! Manifests against a history of usage: which series is whose, what an autoscaler would have done, and which to apply.

mod advise;
mod find;
mod manifest;
mod matching;
mod playback;
mod query;
mod replay;
mod warning;
mod workload;

pub use advise::{Advice, AdviseRequest, advise};
pub use find::{FindUsageRequest, FoundUsage, SeriesIdentity, UsagePart, WorkloadUsage, find_usage};
pub use replay::{Replay, ReplayRequest, ReplayTimeline, replay};
pub use warning::UsageWarning;
