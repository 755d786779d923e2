//! The decision of Kubernetes' own HorizontalPodAutoscaler.

pub(crate) mod autoscaler;
mod decide;
mod decision;
pub(super) mod explain;
mod history;
mod metrics;
pub(super) mod pods;
pub(super) mod ratio;
mod readings;
pub(super) mod rules;
mod settings;

pub use decide::{DecideRequest, decide};
pub use decision::{Decision, DecisionCondition, MetricWorking, PodCensus, ScaleLimit, ScalingWorking};
pub use history::{ScaleHistory, ScaleRecord};
pub use ratio::DeadBand;
pub use readings::MetricItems;
pub use settings::{DecisionGates, DecisionSettings};
