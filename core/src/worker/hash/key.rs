//! `worker.nodeAgentKey`: the name through which a Shoot's fields reach the hash of its pools.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Inputs, Part, in_place_hash};
use crate::Result;
use crate::kube::error::At;
use crate::kube::{Json, Version};
use crate::worker::objects::{Pool, Shoot, ShootWorker};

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
        let (inputs, stem) = (key_inputs(&shoot, index, worker, &pool)?, format!("gardener-node-agent-{}", pool.name));
        let (node_agent_secret_name, in_place_hash) = match pool.update_strategy.is_in_place() {
            true => (stem, Some(in_place_hash(&pool, &shoot)?)),
            false => (format!("{stem}-{}", inputs.digest(16)), None),
        };
        Ok(NodeAgentKey { name: pool.name, node_agent_secret_name, in_place_hash })
    };
    Ok(NodeAgentKeys {
        pools: shoot.spec.provider.workers.iter().enumerate().map(key).collect::<Result<_>>().at("shoot")?,
    })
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
    inputs.add_each(Part::Runtime, worker.cri.as_ref().map(|runtime| &runtime.name));
    inputs.add_rotations(pool, shoot);
    inputs.add_node_local_dns(&version, shoot);
    inputs
        .add_kubelet(pool.kubelet_config.as_ref())
        .map_err(|error| error.at(place(worker.kubernetes.kubelet.is_some(), "kubelet")))?;
    Ok(if pool.update_strategy.is_in_place() { Inputs::of(Part::Key, &pool.name) } else { inputs })
}
