//! A NamespacedCloudProfile's spec, laid over its parent's as Gardener's controller does for its status.

use std::collections::BTreeMap;

use super::offer::{Offer, OfferedImage, OfferedVersion};
use crate::worker::objects::ARCHITECTURE;

impl Offer {
    pub(super) fn overlaid(mut self, own: Self) -> Self {
        // A project can extend the life of a Kubernetes version, but not add one.
        let by_text = positions(&self.kubernetes.versions);
        for version in &own.kubernetes.versions {
            let position = by_text.get(&version.version.text);
            if let Some(known) = position.and_then(|position| self.kubernetes.versions.get_mut(*position)) {
                known.expiration_date = version.expiration_date;
            }
        }

        let has_capabilities = !self.machine_capabilities.is_empty();
        let mut images = Vec::new();
        for own in own.machine_images.all() {
            let empty = || OfferedImage { name: own.name.clone(), ..OfferedImage::default() };
            images.push(self.image(&own.name).cloned().unwrap_or_else(empty).overlaid(own, has_capabilities));
        }
        self.machine_images.retain(|image| own.image(&image.name).is_none());
        Self {
            machine_images: [&images, self.machine_images.all()].concat().into(),
            machine_types: [own.machine_types.all(), self.machine_types.all()].concat().into(),
            ..self
        }
    }
}

impl OfferedImage {
    fn overlaid(mut self, own: &Self, has_capabilities: bool) -> Self {
        self.update_strategy = own.update_strategy.or(self.update_strategy);
        let by_text = positions(&self.versions);
        for mut version in own.versions.iter().cloned() {
            if has_capabilities && version.capability_flavors.is_empty() {
                let flavor = |architecture: &String| [(ARCHITECTURE.into(), vec![architecture.clone()])].into();
                version.capability_flavors = version.architectures.iter().map(flavor).collect();
            }
            match by_text.get(&version.version.text).and_then(|position| self.versions.get_mut(*position)) {
                Some(known) if version.is_only_a_date() => known.expiration_date = version.expiration_date,
                Some(known) => *known = version,
                None => self.versions.push(version),
            }
        }
        self
    }
}

impl OfferedVersion {
    fn is_only_a_date(&self) -> bool {
        self.architectures.is_empty()
            && self.capability_flavors.is_empty()
            && self.cri.is_empty()
            && self.kubelet_version_constraint.is_none()
            && self.classification.is_none()
    }
}

fn positions(versions: &[OfferedVersion]) -> BTreeMap<String, usize> {
    let mut positions = BTreeMap::new();
    positions.extend(versions.iter().map(|offered| offered.version.text.clone()).zip(0..));
    positions
}
