//! Whether a Cluster is that of some Shoot or Worker. Another's would lend it a wrong profile and wrong sizes.

use crate::engine::Object;
use crate::kube::json::Raw;
use crate::worker::objects::kinds;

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
