//! Objects by a field, their labels or their selector, so that many targets need not each read a whole namespace.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::Object;
use crate::Result;
use crate::kube::json::{Raw, Shape};
use crate::kube::{LabelSelector, rarest, terms_of};

/// The keys that lead to a field. A list on the way, or at the end, stands for each of its elements.
pub(super) type Path = &'static [&'static str];

/// Where the objects of a kind keep a label selector.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SelectorField {
    pub(crate) path: Path,
    /// Otherwise an absent one matches nothing.
    pub(crate) absent_matches_all: bool,
}

impl SelectorField {
    pub(super) fn of(self, object: &Object) -> Result<Option<LabelSelector>> {
        let written = object.json().raw().path(self.path).map(Raw::decode).transpose();
        let written = written.map_err(|error| object.locate_error(error.at(self.path.join("."))))?;
        Ok(written.or_else(|| self.absent_matches_all.then(LabelSelector::default)))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum By {
    Field(Path),
    Labels,
    Selector(SelectorField),
}

/// The key of objects whose labels or selector cannot be read. Every look-up meets them, and so their error.
pub(super) const UNREADABLE: &str = "?";

impl By {
    /// Sets of keys. The object is filed under all keys of one set.
    fn keys(self, object: &Object) -> Vec<Vec<String>> {
        let keys = match self {
            Self::Field(path) => Ok(vec![texts_at(object.json().raw(), path).into_iter().map(Into::into).collect()]),
            Self::Labels => object.metadata().map(|metadata| vec![terms_of(&metadata.labels)]),
            Self::Selector(field) => field.of(object).map(|it| it.map(|it| it.required_terms()).unwrap_or_default()),
        };
        keys.unwrap_or_else(|_| vec![vec![UNREADABLE.into()]])
    }
}

/// One kind in one namespace, or in all. It follows the writes.
pub(super) struct Index {
    by: By,
    holders: BTreeMap<String, Holders>,
}

/// The objects that have one key.
#[derive(Default)]
struct Holders {
    /// By namespace and name.
    objects: BTreeMap<[String; 2], Object>,
    /// Of the last write to one that has or had the key.
    revision: u64,
}

impl Index {
    pub(super) fn of<'o>(by: By, objects: impl Iterator<Item = &'o Object>) -> Self {
        let mut index = Self { by, holders: BTreeMap::new() };
        objects.for_each(|object| index.follow(None, Some(object), 0));
        index
    }

    pub(super) fn rarest(&self, choices: Vec<Vec<String>>) -> Vec<String> {
        rarest(choices, |key| self.holders.get(key).map_or(0, |holders| holders.objects.len()))
    }

    /// The objects that have any of these keys, in the order of namespace and name.
    pub(super) fn find(&self, keys: &[String]) -> Vec<Object> {
        let mut found = BTreeMap::new();
        found.extend(keys.iter().filter_map(|key| self.holders.get(key)).flat_map(|holders| &holders.objects));
        found.into_values().cloned().collect()
    }

    pub(super) fn follow(&mut self, old: Option<&Object>, new: Option<&Object>, revision: u64) {
        let name = |object: &Object| [object.namespace(), object.name()].map(String::from);
        if let Some(old) = old {
            for key in self.by.keys(old).into_iter().flatten() {
                if let Some(holders) = self.holders.get_mut(&key)
                    && holders.objects.remove(&name(old)).is_some()
                {
                    holders.revision = revision;
                }
            }
        }
        if let Some(new) = new {
            for key in self.rarest(self.by.keys(new)) {
                let holders = self.holders.entry(key).or_default();
                holders.objects.insert(name(new), new.clone());
                holders.revision = revision;
            }
        }
    }

    pub(super) fn revision(&self, key: &str) -> u64 {
        self.holders.get(key).map_or(0, |holders| holders.revision)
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
