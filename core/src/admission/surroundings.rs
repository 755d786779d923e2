//! The other objects of the cluster, loaded and read once however many reviews look at them.

use std::any::Any;
use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::views::{Narrow, is_oversized, view};
use crate::kube::{Json, Kind, Reference};
use crate::plan::Query;

/// Kind, group, namespace and name.
pub(super) type Key = [String; 4];

pub(super) fn key(kind: Kind<'_>, namespace: &str, name: &str) -> Key {
    [kind.name, kind.group(), if kind.namespaced { namespace } else { "" }, name].map(Into::into)
}

type Load<'a> = Box<dyn Fn(&Query) -> Vec<Json> + 'a>;

/// It may be any part of the cluster, so an object that is missing or cannot be read is no error.
pub(super) struct Surroundings<'a> {
    given: &'a [Json],
    load: Load<'a>,
    /// The look-ups so far. They are what `admission.reads` gives, so it cannot drift from the rules.
    queries: RefCell<BTreeSet<Query>>,
    index: OnceCell<RefCell<BTreeMap<Key, Json>>>,
    summaries: RefCell<BTreeMap<String, Rc<dyn Any>>>,
}

impl<'a> Surroundings<'a> {
    pub(super) fn new(given: &'a [Json], load: impl Fn(&Query) -> Vec<Json> + 'a) -> Self {
        Self {
            given,
            load: Box::new(load),
            queries: RefCell::default(),
            index: OnceCell::new(),
            summaries: RefCell::default(),
        }
    }

    pub(super) fn get(&self, kind: Kind<'_>, namespace: &str, name: &str) -> Option<Json> {
        // An API server would refuse to look for these, or would take them for a path.
        if !matches!(name, "" | "." | "..") && !name.contains(['/', '%', '?', '#']) {
            self.ask(Query::get(kind, namespace, name));
        }
        self.index().borrow().get(&key(kind, namespace, name)).cloned()
    }

    /// Reads one of many: a host is asked for the whole list, once.
    pub(super) fn read_among<T: Narrow>(&self, kind: Kind<'_>, namespace: &str, name: &str) -> Option<T> {
        self.ask(Query::list(kind, Some(namespace)));
        view(self.index().borrow().get(&key(kind, namespace, name))?).ok()
    }

    /// The objects of one namespace, or with `None` of all, in the order of their names.
    pub(super) fn list<T: Narrow>(&self, kind: Kind<'_>, namespace: Option<&str>, except: Option<&Key>) -> Vec<T> {
        self.by_name(kind, namespace, except).iter().filter_map(|json| view(json).ok()).collect()
    }

    fn by_name(&self, kind: Kind<'_>, namespace: Option<&str>, except: Option<&Key>) -> Vec<Json> {
        self.ask(Query::list(kind, namespace));
        let (index, start) = (self.index().borrow(), key(kind, namespace.unwrap_or_default(), ""));
        let shared = if namespace.is_some() { 3 } else { 2 };
        let of_kind = index.range(start.clone()..).take_while(|(key, _)| key.get(..shared) == start.get(..shared));
        let mut found: Vec<_> = of_kind.filter(|(key, _)| Some(*key) != except).collect();
        found.sort_by_key(|([.., name], _)| name);
        found.into_iter().map(|(_, json)| json.clone()).collect()
    }

    /// What a rule makes of a whole namespace. It is kept for the next review there.
    pub(super) fn summary<T: 'static>(&self, namespace: &str, make: impl FnOnce() -> T) -> Rc<T> {
        let kept = self.summaries.borrow().get(namespace).cloned();
        kept.and_then(|kept| kept.downcast().ok()).unwrap_or_else(|| {
            let made = Rc::new(make());
            self.summaries.borrow_mut().insert(namespace.into(), made.clone());
            made
        })
    }

    pub(super) fn into_queries(self) -> Vec<Query> {
        self.queries.into_inner().into_iter().collect()
    }

    fn ask(&self, query: Query) {
        if !self.queries.borrow().contains(&query) {
            file(&(self.load)(&query), &mut self.index().borrow_mut());
            self.queries.borrow_mut().insert(query);
        }
    }

    fn index(&self) -> &RefCell<BTreeMap<Key, Json>> {
        self.index.get_or_init(|| {
            let mut index = BTreeMap::new();
            file(self.given, &mut index);
            index.into()
        })
    }
}

fn file(objects: &[Json], index: &mut BTreeMap<Key, Json>) {
    for json in objects.iter().filter(|json| !is_oversized(json)) {
        if let Ok(reference) = Reference::of(json) {
            let group = reference.group().into();
            index.insert([reference.kind, group, reference.namespace, reference.name], json.clone());
        }
    }
}
