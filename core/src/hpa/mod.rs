//! Horizontal autoscaling: Ottoscalr's recommendations and controllers, and Kubernetes' own decision.

pub(crate) mod controllers;
pub(crate) mod kubernetes;
mod model;
mod recommend;
mod search;
mod series;
mod settings;
mod simulate;

pub use controllers::{
    BreachRequest, RecommendationRunRequest, Tick, check_breach, reconcile_enforcement, reconcile_policy,
    reconcile_recommendation, reconcile_registration, reconcile_workload,
};
pub use kubernetes::{
    Advice, AdviseRequest, DeadBand, DecideRequest, Decision, DecisionCondition, DecisionGates, DecisionSettings,
    FindUsageRequest, FoundUsage, MetricItems, MetricWorking, PodCensus, Replay, ReplayRequest, ReplayTimeline,
    ScaleHistory, ScaleLimit, ScaleRecord, ScalingWorking, SeriesIdentity, UsagePart, UsageWarning, WorkloadUsage,
    advise, decide, find_usage, replay,
};
pub use recommend::{Fallback, FallbackReason, RecommendRequest, Recommendation, recommend};
pub use series::{Exclusion, Series};
pub use settings::{AutoscalerApi, Search, Settings};
pub use simulate::{SimulateRequest, Simulation, simulate};
