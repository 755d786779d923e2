//! The watches that several controllers here have in common.

use crate::Result;
use crate::kube::Kind;
use crate::plan::{Change, Object, Target};

/// The changed object, if it is of this kind.
pub(super) fn itself(change: &Change, kind: Kind<'_>) -> Vec<Target> {
    change.sides().filter(|object| object.is(kind)).map(Object::target).collect()
}

/// As [`itself`], and for an object of the `owned` kind, what controlled it before and after.
/// An owner reference counts only in the kind's own version.
pub(super) fn itself_or_owner(change: &Change, kind: Kind<'_>, owned: Kind<'_>) -> Result<Vec<Target>> {
    let mut targets = itself(change, kind);
    for object in change.sides().filter(|object| object.is(owned)) {
        let metadata = object.metadata()?;
        let owner =
            metadata.controller().filter(|owner| owner.kind == kind.name && owner.api_version == kind.api_version);
        targets.extend(owner.map(|owner| Target::new(object.namespace(), &owner.name)));
    }
    Ok(targets)
}
