//! Gardener's worker pools: the machine deployments that a Worker wants, and its life cycle.
//!
//! A pool is spread over its zones ([`distribute`]), one deployment a zone ([`machine_deployments`]). Each
//! deployment's class name ends in a hash ([`pool_hash`]), and a new hash replaces the pool's machines.
//! [`reconcile`] brings the cluster's MachineDeployments in line with that list. [`impact()`] previews an edit,
//! [`maintain`] and [`calendar`] the updates that come without one, and [`rollout()`] how the machines are replaced.
//!
//! It follows:
//! - `gardener/gardener` at `b312835d1784`: `extensions/pkg/controller/worker`, `extensions/pkg/predicate`,
//!   `pkg/component/extensions/{worker,operatingsystemconfig}`, `pkg/utils/gardener/{shoot.go,machines.go,shootstate}`.
//!   The hash schemes `v1` and `legacy` are those of `machines.go` at `1cccf4563118` and `5c5a88c05ac3`.
//! - `gardener/gardener-extension-provider-{aws,gcp,openstack,azure}` at `2ff8d81837dd`, `2286e4a542d4`, `97400dd075b8`
//!   and `c0ad61496197`: `pkg/controller/worker`.
//! - For [`impact()`], also Gardener's `pkg/apis/core/v1beta1/defaults_shoot.go`, `pkg/apiserver/registry/core/shoot` and
//!   `plugin/pkg/shoot/{mutator,resourcereservation}`, and `gardener/machine-controller-manager` at `54caf546e0f4`:
//!   `pkg/controller/deployment_util.go`.

mod audit;
mod deployments;
pub(crate) mod disk_size;
pub(crate) mod distribute;
pub(crate) mod hash;
mod image;
pub(crate) mod impact;
mod lifecycle;
pub(crate) mod maintenance;
pub(crate) mod objects;
pub(crate) mod profile;
pub(crate) mod provider;
mod registry;
mod rollout;
mod settings;
mod state;
mod triggers;
mod wanted;
mod why;

pub use crate::diff::{Diff, DiffRequest, DiffSummary, EditImpact, ZoneTotal, diff};
pub use audit::{Audit, AuditRequest, AuditVerdict, AuditedPool, audit};
pub use deployments::{MachineDeployments, MachineDeploymentsRequest, PoolImage, machine_deployments};
pub use disk_size::{DiskSize, DiskSizeRequest, disk_size};
pub use distribute::{DistributeRequest, Distribution, distribute};
pub use hash::{
    HashScheme, NodeAgentKey, NodeAgentKeyRequest, NodeAgentKeys, PoolHash, PoolHashRequest, node_agent_key, pool_hash,
};
pub use impact::{FieldEdit, Impact, ImpactRequest, ImpactSettings, PoolEffect, PoolImpact, ZoneImpact, impact};
pub use lifecycle::{WorkerReconcileRequest, reconcile};
pub use maintenance::{
    MaintainRequest, MaintenanceCalendar, MaintenanceCalendarRequest, MaintenanceForecast, MaintenanceNight,
    MaintenanceProblem, MaintenanceProblemKind, MaintenanceWindow, PoolUpdate, ShootMaintenance, UpdateFailure,
    UpdateReason, VersionMove, VersionUpdate, calendar, maintain,
};
pub use rollout::{
    CreatedSet, MachineRollout, RolloutRequest, RolloutSet, RolloutStep, RolloutStepRequest, SetSize, rollout,
    rollout_step,
};
pub use settings::Settings;
pub use state::{DeploymentState, MachineState, MachineStateRequest, PackedState, reconcile_state, state};
pub use wanted::{
    Lookup, LookupRequest, MachineConfiguration, Taint, UpdateBudget, UpdateStrategy, WantedDeployment, lookup,
};
