//! The versions and machine types of a profile's spec.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::str::FromStr;

use serde::{Deserialize, Deserializer};

use crate::kube::json::Deferred;
use crate::kube::{Constraint, Parsed, Quantity, Time, Version};
use crate::worker::objects::{ARCHITECTURE, ByName, Capabilities, DEFAULT_ARCHITECTURE, Definition, Image};
use crate::worker::objects::{Runtime, ShootMachine, named_by};
use crate::{Error, Result};

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Offer {
    pub(crate) kubernetes: Kubernetes,
    pub(crate) machine_images: ByName<OfferedImage>,
    pub(crate) machine_types: ByName<OfferedType>,
    pub(crate) machine_capabilities: Vec<Definition>,
    pub(super) regions: Deferred<Vec<Region>>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Kubernetes {
    pub(crate) versions: Vec<OfferedVersion>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct OfferedImage {
    pub(crate) name: String,
    pub(crate) update_strategy: Option<ImageStrategy>,
    pub(crate) versions: Vec<OfferedVersion>,
}
named_by!(OfferedImage, name);

/// How far an automatic update may take an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum ImageStrategy {
    Patch,
    Minor,
    #[default]
    Major,
}

/// A version of Kubernetes or of an image. The first has only the first four fields.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct OfferedVersion {
    pub(crate) version: Spelled,
    pub(crate) classification: Option<Class>,
    pub(crate) expiration_date: Option<Time>,
    #[serde(default)]
    pub(crate) lifecycle: Vec<Stage>,
    #[serde(default)]
    pub(crate) architectures: Vec<String>,
    #[serde(default)]
    pub(crate) capability_flavors: Vec<Capabilities>,
    #[serde(default)]
    pub(crate) cri: Vec<Runtime>,
    pub(crate) kubelet_version_constraint: Option<Constraint>,
    #[serde(default)]
    pub(crate) in_place_updates: InPlace,
}

/// Whether a version is listed goes by its text, and whether it is higher by its numbers.
#[derive(Clone)]
pub(crate) struct Spelled {
    pub(crate) text: String,
    pub(crate) parsed: Version,
}

impl FromStr for Spelled {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(Self { text: text.into(), parsed: text.parse()? })
    }
}

impl<'de> Deserialize<'de> for Spelled {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Parsed(PhantomData))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Class {
    Unavailable,
    Preview,
    Supported,
    Deprecated,
    Expired,
}

#[derive(Clone, PartialEq, Deserialize, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Stage {
    classification: Class,
    #[serde(skip_serializing_if = "Option::is_none")]
    start_time: Option<Time>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct InPlace {
    pub(crate) supported: bool,
    pub(crate) min_version_for_update: Option<Spelled>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct OfferedType {
    pub(crate) name: String,
    pub(crate) cpu: Deferred<Quantity>,
    pub(crate) memory: Deferred<Quantity>,
    pub(crate) usable: Option<bool>,
    architecture: Option<String>,
    capabilities: Capabilities,
}
named_by!(OfferedType, name);

/// A region, or one of its zones.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Region {
    name: String,
    zones: Vec<Region>,
    unavailable_machine_types: Vec<String>,
}

impl Offer {
    pub(crate) fn kubernetes_version(&self, text: &str) -> Option<&OfferedVersion> {
        self.kubernetes.versions.iter().find(|offered| offered.version.text == text)
    }

    pub(crate) fn image(&self, name: &str) -> Option<&OfferedImage> {
        self.machine_images.named(name).first()
    }

    pub(crate) fn image_version(&self, image: &Image) -> Option<&OfferedVersion> {
        self.image(&image.name)?.versions.iter().find(|offered| offered.version.text == image.version)
    }

    pub(crate) fn machine_type(&self, name: &str) -> Option<&OfferedType> {
        self.machine_types.named(name).first()
    }

