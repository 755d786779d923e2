//! Finds the cloud's image for a pool's image name, version and machine type.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::objects::{ARCHITECTURE, Capabilities, DEFAULT_ARCHITECTURE, Definition, ImageEntry, Pool, ProfileSpec};
use super::provider::{Cloud, Provider};
use crate::Result;
use crate::engine::{Flow, Stop};
use crate::kube::error::At;
use crate::kube::quoted;

const NETWORKING: &str = "azure-networking";

pub(super) struct ImageFinder<'a> {
    profile: &'a ProfileSpec,
    cloud: &'a Cloud,
    region: &'a str,
    definitions: Cow<'a, [Definition]>,
}

/// One build of an image version.
struct Flavor {
    capabilities: Capabilities,
    image: Option<String>,
}

impl<'a> ImageFinder<'a> {
    pub(super) fn new(profile: &'a ProfileSpec, cloud: &'a Cloud, region: &'a str) -> Self {
        let definitions = match profile.machine_capabilities.as_slice() {
            [] => built_in_definitions(cloud.provider).into(),
            own => own.into(),
        };
        Self { profile, cloud, region, definitions }
    }

    /// The profile decides. The Worker's status remembers images that the profile has since dropped.
    pub(super) fn find(&self, pool: &Pool) -> Flow<String> {
        let machine = self.machine_capabilities(pool)?;
        let offered = self.flavors(pool).at("spec.providerConfig.machineImages")?;
        let image = match self.best(offered, &machine) {
            Some(flavor) if self.cloud.provider == Provider::Aws && lacks_architecture(&flavor.capabilities) => None,
            Some(flavor) => flavor.image,
            None => self.remembered(pool, &machine).and_then(|entry| self.reference(entry)),
        };
        image.ok_or_else(|| self.not_found(pool, &machine))
    }

    fn machine_capabilities(&self, pool: &Pool) -> Flow<Capabilities> {
        let Some(machine) = self.profile.machine_types.named(&pool.machine_type).first() else {
            let (machine, pool) = (quoted(&pool.machine_type), quoted(&pool.name));
            let message = format!("the cloud profile's spec.machineTypes has no {machine}, which pool {pool} uses");
            return Err(Stop::fail("MachineTypeNotFound", message));
        };
        let place = format_args!("spec.machineTypes[{}].capabilities", machine.name);
        let mut capabilities = machine.capabilities.or_default().at(place)?;
        if lacks_architecture(&capabilities) {
            let defined = self.definitions.iter().find(|definition| definition.name == ARCHITECTURE);
            let architecture = match defined.map(|definition| definition.values.as_slice()) {
                Some([only]) => only,
                _ => or_default(&pool.architecture),
            };
            capabilities.insert(ARCHITECTURE.into(), vec![architecture.into()]);
        }
        Ok(capabilities)
    }

    fn flavors(&self, pool: &Pool) -> Result<Vec<Flavor>> {
        let catalog = self.profile.provider_config.valid();
        for family in catalog.iter().flat_map(|catalog| catalog.machine_images.named(&pool.machine_image.name)) {
            let mut flavors = Vec::new();
            for version in family.versions.iter().filter(|entry| entry.version == pool.machine_image.version) {
                let place = format_args!("[{}].versions[{}]", family.name, version.version);
                flavors.extend(self.flavors_of(version).at(place)?);
            }
            if !flavors.is_empty() {
                return Ok(flavors);
            }
        }
        Ok(Vec::new())
    }

    fn flavors_of(&self, version: &ImageEntry) -> Result<Vec<Flavor>> {
        let listed = version.capability_flavors.or_default().at("capabilityFlavors")?;
        let regions = |entry: &ImageEntry| entry.regions.or_default().at("regions");
        if !listed.is_empty() {
            let flavor = |entry| Ok(self.flavor(entry, &regions(entry)?, entry.capabilities.clone()));
            return listed
                .iter()
                .map(flavor)
                .filter_map(Result::transpose)
                .collect::<Result<_>>()
                .at("capabilityFlavors");
        }
        if !self.is_regional() {
            let is_offered = self.cloud.provider == Provider::Azure || !version.image.is_empty();
            return Ok(self
                .flavor(version, &[], self.implied_by(version))
                .filter(|_| is_offered)
                .into_iter()
                .collect());
        }
        let mut by_architecture = BTreeMap::<String, Vec<_>>::new();
        for region in regions(version)? {
            by_architecture.entry(or_default(&region.architecture).into()).or_default().push(region);
        }
        if by_architecture.is_empty() {
            by_architecture.insert(DEFAULT_ARCHITECTURE.into(), Vec::new());
        }
        let flavor = |(architecture, regions): (String, Vec<_>)| {
            self.flavor(version, &regions, [(ARCHITECTURE.into(), vec![architecture])].into())
        };
        Ok(by_architecture.into_iter().filter_map(flavor).collect())
    }

