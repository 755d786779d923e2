//! What a CloudProfile offers, as far as the server fills a Shoot in from it.

use std::cell::OnceCell;

use serde::Deserialize;

use crate::Result;
use crate::engine::Object;
use crate::kube::Quantity;
use crate::kube::json::Deferred;
use crate::worker::objects::{ByName, ImageFamily, kinds, named_by};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ProfileSpec {
    pub(super) machine_types: ByName<MachineSize>,
    pub(super) machine_images: ByName<ImageFamily>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct MachineSize {
    pub(super) name: String,
    pub(super) cpu: Deferred<Quantity>,
    pub(super) memory: Deferred<Quantity>,
}
named_by!(MachineSize, name);

#[derive(Default, Deserialize)]
#[serde(default)]
struct WithSpec<S: Default> {
    spec: S,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ClusterSpec {
    cloud_profile: WithSpec<ProfileSpec>,
}

/// A CloudProfile, or a Cluster that holds one. It is decoded once, however many Shoots refer to it.
pub(super) struct OfferSource<'a> {
    object: &'a Object,
    offer: OnceCell<Result<ProfileSpec>>,
}

impl<'a> OfferSource<'a> {
    pub(super) fn new(object: &'a Object) -> Self {
        Self { object, offer: OnceCell::new() }
    }

    pub(super) fn offer(&self) -> Result<&ProfileSpec> {
        let decode = || match self.object.is(kinds::CLUSTER) {
            true => Ok(self.object.decode::<WithSpec<ClusterSpec>>()?.spec.cloud_profile.spec),
            false => Ok(self.object.decode::<WithSpec<ProfileSpec>>()?.spec),
        };
        self.offer.get_or_init(decode).as_ref().map_err(Clone::clone)
    }
}
