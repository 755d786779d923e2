//! What the aws provider reads from a pool.

use serde::Deserialize;

use super::config::{self, HashedConfig, Items};
use crate::kube::json::FieldMask::{self, Whole, Within};
use crate::worker::hash::{Inputs, Part};
use crate::worker::objects::Pool;
use crate::{Error, Result};

/// One for each device name that the provider hands out.
const MAX_DATA_VOLUMES: usize = 11;

pub(super) fn add_data(data: &mut Inputs, pool: &Pool) -> Result<()> {
    for volume in &pool.data_volumes {
        data.add(Part::DataVolumes, &volume.size);
        data.add_each(Part::DataVolumes, &volume.r#type);
        data.add_each(Part::DataVolumes, volume.encrypted);
    }
    config::add_config_part::<Config>(data, pool)
}

pub(super) fn check(pool: &Pool) -> Result<()> {
    if pool.data_volumes.len() > MAX_DATA_VOLUMES {
        let cause = format!("must have at most {MAX_DATA_VOLUMES} entries, got {}", pool.data_volumes.len());
        return Err(Error::invalid(cause).at("dataVolumes"));
    }
    match config::read::<Config>(pool)?.iam_instance_profile {
        Some(InstanceProfile { name: None, arn: None }) => {
            Err(Error::invalid("needs a name or an arn").at("providerConfig.iamInstanceProfile"))
        }
        _ => Ok(()),
    }
}

pub(super) fn has_own_instance_profile(pool: &Pool) -> Result<bool> {
    Ok(config::read::<Config>(pool)?.iam_instance_profile.is_some())
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Config {
    volume: Disk,
    data_volumes: Vec<Disk>,
    iam_instance_profile: Option<InstanceProfile>,
    instance_metadata_options: MetadataOptions,
    cpu_options: CpuOptions,
    capacity_reservation: Reservation,
    instance_market_options: Option<Market>,
    network_interfaces: Vec<Interface>,
    placement: Placement,
}

impl HashedConfig for Config {
    const BY_FIELD_FROM: (u64, u64) = (1, 34);

    const KNOWN: &'static [FieldMask] = &[
        Within("volume dataVolumes", &[Whole("name iops throughput snapshotID")]),
        Within("iamInstanceProfile", &[Whole("name arn")]),
        Within("instanceMetadataOptions", &[Whole("httpTokens httpPutResponseHopLimit")]),
        Within("cpuOptions", &[Whole("coreCount threadsPerCore")]),
        Within(
            "capacityReservation",
            &[Whole("capacityReservationPreference capacityReservationId capacityReservationResourceGroupArn")],
        ),
        Within("instanceMarketOptions", &[Whole("marketType")]),
        Within("networkInterfaces", &[Whole("type deviceIndex networkCardIndex networkCardIndexRange subnetID")]),
        Within("placement", &[Whole("groupId tenancy hostId partitionNumber affinity")]),
    ];

    fn add_fields(&self, items: &mut Items<'_>) {
        items.each(self.volume.iops).each(self.volume.throughput);
        for disk in &self.data_volumes {
            items.always(&disk.name).each(disk.iops).each(disk.throughput).each(&disk.snapshot);
        }
        if let Some(profile) = &self.iam_instance_profile {
            items.each(&profile.name).each(&profile.arn);
        }
        let Self { instance_metadata_options: metadata, cpu_options: cpu, capacity_reservation: reserved, .. } = self;
        items.each(&metadata.http_tokens).each(metadata.http_put_response_hop_limit);
        items.each(cpu.core_count).each(cpu.threads_per_core);
        items.each(&reserved.preference).each(&reserved.id).each(&reserved.resource_group);
        items.each(self.instance_market_options.as_ref().map(|market| &market.market_type));
        for interface in &self.network_interfaces {
            items.always(if interface.r#type.is_empty() { "interface" } else { &interface.r#type });
            items.always(interface.device_index).each(interface.network_card_index);
            items.each(interface.network_card_index_range.iter().flat_map(|range| [range.from, range.to]));
            items.each(&interface.subnet);
        }
        let Placement { group_id, tenancy, host_id, partition_number, affinity } = &self.placement;
        items.each(group_id).each(tenancy).each(host_id).each(partition_number).each(affinity);
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Disk {
    name: String,
    iops: Option<i64>,
    throughput: Option<i64>,
    #[serde(rename = "snapshotID")]
    snapshot: Option<String>,
}

#[derive(Deserialize)]
struct InstanceProfile {
    name: Option<String>,
    arn: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct MetadataOptions {
    http_tokens: Option<String>,
    http_put_response_hop_limit: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct CpuOptions {
    core_count: Option<i64>,
    threads_per_core: Option<i64>,
}

#[derive(Default, Deserialize)]
struct Reservation {
    #[serde(rename = "capacityReservationPreference")]
    preference: Option<String>,
    #[serde(rename = "capacityReservationId")]
    id: Option<String>,
    #[serde(rename = "capacityReservationResourceGroupArn")]
    resource_group: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Market {
    market_type: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Interface {
    r#type: String,
    device_index: i64,
    network_card_index: Option<i64>,
    network_card_index_range: Option<Range>,
    #[serde(rename = "subnetID")]
    subnet: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Range {
    from: i64,
    to: i64,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Placement {
    group_id: Option<String>,
    tenancy: Option<String>,
    host_id: Option<String>,
    partition_number: Option<i64>,
    affinity: Option<String>,
}
