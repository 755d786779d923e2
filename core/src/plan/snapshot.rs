//! The index of the objects that a decision may read.

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde::de::DeserializeOwned;

use super::field_index::{FieldIndexes, Path};
use super::trace::{Among, Read, Trace};
use super::{Object, Resource, View};
use crate::kube::{Json, Kind, ObjectMeta, Reference, group_of};
use crate::{Error, Result};

/// Objects by kind, group, namespace and name. Nothing is decoded until it is read, and lists come in
/// the order of namespace and name, so the order of a request's objects never matters.
#[derive(Default)]
pub(crate) struct Snapshot {
    kinds: BTreeMap<String, BTreeMap<String, Revised<Namespaces>>>,
    /// By kind, group and namespace.
    indexes: RefCell<BTreeMap<[String; 3], FieldIndexes>>,
    /// Counts the writes so far.
    revision: u64,
    /// What has been read, while someone wants to know.
    trace: RefCell<Trace>,
}

type Namespaces = BTreeMap<String, Revised<Names>>;
/// An object that is removed leaves its name and revision behind.
type Names = BTreeMap<String, Revised<Option<Object>>>;

/// Something, and the revision of its last change.
#[derive(Default)]
struct Revised<T> {
    content: T,
    revision: u64,
}

impl Snapshot {
    /// Indexes a request's `objects`.
    pub(crate) fn new(objects: &[Json]) -> Result<Self> {
        Self::of(Object::all(objects)?)
    }

    pub(crate) fn of(objects: Vec<Object>) -> Result<Self> {
        let mut snapshot = Self::default();
        for object in objects {
            match snapshot.stored(object.reference()) {
                None => snapshot.put(object),
                Some(twin) if object.name().is_empty() || twin.json() == object.json() => {}
                Some(twin) => {
                    let cause = format!("differs from its copy at objects[{}]", twin.position().unwrap_or_default());
                    return Err(object.blame(Error::invalid(cause)));
                }
            }
        }
        Ok(snapshot)
    }

    /// For a kind without namespaces, here and below, `namespace` plays no part.
    pub(crate) fn get<T: Resource>(&self, namespace: &str, name: &str) -> Result<Option<View<T>>> {
        self.get_as(T::KIND, namespace, name)
    }

    /// As [`Self::get`], for a type that serves several kinds.
    pub(crate) fn get_as<T: DeserializeOwned>(
        &self,
        kind: Kind<'_>,
        namespace: &str,
        name: &str,
    ) -> Result<Option<View<T>>> {
        self.object(kind, namespace, name).map(|object| View::read(object, kind.cluster)).transpose()
    }

    /// The objects of one namespace, or with `None` of all.
    pub(crate) fn list<T: Resource>(&self, namespace: Option<&str>) -> Result<Vec<View<T>>> {
        self.list_as(T::KIND, namespace)
    }

    pub(crate) fn list_as<T: DeserializeOwned>(&self, kind: Kind<'_>, namespace: Option<&str>) -> Result<Vec<View<T>>> {
        self.objects(kind, namespace).map(|object| View::read(object, kind.cluster)).collect()
    }

    /// The objects whose metadata passes. Of the others nothing more is decoded.
    pub(crate) fn list_where<T: DeserializeOwned>(
        &self,
        kind: Kind<'_>,
        namespace: Option<&str>,
        passes: impl Fn(&ObjectMeta) -> bool,
    ) -> Result<Vec<View<T>>> {
        let mut views = Vec::new();
        for object in self.objects(kind, namespace) {
            if passes(&object.metadata()?) {
                views.push(View::read(object, kind.cluster)?);
            }
        }
        Ok(views)
    }

    /// The objects of a namespace that have this text at `path`. Only the first such call reads them all.
    pub(crate) fn list_by<T: DeserializeOwned>(
        &self,
        kind: Kind<'_>,
        namespace: &str,
        path: Path,
        value: &str,
    ) -> Result<Vec<View<T>>> {
        let only = kind.namespaced.then_some(namespace);
        self.trace.borrow_mut().record(kind, only, || Among::With(Box::new((path, value.into()))));
        let all = self.namespaces(kind.group(), kind.name, only).flat_map(|names| present(&names.content));
        let mut indexes = self.indexes.borrow_mut();
        let indexes = indexes.entry(place(kind.name, kind.group(), only.unwrap_or_default())).or_default();
        indexes.find(path, value, all).map(|object| View::read(object, kind.cluster)).collect()
    }

