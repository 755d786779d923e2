//! Objects by the text of one field, so that many targets need not each read a whole namespace.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::Object;

/// The keys that lead to a field.
pub(super) type Path = &'static [&'static str];

/// The indexes over one kind in one namespace. Each is built when it is first asked.
#[derive(Default)]
pub(super) struct FieldIndexes(BTreeMap<Path, NamesByValue>);

type NamesByValue = BTreeMap<String, BTreeSet<String>>;

impl FieldIndexes {
    /// The names of the objects that have this value, or once had it.
    pub(super) fn names<'o>(&mut self, path: Path, value: &str, all: impl Iterator<Item = &'o Object>) -> Vec<String> {
        let index = self.0.entry(path).or_insert_with(|| {
            let mut index = NamesByValue::new();
            all.for_each(|object| enter(&mut index, path, object));
            index
        });
        index.get(value).into_iter().flatten().cloned().collect()
    }

    pub(super) fn note(&mut self, object: &Object) {
        self.0.iter_mut().for_each(|(path, index)| enter(index, path, object));
    }
}

fn enter(index: &mut NamesByValue, path: Path, object: &Object) {
    if let Some(value) = text_at(object, path) {
        index.entry(value.into()).or_default().insert(object.name().into());
    }
}

pub(super) fn text_at(object: &Object, path: Path) -> Option<Cow<'_, str>> {
    path.iter().try_fold(object.json().raw(), |parent, key| parent.get(key))?.as_str()
}
