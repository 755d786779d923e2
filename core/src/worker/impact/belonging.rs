//! Whether a Cluster is that of some Shoot or Worker. Another's would lend it a wrong profile and wrong sizes.

use std::collections::BTreeSet;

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

/// The Shoots that the Clusters among `objects` carry whole, but for those that `known` has.
pub(crate) fn carried_shoots<'a>(objects: &[Object], known: impl IntoIterator<Item = &'a Object>) -> Vec<Object> {
    let known: BTreeSet<_> =
        known.into_iter().filter(|it| it.is(kinds::SHOOT)).map(|it| (it.name(), it.namespace())).collect();
    let is_known = |shoot: &Object| {
        [shoot.namespace(), ""].into_iter().any(|namespace| known.contains(&(shoot.name(), namespace)))
    };
    let carried =
        |cluster: &Object| Object::named(kinds::SHOOT, &cluster.json().raw().path(&["spec", "shoot"])?.into()).ok();
    let shoots = objects.iter().filter(|object| object.is(kinds::CLUSTER)).filter_map(carried);
    shoots.filter(|shoot| !shoot.name().is_empty() && !is_known(shoot) && require_whole(shoot, None).is_ok()).collect()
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
