//! Which Shoot or Worker replaces which.

use std::collections::{BTreeMap, BTreeSet};

use crate::engine::Object;
use crate::kube::Reference;

/// Kind, name and namespace, of which the later ones may be blank.
type Key<'a> = [&'a str; 3];

/// The shortened keys that are some object's whole key, each with how many objects of either side it stands for.
pub(super) struct Pairing<'a>(BTreeMap<Key<'a>, [usize; 2]>);

impl<'a> Pairing<'a> {
    pub(super) fn of([before, after]: [&[&'a Object]; 2]) -> Self {
        let mut counts: BTreeMap<_, _> =
            before.iter().chain(after).map(|object| (Self::keys(object)[2], [0, 0])).collect();
        for (side, step) in [(before, [1, 0]), (after, [0, 1])] {
            for key in side.iter().flat_map(|object| BTreeSet::from(Self::keys(object))) {
                counts.entry(key).and_modify(|[old, new]| (*old, *new) = (*old + step[0], *new + step[1]));
            }
        }
        Self(counts)
    }

    fn keys(object: &'a Object) -> [Key<'a>; 3] {
        let Reference { kind, namespace, name, .. } = object.reference();
        [[kind, "", ""], [kind, name, ""], [kind, name, namespace]]
    }

    /// The shortest key that some object needs, and that leaves no doubt.
    pub(super) fn key(&self, object: &'a Object) -> Key<'a> {
        let keys = Self::keys(object);
        keys.into_iter().find(|key| self.0.get(key) == Some(&[1, 1])).unwrap_or(keys[2])
    }
}
