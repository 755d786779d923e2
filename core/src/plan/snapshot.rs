//! The index of the objects that a decision may read.

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde::de::DeserializeOwned;

use super::field_index::{FieldIndexes, Path, text_at};
use super::{Object, Query, Resource, View};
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
    trace: RefCell<Option<Vec<Query>>>,
}

type Namespaces = BTreeMap<String, Revised<Names>>;
type Names = BTreeMap<String, Revised<Object>>;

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
        let (place, all) = ([kind.name, kind.group(), namespace].map(Into::into), self.objects(kind, Some(namespace)));
        let names = self.indexes.borrow_mut().entry(place).or_default().names(path, value, all);
        let found = names.iter().filter_map(|name| self.object(kind, namespace, name));
        let current = found.filter(|object| text_at(object, path).is_some_and(|text| text == value));
        current.map(|object| View::read(object, kind.cluster)).collect()
    }

    pub(crate) fn object(&self, kind: Kind<'_>, namespace: &str, name: &str) -> Option<&Object> {
        let found = self.look(kind, Some(namespace), Some(name)).find_map(|names| names.get(name));
        found.map(|object| &object.content)
    }

    pub(crate) fn objects<'s>(
        &'s self,
        kind: Kind<'_>,
        namespace: Option<&str>,
    ) -> impl Iterator<Item = &'s Object> + use<'s> {
        self.look(kind, namespace, None).flat_map(Names::values).map(|object| &object.content)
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
        if let Some(trace) = self.trace.borrow_mut().as_mut() {
            trace.push(Query { name: name.map(Into::into), ..Query::list(kind, namespace) });
        }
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
        names.content.get(&reference.name).map(|object| &object.content)
    }

    pub(super) fn put(&mut self, object: Object) {
        let (indexes, reference) = (self.indexes.get_mut(), object.reference());
        let place = || [&reference.kind, reference.group(), &reference.namespace].map(Into::into);
        if !indexes.is_empty()
            && let Some(indexes) = indexes.get_mut::<[String; 3]>(&place())
        {
            indexes.note(&object);
        }
        let (name, revision) = (object.name().to_owned(), self.revision + 1);
        self.touch(object.reference()).insert(name, Revised { content: object, revision });
    }

    pub(super) fn remove(&mut self, reference: &Reference) {
        self.touch(reference).remove(&reference.name);
    }

    fn touch(&mut self, reference: &Reference) -> &mut Names {
        self.revision += 1;
        let groups = self.kinds.entry(reference.kind.clone()).or_default();
        let shelf = groups.entry(reference.group().into()).or_default();
        shelf.revision = self.revision;
        let names = shelf.content.entry(reference.namespace.clone()).or_default();
        names.revision = self.revision;
        &mut names.content
    }

    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    /// Runs `pass`, and also says what it read.
    pub(crate) fn traced<R>(&mut self, pass: impl FnOnce(&mut Self) -> R) -> (R, Vec<Query>) {
        self.trace.replace(Some(Vec::new()));
        let result = pass(self);
        let mut reads = self.trace.take().unwrap_or_default();
        reads.sort();
        reads.dedup();
        (result, reads)
    }

    /// Whether the look-up could give another answer now than it did at `revision`.
    pub(crate) fn has_changed(&self, read: &Query, revision: u64) -> bool {
        let group = group_of(&read.api_version);
        let has_changed = |names: &Revised<Names>| {
            let object = read.name.as_ref().and_then(|name| names.content.get(name));
            object.map_or(names.revision, |object| object.revision) > revision
        };
        self.shelf(group, &read.kind).is_some_and(|shelf| shelf.revision > revision)
            && self.namespaces(group, &read.kind, read.namespace.as_deref()).any(has_changed)
    }
}
