//! APPUiO's upgrade controller for OpenShift.
//!
//! An UpgradeConfig creates an UpgradeJob for each run of its schedule, and the job takes the cluster
//! through one upgrade. [`calendar`] looks ahead at both.
//!
//! It follows `appuio/openshift-upgrade-controller` at `14bc5dfc3dff`: `controllers`, `api/v1beta1` and
//! `pkg/{schedule,clusterversion,healthcheck}`, with the schedules of `robfig/cron` v3.0.1.

mod calendar;
mod cluster_version;
mod config;
pub(crate) mod drain;
mod hooks;
mod job;
mod metrics;
pub(crate) mod objects;
mod order;
mod registry;
pub(crate) mod schedule;
mod settings;
mod suspension_window;
mod why;

pub use calendar::{Calendar, CalendarNotice, CalendarRequest, NoticeKind, UpgradeWindow, WindowOutcome, calendar};
pub use cluster_version::reconcile_cluster_version;
pub use config::reconcile_config;
pub use drain::reconcile_force_drain;
pub use hooks::{HookEnvironment, HookEnvironmentRequest, HookVariable, hook_environment};
pub use job::reconcile_job;
pub(crate) use metrics::measure;
pub use metrics::{MetricSample, Metrics, MetricsRequest, metrics};
pub use order::{OrderBreach, StageOrder, StageOrderRequest, StagedCluster, check_order};
pub use schedule::{NextRuns, NextRunsRequest, next_runs};
pub use settings::Settings;
pub use suspension_window::reconcile_suspension_window;
