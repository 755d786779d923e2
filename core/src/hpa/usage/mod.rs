//! Manifests against a history of usage: which series is whose, what an autoscaler would have done, and which to apply.

mod advise;
mod find;
mod grid;
mod manifest;
mod matching;
mod playback;
mod point;
mod prometheus;
mod query;
mod replay;
mod warning;
mod workload;

pub use advise::{Advice, AdviseRequest, advise};
pub use find::{FindUsageRequest, FoundUsage, SeriesIdentity, UsagePart, WorkloadUsage, find_usage};
pub use grid::{SumUsageRequest, UsagePiece, UsageSum, sum_usage};
pub use point::UsagePoint;
pub use prometheus::{ExportedSeries, ReadPrometheusRequest, UsageExport, read_prometheus};
pub use replay::{Replay, ReplayRequest, ReplayTimeline, replay};
pub use warning::UsageWarning;
