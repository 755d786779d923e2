//! Whether a Cluster is that of some Shoot or Worker. Another's would lend it a wrong profile and wrong sizes.

use super::edit::shoot_in;
use super::require_whole;
use crate::Result;
use crate::engine::Object;
use crate::kube::json::Raw;
use crate::worker::objects::kinds;

/// A Shoot's namespace in the seed, which is its Cluster's name. Empty if nothing tells.
pub(crate) fn shoot_id(shoot: &Object) -> String {
    let known = shoot.json().raw().path(&["status", "technicalID"]).and_then(Raw::as_str).filter(|id| !id.is_empty());
    let usual =
        || shoot.namespace().strip_prefix("garden-").map(|project| format!("shoot--{project}--{}", shoot.name()));
    known.map(String::from).or_else(usual).unwrap_or_default()
}

/// `shoot` as gardenlet last applied it, if its Cluster has all of that.
pub(crate) fn running_shoot(cluster: &Object, shoot: &Object) -> Result<Option<Object>> {
    shoot_in(Some(cluster))?;
    let carried = cluster.json().raw().path(&["spec", "shoot"]).map(|json| shoot.with_json(json.into()));
    Ok(carried.filter(|carried| require_whole(carried, Some(shoot)).is_ok()))
}

/// True unless something that both name differs. Manifests leave much unnamed.
pub(crate) fn may_hold(cluster: &Object, subject: &Object) -> bool {
    let text =
        |value: Option<Raw<'_>>, path| String::from(value.and_then(|it| it.path(path)?.as_str()).unwrap_or_default());
    let agrees = |ours: &str, theirs: &str| ours.is_empty() || theirs.is_empty() || ours == theirs;
    let (shoot, id) = (cluster.json().raw().path(&["spec", "shoot"]), &["status", "technicalID"][..]);
    if subject.is(kinds::WORKER) {
        return agrees(subject.namespace(), cluster.name()) || subject.namespace() == text(shoot, id);
    }
    agrees(subject.name(), &text(shoot, &["metadata", "name"]))
        && agrees(subject.namespace(), &text(shoot, &["metadata", "namespace"]))
        && agrees(&text(Some(subject.json().raw()), id), &text(shoot, id))
        && names_its_shoot(&text(shoot, id), subject)
}

/// An id of today's form, `shoot--<project>--<name>`, ends in the Shoot's name.
fn names_its_shoot(id: &str, shoot: &Object) -> bool {
    let name = id.strip_prefix("shoot--").and_then(|rest| rest.split_once("--"));
    name.is_none_or(|(_, name)| shoot.name().is_empty() || name == shoot.name())
}
