//! `worker.poolHash`: the suffix of a pool's class names, under each scheme that Gardener has had.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Inputs, Part};
use crate::kube::error::At;
use crate::kube::{Json, Version};
use crate::worker::objects::{ByName, Cluster, Pool, Shoot, named_by};
use crate::worker::provider::{Cloud, Provider};
use crate::{Error, Result};

/// A way of hashing a pool. Another scheme gives another hash, and so replaces the pool's machines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum HashScheme {
    /// Gardener 1.6: the Shoot's version and the pool's own fields.
    Legacy,
    /// Up to Gardener 1.145: as `legacy`, with the pool's version, credential rotations and node-local DNS.
    V1,
    /// Today's scheme for rolling pools: the pool's `nodeAgentSecretName`.
    V2,
    /// Today's scheme for pools that are updated in place.
    InPlace,
}

impl HashScheme {
    /// Whether a pool's fields reach the hash through its `nodeAgentSecretName`.
    pub(crate) fn is_by_key(self) -> bool {
        matches!(self, Self::V2 | Self::InPlace)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Legacy => "legacy",
            Self::V1 => "v1",
            Self::V2 => "v2",
            Self::InPlace => "inPlace",
        }
    }

    /// For a setting that is about rolling pools.
    pub(crate) fn require_rolling(scheme: Option<Self>) -> Result<()> {
        match scheme {
            Some(Self::InPlace) => {
                Err(Error::invalid("must be legacy, v1 or v2; a pool's updateStrategy decides inPlace"))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn default_for(pool: &Pool) -> Self {
        if pool.update_strategy.is_in_place() { Self::InPlace } else { Self::V2 }
    }
}

/// A pool to hash.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct PoolHashRequest {
    /// One of a Worker's `spec.pools`.
    pub pool: Json,
    /// The Cluster that holds the Shoot. Only `v2` does without.
    pub cluster: Option<Json>,
    /// Absent for today's scheme: `inPlace` for a pool that is updated in place, else `v2`.
    pub scheme: Option<HashScheme>,
    /// What the provider adds.
    #[serde(default)]
    pub additional_data: Vec<String>,
}

impl PoolHashRequest {
    /// A request under today's scheme.
    pub fn new(pool: Json) -> Self {
        Self { pool, cluster: None, scheme: None, additional_data: Vec::new() }
    }
}

/// The hashes of one pool.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PoolHash {
    /// The five hex digits in the pool's class names.
    pub hash: String,
    /// Under `inPlace`, the hash that the Worker's status reports.
    pub in_place_hash: Option<String>,
}

/// Hashes a pool as Gardener's `WorkerPoolHash` does.
pub fn pool_hash(request: &PoolHashRequest) -> Result<PoolHash> {
    let pool: Pool = request.pool.decode().at("pool")?;
    let scheme = request.scheme.unwrap_or_else(|| HashScheme::default_for(&pool));
    let cluster: Option<Cluster> = request.cluster.as_ref().map(Json::decode).transpose().at("cluster")?;
    let shoot = match cluster.and_then(|cluster| cluster.spec.shoot) {
        Some(shoot) => shoot,
        None if scheme == HashScheme::V2 => Shoot::default(),
        None => return Err(Error::required("cluster.spec.shoot")),
    };
    let hasher = Hasher::new(&shoot);
    hasher.check_shoot(scheme, &pool).at("cluster.spec.shoot")?;
    let mut data = Inputs::default();
    data.add_each(Part::Additional, &request.additional_data);
    Ok(PoolHash {
        hash: hasher.hash(scheme, &pool, data).at("pool")?,
        in_place_hash: (scheme == HashScheme::InPlace).then(|| in_place_hash(&pool, &shoot)).transpose().at("pool")?,
    })
}

/// Hashes the pools of one Shoot. Errors are placed within the pool.
pub(crate) struct Hasher<'a> {
    shoot: &'a Shoot,
    runtimes: ByName<PoolRuntime<'a>>,
}

