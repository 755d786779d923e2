//! What exists in the cloud already, as a Worker reports it.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Provider, aws, openstack};
use crate::Result;
use crate::engine::{Flow, Stop};
use crate::kube::error::At;
use crate::kube::quoted;
use crate::worker::objects::{Blueprint, ByName, ImageEntry, Pool, named_by};

/// A Worker's `spec.infrastructureProviderStatus`. Each provider fills in some of it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Infrastructure {
    pub(crate) zoned: bool,
    pub(crate) identity: Option<Identity>,
    vpc: Network,
    networks: Network,
    iam: Iam,
    security_groups: ForNodes,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Identity {
    pub(crate) id: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Network {
    layout: String,
    subnets: ForNodes,
    security_groups: ForNodes,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Iam {
    instance_profiles: ForNodes,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Asset {
    purpose: String,
    name: String,
    zone: String,
    migrated: bool,
}

/// Of a list of assets, the first in each zone whose purpose is `nodes`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "Vec<Asset>")]
struct ForNodes(BTreeMap<String, Asset>);

impl From<Vec<Asset>> for ForNodes {
    fn from(assets: Vec<Asset>) -> Self {
        let mut by_zone = BTreeMap::new();
        let for_nodes = assets.into_iter().rev().filter(|asset| asset.purpose == "nodes");
        by_zone.extend(for_nodes.map(|mut asset| (std::mem::take(&mut asset.zone), asset)));
        Self(by_zone)
    }
}

/// A Worker's `status.providerStatus`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ProviderStatus {
    pub(crate) machine_images: ByName<ImageEntry>,
    vmo_dependencies: ByName<Dependency>,
    server_group_dependencies: ByName<Dependency>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Dependency {
    pool_name: String,
    name: String,
    id: String,
}
named_by!(Dependency, pool_name);

#[derive(Clone, Debug)]
pub(crate) struct Cloud {
    pub(crate) provider: Provider,
    pub(crate) infrastructure: Infrastructure,
    pub(crate) status: ProviderStatus,
}

/// The cloud resources that reach one deployment's hash, as far as they are known.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CloudFacts<'a> {
    pub(super) identity: Option<&'a str>,
    pub(super) scale_set: Option<&'a str>,
    pub(super) subnet: Option<&'a str>,
    pub(super) server_group: Option<&'a str>,
}

impl Cloud {
    /// What is absent reads as empty. A generic type's fields have a form of their own, and are not read.
    pub(crate) fn of(worker: &Blueprint) -> Result<Self> {
        let provider = Provider::of(&worker.spec.r#type);
        if provider == Provider::Generic {
            return Ok(Self::unknown(provider));
        }
        let infrastructure = worker.spec.infrastructure_provider_status.or_default();
        Ok(Self {
            provider,
            infrastructure: infrastructure.at("spec.infrastructureProviderStatus")?,
            status: worker.status.provider_status.or_default().at("status.providerStatus")?,
        })
    }

    pub(crate) fn unknown(provider: Provider) -> Self {
        Self { provider, infrastructure: Infrastructure::default(), status: ProviderStatus::default() }
    }

    /// Only Azure has clusters without zones.
    pub(crate) fn is_zoned(&self) -> bool {
        self.provider != Provider::Azure || self.infrastructure.zoned
    }

    pub(crate) fn facts(&self, pool: &Pool, zone: Option<&str>) -> CloudFacts<'_> {
        let scale_set = self.status.vmo_dependencies.named(&pool.name).first().filter(|_| !self.is_zoned());
        CloudFacts {
            identity: self.infrastructure.identity.as_ref().map(|identity| identity.id.as_str()),
            scale_set: scale_set.map(|set| set.name.as_str()),
            subnet: self.own_subnet(zone),
            server_group: self.status.server_group_dependencies.named(&pool.name).last().map(|group| group.id.as_str()),
        }
    }

    /// The one fact that differs between a pool's zones, and so gives a zone a hash of its own.
    pub(crate) fn own_subnet(&self, zone: Option<&str>) -> Option<&str> {
        let subnet = self.infrastructure.networks.subnets.0.get(zone.filter(|_| self.has_subnet_per_zone())?)?;
        (!subnet.migrated).then_some(&subnet.name)
    }

    fn has_subnet_per_zone(&self) -> bool {
        self.provider == Provider::Azure && self.infrastructure.networks.layout == "MultipleSubnet"
    }

    /// Fails unless what all pools share is there.
    pub(crate) fn require_basics(&self) -> Flow {
        let Infrastructure { vpc, networks, security_groups, .. } = &self.infrastructure;
        match self.provider {
            Provider::Aws => require(&vpc.security_groups, "vpc.securityGroups", None),
            Provider::Azure | Provider::Gcp => require(&networks.subnets, "networks.subnets", None),
            Provider::OpenStack => {
                require(&networks.subnets, "networks.subnets", None)?;
                require(security_groups, "securityGroups", None)
            }
            Provider::Generic => Ok(()),
        }
    }

    /// Fails unless what this pool needs is there.
    pub(crate) fn require_for(&self, pool: &Pool) -> Flow {
        let Infrastructure { vpc, networks, iam, .. } = &self.infrastructure;
        let in_each_zone = |subnets, field| pool.zones.iter().try_for_each(|zone| require(subnets, field, Some(zone)));
        match self.provider {
            Provider::Aws if aws::has_own_instance_profile(pool)? => in_each_zone(&vpc.subnets, "vpc.subnets"),
            Provider::Aws => {
                require(&iam.instance_profiles, "iam.instanceProfiles", None)?;
                in_each_zone(&vpc.subnets, "vpc.subnets")
            }
            Provider::Azure if !self.is_zoned() => self.require_scale_set(pool),
            Provider::Azure if self.has_subnet_per_zone() => in_each_zone(&networks.subnets, "networks.subnets"),
            Provider::OpenStack if openstack::wants_server_group(pool)? => self.require_server_group(pool),
            _ => Ok(()),
        }
    }

    fn require_scale_set(&self, pool: &Pool) -> Flow {
        let (reason, fault) = match self.status.vmo_dependencies.named(&pool.name) {
            _ if pool.update_strategy.is_in_place() => {
                ("InPlaceNotSupported", "cannot be updated in place in an Azure cluster without zones")
            }
            [_] => return Ok(()),
            [] => ("ScaleSetMissing", "has no scale set in status.providerStatus.vmoDependencies"),
            _ => ("ScaleSetAmbiguous", "has several scale sets in status.providerStatus.vmoDependencies"),
        };
        Err(Stop::fail(reason, format!("pool {} {fault}", quoted(&pool.name))))
    }

    fn require_server_group(&self, pool: &Pool) -> Flow {
        if !self.status.server_group_dependencies.named(&pool.name).is_empty() {
            return Ok(());
        }
        let fault = "has a server group policy, but no group in status.providerStatus.serverGroupDependencies";
        Err(Stop::fail("ServerGroupMissing", format!("pool {} {fault}", quoted(&pool.name))))
    }
}

fn require(ForNodes(assets): &ForNodes, field: &str, zone: Option<&str>) -> Flow {
    if zone.map_or(!assets.is_empty(), |zone| assets.contains_key(zone)) {
        return Ok(());
    }
    let zone = zone.map(|zone| format!(" in zone {}", quoted(zone))).unwrap_or_default();
    let message = format!("spec.infrastructureProviderStatus.{field} has no entry with purpose \"nodes\"{zone}");
    Err(Stop::fail("InfrastructureIncomplete", message))
}
