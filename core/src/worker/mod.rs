//! Gardener's worker pools: the machine deployments that a Worker wants, and its life cycle.
//!
//! A pool is spread over its zones ([`distribute`]), one deployment a zone ([`machine_deployments`]). Each
//! deployment's class name ends in a hash ([`pool_hash`]), and a new hash replaces the pool's machines.
//! [`reconcile`] brings the cluster's MachineDeployments in line with that list.

mod deployments;
pub(crate) mod disk_size;
pub(crate) mod distribute;
pub(crate) mod hash;
mod image;
pub(crate) mod impact;
mod lifecycle;
pub(crate) mod objects;
pub(crate) mod provider;
mod settings;
mod state;
mod triggers;
mod wanted;
mod wiring;

pub use deployments::{MachineDeployments, MachineDeploymentsRequest, PoolImage, machine_deployments};
pub use disk_size::{DiskSize, DiskSizeRequest, disk_size};
pub use distribute::{DistributeRequest, Distribution, distribute};
pub use hash::{
    HashScheme, NodeAgentKey, NodeAgentKeyRequest, NodeAgentKeys, PoolHash, PoolHashRequest, node_agent_key, pool_hash,
};
pub use impact::{
    Diff, DiffRequest, EditImpact, Impact, ImpactRequest, ImpactSettings, PoolEffect, PoolImpact, ZoneImpact, diff,
    impact,
};
pub use lifecycle::{WorkerReconcileRequest, reconcile};
pub use settings::Settings;
pub use state::{DeploymentState, MachineState, MachineStateRequest, PackedState, reconcile_state, state};
pub use wanted::{
    Lookup, LookupRequest, MachineConfiguration, Taint, UpdateBudget, UpdateStrategy, WantedDeployment, lookup,
};
