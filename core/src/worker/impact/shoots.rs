//! Completes two Shoots as Gardener's API server and its default admission plug-ins would.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::edit::{Context, Edit, SOME_VERSION, Side, require_same_type, shoot_in, with_scheme};
use super::{ImpactSettings, chosen, operations, reservations, shoot_id};
use crate::engine::Object;
use crate::kube::error::At;
use crate::kube::{Json, Version};
use crate::worker::HashScheme;
use crate::worker::hash::Part;
use crate::worker::objects::{Image, OPERATION, Shoot, ShootStatus, Switch};
use crate::worker::profile::Offer;
use crate::worker::provider::{Cloud, Identity, Provider};
use crate::{Error, Result};

pub(super) fn complete(old: &Object, new: &Object, context: &Context<'_>, settings: ImpactSettings) -> Result<Edit> {
    let mut before: Shoot = old.json().decode().at("before")?;
    let mut after: Shoot = new.json().decode().at("after")?;
    for (shoot, side) in [(&before, "before"), (&after, "after")] {
        if shoot.spec.provider.r#type.is_empty() {
            return Err(Error::partial("spec.provider.type").at(side));
        }
    }
    require_same_type(&before.spec.provider.r#type, &after.spec.provider.r#type).at("after.spec.provider.type")?;
    before.apply_defaults();
    after.apply_defaults();
    let nothing = Offer::default();
    let offer = context.offer.unwrap_or(&nothing);
    let mut open = reservations::complete(&mut before, &mut after, offer)?;
    if context.allows_manifests && before.spec.kubernetes.version.is_empty() {
        assume_a_version(&mut before, &mut after, &mut open);
    }
    complete_workers(&before, &mut after, offer, settings, &mut open);
    let is_dns_open = before.has_node_local_dns() && after.spec.system_components.node_local_dns.is_none();
    if is_dns_open {
        after.spec.system_components.node_local_dns = Some(Switch { enabled: true });
    }
    let credentials = after.status.credentials.take().or_else(|| before.status.credentials.clone());
    after.status = ShootStatus { credentials, ..before.status.clone() };
    let items: Vec<String> = after.operations(OPERATION).map(Into::into).collect();
    let items: Vec<_> = items.iter().map(String::as_str).collect();
    let forced = operations::apply(&items, &mut after, context.allows_manifests);
    let is_deferred = after.spec.maintenance.confine_spec_update_rollout
        && before.is_hibernating() == after.is_hibernating()
        && after.metadata.annotation(OPERATION).is_none();

    let (old_layout, new_layout) = (AzureLayout::of(&before).at("before")?, AzureLayout::of(&after).at("after")?);
    let id = technical_id(old, &before, context)?;
    let before = side(before, &old_layout, settings.scheme_before.or(settings.scheme)).at("before")?;
    let mut after = side(after, &new_layout, settings.scheme).at("after")?;
    if old_layout.shape() != new_layout.shape() {
        after.cloud.infrastructure.identity.clone_from(&before.cloud.infrastructure.identity);
        for (pool, _) in after.pools.iter().filter(|(_, scheme)| *scheme != HashScheme::InPlace) {
            open.entry(pool.name.clone()).or_default().insert(Part::Infrastructure);
        }
    }
    Ok(Edit {
        is_of_shoots: true,
        id,
        before,
        after,
        settings,
        open,
        is_dns_open,
        forced,
        is_deferred,
        is_one_sided: false,
    })
}

fn technical_id(object: &Object, shoot: &Shoot, context: &Context<'_>) -> Result<String> {
    if !shoot.status.technical_id.is_empty() {
        return Ok(shoot.status.technical_id.clone());
    }
    let of_cluster = shoot_in(context.clusters[0])?.map(|shoot| shoot.status.technical_id).filter(|id| !id.is_empty());
    Ok(of_cluster.or_else(|| context.allows_manifests.then(|| shoot_id(object))).unwrap_or_default())
}

/// The server chose the version when the Shoot was created. Applying a manifest that still names none keeps it,
/// so then it matters only where it decides whether another change counts.
fn assume_a_version(before: &mut Shoot, after: &mut Shoot, open: &mut BTreeMap<String, BTreeSet<Part>>) {
    let dns = |shoot: &Shoot| (shoot.has_node_local_dns(), shoot.uses_ipvs());
    let matters_to_all = !after.spec.kubernetes.version.is_empty() || dns(before) != dns(after);
    let olds: BTreeMap<_, _> = before.spec.provider.workers.iter().map(|worker| (&worker.name, worker)).collect();
    for new in &mut after.spec.provider.workers {
        let Some(old) = olds.get(&new.name) else { continue };
        let own = [&old.kubernetes.version, &new.kubernetes.version].map(Option::is_some);
        if own == [true; 2] || (own == [false; 2] && !matters_to_all && old.provider_config == new.provider_config) {
            continue;
        }
        new.kubernetes.version.clone_from(&old.kubernetes.version);
        open.entry(new.name.clone()).or_default().insert(Part::Minor);
    }
    before.spec.kubernetes.version = SOME_VERSION.into();
    after.spec.kubernetes.version = SOME_VERSION.into();
}