    pub(crate) fn object(&self, kind: Kind<'_>, namespace: &str, name: &str) -> Option<&Object> {
        let found = self.look(kind, Some(namespace), Some(name)).find_map(|names| names.get(name));
        found?.content.as_ref()
    }

    pub(crate) fn objects<'s>(
        &'s self,
        kind: Kind<'_>,
        namespace: Option<&str>,
    ) -> impl Iterator<Item = &'s Object> + use<'s> {
        self.look(kind, namespace, None).flat_map(present)
    }

    pub(crate) fn has_any(&self, kind: Kind<'_>) -> bool {
        self.objects(kind, None).next().is_some()
    }

    fn look<'s>(
        &'s self,
        kind: Kind<'_>,
        namespace: Option<&str>,
        name: Option<&str>,
    ) -> impl Iterator<Item = &'s Names> + use<'s> {
        let namespace = namespace.filter(|_| kind.namespaced);
        self.trace.borrow_mut().record(kind, namespace, || name.map_or(Among::All, |name| Among::Named(name.into())));
        self.namespaces(kind.group(), kind.name, namespace).map(|names| &names.content)
    }

    fn shelf(&self, group: &str, kind: &str) -> Option<&Revised<Namespaces>> {
        self.kinds.get(kind)?.get(group)
    }

    fn namespaces<'s>(
        &'s self,
        group: &str,
        kind: &str,
        only: Option<&str>,
    ) -> impl Iterator<Item = &'s Revised<Names>> + use<'s> {
        let shelf = self.shelf(group, kind).map(|shelf| &shelf.content);
        let one = shelf.zip(only).and_then(|(shelf, namespace)| shelf.get(namespace));
        one.into_iter().chain(shelf.filter(|_| only.is_none()).into_iter().flat_map(Namespaces::values))
    }

    /// The present state of an object, without counting as a read.
    pub(super) fn stored(&self, reference: &Reference) -> Option<&Object> {
        let names = self.shelf(reference.group(), &reference.kind)?.content.get(&reference.namespace)?;
        names.content.get(&reference.name)?.content.as_ref()
    }

    pub(super) fn put(&mut self, object: Object) {
        self.write(object.reference(), Some(&object));
    }

    pub(super) fn remove(&mut self, reference: &Reference) {
        self.write(reference, None);
    }

    fn write(&mut self, reference: &Reference, object: Option<&Object>) {
        self.revision += 1;
        let revision = self.revision;
        let groups = self.kinds.entry(reference.kind.clone()).or_default();
        let shelf = groups.entry(reference.group().into()).or_default();
        shelf.revision = revision;
        let names = shelf.content.entry(reference.namespace.clone()).or_default();
        names.revision = revision;
        let old = names.content.insert(reference.name.clone(), Revised { content: object.cloned(), revision });
        let indexes = self.indexes.get_mut();
        if !indexes.is_empty()
            && let Some(indexes) = indexes.get_mut(&place(&reference.kind, reference.group(), &reference.namespace))
        {
            indexes.follow(old.and_then(|old| old.content).as_ref(), object, revision);
        }
    }

    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    /// Runs `pass`, and also says what it read.
    pub(crate) fn traced<R>(&mut self, pass: impl FnOnce(&mut Self) -> R) -> (R, Vec<Read>) {
        self.trace.get_mut().start();
        let result = pass(self);
        (result, self.trace.get_mut().finish())
    }

    /// Whether the look-up could give another answer now than it did at `revision`.
    pub(crate) fn has_changed(&self, read: &Read, revision: u64) -> bool {
        let (group, kind, namespace) = (group_of(&read.of.api_version), &read.of.kind, read.namespace.as_deref());
        if self.shelf(group, kind).is_none_or(|shelf| shelf.revision <= revision) {
            return false;
        }
        let mut namespaces = self.namespaces(group, kind, namespace);
        match &read.among {
            Among::All => namespaces.any(|names| names.revision > revision),
            Among::Named(name) => {
                namespaces.any(|names| names.content.get(&**name).is_some_and(|it| it.revision > revision))
            }
            Among::With(field) => {
                let (indexes, place) = (self.indexes.borrow(), place(kind, group, namespace.unwrap_or_default()));
                indexes.get(&place).is_some_and(|indexes| indexes.revision(field.0, &field.1) > revision)
            }
        }
    }
}

fn present(names: &Names) -> impl Iterator<Item = &Object> {
    names.values().filter_map(|object| object.content.as_ref())
}

fn place(kind: &str, group: &str, namespace: &str) -> [String; 3] {
    [kind, group, namespace].map(Into::into)
}
