//! From manifests and exports to each workload's usage: the query, which series is whose, and their sum.

mod find;
mod grid;
mod matching;
mod owners;
mod point;
mod prometheus;
mod query;

pub use find::{FindUsageRequest, FoundUsage, SeriesIdentity, UsagePart, WorkloadUsage, find_usage};
pub use grid::{SumUsageRequest, UsagePiece, UsageSum, sum_usage};
pub use point::UsagePoint;
pub use prometheus::{ExportedSeries, ReadPrometheusRequest, UsageExport, read_prometheus};
