//! `worker.machineDeployments`: from a Worker and its Cluster to the deployments that it wants.

use std::cell::OnceCell;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::distribute::not_negative;
use super::hash::{Hasher, Inputs, Part, ShootPools};
use super::image::ImageFinder;
use super::objects::{AutoscalerOptions, Blueprint, Cluster, ManagerOptions, Pool, Profile, Shoot};
use super::provider::{Cloud, Placement, Provider};
use super::{HashScheme, MachineConfiguration, Settings, UpdateBudget, UpdateStrategy, WantedDeployment};
use crate::engine::{Flow, Stop};
use crate::kube::error::At;
use crate::kube::{Duration, Json, Labels, listed, quoted};
use crate::plan::Failure;
use crate::{Error, Result};

/// A Worker and what it refers to.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct MachineDeploymentsRequest {
    /// The Worker.
    pub worker: Json,
    /// The Cluster that holds its Shoot and CloudProfile.
    pub cluster: Json,
    /// Only `scheme`, `additionalData` and `additionalDataInPlace` play a part.
    #[serde(default)]
    pub settings: Settings,
}

impl MachineDeploymentsRequest {
    /// A request with the default settings.
    pub fn new(worker: Json, cluster: Json) -> Self {
        Self { worker, cluster, settings: Settings::default() }
    }
}

/// Either both lists, or the failure.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct MachineDeployments {
    /// One for each pool and zone, in order.
    pub machine_deployments: Option<Vec<WantedDeployment>>,
    /// One for each pool; none for a provider other than aws, azure, gcp and openstack.
    pub machine_images: Option<Vec<PoolImage>>,
    /// What the profile or the cloud lacks.
    pub failure: Option<Failure>,
    /// The pools whose hash may not be the provider's own, for people.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// The image that a pool's machines boot from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PoolImage {
    /// The pool.
    pub pool_name: String,
    /// The cloud's name for the image, such as an AMI.
    pub image: String,
}

/// Works out the machine deployments of a Worker, as its provider's controller does.
pub fn machine_deployments(request: &MachineDeploymentsRequest) -> Result<MachineDeployments> {
    let (worker, cluster) = (request.worker.decode().at("worker")?, request.cluster.decode().at("cluster")?);
    let locate = Locate { worker: &|error| error.at("worker"), cluster: &|error| error.at("cluster") };
    match Generator::new(&worker, &cluster, &request.settings, locate)?.all() {
        Ok((deployments, images)) => Ok(MachineDeployments {
            machine_deployments: Some(deployments),
            machine_images: Some(images),
            failure: None,
            warnings: unvouched_hashes(&worker).collect(),
        }),
        Err(Stop::Error(error)) => Err(error),
        Err(stop) => Ok(MachineDeployments { failure: stop.into_failure(), ..MachineDeployments::default() }),
    }
}

/// A warning for each pool with a setting that a later provider may hash.
pub(super) fn unvouched_hashes(worker: &Blueprint) -> impl Iterator<Item = String> {
    let provider = Provider::of(&worker.spec.r#type);
    worker.spec.pools.iter().filter_map(move |pool| {
        let unknown = unknown_keys(provider, pool)?;
        Some(format!("reckon cannot be sure of the hash of pool {}: it {unknown}", quoted(&pool.name)))
    })
}

/// Follows "reckon".
pub(super) fn unknown_keys(provider: Provider, pool: &Pool) -> Option<String> {
    let keys = listed(provider.unknown_config(pool).keys().map(|key| quoted(key)));
    (!keys.is_empty()).then(|| format!("does not know {keys} in its providerConfig, which the provider may hash"))
}

/// Places an error in the one or the other object.
#[derive(Clone, Copy)]
pub(super) struct Locate<'a> {
    pub(super) worker: &'a dyn Fn(Error) -> Error,
    pub(super) cluster: &'a dyn Fn(Error) -> Error,
}

pub(super) struct Generator<'a> {
    worker: &'a Blueprint,
    shoot: &'a Shoot,
    /// `None` for a generic type, which looks nothing up.
    profile: Option<Profile>,
    cloud: Cloud,
    hasher: Hasher<'a>,
    shoot_pools: OnceCell<ShootPools<'a>>,
    settings: &'a Settings,
    locate: Locate<'a>,
}

