//! What a provider reads of the CloudProfile in a Cluster: the cloud's image for each version and machine type.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{ByName, named_by};
use crate::kube::json::Deferred;

pub(crate) const ARCHITECTURE: &str = "architecture";
pub(crate) const DEFAULT_ARCHITECTURE: &str = "amd64";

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
    pub(crate) provider_config: Deferred<ImageCatalog>,
}

/// A capability and its values, the preferred one first.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Definition {
    pub(crate) name: String,
    pub(crate) values: Vec<String>,
}

impl Definition {
    /// A capability that a set does not name has all the defined values.
    pub(crate) fn values_in<'a>(&'a self, capabilities: &'a Capabilities) -> &'a [String] {
        capabilities.get(&self.name).unwrap_or(&self.values)
    }

    pub(crate) fn is_shared_by(&self, a: &Capabilities, b: &Capabilities) -> bool {
        self.values_in(a).iter().any(|value| self.values_in(b).contains(value))
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct MachineType {
    pub(crate) name: String,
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
