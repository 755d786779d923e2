//! From manifests and exports to each workload's usage: the query, which series is whose, and their sum.

mod find;
mod grid;
mod lag;
mod matching;
mod owners;
mod point;
mod prometheus;
mod query;
mod range;
mod state;

pub use find::{FindUsageRequest, FoundUsage, SeriesIdentity, UsagePart, WorkloadUsage, find_usage};
pub use grid::{SumUsageRequest, UsagePiece, UsageSum, sum_usage};
pub use lag::{MeasureLagRequest, MeasuredLags, WorkloadLag, measure_lag};
pub use point::UsagePoint;
pub use prometheus::{ExportedSeries, ReadPrometheusRequest, UsageExport, read_prometheus};
pub use range::{QueryRange, SplitRange, SplitRangeRequest, split_range};
