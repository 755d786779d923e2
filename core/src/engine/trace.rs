//! The look-ups that a pass makes. The whole plan keeps those of every target, so they are kept small.

use std::rc::Rc;

use super::address::Address;
use super::index::By;
use crate::kube::{Kind, group_of};
use crate::plan::Query;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Read {
    /// All objects of the kind.
    pub(super) of: Rc<Query>,
    /// `None` is every namespace.
    pub(super) namespace: Option<Rc<str>>,
    pub(super) among: Among,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Among {
    All,
    Named(Box<str>),
    /// Those that an index has under this key.
    With(Box<(By, String)>),
}

impl Read {
    /// The kind, or that namespace of it.
    pub(super) fn place(&self) -> Address {
        let (kind, group) = (self.of.kind.as_str(), group_of(&self.of.api_version));
        self.namespace
            .as_deref()
            .map_or_else(|| Address::new(&[kind, group]), |only| Address::new(&[kind, group, only]))
    }

    /// What a host must load for it.
    pub(crate) fn query(&self) -> Query {
        let name = if let Among::Named(name) = &self.among { Some(name.to_string()) } else { None };
        let namespace = self.namespace.as_deref().filter(|namespace| !namespace.is_empty()).map(Into::into);
        Query { namespace, name, ..Query::clone(&self.of) }
    }
}

#[derive(Default)]
pub(super) struct Trace {
    kinds: Vec<Rc<Query>>,
    /// `None` while nobody wants to know.
    reads: Option<Vec<Read>>,
}

impl Trace {
    pub(super) fn start(&mut self) {
        self.reads = Some(Vec::new());
    }

    pub(super) fn record(&mut self, kind: Kind<'_>, namespace: Option<&str>, among: impl FnOnce() -> Among) {
        let Some(reads) = &mut self.reads else {
            return;
        };
        let is_it =
            |known: &&Rc<Query>| kind.is(&known.api_version, &known.kind) && known.cluster.as_deref() == kind.cluster;
        let of = self.kinds.iter().find(is_it).cloned().unwrap_or_else(|| {
            let new = Rc::new(Query::list(kind, None));
            self.kinds.push(new.clone());
            new
        });
        let last = reads.last().and_then(|read| read.namespace.as_ref());
        let namespace = namespace.map(|new| last.filter(|last| ***last == *new).cloned().unwrap_or_else(|| new.into()));
        reads.push(Read { of, namespace, among: among() });
    }

    pub(super) fn finish(&mut self) -> Vec<Read> {
        let mut reads = self.reads.take().unwrap_or_default();
        reads.sort();
        reads.dedup();
        reads.shrink_to_fit();
        reads
    }
}