impl<'a> Generator<'a> {
    pub(super) fn new(
        worker: &'a Blueprint,
        cluster: &'a Cluster,
        settings: &'a Settings,
        locate: Locate<'a>,
    ) -> Result<Self> {
        HashScheme::require_rolling(settings.scheme).at("settings.scheme")?;
        worker.require_whole().map_err(locate.worker)?;
        let shoot = cluster.spec.shoot.as_ref().ok_or_else(|| (locate.cluster)(Error::required("spec.shoot")))?;
        let cloud = Cloud::of(worker).map_err(locate.worker)?;
        let profile = match cloud.provider {
            Provider::Generic => None,
            _ if worker.spec.infrastructure_provider_status.is_absent() => {
                return Err((locate.worker)(Error::required("spec.infrastructureProviderStatus")));
            }
            _ => {
                let profile =
                    cluster.spec.cloud_profile.get().and_then(|found| found.ok_or_else(|| Error::required("")));
                let checked =
                    |it: Profile| it.spec.provider_config.read().map(drop).at("spec.providerConfig").map(|()| it);
                Some(profile.and_then(checked).at("spec.cloudProfile").map_err(locate.cluster)?)
            }
        };
        Ok(Self {
            worker,
            shoot,
            profile,
            cloud,
            hasher: Hasher::new(shoot),
            shoot_pools: OnceCell::new(),
            settings,
            locate,
        })
    }

    /// The first pool that fails decides.
    pub(super) fn all(&self) -> Flow<(Vec<WantedDeployment>, Vec<PoolImage>)> {
        self.cloud.require_basics()?;
        let (finder, mut deployments, mut images) = (self.finder(), Vec::new(), Vec::new());
        for (index, pool) in self.worker.spec.pools.iter().enumerate() {
            deployments.extend(self.deployments(index, pool)?);
            images.extend(self.image(finder.as_ref(), pool)?);
        }
        Ok((deployments, images))
    }

    /// Every reason for which [`Self::all`] could stop, so that they can be mended in one go.
    pub(super) fn obstacles(&self) -> Vec<Stop> {
        let finder = self.finder();
        let of_pool = |(index, pool)| [self.deployments(index, pool).err(), self.image(finder.as_ref(), pool).err()];
        let of_pools = self.worker.spec.pools.iter().enumerate().flat_map(of_pool);
        [self.cloud.require_basics().err()].into_iter().chain(of_pools).flatten().collect()
    }

    fn finder(&self) -> Option<ImageFinder<'_>> {
        self.profile.as_ref().map(|profile| ImageFinder::new(&profile.spec, &self.cloud, &self.worker.spec.region))
    }

    fn image(&self, finder: Option<&ImageFinder<'_>>, pool: &Pool) -> Flow<Option<PoolImage>> {
        let image = finder.map(|finder| finder.find(pool)).transpose();
        let image =
            image.map_err(|stop| stop.map_error(|error| (self.locate.cluster)(error.at("spec.cloudProfile"))))?;
        Ok(image.map(|image| PoolImage { pool_name: pool.name.clone(), image }))
    }

    fn deployments(&self, index: usize, pool: &Pool) -> Flow<Vec<WantedDeployment>> {
        let in_pool = |error: Error| (self.locate.worker)(error.at(format_args!("spec.pools[{index}]")));
        let keyed = self.with_key(pool)?;
        let deployments = self.spread(keyed.as_ref().unwrap_or(pool), self.settings.scheme).map_err(in_pool)?;
        self.cloud.require_for(pool).map_err(|stop| stop.map_error(in_pool))?;
        Ok(deployments)
    }

    /// A Gardener that takes up `v2` gives each pool its key.
    fn with_key(&self, pool: &Pool) -> Result<Option<Pool>> {
        let lacks_key = self.settings.scheme == Some(HashScheme::V2) && pool.node_agent_secret_name.is_none();
        let own =
            lacks_key.then(|| self.shoot_pools.get_or_init(|| ShootPools::of(self.shoot)).pool(&pool.name)).flatten();
        let own = own.transpose().at("spec.shoot").map_err(self.locate.cluster)?;
        Ok(own.map(|own| Pool { node_agent_secret_name: own.node_agent_secret_name, ..pool.clone() }))
    }

    /// What decides the pool's hash, but for a zone's own subnet. `key` is what its key is made of.
    pub(super) fn inputs(&self, pool: &Pool, scheme: Option<HashScheme>, key: Option<Inputs>) -> Result<Inputs> {
        self.hasher.inputs_in(&self.cloud, None, scheme_of(pool, scheme), pool, key)
    }

    /// `scheme` is that of rolling pools.
    pub(super) fn spread(&self, pool: &Pool, scheme: Option<HashScheme>) -> Result<Vec<WantedDeployment>> {
        let (provider, region) = (self.cloud.provider, &self.worker.spec.region);
        provider.check(pool)?;
        let (shared, preserved) = shared_by_zones(pool)?;
        let pool_hash = self.hash(pool, scheme, None)?;
        let stem = format!("{}-{}", self.shoot.status.technical_id, pool.name);
        let deployment = |placement: Placement<'_>| {
            let own_hash =
                self.cloud.own_subnet(placement.zone).map(|_| self.hash(pool, scheme, placement.zone)).transpose()?;
            let class_name = provider.class_name(&stem, &placement.suffix, own_hash.as_ref().unwrap_or(&pool_hash));
            let mut deployment = WantedDeployment {
                name: format!("{stem}{}", placement.suffix),
                zone: placement.zone.map(Into::into),
                secret_name: class_name.clone(),
                class_name,
                minimum: placement.minimum,
                maximum: placement.maximum,
                auto_preserve_failed_machine_max: if provider == Provider::Azure {
                    0
                } else {
                    placement.slot.share_of(preserved)
                },
                strategy: strategy(pool, &placement),
                ..shared.clone()
            };
            if let Some(zone) = placement.zone {
                let label = |key: &&str| (key.to_string(), provider.zone_label(region, zone));
                deployment.labels.extend(provider.zone_labels().iter().map(label));
            }
            Ok(deployment)
        };
        provider.placements(pool, region, self.cloud.is_zoned())?.into_iter().map(deployment).collect()
    }

    fn hash(&self, pool: &Pool, scheme: Option<HashScheme>, zone: Option<&str>) -> Result<String> {
        let scheme = scheme_of(pool, scheme);
        if !scheme.is_by_key() && self.cloud.provider != Provider::Generic {
            return Ok(self.hasher.inputs_in(&self.cloud, zone, scheme, pool, None)?.digest(5));
        }
        let mut data = self.cloud.provider.hash_data(pool, &self.cloud.facts(pool, zone))?;
        if self.cloud.provider == Provider::Generic {
            let Settings { additional_data: rolling, additional_data_in_place: in_place, .. } = self.settings;
            data.add_each(Part::Additional, if pool.update_strategy.is_in_place() { in_place } else { rolling });
        }
        self.hasher.hash(scheme, pool, data)
    }
}

