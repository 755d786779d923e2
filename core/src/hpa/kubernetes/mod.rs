//! The decision of Kubernetes' own HorizontalPodAutoscaler, for one pass and over a history of usage.

pub(crate) mod autoscaler;
mod decide;
mod decision;
mod explain;
mod history;
mod metrics;
mod pods;
mod ratio;
mod readings;
mod rules;
mod scale;
mod settings;
mod usage;

pub use decide::{DecideRequest, decide};
pub use decision::{Decision, DecisionCondition, MetricWorking, PodCensus, ScaleLimit, ScalingWorking};
pub use history::{ScaleHistory, ScaleRecord};
pub use ratio::DeadBand;
pub use readings::MetricItems;
pub use settings::{DecisionGates, DecisionSettings};
pub use usage::{
    Advice, AdviseRequest, FindUsageRequest, FoundUsage, Replay, ReplayRequest, ReplayTimeline, SeriesIdentity,
    UsagePart, UsageWarning, WorkloadUsage, advise, find_usage, replay,
};
