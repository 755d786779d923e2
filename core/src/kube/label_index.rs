//! Many selectors against many objects, without trying each on each.

use std::collections::BTreeMap;

use super::{LabelSelector, Labels};

/// Items by one label that their selector requires.
pub(crate) struct SelectorIndex<T> {
    by_label: BTreeMap<String, Vec<T>>,
    /// Those whose selector has no `matchLabels`.
    others: Vec<T>,
}

impl<T: Copy> SelectorIndex<T> {
    pub(crate) fn new<'a>(items: impl Iterator<Item = (&'a LabelSelector, T)>) -> Self {
        let (mut by_label, mut others) = (BTreeMap::<_, Vec<T>>::new(), Vec::new());
        for (selector, item) in items {
            match pairs(&selector.match_labels).min_by_key(|label| by_label.get(label).map_or(0, Vec::len)) {
                Some(rarest) => by_label.entry(rarest).or_default().push(item),
                None => others.push(item),
            }
        }
        Self { by_label, others }
    }

    /// In no order, the items whose selector may match. The others' does not.
    pub(crate) fn candidates(&self, labels: &Labels) -> impl Iterator<Item = T> {
        pairs(labels).filter_map(|label| self.by_label.get(&label)).flatten().chain(&self.others).copied()
    }
}

/// Items by each of their labels.
pub(crate) struct LabelIndex<T> {
    by_label: BTreeMap<String, Vec<T>>,
    all: Vec<T>,
}

impl<T: Copy> LabelIndex<T> {
    pub(crate) fn new<'a>(items: impl Iterator<Item = (&'a Labels, T)>) -> Self {
        let (mut by_label, mut all) = (BTreeMap::<_, Vec<T>>::new(), Vec::new());
        for (labels, item) in items {
            pairs(labels).for_each(|label| by_label.entry(label).or_default().push(item));
            all.push(item);
        }
        Self { by_label, all }
    }

    /// The items that the selector may match. It matches no other.
    pub(crate) fn candidates(&self, selector: &LabelSelector) -> &[T] {
        let holders =
            pairs(&selector.match_labels).map(|label| self.by_label.get(&label).map_or(&[][..], Vec::as_slice));
        holders.min_by_key(|items| items.len()).unwrap_or(&self.all)
    }
}

/// With the key's length in front, so that no two labels give the same text.
fn pairs(labels: &Labels) -> impl Iterator<Item = String> {
    labels.iter().map(|(key, value)| format!("{} {key}{value}", key.len()))
}
