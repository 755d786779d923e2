//! From the objects as they are and as they will be to the requests that an API server would get.

use std::collections::HashSet;

use reckon_core::kube::{Json, Reference};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::error::Result;
use crate::input::Manifests;

/// What an API server would be asked to do with the object at `position` of `source`.
pub(super) struct Change<'a> {
    source: &'a Manifests,
    position: usize,
    pub(super) reference: Reference,
    old: Option<Json>,
    new: Option<Json>,
}

/// The creations and updates, and the deletions of what only `old` has. Either side may leave the namespace out:
/// it is then `home`, or without that the other side's.
pub(super) fn pair<'a>(
    old: &'a Manifests,
    new: &'a Manifests,
    home: Option<&str>,
) -> Result<(Vec<Change<'a>>, Vec<Change<'a>>)> {
    let (mut changes, mut left_over) = (Change::each(new)?, Vec::new());
    let olds = Change::each(old)?;
    let mut paired = HashSet::new();
    let fits = |a: &Reference, b: &Reference| {
        a.namespace == b.namespace || home.is_none_or(|home| a.namespace == home || b.namespace == home)
    };
    for change in &mut changes {
        let is_free = |was: &usize| new.position(&olds[*was].reference).is_none_or(|heir| heir == change.position);
        if let Some(was) =
            old.position(&change.reference).filter(is_free).filter(|was| fits(&olds[*was].reference, &change.reference))
        {
            change.follow(&old.objects[was])?;
            paired.insert(was);
        }
    }
    for was in olds.into_iter().filter(|was| !paired.contains(&was.position)) {
        let heir = new.position(&was.reference).map(|heir| &mut changes[heir]);
        match heir.filter(|heir| heir.old.is_none() && fits(&heir.reference, &was.reference)) {
            Some(heir) => {
                heir.follow(&old.objects[was.position])?;
                heir.reference = was.reference;
            }
            None => left_over.push(Change { old: was.new, new: None, ..was }),
        }
    }
    Ok((changes, left_over))
}

/// A manifest has no status, but an update keeps the one that the cluster has.
fn with_status_of(old: &Json, new: &Json) -> Result<Json> {
    #[derive(Serialize, Deserialize)]
    struct Reported {
        status: Option<Json>,
    }
    let (kept, own): (Reported, Reported) = (old.decode()?, new.decode()?);
    Ok(if kept.status.is_some() && own.status.is_none() { new.patched(&Json::from_value(&kept)?) } else { new.clone() })
}

impl<'a> Change<'a> {
    /// Each object as a creation.
    fn each(source: &'a Manifests) -> Result<Vec<Self>> {
        let creation = |(position, object): (_, &Json)| {
            Ok(Self { source, position, reference: Reference::of(object)?, old: None, new: Some(object.clone()) })
        };
        source.objects.iter().enumerate().map(creation).collect()
    }

    /// Makes this an update of `old`.
    fn follow(&mut self, old: &Json) -> Result<()> {
        self.new = Some(with_status_of(old, &self.source.objects[self.position])?);
        self.old = Some(old.clone());
        Ok(())
    }

    pub(super) fn admission_request(&self, home: &str) -> Result<Json> {
        let operation = match (&self.old, &self.new) {
            (None, _) => "CREATE",
            (_, None) => "DELETE",
            _ => "UPDATE",
        };
        Ok(Json::from_value(&json!({
            "operation": operation,
            "kind": {"group": self.reference.group(), "kind": self.reference.kind},
            "namespace": self.namespace_or(home),
            "object": self.new,
            "oldObject": self.old,
        }))?)
    }

    pub(super) fn namespace_or<'s>(&'s self, home: &'s str) -> &'s str {
        if self.reference.namespace.is_empty() { home } else { &self.reference.namespace }
    }

    /// The new state, or the old one if there is none.
    pub(super) fn object(&self) -> Option<&Json> {
        self.new.as_ref().or(self.old.as_ref())
    }

    /// `file:line` of the field that a finding names.
    pub(super) fn place(&self, path: &str) -> String {
        let annotation = path.strip_prefix("metadata.annotations[").and_then(|key| key.strip_suffix(']'));
        let field = annotation.map_or_else(|| path.into(), |key| format!("metadata.annotations.{key}"));
        self.source.place(self.position, &field)
    }
}
