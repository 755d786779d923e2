//! The CloudProfile: which machines and images a landscape offers.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use serde::Deserialize;

use super::{ByName, Cluster, kinds, named_by};
use crate::Result;
use crate::engine::Object;
use crate::kube::Quantity;
use crate::kube::error::At;
use crate::kube::json::Deferred;

/// Values by capability, such as `architecture: [arm64]`.
pub(crate) type Capabilities = BTreeMap<String, Vec<String>>;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Profile {
    pub(crate) spec: ProfileSpec,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ProfileSpec {
    pub(crate) machine_capabilities: Vec<Definition>,
    pub(crate) machine_types: ByName<MachineType>,
    pub(crate) machine_images: Deferred<ByName<ImageFamily>>,
    pub(crate) provider_config: Deferred<ImageCatalog>,
}

/// A capability and its values, the preferred one first.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Definition {
    pub(crate) name: String,
    pub(crate) values: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct MachineType {
    pub(crate) name: String,
    pub(crate) cpu: Deferred<Quantity>,
    pub(crate) memory: Deferred<Quantity>,
    pub(crate) capabilities: Deferred<Capabilities>,
}
named_by!(MachineType, name);

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ImageCatalog {
    pub(crate) machine_images: ByName<ImageFamily>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct ImageFamily {
    pub(crate) name: String,
    pub(crate) versions: Vec<ImageEntry>,
}
named_by!(ImageFamily, name);

/// An image's version, one of its flavors, a region of either, or an entry of a Worker's status. The providers
/// use the same few fields at all of these levels.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ImageEntry {
    pub(crate) name: String,
    pub(crate) version: String,
    pub(crate) architecture: Option<String>,
    pub(crate) accelerated_networking: bool,
    pub(crate) capabilities: Capabilities,
    pub(crate) capability_flavors: Deferred<Vec<ImageEntry>>,
    pub(crate) regions: Deferred<Vec<ImageEntry>>,
    pub(crate) ami: String,
    pub(crate) image: String,
    pub(crate) id: Option<String>,
    pub(crate) urn: Option<String>,
    #[serde(rename = "communityGalleryImageID")]
    pub(crate) community_gallery_image: Option<String>,
    #[serde(rename = "sharedGalleryImageID")]
    pub(crate) shared_gallery_image: Option<String>,
}
named_by!(ImageEntry, name);

/// A CloudProfile, or a Cluster that holds one. It is decoded once, however many Shoots refer to it.
pub(crate) struct ProfileSource<'a> {
    object: &'a Object,
    spec: OnceCell<Result<ProfileSpec>>,
}

impl<'a> ProfileSource<'a> {
    pub(crate) fn new(object: &'a Object) -> Self {
        Self { object, spec: OnceCell::new() }
    }

    /// With its `machineImages` checked.
    pub(crate) fn spec(&self) -> Result<&ProfileSpec> {
        let decode = || {
            let (profile, place) = match self.object.is(kinds::CLUSTER) {
                true => (self.object.decode::<Cluster>()?.spec.cloud_profile.or_default(), "spec.cloudProfile"),
                false => (self.object.decode::<Profile>(), ""),
            };
            let checked =
                |Profile { spec }| spec.machine_images.read().map(drop).at("spec.machineImages").map(|()| spec);
            profile.and_then(checked).at(place).map_err(|error| self.object.locate_error(error))
        };
        self.spec.get_or_init(decode).as_ref().map_err(Clone::clone)
    }
}
