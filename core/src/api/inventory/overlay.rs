//! What `kubectl apply` would make of the live objects.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::InventoryRequest;
use super::loaded::key;
use crate::api::kinds;
use crate::bootstrap::deployment::in_user_cluster;
use crate::engine::{GivenNamespace, Object};
use crate::kube::json::{Raw, same};
use crate::kube::{Json, LAST_APPLIED, listed};
use crate::{Error, Result};

/// What a server keeps to itself, also if a manifest was made from a dump and has it.
const SERVERS_OWN: [&str; 6] =
    ["creationTimestamp", "deletionTimestamp", "generation", "managedFields", "resourceVersion", "uid"];

/// The manifests, in the namespaces that they would get.
pub(super) fn placed(request: &InventoryRequest) -> Result<Vec<Object>> {
    let manifests = Object::listed(&request.manifests, "manifests")?;
    Object::check_spelling(&manifests, "manifests", &kinds::all().collect::<Vec<_>>())?;
    let place = |manifest: Object| match kinds::of(&manifest) {
        Some(kind) if !kind.namespaced => manifest.without_namespace(),
        _ => GivenNamespace::new(request.namespace.as_deref()).or_default(manifest),
    };
    Ok(manifests.into_iter().map(place).map(in_user_cluster).collect())
}

/// In the order of their keys.
pub(super) fn apply(manifests: &[Object], live: Vec<Object>, warnings: &mut Vec<String>) -> Result<Vec<Object>> {
    let mut objects: BTreeMap<_, _> = live.into_iter().map(|object| (key(&object), object)).collect();
    for manifest in manifests.iter().filter(|it| !it.name().is_empty() || kinds::of(it).is_some()) {
        if manifest.name().is_empty() {
            return Err(manifest.locate_error(Error::required("metadata.name")));
        }
        let applied = objects.get(&key(manifest)).map(|live| applied(manifest, live, warnings));
        objects.insert(key(manifest), applied.unwrap_or_else(|| manifest.clone()));
    }
    Ok(objects.into_values().collect())
}

/// A list is replaced whole, as in a custom resource.
fn applied(manifest: &Object, live: &Object, warnings: &mut Vec<String>) -> Object {
    let own: Map<_, _> = SERVERS_OWN.iter().map(|field| ((*field).into(), Value::Null)).collect();
    let (mut patch, mut record) = (manifest.json().decode::<Value>().unwrap_or_default(), json!({}));
    let last = live.json().raw().path(&["metadata", "annotations", LAST_APPLIED]).and_then(Raw::as_str);
    match last.and_then(|last| serde_json::from_str::<Value>(&last).ok()) {
        Some(last) => {
            remove_dropped(&mut patch, &last);
            record = json!({"metadata": {"annotations": {LAST_APPLIED: manifest.json().as_written()}}});
        }
        None => warn_of_kept(manifest, live, warnings),
    }
    let patch = Json::of(&patch).patched(&Json::of(&json!({"metadata": own, "status": null})));
    let after = live.json().patched(&patch).patched(&Json::of(&record));
    let generation = live.meta_field("generation").and_then(Raw::as_i64);
    live.with_json(match generation.filter(|_| !same(after.raw().get("spec"), live.json().raw().get("spec"))) {
        Some(old) => after.patched(&Json::of(&json!({"metadata": {"generation": old.saturating_add(1)}}))),
        None => after,
    })
}

/// Makes the patch remove what was applied last time, and is no longer.
fn remove_dropped(patch: &mut Value, last: &Value) {
    let (Some(patch), Some(last)) = (patch.as_object_mut(), last.as_object()) else {
        return;
    };
    for (field, was) in last {
        // Others write to these maps too, so only the keys that were applied go.
        let gone = if matches!(field.as_str(), "labels" | "annotations") { json!({}) } else { Value::Null };
        remove_dropped(patch.entry(field).or_insert(gone), was);
    }
}

/// Without that record kubectl removes nothing, where Flux, Helm and `kubectl replace` would.
fn warn_of_kept(manifest: &Object, live: &Object, warnings: &mut Vec<String>) {
    let mut kept = Vec::new();
    if let Some((new, old)) = manifest.json().raw().get("spec").zip(live.json().raw().get("spec")) {
        find_kept("spec", new, old, &mut kept);
    }
    if !kept.is_empty() {
        warnings.push(format!(
            "{} keeps the fields that its manifest leaves out: {}; to remove one, set it to null",
            live.reference(),
            listed(kept)
        ));
    }
}

fn find_kept(path: &str, new: Raw<'_>, old: Raw<'_>, kept: &mut Vec<String>) {
    for (field, value) in old.entries().filter(|_| !new.is_null()) {
        match new.get(&field) {
            Some(new) => find_kept(&format!("{path}.{field}"), new, value, kept),
            None => kept.push(format!("{path}.{field}")),
        }
    }
}
