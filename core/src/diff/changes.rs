//! From a pool's causes to what was edited, with the old and new values.

use std::collections::{BTreeMap, BTreeSet};

use super::profiles::Offers;
use crate::engine::Object;
use crate::kube::Json;
use crate::kube::json::Raw;
use crate::report::{FieldChange, differing_within};
use crate::worker::profile::{Offer, OfferedVersion, PROFILE_FIELD};
use crate::worker::{FieldEdit, Impact, PoolEffect, VersionMove};

/// Of the fields within one cause.
const SHOWN: usize = 10;

const KUBELET: &str = "kubernetes.kubelet.";

/// These hold whatever a provider defines.
const OPAQUE: [&str; 4] = ["providerConfig", "infrastructureConfig", "infrastructureProviderStatus", "providerStatus"];

pub(super) fn explain(impact: &mut Impact, sides: [&Object; 2], moves: &[VersionMove], offers: &Offers) {
    if impact.pools.iter().all(|pool| pool.causes.is_empty()) {
        return;
    }
    let roots = sides.map(|side| Some(side.json().raw()));
    let pools = sides.map(pools_by_path);
    let mut moved = BTreeMap::<_, Vec<_>>::new();
    moves.iter().for_each(|it| moved.entry(it.field.as_str()).or_default().push(it));
    let mut shared = BTreeMap::new();
    for pool in impact.pools.iter_mut().filter(|pool| !matches!(pool.effect, PoolEffect::Create | PoolEffect::Delete)) {
        let own_moves: Vec<_> =
            pool.causes.iter().filter_map(|cause| moved.get(cause.as_str())).flatten().copied().collect();
        let paths = ["spec.provider.workers", "spec.pools"].map(|list| format!("{list}[{}]", pool.name));
        let mut seen = BTreeSet::new();
        for cause in &pool.causes {
            let within = paths.iter().find_map(|path| Some((path, cause.strip_prefix(path)?.strip_prefix('.')?)));
            let mut edits = match within {
                Some((path, field)) => {
                    let own = pools.each_ref().map(|side| side.get(path).copied());
                    let parents = if field.starts_with(KUBELET) { with_kubelet(own, roots) } else { own };
                    edited(parents, &format!("{path}."), field)
                }
                None => shared.entry(cause.clone()).or_insert_with(|| edited(roots, "", cause)).clone(),
            };
            if cause == PROFILE_FIELD && offers.is_edited {
                edits.extend(own_moves.iter().flat_map(|it| profile_edits(it, offers)));
            }
            // What maintenance changes stands in the edit's moves.
            if edits.is_empty() && !moved.contains_key(cause.as_str()) {
                edits.push(FieldEdit { object: None, field: cause.clone(), before: None, after: None });
            }
            pool.changes.extend(edits.into_iter().filter(|edit| seen.insert(edit.field.clone())));
        }
    }
}

fn pools_by_path(object: &Object) -> BTreeMap<String, Raw<'_>> {
    let named = |list: &'static str| {
        let pools = list.split('.').try_fold(object.json().raw(), Raw::get).into_iter().flat_map(Raw::items);
        pools.filter_map(move |pool| Some((format!("{list}[{}]", pool.get("name")?.as_str()?), pool)))
    };
    named("spec.provider.workers").chain(named("spec.pools")).collect()
}

/// A pool without a kubelet of its own has the one in the Shoot's spec.
fn with_kubelet<'a>([old, new]: [Option<Raw<'a>>; 2], roots: [Option<Raw<'a>>; 2]) -> [Option<Raw<'a>>; 2] {
    [(old, roots[0]), (new, roots[1])]
        .map(|(pool, root)| pool.filter(|it| it.path(&["kubernetes", "kubelet"]).is_some()).or(root?.get("spec")))
}

/// What differs in a field of `parents`. `prefix` is their own path.
fn edited(parents: [Option<Raw<'_>>; 2], prefix: &str, field: &str) -> Vec<FieldEdit> {
    let opaque = OPAQUE.iter().find_map(|name| field.get(..field.find(name)? + name.len()));
    let field = opaque.unwrap_or(field);
    let (dotted, key) = field.strip_suffix(']').and_then(|rest| rest.split_once('[')).unwrap_or((field, ""));
    let keys = || dotted.split('.').chain(Some(key).filter(|key| !key.is_empty()));
    let sides = parents.map(|parent| keys().try_fold(parent?, Raw::get));
    placed(&format!("{prefix}{field}"), differing_within(sides, opaque.is_none()))
}

fn placed(parent: &str, changes: Vec<FieldChange>) -> Vec<FieldEdit> {
    let edit = |FieldChange { path, before, after }| {
        let step = |field: String, step: &String| if step.starts_with('[') { field + step } else { field + "." + step };
        FieldEdit { object: None, field: path.iter().fold(parent.into(), step), before, after }
    };
    changes.into_iter().take(SHOWN).map(edit).collect()
}

/// What has changed in the profile about the version that a move leaves, and about the one that it goes to.
fn profile_edits(VersionMove { image, from, to, .. }: &VersionMove, offers: &Offers) -> Vec<FieldEdit> {
    let list =
        image.as_ref().map_or("spec.kubernetes.versions".into(), |name| format!("spec.machineImages[{name}].versions"));
    let mut edits = Vec::new();
    for version in [from, to] {
        let entries = [&offers.old, &offers.new].map(|offer| entry(offer.as_deref()?, image.as_deref(), version));
        let field = format!("{list}[{version}]");
        match &entries {
            [Some(old), Some(new)] => {
                edits.extend(placed(&field, differing_within([Some(old.raw()), Some(new.raw())], true)))
            }
            [None, None] => {}
            _ => {
                let [before, after] = entries.map(|entry| entry.map(|_| "(listed)".into()));
                edits.push(FieldEdit { object: None, field, before, after });
            }
        }
    }
    edits.into_iter().map(|edit| FieldEdit { object: offers.source.clone(), ..edit }).collect()
}

/// What decides when a version is left or taken.
fn entry(offer: &Offer, image: Option<&str>, version: &str) -> Option<Json> {
    let versions = image.map_or(Some(&offer.kubernetes.versions), |name| Some(&offer.image(name)?.versions))?;
    let OfferedVersion {
        classification, expiration_date, lifecycle, architectures, kubelet_version_constraint, ..
    } = versions.iter().find(|offered| offered.version.text == version)?;
    Some(Json::of(&serde_json::json!({
        "classification": classification,
        "expirationDate": expiration_date,
        "lifecycle": lifecycle,
        "architectures": architectures,
        "kubeletVersionConstraint": kubelet_version_constraint.as_ref().map(|constraint| &constraint.text),
    })))
}
