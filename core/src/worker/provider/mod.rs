//! What differs between the clouds: names, labels, and the data that each adds to a pool's hash.

mod aws;
mod azure;
mod cloud;
mod config;
mod gcp;
mod openstack;

use std::collections::BTreeSet;

use config::UnknownConfig;

pub(crate) use cloud::{Cloud, CloudFacts, Identity, Infrastructure, ProviderStatus};

use super::disk_size::leading_number;
use super::distribute::{Slot, not_negative};
use super::hash::{Inputs, Part};
use super::objects::{Pool, Volume};
use crate::kube::IntOrPercent;
use crate::kube::error::At;
use crate::kube::json::same;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Provider {
    Aws,
    Azure,
    Gcp,
    OpenStack,
    /// Any other type. It is taken to name its deployments as Gardener's `local` provider does.
    Generic,
}

/// One deployment of a pool, and its part of the pool's numbers.
#[derive(Clone, Debug)]
pub(crate) struct Placement<'a> {
    /// `None` where the cloud places the machines itself.
    pub(crate) zone: Option<&'a str>,
    /// Ends the deployment's name: `-z1`.
    pub(crate) suffix: String,
    pub(crate) slot: Slot,
    pub(crate) minimum: i32,
    pub(crate) maximum: i32,
    pub(crate) max_surge: IntOrPercent,
    pub(crate) max_unavailable: IntOrPercent,
}

impl Provider {
    pub(crate) fn of(provider_type: &str) -> Self {
        match provider_type {
            "aws" => Self::Aws,
            "azure" => Self::Azure,
            "gcp" => Self::Gcp,
            "openstack" => Self::OpenStack,
            _ => Self::Generic,
        }
    }

    /// The pool's deployments, in order. `is_zoned` is false on Azure without zones.
    pub(crate) fn placements<'a>(self, pool: &'a Pool, region: &'a str, is_zoned: bool) -> Result<Vec<Placement<'a>>> {
        let zones: Vec<_> = match self {
            _ if !is_zoned => vec![None],
            Self::Generic if pool.zones.is_empty() => vec![Some(region)],
            _ => pool.zones.iter().map(|zone| Some(zone.as_str())).collect(),
        };
        Slot::all(zones.len()).at("zones")?.zip(zones).map(|(slot, zone)| self.placement(pool, slot, zone)).collect()
    }

    fn placement<'a>(self, pool: &Pool, slot: Slot, zone: Option<&'a str>) -> Result<Placement<'a>> {
        let (minimum, maximum) = (not_negative(pool.minimum).at("minimum")?, not_negative(pool.maximum).at("maximum")?);
        let is_spread = self != Self::Generic && zone.is_some();
        let part_of =
            |value: &IntOrPercent, total| if is_spread { slot.part_of(value, total) } else { Ok(value.clone()) };
        Ok(Placement {
            zone,
            suffix: match zone {
                None => String::new(),
                Some(zone) if self == Self::Azure => format!("-z{zone}"),
                Some(_) => format!("-z{}", slot.number()),
            },
            slot,
            minimum: slot.share_of(minimum),
            maximum: slot.share_of(maximum),
            max_surge: part_of(&pool.max_surge, maximum).at("maxSurge")?,
            max_unavailable: part_of(&pool.max_unavailable, minimum).at("maxUnavailable")?,
        })
    }

    /// `stem` is the shoot's id and the pool's name.
    pub(crate) fn class_name(self, stem: &str, suffix: &str, hash: &str) -> String {
        if self == Self::Azure { format!("{stem}-{hash}{suffix}") } else { format!("{stem}{suffix}-{hash}") }
    }

    /// The labels by which the storage drivers know a node's zone before it has joined.
    pub(crate) fn zone_labels(self) -> &'static [&'static str] {
        match self {
            Self::Aws => &["topology.ebs.csi.aws.com/zone", "topology.kubernetes.io/zone"],
            Self::Azure => &["topology.disk.csi.azure.com/zone"],
            Self::Gcp => &["topology.gke.io/zone"],
            Self::OpenStack => &["topology.cinder.csi.openstack.org/zone", "topology.manila.csi.openstack.org/zone"],
            Self::Generic => &[],
        }
    }

    /// The zone as labels spell it.
    pub(crate) fn zone_label(self, region: &str, zone: &str) -> String {
        if self == Self::Azure { format!("{region}-{zone}") } else { zone.into() }
    }

    /// What the provider adds to the hash. That of a generic type is not known here.
    pub(crate) fn hash_data(self, pool: &Pool, facts: &CloudFacts<'_>) -> Result<Inputs> {
        let mut data = Inputs::default();
        if self == Self::Aws {
            data.add_each(Part::VolumeEncrypted, pool.volume.as_ref().and_then(|volume| volume.encrypted));
        }
        match self {
            _ if pool.update_strategy.is_in_place() => {}
            Self::Aws => aws::add_data(&mut data, pool)?,
            Self::Azure => azure::add_data(&mut data, pool, facts)?,
            Self::Gcp => gcp::add_data(&mut data, pool)?,
            Self::OpenStack => openstack::add_data(&mut data, pool, facts)?,
            Self::Generic => {}
        }
        Ok(data)
    }

    /// What of the pool's `providerConfig` is not hashed here only because reckon does not know it.
    pub(crate) fn unknown_config(self, pool: &Pool) -> UnknownConfig<'_> {
        match self {
            _ if pool.update_strategy.is_in_place() => UnknownConfig::new(),
            Self::Aws => config::unknown_keys::<aws::Config>(pool),
            Self::Azure => config::unknown_keys::<azure::Config>(pool),
            Self::Gcp => config::unknown_keys::<gcp::Config>(pool),
            Self::OpenStack => config::keys_beyond(openstack::KNOWN, pool),
            Self::Generic => UnknownConfig::new(),
        }
    }

    /// The paths of those that differ between two states of a pool.
    pub(crate) fn unknown_changes(self, old: &Pool, new: &Pool) -> BTreeSet<String> {
        let (before, after) = (self.unknown_config(old), self.unknown_config(new));
        let has_changed = |key: &&String| !same(before.get(*key).copied(), after.get(*key).copied());
        let mut changed = BTreeSet::new();
        changed.extend(before.keys().chain(after.keys()).filter(has_changed).cloned());
        changed
    }

    /// Refuses a pool that the provider could make no machine class from.
    pub(crate) fn check(self, pool: &Pool) -> Result<()> {
        let check_size = |volume: &Volume| match leading_number(&volume.size).at("size")? {
            size if self == Self::Aws && i32::try_from(size).is_err() => Err(Error::invalid("is too large").at("size")),
            _ => Ok(()),
        };
        match (self, &pool.volume) {
            (Self::Generic, _) => return Ok(()),
            (Self::Aws | Self::Azure, None) => return Err(Error::required("volume")),
            (_, volume) => volume.iter().try_for_each(check_size).at("volume")?,
        }
        if self == Self::OpenStack {
            return config::read::<openstack::Config>(pool).map(drop);
        }
        for (index, volume) in pool.data_volumes.iter().enumerate() {
            check_size(volume).at(format_args!("dataVolumes[{index}]"))?;
        }
        config::own_version(pool)?;
        if self == Self::Aws { aws::check(pool) } else { Ok(()) }
    }
}

fn data_volumes_by_name(pool: &Pool) -> Vec<&Volume> {
    let mut volumes: Vec<_> = pool.data_volumes.iter().collect();
    volumes.sort_by_key(|volume| &volume.name);
    volumes
}
