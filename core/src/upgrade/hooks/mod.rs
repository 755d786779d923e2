//! The `batch/v1` Jobs that hooks run: how they are made, told about the upgrade, and kept track of.

mod canonical;
mod environment;
mod launch;
mod new_job;
mod tracker;

pub use environment::{HookEnvironment, HookEnvironmentRequest, HookVariable, hook_environment};

pub(super) use launch::{Firing, Hooks, Progress};
pub(super) use tracker::track;

use crate::kube::Kind;

pub(super) const BATCH_JOB: Kind<'static> = Kind::namespaced("batch/v1", "Job");

pub(super) const HOOK_LABEL: &str = "upgradejobs.managedupgrade.appuio.io/upgradejobhook";
/// The stray `k` is on every hook Job that exists, so it stays.
pub(super) const JOB_LABEL: &str = "upgradejobs.managedupgrade.appuio.io/upgradejobk";
pub(super) const EVENT_LABEL: &str = "upgradejobs.managedupgrade.appuio.io/event";
const KEY_LABEL: &str = "upgradejobs.managedupgrade.appuio.io/tracking-key";
/// Holds a Job until its outcome is in the tracker.
const FINALIZER: &str = "upgradejobs.managedupgrade.appuio.io/hook-job-tracker";
