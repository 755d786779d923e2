//! Objects by the text of one field, so that many targets need not each read a whole namespace.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::Object;
use crate::kube::json::{Raw, Shape};

/// The keys that lead to a field. A list on the way, or at the end, stands for each of its elements.
pub(super) type Path = &'static [&'static str];

/// The indexes over one kind in one namespace. Each is built when it is first asked.
#[derive(Default)]
pub(super) struct FieldIndexes(BTreeMap<Path, BTreeMap<String, Holders>>);

/// The objects that have one value.
#[derive(Default)]
struct Holders {
    /// By namespace and name.
    objects: BTreeMap<[String; 2], Object>,
    /// Of the last write to one that has or had the value.
    revision: u64,
}

impl FieldIndexes {
    pub(super) fn find<'o>(
        &mut self,
        path: Path,
        value: &str,
        all: impl Iterator<Item = &'o Object>,
    ) -> impl Iterator<Item = &Object> {
        let index = self.0.entry(path).or_insert_with(|| {
            let mut index = BTreeMap::new();
            all.for_each(|object| update(&mut index, path, None, Some(object), 0));
            index
        });
        index.get(value).into_iter().flat_map(|holders| holders.objects.values())
    }

    pub(super) fn follow(&mut self, old: Option<&Object>, new: Option<&Object>, revision: u64) {
        self.0.iter_mut().for_each(|(path, index)| update(index, path, old, new, revision));
    }

    pub(super) fn revision(&self, path: Path, value: &str) -> u64 {
        self.0.get(path).and_then(|index| index.get(value)).map_or(0, |holders| holders.revision)
    }
}

fn update(
    index: &mut BTreeMap<String, Holders>,
    path: Path,
    old: Option<&Object>,
    new: Option<&Object>,
    revision: u64,
) {
    for (object, stays) in old.map(|old| (old, false)).into_iter().chain(new.map(|new| (new, true))) {
        for value in texts_at(object.json().raw(), path) {
            let holders = index.entry(value.into()).or_default();
            let key = [object.namespace(), object.name()].map(Into::into);
            holders.revision = revision;
            if stays {
                holders.objects.insert(key, object.clone());
            } else {
                holders.objects.remove(&key);
            }
        }
    }
}

/// An absent field is empty.
fn texts_at(value: Raw<'_>, path: Path) -> Vec<Cow<'_, str>> {
    match (value.shape(), path.split_first()) {
        (Shape::List, _) => value.items().flat_map(|item| texts_at(item, path)).collect(),
        (_, Some((key, rest))) => texts_at(value.get(key).unwrap_or(Raw::NULL), rest),
        (_, None) => vec![value.as_str().unwrap_or_default()],
    }
}
