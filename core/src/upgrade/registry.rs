//! What the controllers read, what wakes them, and how the whole plan runs them.

use super::metrics::MACHINE;
use super::objects::{
    ClusterVersion, JobConfig, MachineConfigPool, ManagedClusterVersion, SuspensionWindow, UpgradeConfig, UpgradeJob,
    UpgradeJobHook,
};
use super::{Settings, cluster_version, config, drain, hooks, job, suspension_window};
use crate::engine::{Area, Controller, FieldDefault, Object, Resource};
use crate::kube::Kind;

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
        ClusterVersion::KIND,
        MachineConfigPool::KIND,
        MACHINE,
        Kind::NAMESPACE,
        Kind::NODE,
        Kind::POD,
        Kind::DAEMON_SET,
    ];

    // A config's own defaults are those of its type.
    const DEFAULTS: &'static [FieldDefault] = &[
        default::<UpgradeConfig>("spec.jobTemplate.spec.config.upgradeTimeout", JobConfig::UPGRADE_TIMEOUT),
        default::<UpgradeConfig>("spec.jobTemplate.spec.config.preUpgradeHealthChecks.timeout", "1h"),
        default::<UpgradeConfig>("spec.jobTemplate.spec.config.postUpgradeHealthChecks.timeout", "1h"),
        default::<UpgradeJob>("spec.config.upgradeTimeout", JobConfig::UPGRADE_TIMEOUT),
        default::<UpgradeJob>("spec.config.preUpgradeHealthChecks.timeout", "1h"),
        default::<UpgradeJob>("spec.config.postUpgradeHealthChecks.timeout", "1h"),
    ];

    fn default_namespace(&self, kind: Kind<'_>, _: &[Object]) -> Option<String> {
        let own = [
            (ManagedClusterVersion::KIND, &self.managed_cluster_version_namespace),
            (MACHINE, &self.machine_namespace),
        ];
        own.into_iter().find(|(known, _)| *known == kind).map(|(_, namespace)| namespace.clone())
    }
}

const fn default<T: Resource>(path: &'static str, text: &'static str) -> FieldDefault {
    FieldDefault { kind: T::KIND, path, text }
}
