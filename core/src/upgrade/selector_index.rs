//! Many selectors against many objects, without trying each on each.

use std::collections::BTreeMap;

use crate::kube::{LabelSelector, Labels};

/// Items by one label that their selector requires.
pub(super) struct SelectorIndex<'a, T> {
    by_label: BTreeMap<(&'a str, &'a str), Vec<T>>,
    /// Those whose selector has no `matchLabels`.
    others: Vec<T>,
}

impl<'a, T: Copy> SelectorIndex<'a, T> {
    pub(super) fn new(items: impl Iterator<Item = (&'a LabelSelector, T)>) -> Self {
        let (mut by_label, mut others) = (BTreeMap::<_, Vec<T>>::new(), Vec::new());
        for (selector, item) in items {
            let required = selector.match_labels.iter().map(|(key, value)| (key.as_str(), value.as_str()));
            match required.min_by_key(|label| by_label.get(label).map_or(0, Vec::len)) {
                Some(rarest) => by_label.entry(rarest).or_default().push(item),
                None => others.push(item),
            }
        }
        Self { by_label, others }
    }

    /// In no order, the items whose selector may match. The others' does not.
    pub(super) fn candidates(&self, labels: &'a Labels) -> impl Iterator<Item = T> {
        let filed = labels.iter().filter_map(|(key, value)| self.by_label.get(&(key.as_str(), value.as_str())));
        filed.flatten().chain(&self.others).copied()
    }
}
