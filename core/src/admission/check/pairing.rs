//! Which manifest replaces which object.

use std::collections::BTreeMap;

use crate::admission::kinds::is_cluster_wide;
use crate::engine::{GivenNamespace, Object};
use crate::kube::Json;
use crate::kube::error::At;
use crate::kube::json::{patch, same};
use crate::worker::impact::require_whole;
use crate::worker::objects::kinds::NAMESPACED_PROFILE;
use crate::{Error, Result};

/// What an API server would be asked to do with one object.
pub(super) struct Pair<'a> {
    /// The side that says most about the object's namespace.
    pub(super) named: &'a Object,
    /// Of the manifest, or of the old object if there is none.
    pub(super) position: usize,
    pub(super) old: Option<&'a Object>,
    pub(super) new: Option<Json>,
}

/// The manifests in their order, then what only `old` has. Either side may leave the namespace out: it is then the
/// given one, or without that the other side's.
pub(super) fn pair<'a>(old: &'a [Object], new: &'a [Object], namespace: GivenNamespace<'a>) -> Vec<Pair<'a>> {
    let [olds, news] = [old, new].map(|side| {
        let named = side.iter().zip(0..).filter(|(object, _)| !object.name().is_empty());
        named.map(|(object, position)| (key(object, namespace), position)).collect::<BTreeMap<_, usize>>()
    });
    let anywhere = |key: Key<'a>| (key.0, "");
    let creation = |(position, named)| Pair { position, ..Pair::creation(named) };
    let mut pairs: Vec<_> = new.iter().enumerate().map(creation).collect();
    let mut left_over: BTreeMap<_, _> = old.iter().enumerate().collect();
    for pair in &mut pairs {
        let key = key(pair.named, namespace);
        let unplaced = olds.get(&anywhere(key)).filter(|_| !news.contains_key(&anywhere(key)));
        if let Some(&position) = olds.get(&key).or(unplaced) {
            pair.replaces(old.get(position));
            left_over.remove(&position);
        }
    }
    for (position, was) in left_over {
        let heir = news.get(&anywhere(key(was, namespace))).and_then(|heir| pairs.get_mut(*heir));
        match heir.filter(|heir| heir.old.is_none()) {
            Some(heir) => {
                heir.replaces(Some(was));
                heir.named = was;
            }
            None => pairs.push(Pair { named: was, position, old: Some(was), new: None }),
        }
    }
    pairs
}

/// Group, kind, name and cluster, and then the namespace if it is known and counts.
type Key<'a> = ([&'a str; 4], &'a str);

fn key<'a>(object: &'a Object, given: GivenNamespace<'a>) -> Key<'a> {
    let reference = object.reference();
    let namespace = Some(object.namespace()).filter(|own| !own.is_empty()).or(given.get());
    let namespace = namespace.filter(|_| !is_cluster_wide(object)).unwrap_or_default();
    ([reference.group(), &reference.kind, &reference.name, object.cluster().unwrap_or_default()], namespace)
}

impl<'a> Pair<'a> {
    pub(super) fn creation(named: &'a Object) -> Self {
        Self { named, position: 0, old: None, new: Some(named.json().clone()) }
    }

    /// A manifest has no status, but an update keeps the one that the cluster has.
    pub(super) fn replaces(&mut self, old: Option<&'a Object>) {
        // That of a project's profile is made from its spec, and would hide the edit from the Shoots beside it.
        let is_outdated = |old: &Object| {
            old.is(NAMESPACED_PROFILE) && !same(old.json().raw().get("spec"), self.named.json().raw().get("spec"))
        };
        let status = old.filter(|old| !is_outdated(old)).and_then(|old| old.json().raw().get("status"));
        if let Some((new, status)) = self.new.as_mut().filter(|new| new.raw().get("status").is_none()).zip(status) {
            *new = new.patched(&patch::object_of([("status", status)]));
        }
        self.old = old;
    }

    /// Rules are silent on what is absent, so an object that is cut short or only a patch would pass.
    pub(super) fn require_whole(&self) -> Result<()> {
        let new = self.new.as_ref().map(|new| self.named.with_json(new.clone()));
        let is_whole =
            |object: &Object, other_side| match object.json().raw().get("spec").filter(|spec| !spec.is_null()) {
                Some(_) => require_whole(object, other_side),
                None => Err(Error::partial("spec")),
            };
        new.iter().try_for_each(|new| is_whole(new, self.old))?;
        self.old.filter(|_| new.is_some()).map_or(Ok(()), |old| is_whole(old, new.as_ref())).at("old")
    }

    /// The object as rules find it among the others.
    pub(super) fn applied(&self, namespace: GivenNamespace<'_>) -> Object {
        let object = self.new.as_ref().map_or(self.named.clone(), |new| self.named.with_json(new.clone()));
        if is_cluster_wide(&object) { object } else { namespace.or_default(object) }
    }
}
