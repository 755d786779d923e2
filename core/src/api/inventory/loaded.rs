//! The objects of the answers, each once.

use std::collections::BTreeMap;

use serde_json::json;

use super::InventoryAnswer;
use crate::Result;
use crate::bootstrap::deployment::in_user_cluster;
use crate::engine::Object;
use crate::kube::error::At;
use crate::kube::json::patch::object_of;
use crate::kube::{Json, Kind};
use crate::plan::Query;

/// Kind, group, namespace, name and cluster.
pub(super) type Key = [String; 5];

pub(super) fn key(object: &Object) -> Key {
    let reference = object.reference();
    [&reference.kind, reference.group(), &reference.namespace, &reference.name, object.cluster().unwrap_or_default()]
        .map(Into::into)
}

/// In the order of their keys. Two queries may find one object, and in two states; the first counts.
pub(super) fn objects(answers: &[InventoryAnswer]) -> Result<Vec<Object>> {
    let mut found = BTreeMap::new();
    for (index, answer) in answers.iter().enumerate().filter(|(_, answer)| answer.failure.is_none()) {
        for object in Object::listed(&answer.objects, "objects").at(format_args!("answers[{index}]"))? {
            let object = in_user_cluster(marked(without_secret_data(object), &answer.query));
            found.entry(key(&object)).or_insert(object);
        }
    }
    Ok(found.into_values().collect())
}

/// `kubectl apply` leaves a copy of the data in an annotation.
fn without_secret_data(object: Object) -> Object {
    if !object.is(Kind::SECRET) {
        return object;
    }
    let is_kept = |(field, _): &(_, _)| ["apiVersion", "kind", "metadata"].contains(&AsRef::<str>::as_ref(field));
    let bare = object_of(object.json().raw().entries().filter(is_kept));
    object.with_json(bare.patched(&Json::of(&json!({"metadata": {"annotations": null}}))))
}

/// Only its label says which user cluster holds a MachineDeployment, and one that was made by hand may lack it.
fn marked(object: Object, query: &Query) -> Object {
    let Some(cluster) = query.cluster.as_deref().and_then(|cluster| cluster.strip_prefix("user/")) else {
        return object;
    };
    let label = json!({"spec": {"template": {"spec": {"metadata": {"labels": {"system/cluster": cluster}}}}}});
    object.with_json(object.json().patched(&Json::of(&label)))
}
