//! Horizontal autoscaling: Ottoscalr's recommendations and controllers, and Kubernetes' own decision.
//!
//! It follows:
//! - `flipkart-incubator/ottoscalr` at `2dbac4b4aaa8`:
//!   `pkg/{controller,reco,policy,trigger,transformer,autoscaler,registry,metrics}`.
//! - `kubernetes/kubernetes` at `df11db1c0f08` (v1.34.3): `pkg/controller/podautoscaler`, and the defaults in
//!   `pkg/apis/autoscaling/v2`.

pub(crate) mod controllers;
pub(crate) mod kubernetes;
mod model;
mod recommend;
mod search;
mod series;
mod settings;
mod simulate;
mod usage;
mod why;

pub use controllers::{
    BreachRequest, RecommendationRunRequest, Tick, check_breach, reconcile_enforcement, reconcile_policy,
    reconcile_recommendation, reconcile_registration, reconcile_workload,
};
pub use kubernetes::{
    DeadBand, DecideRequest, Decision, DecisionCondition, DecisionGates, DecisionSettings, MetricItems, MetricWorking,
    PodCensus, ScaleHistory, ScaleLimit, ScaleRecord, ScalingWorking, decide,
};
pub use recommend::{Fallback, FallbackReason, RecommendRequest, Recommendation, recommend};
pub use series::{Exclusion, Series};
pub use settings::{AutoscalerApi, Search, Settings};
pub use simulate::{SimulateRequest, Simulation, simulate};
pub use usage::{
    Advice, AdviseRequest, ExportedSeries, FindUsageRequest, FoundUsage, ReadPrometheusRequest, Replay, ReplayRequest,
    ReplayTimeline, SeriesIdentity, SumUsageRequest, UsageExport, UsagePart, UsagePiece, UsagePoint, UsageSum,
    UsageWarning, WorkloadUsage, advise, find_usage, read_prometheus, replay, sum_usage,
};
