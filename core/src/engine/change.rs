//! One change of one object, and the usual answers to whom it wakes.

use super::Object;
use crate::Result;
use crate::kube::Kind;
use crate::plan::Target;

/// What happened to one object.
pub(crate) enum Change {
    Created(Object),
    Updated { old: Object, new: Object },
    Deleted(Object),
}

impl Change {
    /// The object as it was last seen.
    pub(crate) fn object(&self) -> &Object {
        match self {
            Self::Created(object) | Self::Updated { new: object, .. } | Self::Deleted(object) => object,
        }
    }

    pub(crate) fn is(&self, kind: Kind<'_>) -> bool {
        self.object().is(kind)
    }

    /// The old and the new object, where there is one.
    pub(crate) fn sides(&self) -> impl Iterator<Item = &Object> {
        let old = match self {
            Self::Updated { old, .. } => Some(old),
            _ => None,
        };
        old.into_iter().chain([self.object()])
    }

    /// Whether an update changes this part of the object; `None` for a creation or a deletion.
    pub(crate) fn differs<T: PartialEq>(&self, part: impl Fn(&Object) -> Result<T>) -> Result<Option<bool>> {
        match self {
            Self::Updated { old, new } => Ok(Some(part(old)? != part(new)?)),
            _ => Ok(None),
        }
    }

    /// The changed object, or nothing.
    pub(crate) fn itself_if(&self, is_triggered: bool) -> Vec<Target> {
        is_triggered.then(|| self.object().target()).into_iter().collect()
    }

    /// The changed object, if it is of this kind.
    pub(crate) fn itself(&self, kind: Kind<'_>) -> Vec<Target> {
        self.sides().filter(|object| object.is(kind)).map(Object::target).collect()
    }

    /// As [`Self::itself`], and for an object of the `owned` kind, what controlled it before and after.
    pub(crate) fn itself_or_owner(&self, kind: Kind<'_>, owned: Kind<'_>) -> Result<Vec<Target>> {
        let mut targets = self.itself(kind);
        for object in self.sides().filter(|object| object.is(owned)) {
            let metadata = object.metadata()?;
            let owner = metadata.controller().filter(|owner| owner.is_exactly(kind));
            targets.extend(owner.map(|owner| Target::new(object.namespace(), &owner.name)));
        }
        Ok(targets)
    }
}
