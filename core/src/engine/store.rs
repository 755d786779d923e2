//! The index of the objects that a decision may read.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::iter;
use std::rc::Rc;

use serde::de::DeserializeOwned;

use super::address::Address;
use super::decode_cache::DecodeCache;
use super::index::{By, Index};
use super::trace::{Among, Read, Trace};
use super::{Object, Resource, View};
use crate::kube::{Json, Kind, ObjectMeta, Reference, group_of};
use crate::{Error, Result};

/// Objects by kind, group, namespace and name. Nothing is decoded until it is read, and lists come in
/// the order of namespace and name, so the order of a request's objects never matters.
#[derive(Default)]
pub(crate) struct Store {
    slots: BTreeMap<Address, Slot>,
    /// The revision of the last write to each kind, and to each of its namespaces.
    written: BTreeMap<Address, u64>,
    /// Of a kind, or of one of its namespaces. `None` for one that is not worth building yet.
    pub(super) indexes: RefCell<BTreeMap<Address, BTreeMap<By, Option<Index>>>>,
    /// Counts the writes so far.
    revision: u64,
    /// What has been read, while someone wants to know.
    pub(super) trace: RefCell<Trace>,
    decoded: DecodeCache,
}

#[derive(Clone)]
struct Slot {
    /// An object that is removed leaves its slot behind.
    object: Option<Object>,
    /// Of the last write.
    revision: u64,
}

impl Store {
    /// Indexes a request's `objects`.
    pub(crate) fn new(objects: &[Json]) -> Result<Self> {
        Self::of(Object::all(objects)?)
    }

    pub(crate) fn of(objects: Vec<Object>) -> Result<Self> {
        let mut slots = BTreeMap::new();
        for object in objects {
            match slots.entry(Address::of(&object)) {
                Entry::Vacant(free) => drop(free.insert(Slot { object: Some(object), revision: 0 })),
                Entry::Occupied(taken) => taken.get().object.iter().try_for_each(|twin| check_copy(&object, twin))?,
            }
        }
        Ok(Self { slots, ..Self::default() })
    }

    /// For objects that may be any part of a cluster, so that none is an error. Of copies the last counts.
    pub(crate) fn lenient(objects: impl Iterator<Item = Object>) -> Self {
        let mut store = Self::default();
        store.slots.extend(objects.map(|object| (Address::of(&object), Slot { object: Some(object), revision: 0 })));
        store
    }

    /// Makes stores with the same objects, on any thread. They do not know of the writes so far.
    pub(crate) fn copier(&self) -> impl Fn() -> Self + Sync {
        let (slots, revision) = (&self.slots, self.revision);
        move || Self { slots: slots.clone(), revision, ..Self::default() }
    }

    pub(super) fn into_objects(self) -> impl Iterator<Item = Object> {
        self.slots.into_values().filter_map(|slot| slot.object)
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

    /// Decodes an object that many targets read, once for all of them.
    pub(crate) fn shared<T: DeserializeOwned + 'static>(&self, object: &Object) -> Result<Rc<T>> {
        self.decoded.of(object)
    }