fn side(shoot: Shoot, layout: &AzureLayout, scheme: Option<HashScheme>) -> Result<Side> {
    shoot.spec.kubernetes.version.parse::<Version>().at("spec.kubernetes.version")?;
    let pool = |worker| with_scheme(shoot.pool_of(worker), scheme.unwrap_or(HashScheme::V2));
    let pools = shoot.spec.provider.workers.iter().map(pool).collect();
    let mut cloud = Cloud::unknown(Provider::of(&shoot.spec.provider.r#type));
    cloud.infrastructure.zoned = layout.zoned;
    cloud.infrastructure.identity = layout
        .identity
        .as_ref()
        .map(|identity| Identity { id: format!("{}/{}", identity.resource_group, identity.name) });
    Ok(Side { region: shoot.spec.region.clone(), shoot, cloud, pools })
}

/// Carries images and open versions over from `before`.
fn complete_workers(
    before: &Shoot,
    after: &mut Shoot,
    offer: &Offer,
    settings: ImpactSettings,
    open: &mut BTreeMap<String, BTreeSet<Part>>,
) {
    let shared = &before.spec.kubernetes.version;
    let is_shared_open = is_open_version(&after.spec.kubernetes.version);
    if is_shared_open {
        after.spec.kubernetes.version.clone_from(shared);
    }
    let olds: BTreeMap<_, _> = before.spec.provider.workers.iter().map(|worker| (&worker.name, worker)).collect();
    for worker in &mut after.spec.provider.workers {
        let (old, open) = (olds.get(&worker.name), open.entry(worker.name.clone()).or_default());
        let own = &mut worker.kubernetes.version;
        let is_own_open = own.as_deref().is_some_and(is_open_version);
        if is_own_open {
            *own = Some(old.and_then(|old| old.kubernetes.version.as_ref()).unwrap_or(shared).clone());
        }
        let is_in_place = worker.update_strategy.is_in_place();
        let follows_shoot = own.is_none() || (settings.scheme == Some(HashScheme::Legacy) && !is_in_place);
        let is_open = if follows_shoot { is_shared_open } else { is_own_open };
        open.extend(is_open.then_some(Part::Minor));
        if let Some(old) = old {
            let parts = complete_image(old.machine.image.as_ref(), &mut worker.machine.image, offer);
            open.extend(parts.into_iter().filter(|part| !is_in_place || *part == Part::ImageVersion));
        }
    }
}

/// The server puts its newest version in the place of such a one.
fn is_open_version(version: &str) -> bool {
    match version.matches('.').count() {
        0 => version.is_empty() || version.parse::<Version>().is_ok(),
        dots => dots > 2,
    }
}

/// Says what of the image is open.
fn complete_image(old: Option<&Image>, new: &mut Option<Image>, offer: &Offer) -> Vec<Part> {
    let Some(old) = old else {
        let given = new.take().unwrap_or_default();
        return chosen([(Part::ImageName, !given.name.is_empty()), (Part::ImageVersion, !given.version.is_empty())]);
    };
    let new = new.get_or_insert_with(|| old.clone());
    let is_prefix = new.version.matches('.').count() < 2 && old.version.starts_with(&format!("{}.", new.version));
    let is_another = new.name == old.name && !new.version.is_empty() && new.version != old.version;
    let is_open = is_another && (old.version.is_empty() || (is_prefix && offer.image_version(new).is_none()));
    if is_open || new.version.is_empty() {
        new.version.clone_from(&old.version);
    }
    chosen([(Part::ImageVersion, is_open)])
}

/// What of an Azure Shoot's `infrastructureConfig` reaches its pools.
#[derive(Default, Deserialize)]
#[serde(default)]
struct AzureLayout {
    zoned: bool,
    identity: Option<AzureIdentity>,
    networks: AzureNetworks,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct AzureIdentity {
    resource_group: String,
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct AzureNetworks {
    zones: Vec<IgnoredAny>,
}

impl AzureLayout {
    fn of(shoot: &Shoot) -> Result<Self> {
        let provider = &shoot.spec.provider;
        let config =
            provider.infrastructure_config.as_ref().filter(|_| Provider::of(&provider.r#type) == Provider::Azure);
        config.map_or_else(|| Ok(Self::default()), Json::decode).at("spec.provider.infrastructureConfig")
    }

    /// Decides which scale sets and subnets the infrastructure will have.
    fn shape(&self) -> (bool, bool) {
        (self.zoned, self.networks.zones.is_empty())
    }
}
