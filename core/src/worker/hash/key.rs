//! `worker.nodeAgentKey`: the name through which a Shoot's fields reach the hash of its pools.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Inputs, Part, in_place_hash};
use crate::Result;
use crate::kube::error::At;
use crate::kube::{Json, Version};
use crate::worker::objects::{Pool, Shoot, ShootWorker};

const STEM: &str = "gardener-node-agent-";
const DIGITS: usize = 16;

/// A Shoot whose keys are wanted.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct NodeAgentKeyRequest {
    /// As the API server serves it. No defaults are applied.
    pub shoot: Json,
}

impl NodeAgentKeyRequest {
    /// The request for this Shoot.
    pub fn new(shoot: Json) -> Self {
        Self { shoot }
    }
}

/// The keys of a Shoot's pools.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct NodeAgentKeys {
    /// In the order of `spec.provider.workers`.
    pub pools: Vec<NodeAgentKey>,
}

/// The key of one pool.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct NodeAgentKey {
    /// The pool's name.
    pub name: String,
    /// What gardenlet writes into the Worker's pool.
    pub node_agent_secret_name: String,
    /// For a pool that is updated in place, whose secret name never changes.
    pub in_place_hash: Option<String>,
}

/// Works out the `nodeAgentSecretName` of each of a Shoot's pools, as gardenlet does.
pub fn node_agent_key(request: &NodeAgentKeyRequest) -> Result<NodeAgentKeys> {
    let shoot: Shoot = request.shoot.decode().at("shoot")?;
    shoot.spec.kubernetes.version.parse::<Version>().at("shoot.spec.kubernetes.version")?;
    let key = |(index, worker)| {
        let pool = shoot.pool_of(worker);
        let node_agent_secret_name = key_of(&shoot, index, worker, &pool)?;
        let in_place_hash = pool.update_strategy.is_in_place().then(|| in_place_hash(&pool, &shoot)).transpose()?;
        Ok(NodeAgentKey { name: pool.name, node_agent_secret_name, in_place_hash })
    };
    Ok(NodeAgentKeys {
        pools: shoot.spec.provider.workers.iter().enumerate().map(key).collect::<Result<_>>().at("shoot")?,
    })
}

fn key_of(shoot: &Shoot, index: usize, worker: &ShootWorker, pool: &Pool) -> Result<String> {
    let inputs = key_inputs(shoot, index, worker, pool)?;
    let stem = format!("{STEM}{}", pool.name);
    Ok(if pool.update_strategy.is_in_place() { stem } else { format!("{stem}-{}", inputs.digest(DIGITS)) })
}

/// Whether a pool's key has the form that gardenlet gives it today. An older one was made of other inputs.
pub(crate) fn has_known_key(pool: &Pool) -> bool {
    let rest = pool.node_agent_secret_name.as_ref().and_then(|key| key.strip_prefix(STEM)?.strip_prefix(&pool.name));
    rest.is_some_and(|rest| rest.len() == if pool.update_strategy.is_in_place() { 0 } else { 1 + DIGITS })
}

/// The workers of a served Shoot, by name. One that the Shoot has only in part is left out.
pub(crate) struct ShootPools<'a> {
    shoot: &'a Shoot,
    workers: BTreeMap<&'a str, (usize, &'a ShootWorker)>,
}

impl<'a> ShootPools<'a> {
    pub(crate) fn of(shoot: &'a Shoot) -> Self {
        let whole =
            shoot.spec.provider.workers.iter().enumerate().filter(|(_, worker)| !worker.machine.r#type.is_empty());
        Self { shoot, workers: whole.map(|entry| (entry.1.name.as_str(), entry)).collect() }
    }

    /// The pool that gardenlet writes, with its key. Errors are placed within the Shoot.
    pub(crate) fn pool(&self, name: &str) -> Option<Result<Pool>> {
        let &(index, worker) = self.workers.get(name)?;
        let pool = self.shoot.pool_of(worker);
        Some(key_of(self.shoot, index, worker, &pool).map(|key| Pool { node_agent_secret_name: Some(key), ..pool }))
    }

    /// What would go into the key of `pool`, if it were the Shoot's own of that name.
    pub(crate) fn key_inputs(&self, pool: &Pool) -> Option<Inputs> {
        let &(index, worker) = self.workers.get(&*pool.name)?;
        key_inputs(self.shoot, index, worker, pool).ok()
    }

    /// The key that the Shoot gives a Worker's pool, if the pool has another.
    pub(crate) fn contradiction(&self, pool: &Pool) -> Option<String> {
        let own = self.pool(&pool.name).filter(|_| has_known_key(pool))?.ok()?.node_agent_secret_name;
        own.filter(|own| pool.node_agent_secret_name.as_ref() != Some(own))
    }
}

/// What decides the key of the Shoot's worker at `index`, which stands for `pool`. Errors are placed within the Shoot.
pub(crate) fn key_inputs(shoot: &Shoot, index: usize, worker: &ShootWorker, pool: &Pool) -> Result<Inputs> {
    let place = |is_own: bool, field: &str| match is_own {
        true => format!("spec.provider.workers[{index}].kubernetes.{field}"),
        false => format!("spec.kubernetes.{field}"),
    };
    let version = pool.kubernetes_version.as_deref().unwrap_or_default().parse::<Version>();
    let version = version.map_err(|error| error.at(place(worker.kubernetes.version.is_some(), "version")))?;

    let mut inputs = Inputs::default();
    inputs.add_minor(&version);
    inputs.add(Part::MachineType, &pool.machine_type);
    if worker.machine.image.is_some() {
        inputs.add_image(pool);
    }
    inputs.add_volume(pool);
    inputs.add_each(Part::Runtime, worker.runtime());
    inputs.add_rotations(pool, shoot);
    inputs.add_node_local_dns(&version, shoot);
    inputs
        .add_kubelet(pool.kubelet_config.as_ref())
        .map_err(|error| error.at(place(worker.kubernetes.kubelet.is_some(), "kubelet")))?;
    Ok(if pool.update_strategy.is_in_place() { Inputs::of(Part::Key, &pool.name) } else { inputs })
}
