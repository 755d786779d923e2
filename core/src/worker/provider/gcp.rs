//! What the gcp provider reads from a pool.

use serde::Deserialize;

use super::config::{self, HashedConfig, Items};
use crate::Result;
use crate::kube::json::FieldMask::{self, Whole, Within};
use crate::worker::hash::{Inputs, Part};
use crate::worker::objects::Pool;

pub(super) fn add_data(data: &mut Inputs, pool: &Pool) -> Result<()> {
    for volume in super::data_volumes_by_name(pool) {
        data.add_each(Part::DataVolumes, [&volume.name, &volume.size].into_iter().chain(&volume.r#type));
    }
    config::add_config_part::<Config>(data, pool)
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Config {
    gpu: Option<Gpu>,
    volume: Option<LocalDisk>,
    boot_volume: Option<Disk>,
    data_volumes: Vec<Disk>,
    min_cpu_platform: Option<String>,
    service_account: Option<ServiceAccount>,
}

impl HashedConfig for Config {
    const BY_FIELD_FROM: (u64, u64) = (1, 35);

    const KNOWN: &'static [FieldMask] = &[
        Whole("minCpuPlatform"),
        Within("gpu", &[Whole("acceleratorType count")]),
        Within("volume", &[Whole("interface"), Within("encryption", &[Whole("kmsKeyName kmsKeyServiceAccount")])]),
        Within("bootVolume", &[Whole("provisionedIops provisionedThroughput storagePool")]),
        Within("dataVolumes", &[Whole("name provisionedIops provisionedThroughput sourceImage")]),
        Within("serviceAccount", &[Whole("email scopes")]),
    ];

    fn add_fields(&self, items: &mut Items<'_>) {
        if let Some(gpu) = &self.gpu {
            items.always(&gpu.accelerator_type).always(gpu.count);
        }
        if let Some(volume) = &self.volume {
            items.always(&volume.interface);
            items.each(volume.encryption.iter().flat_map(|key| [&key.kms_key_name, &key.kms_key_service_account]));
        }
        if let Some(disk) = &self.boot_volume {
            items.each(disk.provisioned_iops).each(disk.provisioned_throughput).always(&disk.storage_pool);
        }
        for disk in &self.data_volumes {
            items.always(&disk.name).each(disk.provisioned_iops).each(disk.provisioned_throughput);
            items.each(&disk.source_image);
        }
        items.each(&self.min_cpu_platform);
        if let Some(account) = &self.service_account {
            items.always(&account.email).each(&account.scopes);
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Gpu {
    accelerator_type: String,
    count: i32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LocalDisk {
    interface: String,
    encryption: Option<Encryption>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Encryption {
    kms_key_name: String,
    kms_key_service_account: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Disk {
    name: String,
    provisioned_iops: Option<i64>,
    provisioned_throughput: Option<i64>,
    storage_pool: String,
    source_image: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ServiceAccount {
    email: String,
    scopes: Vec<String>,
}