struct PoolRuntime<'a> {
    pool: &'a str,
    runtime: &'a str,
}
named_by!(PoolRuntime<'_>, pool);

impl<'a> Hasher<'a> {
    pub(crate) fn new(shoot: &'a Shoot) -> Self {
        let workers = shoot.spec.provider.workers.iter();
        let runtimes =
            workers.filter_map(|worker| Some(PoolRuntime { pool: &worker.name, runtime: &worker.cri.as_ref()?.name }));
        Self { shoot, runtimes: runtimes.collect::<Vec<_>>().into() }
    }

    /// Finds the one fault that lies in the Shoot, so that it is not blamed on the pool.
    fn check_shoot(&self, scheme: HashScheme, pool: &Pool) -> Result<()> {
        if scheme == HashScheme::Legacy || (scheme == HashScheme::V1 && pool.kubernetes_version.is_none()) {
            self.version(scheme, pool).at("spec.kubernetes.version")?;
        }
        Ok(())
    }

    pub(crate) fn hash(&self, scheme: HashScheme, pool: &Pool, provider_data: Inputs) -> Result<String> {
        if !scheme.is_by_key() {
            return Ok(self.inputs_by_field(scheme, pool, provider_data)?.digest(5));
        }
        let mut inputs = written_key(pool)?;
        if scheme == HashScheme::InPlace {
            inputs.add(Part::InPlaceHash, in_place_hash(pool, self.shoot)?);
        }
        inputs.append(provider_data);
        Ok(inputs.digest(5))
    }

    /// What decides [`Self::hash`], with each inner hash replaced by its own items. `key` has those of a Shoot's pool.
    pub(crate) fn inputs(
        &self,
        scheme: HashScheme,
        pool: &Pool,
        key: Option<Inputs>,
        provider_data: Inputs,
    ) -> Result<Inputs> {
        if !scheme.is_by_key() {
            return self.inputs_by_field(scheme, pool, provider_data);
        }
        let mut inputs = key.map_or_else(|| written_key(pool), Ok)?;
        if scheme == HashScheme::InPlace {
            inputs.append(in_place_inputs(pool, self.shoot)?);
        }
        inputs.append(provider_data);
        Ok(inputs)
    }

    /// As [`Self::inputs`], with what the provider adds in one zone. Under the older schemes that was less.
    pub(crate) fn inputs_in(
        &self,
        cloud: &Cloud,
        zone: Option<&str>,
        scheme: HashScheme,
        pool: &Pool,
        key: Option<Inputs>,
    ) -> Result<Inputs> {
        let data = cloud.provider.hash_data(pool, &cloud.facts(pool, zone))?;
        match cloud.provider {
            _ if scheme.is_by_key() => self.inputs(scheme, pool, key, data),
            Provider::Gcp => self.inputs(scheme, pool, key, Inputs::default()),
            Provider::OpenStack => Ok(self.inputs(scheme, pool, key, data)?.without(Part::RawConfig)),
            _ => self.inputs(scheme, pool, key, data.without(Part::ConfigExtract)),
        }
    }

    fn inputs_by_field(&self, scheme: HashScheme, pool: &Pool, provider_data: Inputs) -> Result<Inputs> {
        let version = self.version(scheme, pool).at("kubernetesVersion")?;
        let mut inputs = Inputs::default();
        inputs.add_minor(&version);
        inputs.add(Part::MachineType, &pool.machine_type);
        inputs.add_image(pool);
        inputs.add_volume(pool);
        inputs.add_each(Part::RawConfig, &pool.provider_config);
        inputs.append(provider_data);
        inputs.add_each(Part::Runtime, self.runtimes.named(&pool.name).iter().map(|entry| entry.runtime));
        if scheme == HashScheme::V1 {
            inputs.add_rotations(pool, self.shoot);
            inputs.add_node_local_dns(&version, self.shoot);
        }
        Ok(inputs)
    }

    fn version(&self, scheme: HashScheme, pool: &Pool) -> Result<Version> {
        let of_shoot = &self.shoot.spec.kubernetes.version;
        match scheme {
            HashScheme::Legacy => Version::parse_loosely(of_shoot),
            _ => pool.kubernetes_version.as_ref().unwrap_or(of_shoot).parse(),
        }
    }
}

fn written_key(pool: &Pool) -> Result<Inputs> {
    let key = pool.node_agent_secret_name.as_ref().ok_or_else(|| Error::required("nodeAgentSecretName"))?;
    Ok(Inputs::of(Part::Key, key))
}

/// The hash of all that can be changed on a running machine.
pub(crate) fn in_place_hash(pool: &Pool, shoot: &Shoot) -> Result<String> {
    Ok(in_place_inputs(pool, shoot)?.digest(16))
}

fn in_place_inputs(pool: &Pool, shoot: &Shoot) -> Result<Inputs> {
    let version = pool.kubernetes_version.as_ref().ok_or_else(|| Error::required("kubernetesVersion"))?;
    let mut inputs = Inputs::default();
    inputs.add_minor(&version.parse().at("kubernetesVersion")?);
    inputs.add(Part::ImageVersion, &pool.machine_image.version);
    inputs.add_rotations(pool, shoot);
    inputs.add_kubelet(pool.kubelet_config.as_ref()).at("kubeletConfig")?;
    Ok(inputs)
}
