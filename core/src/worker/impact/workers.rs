//! Completes two Workers. Nothing is defaulted, and the Shoot is their Cluster's.

use std::collections::{BTreeMap, BTreeSet};

use super::ImpactSettings;
use super::edit::{Context, Edit, SOME_VERSION, Side, require_same_type, shoot_in, with_scheme};
use crate::engine::Object;
use crate::kube::error::At;
use crate::worker::HashScheme;
use crate::worker::hash::Part;
use crate::worker::objects::{Blueprint, Pool, Shoot};
use crate::worker::provider::{Cloud, Provider};
use crate::{Error, Result};

pub(super) fn complete(old: &Object, new: &Object, context: &Context<'_>, settings: ImpactSettings) -> Result<Edit> {
    let before: Blueprint = old.json().decode().at("before")?;
    let mut after: Blueprint = new.json().decode().at("after")?;
    before.require_whole().at("before")?;
    after.require_whole().at("after")?;
    require_same_type(&before.spec.r#type, &after.spec.r#type).at("after.spec.type")?;
    inherit_cloud(&before, &mut after)?;

    let [old_cluster, new_cluster] = context.clusters;
    let old_shoot = shoot_in(old_cluster)?;
    let is_shared = old_cluster.map(Object::json) == new_cluster.map(Object::json);
    let new_shoot = if is_shared { old_shoot.clone() } else { shoot_in(new_cluster)? };
    if let Some(cut) = [(old_cluster, &old_shoot), (new_cluster, &new_shoot)]
        .iter()
        .find(|(_, shoot)| shoot.is_none() && !is_shared)
        .and_then(|it| it.0)
    {
        return Err(cut.locate_error(Error::partial("spec.shoot")));
    }
    let shoots = [old_shoot, new_shoot];
    let has_shoot = shoots.iter().all(Option::is_some);
    let [old_shoot, new_shoot] = shoots.map(|shoot| shoot.filter(|_| has_shoot).unwrap_or_else(some_shoot));
    let id = Some(&*old_shoot.status.technical_id).filter(|id| !id.is_empty()).unwrap_or(old.namespace()).into();
    let mut before = side(before, old_shoot, settings.scheme_before.or(settings.scheme)).at("before")?;
    let mut after = side(after, new_shoot, settings.scheme).at("after")?;

    let olds: BTreeMap<_, _> = before.pools.iter().map(|(pool, _)| (pool.name.as_str(), pool)).collect();
    let mut open = BTreeMap::new();
    for (pool, scheme) in &mut after.pools {
        if let Some(old) = olds.get(pool.name.as_str()) {
            open.insert(pool.name.clone(), take_open_values(old, pool, *scheme, has_shoot));
        }
    }
    before.pools.iter_mut().chain(&mut after.pools).for_each(|(pool, scheme)| fill_in(pool, *scheme));

    Ok(Edit {
        is_of_shoots: false,
        id,
        before,
        after,
        settings,
        open,
        is_dns_open: false,
        forced: BTreeSet::new(),
        is_deferred: false,
        is_one_sided: false,
    })
}

fn some_shoot() -> Shoot {
    let mut shoot = Shoot::default();
    shoot.spec.kubernetes.version = SOME_VERSION.into();
    shoot
}

fn side(worker: Blueprint, shoot: Shoot, scheme: Option<HashScheme>) -> Result<Side> {
    let cloud = Cloud::of(&worker)?;
    let with_scheme = |pool: Pool| {
        let usual = if pool.node_agent_secret_name.is_some() { HashScheme::V2 } else { HashScheme::V1 };
        with_scheme(pool, scheme.unwrap_or(usual))
    };
    let pools = worker.spec.pools.into_iter().map(with_scheme).collect();
    Ok(Side { shoot, region: worker.spec.region, cloud, pools })
}

/// A manifest has neither of the two, since controllers write them.
fn inherit_cloud(before: &Blueprint, after: &mut Blueprint) -> Result<()> {
    let infrastructure = &before.spec.infrastructure_provider_status;
    if infrastructure.is_absent() && Provider::of(&before.spec.r#type) == Provider::Azure {
        return Err(Error::required("before.spec.infrastructureProviderStatus"));
    }
    if after.spec.infrastructure_provider_status.is_absent() {
        after.spec.infrastructure_provider_status = infrastructure.clone();
    }
    if after.status.provider_status.is_absent() {
        after.status.provider_status = before.status.provider_status.clone();
    }
    Ok(())
}

/// What the scheme needs and either side lacks is open.
fn take_open_values(old: &Pool, new: &mut Pool, scheme: HashScheme, has_shoot: bool) -> BTreeSet<Part> {
    let mut open = BTreeSet::new();
    if scheme.is_by_key() && (old.node_agent_secret_name.is_none() || new.node_agent_secret_name.is_none()) {
        new.node_agent_secret_name.clone_from(&old.node_agent_secret_name);
        open.insert(Part::Key);
    }
    let is_version_open = match (scheme, old.kubernetes_version.is_some(), new.kubernetes_version.is_some()) {
        (HashScheme::InPlace, old_has, new_has) => !(old_has && new_has),
        (HashScheme::V1, old_has, new_has) => old_has != new_has && !has_shoot,
        _ => false,
    };
    if is_version_open {
        new.kubernetes_version.clone_from(&old.kubernetes_version);
        open.insert(Part::Minor);
    }
    open
}

fn fill_in(pool: &mut Pool, scheme: HashScheme) {
    pool.node_agent_secret_name.get_or_insert_default();
    if scheme == HashScheme::InPlace {
        pool.kubernetes_version.get_or_insert_with(|| SOME_VERSION.into());
    }
}