    /// What many targets make of all objects of a kind. It is made again only after a write to one of those.
    pub(crate) fn derived<T: 'static>(&self, kind: Kind<'_>, make: impl FnOnce() -> Result<T>) -> Result<Rc<T>> {
        self.trace.borrow_mut().record(kind, None, || Among::All);
        self.decoded.derived(self.written.get(&Address::of_namespace(kind, None)).copied().unwrap_or(0), make)
    }

    /// As [`Self::object`], among those that are known to be in one of several other clusters.
    pub(crate) fn object_in(&self, cluster: &str, kind: Kind<'_>, namespace: &str, name: &str) -> Option<&Object> {
        self.object(kind, &Address::in_cluster(cluster, namespace), name)
    }

    /// The object that a reference names, also if it was given without its namespace.
    pub(crate) fn referenced(&self, reference: &Reference) -> Option<&Object> {
        let kind = Kind::namespaced(&reference.api_version, &reference.kind);
        [&reference.namespace, ""].into_iter().find_map(|namespace| self.object(kind, namespace, &reference.name))
    }

    pub(crate) fn object(&self, kind: Kind<'_>, namespace: &str, name: &str) -> Option<&Object> {
        let only = kind.namespaced.then_some(namespace);
        self.trace.borrow_mut().record(kind, only, || Among::Named(name.into()));
        self.slot(kind.name, kind.group(), only, name)?.object.as_ref()
    }

    pub(crate) fn objects<'s>(
        &'s self,
        kind: Kind<'_>,
        namespace: Option<&str>,
    ) -> impl Iterator<Item = &'s Object> + use<'s> {
        let only = namespace.filter(|_| kind.namespaced);
        self.trace.borrow_mut().record(kind, only, || Among::All);
        self.under(Address::of_namespace(kind, only))
    }

    pub(crate) fn has_any(&self, kind: Kind<'_>) -> bool {
        self.objects(kind, None).next().is_some()
    }

    pub(super) fn under(&self, place: Address) -> impl Iterator<Item = &Object> {
        self.slots.range(place.span()).filter_map(|(_, slot)| slot.object.as_ref())
    }

    /// Without a namespace, any will do: tools such as kustomize give one to objects that should have none.
    fn slot(&self, kind: &str, group: &str, namespace: Option<&str>, name: &str) -> Option<&Slot> {
        let exact = self.slots.get(&Address::new(&[kind, group, namespace.unwrap_or_default(), name]));
        if exact.is_some() || namespace.is_some() {
            return exact;
        }
        let whole = Address::new(&[kind, group]).span();
        let first_from = |start: &Address| self.slots.range(start..&whole.end).next().map(|(first, _)| first.parent());
        let mut namespaces = iter::successors(first_from(&whole.start), |namespace| first_from(&namespace.end()));
        namespaces.find_map(|namespace| self.slots.get(&namespace.join(name)))
    }

    /// The present state of an object, without counting as a read.
    pub(super) fn stored(&self, object: &Object) -> Option<&Object> {
        self.slots.get(&Address::of(object))?.object.as_ref()
    }

    /// Stores or removes an object, and gives the one that was there.
    pub(super) fn replace(&mut self, namesake: &Object, object: Option<Object>) -> Option<Object> {
        self.revision += 1;
        let (address, revision) = (Address::of(namesake), self.revision);
        let namespace = address.parent();
        let slot = self.slots.entry(address).or_insert(Slot { object: None, revision });
        let old = std::mem::replace(slot, Slot { object, revision }).object;
        for place in [namespace.parent(), namespace] {
            for index in self.indexes.get_mut().get_mut(&place).into_iter().flat_map(BTreeMap::values_mut).flatten() {
                index.follow(old.as_ref(), slot.object.as_ref(), revision);
            }
            self.written.insert(place, revision);
        }
        old
    }

    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    /// The kinds that have been written to, and those namespaces of them.
    pub(super) fn written(&self) -> impl Iterator<Item = &Address> {
        self.written.keys()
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
        let place = read.place();
        self.written.get(&place).is_some_and(|written| *written > revision)
            && match &read.among {
                Among::All => true,
                Among::Named(name) => self.slot(kind, group, namespace, name).is_some_and(|it| it.revision > revision),
                Among::With(asked) => {
                    let indexes = self.indexes.borrow();
                    let index = indexes.get(&place).and_then(|indexes| indexes.get(&asked.0)?.as_ref());
                    index.is_some_and(|index| index.revision(&asked.1) > revision)
                }
            }
    }
}

/// An object may be given twice, if both say the same.
fn check_copy(object: &Object, twin: &Object) -> Result<()> {
    if object.name().is_empty() || twin.json() == object.json() {
        return Ok(());
    }
    let cause = format!("differs from its copy at objects[{}]", twin.position().unwrap_or_default());
    Err(object.locate_error(Error::invalid(cause)))
}
