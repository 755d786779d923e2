//! The fields of APPUiO's and OpenShift's objects that the controllers read or write.

mod config;
mod hook;
mod job;
mod managed;
mod openshift;
mod window;

pub(crate) use config::{NextSchedule, UpgradeConfig};
pub(crate) use hook::{Claim, HookEvent, UpgradeJobHook};
pub(crate) use job::{DelayRange, HealthCheck, JobConfig, JobSpec, TrackedHook, UpgradeJob, condition};
pub(crate) use managed::{ManagedClusterVersion, ManagedStatus, Overlay, OverlayPreview, SpecHolder};
pub(crate) use openshift::{Capabilities, ClusterVersion, MachineConfigPool, Release, VersionSpec};
pub(crate) use window::{Named, SuspensionWindow, WindowSpec};

use crate::kube::Kind;

pub(super) const fn appuio(kind: &'static str) -> Kind<'static> {
    Kind::namespaced("managedupgrade.appuio.io/v1beta1", kind)
}