    /// A pool that names none has that of its machine type.
    pub(crate) fn architecture_of<'a>(&'a self, machine: &'a ShootMachine) -> &'a str {
        let of_type = || self.machine_type(&machine.r#type).map(|offered| self.architecture_of_type(offered));
        machine.architecture.as_deref().or_else(of_type).unwrap_or(DEFAULT_ARCHITECTURE)
    }

    pub(crate) fn architecture_of_type<'a>(&'a self, machine: &'a OfferedType) -> &'a str {
        let defined = || self.architectures().map(|definition| &definition.values);
        match machine.capabilities.get(ARCHITECTURE).or_else(defined).map(Vec::as_slice) {
            Some([only]) => only,
            _ => machine.architecture.as_deref().unwrap_or(DEFAULT_ARCHITECTURE),
        }
    }

    fn architectures(&self) -> Option<&Definition> {
        self.machine_capabilities.iter().find(|definition| definition.name == ARCHITECTURE)
    }

    /// The zones of a region in which a machine type is not to be had.
    pub(crate) fn zones_without(&self, machine_type: &str, region: &str) -> Vec<&str> {
        let regions = self.regions.valid().into_iter().flatten().filter(|offered| offered.name == region);
        let lacks_it = |zone: &&Region| zone.unavailable_machine_types.iter().any(|name| name == machine_type);
        regions.flat_map(|region| &region.zones).filter(lacks_it).map(|zone| zone.name.as_str()).collect()
    }

    pub(crate) fn has_architecture(&self, image: &OfferedVersion, architecture: &str) -> bool {
        let is_among = |values: &[String]| values.iter().any(|value| value == architecture);
        match self.architectures() {
            Some(definition) => image.has_flavor(|flavor| is_among(definition.values_in(flavor))),
            // A project's profile may have flavors although its parent has no capabilities.
            None if image.architectures.is_empty() => image.has_flavor(|flavor| {
                flavor.get(ARCHITECTURE).map_or(architecture == DEFAULT_ARCHITECTURE, |values| is_among(values))
            }),
            None => is_among(&image.architectures),
        }
    }

    /// Whether some flavor of the image shares a value of every capability with the machine type.
    pub(crate) fn suits(&self, image: &OfferedVersion, machine: &OfferedType) -> bool {
        let definitions = &self.machine_capabilities;
        image.has_flavor(|flavor| definitions.iter().all(|it| it.is_shared_by(flavor, &machine.capabilities)))
    }

    /// Whether both list the same versions, with the same classes and dates.
    pub(super) fn has_versions_of(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|offer| {
            let images = offer.machine_images.all().iter().map(|image| (image.name.as_str(), &image.versions));
            let lists = images.chain([("", &offer.kubernetes.versions)]);
            let entries = lists.flat_map(|(name, versions)| versions.iter().map(move |it| (name, it)));
            let dated = entries
                .map(|(name, it)| ((name, &it.version.text), (it.classification, it.expiration_date, &it.lifecycle)));
            dated.collect::<BTreeMap<_, _>>()
        });
        ours == theirs
    }

    /// How many versions it has, of Kubernetes and of all images. One without any is not all there.
    pub(crate) fn size(&self) -> usize {
        let images = self.machine_images.all().iter();
        self.kubernetes.versions.len() + images.map(|image| image.versions.len()).sum::<usize>()
    }
}

impl OfferedVersion {
    /// A stage begins just after its time.
    pub(crate) fn class_at(&self, time: Time) -> Class {
        if self.lifecycle.is_empty() {
            let has_expired = self.expiration_date.is_some_and(|date| date < time);
            return if has_expired { Class::Expired } else { self.classification.unwrap_or(Class::Supported) };
        }
        let begun = self.lifecycle.iter().rfind(|stage| stage.start_time.is_none_or(|start| start < time));
        begun.map_or(Class::Unavailable, |stage| stage.classification)
    }

    /// The times after which it has another class.
    pub(crate) fn turning_points(&self) -> impl Iterator<Item = Time> {
        self.lifecycle.iter().filter_map(|stage| stage.start_time).chain(self.expiration_date)
    }

    pub(crate) fn runs_kubelet(&self, version: &Version) -> bool {
        self.kubelet_version_constraint.as_ref().is_none_or(|constraint| constraint.admits(version))
    }

    /// No flavors count as one that has every capability.
    fn has_flavor(&self, is_wanted: impl Fn(&Capabilities) -> bool) -> bool {
        match self.capability_flavors.as_slice() {
            [] => is_wanted(&Capabilities::new()),
            flavors => flavors.iter().any(is_wanted),
        }
    }
}
