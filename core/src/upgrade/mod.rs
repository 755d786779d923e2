//! APPUiO's upgrade controller for OpenShift.
//!
//! An UpgradeConfig creates an UpgradeJob for each run of its schedule, and the job takes the cluster
//! through one upgrade. [`calendar`] looks ahead at both.

mod calendar;
mod cluster_version;
mod config;
mod drain;
mod flow;
mod hooks;
mod job;
pub(crate) mod jq;
mod metrics;
pub(crate) mod resources;
pub(crate) mod schedule;
mod settings;
mod suspension_window;
mod watch;

pub use calendar::{Calendar, CalendarNotice, CalendarRequest, NoticeKind, UpgradeWindow, WindowOutcome, calendar};
pub use cluster_version::reconcile_cluster_version;
pub use config::reconcile_config;
pub use drain::*;
pub use hooks::{HookEnvironment, HookEnvironmentRequest, HookVariable, hook_environment};
pub use job::reconcile_job;
pub use metrics::{MetricSample, Metrics, MetricsRequest, metrics};
pub use schedule::{NextRuns, NextRunsRequest, next_runs};
pub use settings::Settings;
pub use suspension_window::reconcile_suspension_window;

use self::resources::{ManagedClusterVersion, SuspensionWindow, UpgradeConfig, UpgradeJob, UpgradeJobHook};
use crate::kube::Kind;
use crate::plan::{Area, Controller, Object, Resource};

impl Area for Settings {
    const CONTROLLERS: &'static [Controller<Self>] = &[
        cluster_version::CONTROLLER,
        config::CONTROLLER,
        job::CONTROLLER,
        suspension_window::CONTROLLER,
        drain::CONTROLLER,
    ];

    const KINDS: &'static [Kind<'static>] = &[
        ManagedClusterVersion::KIND,
        UpgradeConfig::KIND,
        UpgradeJob::KIND,
        UpgradeJobHook::KIND,
        SuspensionWindow::KIND,
        hooks::BATCH_JOB,
        drain::NODE_FORCE_DRAIN,
        Kind::POD,
        Kind::DAEMON_SET,
    ];

    fn home(&self, kind: Kind<'_>, _: &[Object]) -> Option<String> {
        (kind == ManagedClusterVersion::KIND).then(|| self.managed_cluster_version_namespace.clone())
    }
}
