//! The items that several hashes share. Every byte here is fixed: another one would replace running nodes.

use std::fmt::Display;

use super::{Inputs, Part};
use crate::Result;
use crate::kube::error::At;
use crate::kube::{PreciseTime, Time, Version};
use crate::worker::objects::{Kubelet, Pool, Reserved, Shoot};

impl Inputs {
    pub(super) fn add_minor(&mut self, version: &Version) {
        self.add(Part::Minor, format_args!("{}.{}", version.major, version.minor));
    }

    pub(super) fn add_image(&mut self, pool: &Pool) {
        self.add(Part::Image, format_args!("{}{}", pool.machine_image.name, pool.machine_image.version));
    }

    pub(super) fn add_volume(&mut self, pool: &Pool) {
        if let Some(volume) = &pool.volume {
            self.add(Part::VolumeSize, &volume.size);
            self.add_each(Part::VolumeType, &volume.r#type);
        }
    }

    pub(super) fn add_rotations(&mut self, pool: &Pool, shoot: &Shoot) {
        if let Some(credentials) = &shoot.status.credentials {
            let all = &credentials.rotation;
            self.add_each(Part::AuthorityRotation, all.certificate_authorities.as_seen_by(&pool.name).map(go_text));
            self.add_each(Part::AccountKeyRotation, all.service_account_key.as_seen_by(&pool.name).map(go_text));
        }
    }

    pub(super) fn add_node_local_dns(&mut self, version: &Version, shoot: &Shoot) {
        if shoot.has_node_local_dns() && dns_needs_new_nodes(version, shoot) {
            self.add(Part::NodeLocalDns, "node-local-dns");
        }
    }

    pub(super) fn add_kubelet(&mut self, kubelet: Option<&Kubelet>) -> Result<()> {
        let Some(kubelet) = kubelet else {
            return Ok(());
        };
        if let Some(reserved) = &kubelet.kube_reserved {
            self.add(Part::KubeReserved, reservations(reserved).at("kubeReserved")?);
        }
        if let Some(at) = &kubelet.eviction_hard {
            let thresholds = [&at.image_space, &at.image_inodes, &at.memory, &at.node_space, &at.node_inodes];
            self.add(Part::EvictionHard, thresholds.map(String::as_str).join("-"));
        }
        self.add_each(Part::CpuManagerPolicy, &kubelet.cpu_manager_policy);
        Ok(())
    }
}

/// From 1.34 on, node-local DNS can be switched on running nodes, unless kube-proxy uses IPVS.
pub(crate) fn dns_needs_new_nodes(version: &Version, shoot: &Shoot) -> bool {
    version.release() < (1, 34) || shoot.uses_ipvs()
}

fn reservations(reserved: &Reserved) -> Result<String> {
    let named = reserved.named();
    let printed = named.into_iter().map(|(field, quantity)| {
        Ok(quantity.get().at(field)?.map_or_else(|| "<nil>".into(), |quantity| quantity.to_string()))
    });
    Ok(printed.collect::<Result<Vec<_>>>()?.join("-"))
}

/// As Go's `Time.String` prints it on a host in UTC.
fn go_text(time: Time) -> impl Display {
    PreciseTime(time).to_string().replace('T', " ").replace('Z', " +0000 UTC")
}
