//! What the controllers read, what wakes them, and how the whole plan runs them.

use super::metrics::MACHINE;
use super::objects::{
    ClusterVersion, JobConfig, MachineConfigPool, ManagedClusterVersion, SuspensionWindow, UpgradeConfig, UpgradeJob,
    UpgradeJobHook,
};
use super::{Settings, cluster_version, config, drain, hooks, job, suspension_window, why};
use crate::Result;
use crate::engine::Need::{Create, Delete, Get, List, Own, Patch, PatchStatus, Report};
use crate::engine::{Access, Area, Controller, Explainer, FieldDefault, Object, Resource, Store};
use crate::kube::Kind;
use crate::plan::Target;

impl Area for Settings {
    const CONTROLLERS: &'static [Controller<Self>] = &[
        cluster_version::CONTROLLER,
        config::CONTROLLER,
        job::CONTROLLER,
        suspension_window::CONTROLLER,
        drain::CONTROLLER,
    ];

    const EXPLAINERS: &'static [Explainer<Self>] = why::EXPLAINERS;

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
        why::CLUSTER_OPERATOR,
        Kind::DISRUPTION_BUDGET,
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

    fn explained_with(world: &Store, part: &Object) -> Vec<Object> {
        why::explained_with(world, part)
    }

    fn default_namespace(&self, kind: Kind<'_>, _: &[Object]) -> Option<String> {
        let namespace = match kind {
            ManagedClusterVersion::KIND => Some(self.managed_namespace()),
            MACHINE => Some(&*self.machine_namespace),
            _ => self.scope().filter(|_| kind == hooks::BATCH_JOB || kind.group() == UpgradeJob::KIND.group()),
        };
        namespace.map(Into::into)
    }

    fn serves(&self, target: &Target) -> bool {
        self.scope().is_none_or(|namespace| namespace == target.namespace)
    }
}

pub(super) fn cluster_version_access(settings: &Settings) -> Result<Vec<Access<'_>>> {
    Ok(vec![
        Access::within(settings.scope(), ManagedClusterVersion::KIND, &[Get, PatchStatus]),
        Access::to(ClusterVersion::KIND, &[Get, Patch]),
    ])
}

pub(super) fn config_access(settings: &Settings) -> Result<Vec<Access<'_>>> {
    Ok(vec![
        Access::within(settings.scope(), UpgradeConfig::KIND, &[Get, PatchStatus, Own, Report]),
        Access::within(settings.scope(), UpgradeJob::KIND, &[List, Create, Delete]),
        Access::within(settings.scope(), SuspensionWindow::KIND, &[List]),
        Access::to(ClusterVersion::KIND, &[Get]),
    ])
}

pub(super) fn job_access(settings: &Settings) -> Result<Vec<Access<'_>>> {
    Ok(vec![
        Access::within(settings.scope(), UpgradeJob::KIND, &[Get, PatchStatus, Own, Report]),
        Access::within(settings.scope(), UpgradeJobHook::KIND, &[List, PatchStatus]),
        Access::within(settings.scope(), SuspensionWindow::KIND, &[List]),
        Access::within(settings.scope(), hooks::BATCH_JOB, &[List, Create, Patch]),
        Access::to(ClusterVersion::KIND, &[Get, Patch]),
        Access::to(MachineConfigPool::KIND, &[List, Patch]),
    ])
}

pub(super) fn window_access(settings: &Settings) -> Result<Vec<Access<'_>>> {
    Ok(vec![
        Access::within(settings.scope(), SuspensionWindow::KIND, &[Get, PatchStatus]),
        Access::within(settings.scope(), UpgradeConfig::KIND, &[List]),
        Access::within(settings.scope(), UpgradeJob::KIND, &[List]),
    ])
}

const fn default<T: Resource>(path: &'static str, text: &'static str) -> FieldDefault {
    FieldDefault { kind: T::KIND, path, text }
}
