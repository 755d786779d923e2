//! What the azure provider reads from a pool.

use serde::Deserialize;

use super::CloudFacts;
use super::config::{self, HashedConfig, Items};
use crate::Result;
use crate::kube::json::FieldMask::{self, Whole, Within};
use crate::worker::hash::{Inputs, Part};
use crate::worker::objects::{ImageEntry, Pool};

pub(super) fn add_data(data: &mut Inputs, pool: &Pool, facts: &CloudFacts<'_>) -> Result<()> {
    for volume in super::data_volumes_by_name(pool) {
        data.add_each(Part::DataVolumes, [&volume.size].into_iter().chain(&volume.r#type));
    }
    data.add_each(Part::Infrastructure, facts.identity);
    data.add_each(Part::ProviderStatus, facts.scale_set);
    data.add_each(Part::Infrastructure, facts.subnet);
    config::add_config_part::<Config>(data, pool)
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Config {
    volume: RootDisk,
    data_volumes: Vec<Disk>,
    diagnostics_profile: Option<Diagnostics>,
    capacity_reservation: Reservation,
}

impl HashedConfig for Config {
    const BY_FIELD_FROM: (u64, u64) = (1, 35);

    const KNOWN: &'static [FieldMask] = &[
        Within("volume", &[Whole("caching")]),
        Within(
            "dataVolumes",
            &[Whole("name"), Within("imageRef", &[Whole("urn id communityGalleryImageID sharedGalleryImageID")])],
        ),
        Within("diagnosticsProfile", &[Whole("enabled storageURI")]),
        Within("capacityReservation", &[Whole("capacityReservationGroupID")]),
    ];

    fn add_fields(&self, items: &mut Items<'_>) {
        items.each(&self.volume.caching);
        for Disk { name, image_ref: image } in &self.data_volumes {
            items.always(name).each(&image.urn).each(&image.id);
            items.each(&image.community_gallery_image).each(&image.shared_gallery_image);
        }
        if let Some(diagnostics) = &self.diagnostics_profile {
            items.always(diagnostics.enabled).each(&diagnostics.storage);
        }
        items.each(&self.capacity_reservation.group);
    }
}

#[derive(Default, Deserialize)]
struct RootDisk {
    caching: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Disk {
    name: String,
    image_ref: ImageEntry,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Diagnostics {
    enabled: bool,
    #[serde(rename = "storageURI")]
    storage: Option<String>,
}

#[derive(Default, Deserialize)]
struct Reservation {
    #[serde(rename = "capacityReservationGroupID")]
    group: Option<String>,
}
