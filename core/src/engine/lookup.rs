//! Look-ups in the store whose cost grows with what they find, and not with what there is.

use std::collections::btree_map::Entry;

use serde::de::DeserializeOwned;

use super::address::Address;
use super::index::{By, Index, Path, SelectorField, UNREADABLE};
use super::trace::Among;
use super::{Object, Resource, Store, View};
use crate::Result;
use crate::kube::{Kind, Labels, ObjectMeta, Selector, terms_of};

/// All give their objects in the order of namespace and name. For `namespace`, `None` is all.
impl Store {
    /// The objects that have this text at `path`.
    pub(crate) fn objects_by(&self, kind: Kind<'_>, namespace: Option<&str>, path: Path, text: &str) -> Vec<Object> {
        self.find(kind, namespace, By::Field(path), |_| vec![text.into()])
    }

    pub(crate) fn list_by<T: DeserializeOwned>(
        &self,
        kind: Kind<'_>,
        namespace: Option<&str>,
        path: Path,
        text: &str,
    ) -> Result<Vec<View<T>>> {
        self.objects_by(kind, namespace, path, text).iter().map(|object| View::read(object, kind.cluster)).collect()
    }

    /// The objects that a selector matches and whose metadata passes. Of the others nothing more is decoded.
    pub(crate) fn selected<T: DeserializeOwned>(
        &self,
        kind: Kind<'_>,
        namespace: Option<&str>,
        selector: Selector<'_>,
        passes: impl Fn(&ObjectMeta) -> bool,
    ) -> Result<Vec<View<T>>> {
        let mut views = Vec::new();
        for object in self.candidates(kind, namespace, By::Labels, |index| index.rarest(selector.required_terms())) {
            let metadata = object.metadata()?;
            if selector.matches(&metadata.labels) && passes(&metadata) {
                views.push(View::read(&object, kind.cluster)?);
            }
        }
        Ok(views)
    }

    /// The objects whose selector matches these labels. Of the others nothing more is decoded.
    pub(crate) fn selecting<T: Resource>(
        &self,
        namespace: &str,
        field: SelectorField,
        labels: &Labels,
    ) -> Result<Vec<View<T>>> {
        let mut views = Vec::new();
        for object in self.candidates(T::KIND, Some(namespace), By::Selector(field), |_| terms_of(labels)) {
            if field.of(&object)?.is_some_and(|selector| selector.matches(labels)) {
                views.push(View::read(&object, T::KIND.cluster)?);
            }
        }
        Ok(views)
    }

    /// A single pass asks once, and for that an index costs more than it saves. So the first to ask gets all objects.
    fn candidates(
        &self,
        kind: Kind<'_>,
        namespace: Option<&str>,
        by: By,
        keys: impl FnOnce(&Index) -> Vec<String>,
    ) -> Vec<Object> {
        let place = Address::of_namespace(kind, namespace.filter(|_| kind.namespaced));
        if let Entry::Vacant(unasked) = self.indexes.borrow_mut().entry(place).or_default().entry(by) {
            unasked.insert(None);
            return self.objects(kind, namespace).cloned().collect();
        }
        self.find(kind, namespace, by, |index| [keys(index), vec![UNREADABLE.into()]].concat())
    }

    fn find(
        &self,
        kind: Kind<'_>,
        namespace: Option<&str>,
        by: By,
        keys: impl FnOnce(&Index) -> Vec<String>,
    ) -> Vec<Object> {
        let only = namespace.filter(|_| kind.namespaced);
        let place = Address::of_namespace(kind, only);
        let mut indexes = self.indexes.borrow_mut();
        let index = indexes.entry(place.clone()).or_default().entry(by).or_default();
        let index = index.get_or_insert_with(|| Index::of(by, self.under(place)));
        let keys = keys(index);
        for key in &keys {
            self.trace.borrow_mut().record(kind, only, || Among::With(Box::new((by, key.clone()))));
        }
        index.find(&keys)
    }
}
