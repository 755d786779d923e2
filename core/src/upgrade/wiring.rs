//! What the controllers read, what wakes them, and how the whole plan runs them.

use super::objects::{ManagedClusterVersion, SuspensionWindow, UpgradeConfig, UpgradeJob, UpgradeJobHook};
use super::{Settings, cluster_version, config, drain, hooks, job, suspension_window};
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
        drain::NodeForceDrain::KIND,
        Kind::POD,
        Kind::DAEMON_SET,
    ];

    fn home(&self, kind: Kind<'_>, _: &[Object]) -> Option<String> {
        (kind == ManagedClusterVersion::KIND).then(|| self.managed_cluster_version_namespace.clone())
    }
}