fn scheme_of(pool: &Pool, rolling: Option<HashScheme>) -> HashScheme {
    rolling.filter(|_| !pool.update_strategy.is_in_place()).unwrap_or(HashScheme::default_for(pool))
}

/// What all of a pool's deployments have in common, and the number of failed machines that they keep between them.
fn shared_by_zones(pool: &Pool) -> Result<(WantedDeployment, i32)> {
    let manager = pool.machine_controller_manager.or_default().at("machineControllerManager")?;
    let preserved = not_negative(manager.auto_preserve_failed_machine_max);
    let shared = WantedDeployment {
        pool_name: pool.name.clone(),
        priority: pool.priority,
        labels: pool.labels.or_default().at("labels")?,
        annotations: pool.annotations.or_default().at("annotations")?,
        taints: pool.taints.or_default().at("taints")?,
        machine_configuration: machine_configuration(&manager),
        cluster_autoscaler_annotations: autoscaler_annotations(
            pool.cluster_autoscaler.or_default().at("clusterAutoscaler")?,
        ),
        ..WantedDeployment::default()
    };
    Ok((shared, preserved.at("machineControllerManager.autoPreserveFailedMachineMax")?))
}

fn strategy(pool: &Pool, placement: &Placement<'_>) -> UpdateStrategy {
    let budget = UpdateBudget {
        max_surge: Some(placement.max_surge.clone()),
        max_unavailable: Some(placement.max_unavailable.clone()),
        orchestration_type: None,
    };
    if !pool.update_strategy.is_in_place() {
        return UpdateStrategy { r#type: "RollingUpdate".into(), rolling_update: Some(budget), in_place_update: None };
    }
    let orchestration_type = Some(if pool.update_strategy.is_manual() { "Manual" } else { "Auto" }.into());
    let budget = UpdateBudget { orchestration_type, ..budget };
    UpdateStrategy { r#type: "InPlaceUpdate".into(), rolling_update: None, in_place_update: Some(budget) }
}

fn machine_configuration(options: &ManagerOptions) -> MachineConfiguration {
    MachineConfiguration {
        drain_timeout: options.machine_drain_timeout,
        health_timeout: options.machine_health_timeout,
        creation_timeout: options.machine_creation_timeout,
        in_place_update_timeout: options.in_place_update_timeout,
        machine_preserve_timeout: options.machine_preserve_timeout,
        disable_health_timeout: options.disable_health_timeout,
        max_evict_retries: options.max_evict_retries,
        node_conditions: (!options.node_conditions.is_empty()).then(|| options.node_conditions.join(",")),
    }
}

/// An option that is not set is still listed, so that an old annotation is removed.
fn autoscaler_annotations(options: AutoscalerOptions) -> Labels {
    let printed = |duration: Option<Duration>| duration.as_ref().map(Duration::to_string).unwrap_or_default();
    let values = [
        ("max-node-provision-time", printed(options.max_node_provision_time)),
        ("scale-down-gpu-utilization-threshold", options.scale_down_gpu_utilization_threshold),
        ("scale-down-unneeded-time", printed(options.scale_down_unneeded_time)),
        ("scale-down-unready-time", printed(options.scale_down_unready_time)),
        ("scale-down-utilization-threshold", options.scale_down_utilization_threshold),
    ];
    values.map(|(option, value)| (["autoscaler.gardener.cloud/", option].concat(), value)).into()
}
