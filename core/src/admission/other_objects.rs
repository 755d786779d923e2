//! The other objects of the cluster, loaded and read once however many reviews look at them.

use std::any::{Any, TypeId};
use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use super::views::{Masked, is_oversized, view};
use super::{FailedQuery, kinds};
use crate::Result;
use crate::engine::{Object, Store};
use crate::kube::json::Shape;
use crate::kube::{Json, Kind};
use crate::plan::{Query, is_askable};

type Load<'a> = Box<dyn Fn(&Query) -> Result<Vec<Json>, String> + 'a>;
type Summaries = BTreeMap<(TypeId, String), Rc<dyn Any>>;

/// It may be any part of the cluster, so an object that is missing or cannot be read is no error.
#[derive(Default)]
pub(super) struct OtherObjects<'a> {
    given: Vec<Object>,
    /// Of `given`. Most reviews never ask for it.
    store: OnceCell<Rc<Store>>,
    /// Takes the place of `given`.
    load: Option<Load<'a>>,
    /// Kept apart, so that no review depends on what an earlier one loaded. The queries are what `admission.reads`
    /// gives, which therefore cannot drift from the rules.
    answers: RefCell<BTreeMap<Query, Rc<Store>>>,
    summaries: RefCell<Summaries>,
    /// The queries that the host could not run for `given`.
    failed: &'a [FailedQuery],
    /// The failures that rules have met, and that are still to be reported.
    unreported: RefCell<Vec<FailedQuery>>,
}

impl<'a> OtherObjects<'a> {
    pub(super) fn of(given: &[Json], failed: &'a [FailedQuery]) -> Result<Self> {
        Ok(Self { given: identify(given)?, failed, ..Self::default() })
    }

    pub(super) fn identified(objects: impl Iterator<Item = Object>) -> Self {
        Self { store: store_of(objects).into(), ..Self::default() }
    }

    pub(super) fn loading(load: impl Fn(&Query) -> Result<Vec<Json>, String> + 'a) -> Self {
        Self { load: Some(Box::new(load)), ..Self::default() }
    }

    pub(super) fn get(&self, kind: Kind<'_>, namespace: &str, name: &str) -> Option<Json> {
        let store = if is_askable(name) { self.ask(Query::get(kind, namespace, name)) } else { self.given() };
        store.object(kind, namespace, name).map(|object| object.json().clone())
    }

    /// Reads one of many: a host is asked for the whole list, once.
    pub(super) fn read_among<T: Masked>(&self, kind: Kind<'_>, namespace: &str, name: &str) -> Option<T> {
        view(self.ask(Query::list(kind, Some(namespace))).object(kind, namespace, name)?.json()).ok()
    }

    /// The objects of one namespace, or with `None` of all, in the order of their names.
    pub(super) fn list<T: Masked>(&self, kind: Kind<'_>, namespace: Option<&str>) -> Vec<T> {
        self.by_name(kind, namespace).iter().filter_map(|json| view(json).ok()).collect()
    }

    /// Those that were given anyway. No host is asked, so none needs the right to read them.
    pub(super) fn at_hand(&self, kind: Kind<'_>, namespace: &str) -> Vec<Object> {
        self.given().objects(kind, Some(namespace)).cloned().collect()
    }

    fn by_name(&self, kind: Kind<'_>, namespace: Option<&str>) -> Vec<Json> {
        let store = self.ask(Query::list(kind, namespace));
        let mut found: Vec<_> = store.objects(kind, namespace).collect();
        found.sort_by_key(|object| object.name());
        found.into_iter().map(|object| object.json().clone()).collect()
    }

    /// What a rule makes of a whole namespace, or with `""` of all. It is kept for the next review there.
    pub(super) fn summary<T: 'static>(&self, namespace: &str, make: impl FnOnce() -> T) -> Rc<T> {
        let key = (TypeId::of::<T>(), namespace.into());
        let kept = self.summaries.borrow().get(&key).cloned();
        kept.and_then(|kept| kept.downcast().ok()).unwrap_or_else(|| {
            let made = Rc::new(make());
            self.summaries.borrow_mut().insert(key, made.clone());
            made
        })
    }

    pub(super) fn take_failures(&self) -> Vec<FailedQuery> {
        self.unreported.take()
    }

    pub(super) fn into_queries(self) -> Vec<Query> {
        self.answers.into_inner().into_keys().collect()
    }

    fn ask(&self, query: Query) -> Rc<Store> {
        let known = self.answers.borrow().get(&query).cloned();
        known.unwrap_or_else(|| {
            let answer = match (&self.load, self.failed.iter().find(|failed| failed.query == query)) {
                (Some(load), _) => load(&query).and_then(|found| match identify(&found) {
                    Ok(objects) => Ok(store_of(objects.into_iter())),
                    Err(error) => Err(error.to_string()),
                }),
                (None, Some(failed)) => Err(failed.cause.clone()),
                (None, None) => Ok(self.given()),
            };
            let answer = answer.unwrap_or_else(|cause| {
                self.unreported.borrow_mut().push(FailedQuery::new(query.clone(), cause));
                Rc::default()
            });
            self.answers.borrow_mut().insert(query, answer.clone());
            answer
        })
    }

    fn given(&self) -> Rc<Store> {
        self.store.get_or_init(|| store_of(self.given.iter().cloned())).clone()
    }
}

/// What no cluster could hold is passed over. An object without its kind, or a list of them, is the host's mistake.
fn identify(objects: &[Json]) -> Result<Vec<Object>> {
    let identified = objects.iter().enumerate().filter_map(|(index, json)| match Object::new(json) {
        Err(error) if error.field().starts_with("metadata") => None,
        Err(_) if !matches!(json.raw().shape(), Shape::Object | Shape::List) => None,
        object => {
            let checked = object.and_then(|object| object.reference().check_spelling(kinds::all()).map(|()| object));
            Some(checked.map_err(|error| error.at(format_args!("objects[{index}]"))))
        }
    });
    identified.collect()
}

fn store_of(objects: impl Iterator<Item = Object>) -> Rc<Store> {
    Rc::new(Store::lenient(objects.filter(|object| !is_oversized(object.json()))))
}