    /// `None` if the flavor is not to be had in the Worker's region.
    fn flavor(&self, entry: &ImageEntry, regions: &[ImageEntry], capabilities: Capabilities) -> Option<Flavor> {
        if !self.is_regional() {
            return Some(Flavor { capabilities, image: self.reference(entry) });
        }
        let here = regions.iter().rfind(|region| region.name == self.region);
        let by_id = here.and_then(|region| self.reference(region));
        let by_name =
            (self.cloud.provider == Provider::OpenStack && !entry.image.is_empty()).then(|| entry.image.clone());
        let image = by_id.filter(|id| !id.is_empty() || by_name.is_none()).or(by_name)?;
        Some(Flavor { capabilities, image: Some(image) })
    }

    fn is_regional(&self) -> bool {
        matches!(self.cloud.provider, Provider::Aws | Provider::OpenStack)
    }

    /// The capabilities of a gcp or azure entry from before there were any.
    fn implied_by(&self, entry: &ImageEntry) -> Capabilities {
        let mut capabilities =
            Capabilities::from([(ARCHITECTURE.into(), vec![or_default(&entry.architecture).into()])]);
        if self.cloud.provider == Provider::Azure {
            let accelerated = entry.accelerated_networking.then(|| "accelerated".into());
            capabilities.insert(NETWORKING.into(), ["basic".into()].into_iter().chain(accelerated).collect());
        }
        capabilities
    }

    fn reference(&self, entry: &ImageEntry) -> Option<String> {
        let reference = match self.cloud.provider {
            Provider::Aws => &entry.ami,
            Provider::Azure => [&entry.urn, &entry.community_gallery_image, &entry.shared_gallery_image, &entry.id]
                .into_iter()
                .flatten()
                .next()?,
            Provider::OpenStack => entry.id.as_ref().filter(|id| !id.is_empty()).unwrap_or(&entry.image),
            Provider::Gcp | Provider::Generic => &entry.image,
        };
        Some(reference.clone())
    }

    /// The one flavor that is left once the preferences have been applied, if it is one.
    fn best(&self, mut flavors: Vec<Flavor>, machine: &Capabilities) -> Option<Flavor> {
        flavors.retain(|flavor| self.are_compatible(&flavor.capabilities, machine));
        for definition in self.definitions.iter() {
            for value in &definition.values {
                let has_it = |flavor: &Flavor| definition.values_in(&flavor.capabilities).contains(value);
                if flavors.iter().any(has_it) {
                    flavors.retain(has_it);
                }
            }
        }
        flavors.pop().filter(|_| flavors.is_empty())
    }

    fn are_compatible(&self, a: &Capabilities, b: &Capabilities) -> bool {
        self.definitions.iter().all(|definition| definition.is_shared_by(a, b))
    }

    fn remembered(&self, pool: &Pool, machine: &Capabilities) -> Option<&ImageEntry> {
        let fits = |entry: &ImageEntry| {
            if self.is_regional() && self.profile.machine_capabilities.is_empty() {
                or_default(&entry.architecture) == or_default(&pool.architecture)
            } else if !self.is_regional() && entry.capabilities.is_empty() {
                entry.architecture.is_none() || self.are_compatible(&self.implied_by(entry), machine)
            } else {
                self.are_compatible(&entry.capabilities, machine)
            }
        };
        let entries = self.cloud.status.machine_images.named(&pool.machine_image.name);
        entries.iter().find(|entry| entry.version == pool.machine_image.version && fits(entry))
    }

    fn not_found(&self, pool: &Pool, machine: &Capabilities) -> Stop {
        let architectures = machine.get(ARCHITECTURE).map(|values| values.join(" or ")).unwrap_or_default();
        let region = if self.is_regional() { format!(" in region {}", quoted(self.region)) } else { String::new() };
        let message = format!(
            "the cloud profile has no image {} of version {} for {architectures}{region}, which pool {} uses",
            quoted(&pool.machine_image.name),
            quoted(&pool.machine_image.version),
            quoted(&pool.name),
        );
        Stop::fail("MachineImageNotFound", message)
    }
}

fn built_in_definitions(provider: Provider) -> Vec<Definition> {
    let define =
        |name: &str, values: [&str; 2]| Definition { name: name.into(), values: values.map(Into::into).into() };
    let networking = (provider == Provider::Azure).then(|| define(NETWORKING, ["accelerated", "basic"]));
    [define(ARCHITECTURE, [DEFAULT_ARCHITECTURE, "arm64"])].into_iter().chain(networking).collect()
}

fn lacks_architecture(capabilities: &Capabilities) -> bool {
    capabilities.get(ARCHITECTURE).is_none_or(Vec::is_empty)
}

fn or_default(architecture: &Option<String>) -> &str {
    architecture.as_deref().unwrap_or(DEFAULT_ARCHITECTURE)
}
