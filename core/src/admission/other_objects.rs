//! The other objects of the cluster, loaded and read once however many reviews look at them.

use std::any::{Any, TypeId};
use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use super::gathered;
use super::views::{Masked, is_oversized, view};
use crate::kube::{Json, Kind, Reference};
use crate::plan::Query;

/// Kind, group, namespace and name.
pub(super) type Key = [String; 4];

pub(super) fn key(kind: Kind<'_>, namespace: &str, name: &str) -> Key {
    [kind.name, kind.group(), if kind.namespaced { namespace } else { "" }, name].map(Into::into)
}

type Index = Rc<BTreeMap<Key, Json>>;
type Load<'a> = Box<dyn Fn(&Query) -> Vec<Json> + 'a>;
type Summaries = BTreeMap<(TypeId, String), Rc<dyn Any>>;

/// It may be any part of the cluster, so an object that is missing or cannot be read is no error.
pub(super) struct OtherObjects<'a> {
    given: &'a [Json],
    given_index: OnceCell<Index>,
    /// Takes the place of `given`.
    load: Option<Load<'a>>,
    /// Kept apart, so that no review depends on what an earlier one loaded. The queries are what `admission.reads`
    /// gives, which therefore cannot drift from the rules.
    answers: RefCell<BTreeMap<Query, Index>>,
    summaries: RefCell<Summaries>,
}

impl<'a> OtherObjects<'a> {
    pub(super) fn of(given: &'a [Json]) -> Self {
        Self {
            given,
            given_index: OnceCell::new(),
            load: None,
            answers: RefCell::default(),
            summaries: RefCell::default(),
        }
    }

    pub(super) fn loading(load: impl Fn(&Query) -> Vec<Json> + 'a) -> Self {
        Self { load: Some(Box::new(load)), ..Self::of(&[]) }
    }

    pub(super) fn get(&self, kind: Kind<'_>, namespace: &str, name: &str) -> Option<Json> {
        // An API server would refuse to look for these, or would take them for a path.
        let is_askable = !matches!(name, "" | "." | "..") && !name.contains(['/', '%', '?', '#']);
        let index = if is_askable { self.ask(Query::get(kind, namespace, name)) } else { self.given() };
        index.get(&key(kind, namespace, name)).cloned()
    }

    /// Reads one of many: a host is asked for the whole list, once.
    pub(super) fn read_among<T: Masked>(&self, kind: Kind<'_>, namespace: &str, name: &str) -> Option<T> {
        view(self.ask(Query::list(kind, Some(namespace))).get(&key(kind, namespace, name))?).ok()
    }

    /// The objects of one namespace, or with `None` of all, in the order of their names.
    pub(super) fn list<T: Masked>(&self, kind: Kind<'_>, namespace: Option<&str>, except: Option<&Key>) -> Vec<T> {
        self.by_name(kind, namespace, except).iter().filter_map(|json| view(json).ok()).collect()
    }

    fn by_name(&self, kind: Kind<'_>, namespace: Option<&str>, except: Option<&Key>) -> Vec<Json> {
        let (index, start) = (self.ask(Query::list(kind, namespace)), key(kind, namespace.unwrap_or_default(), ""));
        let shared = if namespace.is_some() { 3 } else { 2 };
        let of_kind = index.range(start.clone()..).take_while(|(key, _)| key.get(..shared) == start.get(..shared));
        let mut found: Vec<_> = of_kind.filter(|(key, _)| Some(*key) != except).collect();
        found.sort_by_key(|([.., name], _)| name);
        found.into_iter().map(|(_, json)| json.clone()).collect()
    }

    /// What a rule makes of a whole namespace. It is kept for the next review there.
    pub(super) fn summary<T: 'static>(&self, namespace: &str, make: impl FnOnce() -> T) -> Rc<T> {
        let key = (TypeId::of::<T>(), namespace.into());
        let kept = self.summaries.borrow().get(&key).cloned();
        kept.and_then(|kept| kept.downcast().ok()).unwrap_or_else(|| {
            let made = Rc::new(make());
            self.summaries.borrow_mut().insert(key, made.clone());
            made
        })
    }

    pub(super) fn into_queries(self) -> Vec<Query> {
        self.answers.into_inner().into_keys().collect()
    }

    fn ask(&self, query: Query) -> Index {
        let known = self.answers.borrow().get(&query).cloned();
        known.unwrap_or_else(|| {
            let answer = self.load.as_ref().map_or_else(|| self.given(), |load| indexed(&load(&query)));
            self.answers.borrow_mut().insert(query, answer.clone());
            answer
        })
    }

    fn given(&self) -> Index {
        self.given_index.get_or_init(|| indexed(self.given)).clone()
    }
}

fn indexed(objects: &[Json]) -> Index {
    let keyed = |json: &Json| {
        let reference = Reference::of(json).ok().filter(|_| !is_oversized(json))?;
        let group = reference.group().into();
        Some(([reference.kind, group, reference.namespace, reference.name], json.clone()))
    };
    Rc::new(gathered(objects.iter().filter_map(keyed)))
}
