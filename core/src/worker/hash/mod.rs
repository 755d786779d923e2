//! The hashes that decide when a pool's machines are replaced.

mod inputs;
mod items;
mod key;
mod pool;

pub use key::{NodeAgentKey, NodeAgentKeyRequest, NodeAgentKeys, node_agent_key};
pub use pool::{HashScheme, PoolHash, PoolHashRequest, pool_hash};

pub(crate) use inputs::{Inputs, Part};
pub(crate) use items::dns_needs_new_nodes;
pub(crate) use key::{ShootPools, has_known_key, key_inputs};
pub(crate) use pool::{Hasher, in_place_hash};
