//! The fields in which two states of an object differ, fit to be shown.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::redaction::Place;
use crate::kube::Json;
use crate::kube::json::{Raw, Shape};

/// Characters of a value beyond which it is cut short.
const SHOWN: usize = 100;

/// One field that is set, changed or removed.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FieldChange {
    /// The keys, and steps such as `[0]`, that lead to it.
    pub path: Vec<String>,
    /// The old value as JSON, or a remark in brackets such as `(hidden)`.
    pub before: Option<String>,
    /// The new value, likewise.
    pub after: Option<String>,
}

pub(super) fn differing(before: Option<&Json>, after: Option<&Json>, is_verbose: bool) -> Vec<FieldChange> {
    let mut walk = Walk { fields: Vec::new(), path: Vec::new(), is_verbose, is_harmless: false };
    walk.compare([before, after].map(|side| side.map_or(Raw::NULL, Json::raw)), Place::default());
    walk.fields
}

/// Within one field. `is_harmless` is for a field whose type reckon knows to hold no credential.
pub(crate) fn differing_within(sides: [Option<Raw<'_>>; 2], is_harmless: bool) -> Vec<FieldChange> {
    let mut walk = Walk { fields: Vec::new(), path: Vec::new(), is_verbose: false, is_harmless };
    walk.compare(sides.map(|side| side.unwrap_or(Raw::NULL)), Place::default());
    walk.fields
}

struct Walk {
    fields: Vec<FieldChange>,
    path: Vec<String>,
    is_verbose: bool,
    is_harmless: bool,
}

impl Walk {
    fn descend(&mut self, step: String, sides: [Option<&Raw<'_>>; 2], place: Place<'_>) {
        self.path.push(step);
        self.compare(sides.map(|side| side.copied().unwrap_or(Raw::NULL)), place);
        self.path.pop();
    }

    fn compare(&mut self, sides @ [before, after]: [Raw<'_>; 2], place: Place<'_>) {
        if before.text() == after.text() || self.is_passed_over() {
            return;
        }
        let present = || sides.into_iter().filter(|side| !side.is_null());
        if present().all(|side| side.shape() == Shape::Object) {
            let members = sides.map(Raw::members);
            for key in members.iter().flat_map(|side| side.keys()).collect::<BTreeSet<_>>() {
                self.descend(key.to_string(), members.each_ref().map(|side| side.get(key)), place.member(key));
            }
        } else if present().all(|side| side.shape() == Shape::List) && present().any(has_nested_items) {
            let items = sides.map(|side| side.items().collect::<Vec<_>>());
            for index in 0..items.iter().map(Vec::len).max().unwrap_or_default() {
                self.descend(format!("[{index}]"), items.each_ref().map(|side| side.get(index)), place);
            }
        } else if before != after {
            let [before, after] = sides.map(|side| (!side.is_null()).then(|| self.shown(side, place)));
            self.fields.push(FieldChange { path: self.path.clone(), before, after });
        }
    }

    /// What names the object, and its bookkeeping.
    fn is_passed_over(&self) -> bool {
        match self.path.as_slice() {
            [field] => field == "apiVersion" || field == "kind" || (field == "status" && !self.is_verbose),
            [parent, field] if parent == "metadata" => {
                field == "name" || field == "namespace" || (field == "finalizers" && !self.is_verbose)
            }
            _ => false,
        }
    }

    fn shown(&self, value: Raw<'_>, place: Place<'_>) -> String {
        match value.as_str().filter(|text| text.trim_start().starts_with('{')) {
            Some(document) => format!("(JSON, {} bytes)", document.len()),
            None if value.shape() == Shape::Object => "(an object)".into(),
            None if has_nested_items(value) => "(a list)".into(),
            None if !self.is_harmless && place.hides(value) => HIDDEN.into(),
            None => {
                let text = spelled(value);
                let cut = text.char_indices().nth(SHOWN).filter(|_| !self.is_verbose);
                cut.and_then(|(cut, _)| text.get(..cut)).map_or(text.clone(), |start| format!("{start}…"))
            }
        }
    }
}

pub(super) const HIDDEN: &str = "(hidden)";

/// As JSON, but without the escapes that Go adds for HTML.
pub(super) fn spelled(value: Raw<'_>) -> String {
    serde_json::to_string(&value).unwrap_or_default()
}

fn has_nested_items(value: Raw<'_>) -> bool {
    value.items().any(|item| matches!(item.shape(), Shape::Object | Shape::List))
}
