//! Many selectors against many objects, without trying each on each.
//!
//! A term stands for a label, or for a key with any value. A selector can match only labels that have a term of each
//! of its requirements, so it is enough to look under the terms of one.

use std::collections::BTreeMap;

use super::{LabelSelector, Labels};

/// With the key's length in front, so that no two give the same text, and none is empty.
pub(super) fn term(key: &str, value: Option<&str>) -> String {
    format!("{}{}{key}{}", key.len(), if value.is_some() { '=' } else { ' ' }, value.unwrap_or_default())
}

/// The terms that these labels have. All have the empty one, which a selector that requires no label asks for.
pub(crate) fn terms_of(labels: &Labels) -> Vec<String> {
    let terms = labels.iter().flat_map(|(key, value)| [term(key, Some(value)), term(key, None)]);
    terms.chain([String::new()]).collect()
}

/// Of several sets of terms, the one with the fewest entries.
pub(crate) fn rarest(choices: Vec<Vec<String>>, entries: impl Fn(&str) -> usize) -> Vec<String> {
    choices.into_iter().min_by_key(|terms| terms.iter().map(|term| entries(term)).sum::<usize>()).unwrap_or_default()
}

/// Items by the terms of one requirement of their selector.
pub(crate) struct SelectorIndex<T>(BTreeMap<String, Vec<T>>);

impl<T: Copy> SelectorIndex<T> {
    pub(crate) fn new<'a>(items: impl Iterator<Item = (&'a LabelSelector, T)>) -> Self {
        let mut index = BTreeMap::<_, Vec<T>>::new();
        for (selector, item) in items {
            for term in rarest(selector.required_terms(), |term| index.get(term).map_or(0, Vec::len)) {
                index.entry(term).or_default().push(item);
            }
        }
        Self(index)
    }

    /// In no order, the items whose selector may match. The others' does not.
    pub(crate) fn candidates(&self, labels: &Labels) -> impl Iterator<Item = T> {
        terms_of(labels).into_iter().filter_map(|term| self.0.get(&term)).flatten().copied()
    }
}

/// Items by the terms of their labels.
pub(crate) struct LabelIndex<T>(BTreeMap<String, Vec<T>>);

impl<T: Copy> LabelIndex<T> {
    pub(crate) fn new<'a>(items: impl Iterator<Item = (&'a Labels, T)>) -> Self {
        let mut index = BTreeMap::<_, Vec<T>>::new();
        for (labels, item) in items {
            terms_of(labels).into_iter().for_each(|term| index.entry(term).or_default().push(item));
        }
        Self(index)
    }

    /// In no order, the items that the selector may match. It matches no other.
    pub(crate) fn candidates(&self, selector: &LabelSelector) -> impl Iterator<Item = T> {
        let terms = rarest(selector.required_terms(), |term| self.0.get(term).map_or(0, Vec::len));
        terms.into_iter().filter_map(|term| self.0.get(&term)).flatten().copied()
    }
}
