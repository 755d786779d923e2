//! What a rule may know beyond the object under review.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use super::catalogue::Rule;
use super::views::{Narrow, view};
use super::{ReviewRequest, Settings, gathered};
use crate::kube::{Json, Kind, Reference, Time};
use crate::limits;
use crate::plan::Query;

/// Kind, group, namespace and name.
type Key = [String; 4];

/// The other objects may be any part of the cluster, so one that is missing or cannot be read is no error.
pub(super) struct Context<'a> {
    pub(super) now: Option<Time>,
    /// The object under review.
    subject: &'a Json,
    kind: Kind<'a>,
    request_namespace: &'a str,
    namespace: OnceCell<Cow<'a, str>>,
    settings: &'a Settings,
    objects: &'a [Json],
    index: OnceCell<BTreeMap<Key, &'a Json>>,
    queries: RefCell<BTreeSet<Query>>,
}

impl<'a> Context<'a> {
    pub(super) fn new(
        request: &'a ReviewRequest,
        objects: &'a [Json],
        kind: Kind<'a>,
        subject: &'a Json,
        request_namespace: &'a str,
    ) -> Self {
        Self {
            now: request.now,
            subject,
            kind,
            request_namespace,
            namespace: OnceCell::new(),
            settings: &request.settings,
            objects,
            index: OnceCell::new(),
            queries: RefCell::default(),
        }
    }

    /// The subject's, or the request's if it names none.
    pub(super) fn namespace(&self) -> &str {
        self.namespace.get_or_init(|| self.own("namespace").unwrap_or(self.request_namespace.into()))
    }

    fn own(&self, field: &str) -> Option<Cow<'a, str>> {
        self.subject.raw().get("metadata")?.get(field)?.as_str().filter(|text| !text.is_empty())
    }

    /// Rules ask before they look anything up, so that a host loads nothing for rules that are off.
    pub(super) fn runs(&self, rule: Rule) -> bool {
        self.settings.severity(rule, rule.default_severity()).is_some()
    }

    /// An object of the subject's namespace, or of a kind that has none.
    pub(super) fn get(&self, kind: Kind<'_>, name: &str) -> Option<&'a Json> {
        // An API server would refuse to look for these, or would take them for a path.
        if !matches!(name, "" | "." | "..") && !name.contains(['/', '%', '?', '#']) {
            self.ask(Query::get(kind, self.namespace(), name));
        }
        self.find(kind, name)
    }

    pub(super) fn read<T: Narrow>(&self, kind: Kind<'_>, name: &str) -> Option<T> {
        view(self.get(kind, name)?).ok()
    }

    /// As [`Self::read`], for one of many: a host is asked for the whole list, once.
    pub(super) fn read_among<T: Narrow>(&self, kind: Kind<'_>, name: &str) -> Option<T> {
        self.ask(Query::list(kind, Some(self.namespace())));
        view(self.find(kind, name)?).ok()
    }

    /// The objects of one namespace, or with `None` of all, in the order of their names.
    pub(super) fn list<T: Narrow>(&self, kind: Kind<'_>, namespace: Option<&str>) -> Vec<T> {
        self.by_name(kind, namespace).into_iter().filter_map(|(_, json)| view(json).ok()).collect()
    }

    fn by_name(&self, kind: Kind<'_>, namespace: Option<&str>) -> Vec<(&str, &'a Json)> {
        self.ask(Query::list(kind, namespace));
        let mut found: Vec<_> = self.named(kind, namespace).collect();
        found.sort_by_key(|(name, _)| *name);
        found
    }

    pub(super) fn into_queries(self) -> BTreeSet<Query> {
        self.queries.into_inner()
    }

    fn ask(&self, query: Query) {
        self.queries.borrow_mut().insert(query);
    }

    fn find(&self, kind: Kind<'_>, name: &str) -> Option<&'a Json> {
        self.index().get(&key(kind, self.namespace(), name)).copied()
    }

    /// The objects of a kind with their names.
    fn named(&self, kind: Kind<'_>, namespace: Option<&str>) -> impl Iterator<Item = (&str, &'a Json)> {
        let start = key(kind, namespace.unwrap_or_default(), "");
        let shared = if namespace.is_some() { 3 } else { 2 };
        let from_start = self.index().range(start.clone()..);
        let found = from_start.take_while(move |(key, _)| key.get(..shared) == start.get(..shared));
        found.map(|([.., name], json)| (name.as_str(), *json))
    }

    fn index(&self) -> &BTreeMap<Key, &'a Json> {
        self.index.get_or_init(|| self.others())
    }

    fn others(&self) -> BTreeMap<Key, &'a Json> {
        let keyed = |json: &'a Json| {
            let reference = Reference::of(json).ok().filter(|_| !is_oversized(json))?;
            let group = reference.group().into();
            Some(([reference.kind, group, reference.namespace, reference.name], json))
        };
        let mut others: BTreeMap<_, _> = gathered(self.objects.iter().filter_map(keyed));
        others.remove(&key(self.kind, self.namespace(), &self.own("name").unwrap_or_default()));
        others
    }
}

/// A WASM module that runs out of memory traps, so what would be too large once decoded is not decoded.
pub(super) fn is_oversized(object: &Json) -> bool {
    let text = object.raw().text().as_bytes();
    text.len() > limits::REVIEWED_VALUES && memchr::memchr_iter(b',', text).count() > limits::REVIEWED_VALUES
}

fn key(kind: Kind<'_>, namespace: &str, name: &str) -> Key {
    [kind.name, kind.group(), if kind.namespaced { namespace } else { "" }, name].map(Into::into)
}
