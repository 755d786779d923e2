//! The fields of APPUiO's and OpenShift's objects that the controllers read or write.

mod config;
mod hook;
mod job;
mod managed;
mod openshift;
mod window;

pub(crate) use config::{NextSchedule, UpgradeConfig};
pub(crate) use hook::{Claim, HookEvent, UpgradeJobHook};
pub(crate) use job::{HealthCheck, JobConfig, JobSpec, PoolDelay, TrackedHook, UpgradeJob, condition};
pub(crate) use managed::{ManagedClusterVersion, ManagedStatus, Overlay, OverlayPreview, SpecHolder};
pub(crate) use openshift::{Capabilities, ClusterVersion, MachineConfigPool, Release, VersionSpec};
pub(crate) use window::{Named, SuspensionWindow, WindowSpec};

use crate::kube::{Kind, Time};

const fn appuio(kind: &'static str) -> Kind<'static> {
    Kind::namespaced("managedupgrade.appuio.io/v1beta1", kind)
}

/// An absent time is Go's zero time, the start of the year 1.
pub(crate) fn or_long_ago(time: Option<Time>) -> Time {
    time.unwrap_or_else(|| Time::from_unix(-62_135_596_800))
}

/// What Go's `omitempty` leaves out.
pub(crate) fn is_zero<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
