//! The ordered record of a draft's writes, from which the plan's actions fall out.

use super::{Object, Why};
use crate::kube::Json;
use crate::kube::json::{Raw, patch};
use crate::plan::{Action, ActionTarget, Subresource, Verb};

#[derive(Default)]
pub(super) struct Journal(Vec<Entry>);

enum Entry {
    Whole(Action),
    /// Stays open, so that the next edit can join it.
    Edit {
        action: Action,
        before: Json,
        after: Json,
    },
}

impl Journal {
    pub(super) fn record(&mut self, action: Action) {
        self.0.push(Entry::Whole(action));
    }

    /// Only adjacent edits of one object and subresource merge: the order of all others may matter.
    pub(super) fn record_edit(
        &mut self,
        object: &Object,
        cluster: Option<&str>,
        subresource: Option<Subresource>,
        change: &Json,
        patched: &Json,
        why: Why,
    ) {
        if let Some(Entry::Edit { action, after, .. }) = self.0.last_mut()
            && action.subresource == subresource
            && action.target.as_ref().is_some_and(|target| target.reference == *object.reference())
        {
            *after = after.patched(change);
            action.reason = why.reason;
            if !action.message.contains(&why.message) {
                action.message = format!("{}; {}", action.message, why.message);
            }
            return;
        }
        let action = Action { target: Some(by_version(object)), subresource, ..Action::new(Verb::Patch, why, cluster) };
        self.0.push(Entry::Edit { action, before: object.json().clone(), after: patched.clone() });
    }

    /// An edit that changes only fields named in `timestamp_fields` is bookkeeping.
    pub(super) fn into_actions(self, timestamp_fields: &[&str]) -> Vec<Action> {
        let close = |entry| match entry {
            Entry::Whole(action) => Some(action),
            Entry::Edit { action, before, after } => {
                let change = patch::diff(before.raw(), after.raw(), Raw::NULL)?;
                let bookkeeping = !patch::sets_other_than(change.raw(), timestamp_fields)
                    && patch::same_apart_from(before.raw(), after.raw(), timestamp_fields);
                Some(Action { patch: Some(change), bookkeeping, ..action })
            }
        };
        self.0.into_iter().filter_map(close).collect()
    }
}

pub(super) fn by_version(object: &Object) -> ActionTarget {
    ActionTarget {
        reference: object.reference().clone(),
        resource_version: meta_text(object, "resourceVersion"),
        uid: None,
    }
}

pub(super) fn by_uid(object: &Object) -> ActionTarget {
    ActionTarget { reference: object.reference().clone(), resource_version: None, uid: meta_text(object, "uid") }
}

fn meta_text(object: &Object, field: &str) -> Option<String> {
    object.meta_field(field)?.as_str().filter(|text| !text.is_empty()).map(Into::into)
}
