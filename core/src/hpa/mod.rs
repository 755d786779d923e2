//! Horizontal autoscaling: Ottoscalr's recommendations and controllers, and Kubernetes' own decision.
//!
//! It follows:
//! - `flipkart-incubator/ottoscalr` at `2dbac4b4aaa8`:
//!   `pkg/{controller,reco,policy,trigger,transformer,autoscaler,registry,metrics}`.
//! - `kubernetes/kubernetes` at `df11db1c0f08` (v1.34.3): `pkg/controller/podautoscaler`, and the defaults in
//!   `pkg/apis/autoscaling/v2` and the conversions beside them.
//! - `kedacore/keda` at `8b4f083ca8c8`: `controllers/keda/hpa.go`, and the cpu, memory and cron scalers.

mod advice;
pub(crate) mod controllers;
mod coverage;
pub(crate) mod kubernetes;
mod model;
mod recommend;
mod replay;
mod search;
mod series;
mod settings;
mod simulate;
mod tune;
mod usage;
mod warning;
mod why;
mod workload;

pub use advice::{Advice, AdviseRequest, Baseline, Holdout, advise};
pub use controllers::{
    BreachRequest, RecommendationRunRequest, Tick, check_breach, reconcile_enforcement, reconcile_policy,
    reconcile_recommendation, reconcile_registration, reconcile_workload,
};
pub use kubernetes::{
    DeadBand, DecideRequest, Decision, DecisionCondition, DecisionGates, DecisionSettings, MetricItems, MetricWorking,
    PodCensus, ScaleHistory, ScaleLimit, ScaleRecord, ScalingWorking, decide,
};
pub use recommend::{Fallback, FallbackReason, RecommendRequest, Recommendation, recommend};
pub use replay::{MetricSeries, Replay, ReplayDistance, ReplayRequest, ReplayTimeline, replay};
pub use series::{Exclusion, Series};
pub use settings::{AutoscalerApi, Search, Settings};
pub use simulate::{SimulateRequest, Simulation, simulate};
pub use tune::{DecidingMoment, TradeOff, TuneRequest, Tuning, tune};
pub use usage::{
    ExportedSeries, FindUsageRequest, FoundUsage, MeasureLagRequest, MeasuredLags, QueryRange, ReadPrometheusRequest,
    SeriesIdentity, SplitRange, SplitRangeRequest, SumUsageRequest, UsageExport, UsagePart, UsagePiece, UsagePoint,
    UsageSum, WorkloadLag, WorkloadUsage, find_usage, measure_lag, read_prometheus, split_range, sum_usage,
};
pub use warning::UsageWarning;
pub(crate) use workload::advised_kinds;
