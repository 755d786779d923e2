//! The cluster once the changes are made, in which the rules look other objects up.

use std::collections::BTreeMap;

use reckon_core::kube::Json;
use reckon_core::plan::Query;

use super::change::Change;
use crate::input::in_namespace;

pub(super) struct World {
    /// By kind, group, namespace and name; each as it was written, and with its namespace.
    objects: BTreeMap<[String; 4], (Json, Json)>,
    /// Where those are kept that name no namespace. Only a query tells whether their kind has one.
    home: String,
}

impl World {
    pub(super) fn of<'a>(changes: impl Iterator<Item = &'a Change<'a>>, home: &str) -> Self {
        let entry = |change: &Change<'_>| {
            let (reference, namespace, object) = (&change.reference, change.namespace_or(home), change.object()?);
            let key = [&reference.kind, reference.group(), namespace, &reference.name].map(Into::into);
            Some((key, (object.clone(), in_namespace(object, namespace))))
        };
        Self { objects: changes.filter_map(entry).collect(), home: home.into() }
    }

    pub(super) fn answer(&self, query: &Query) -> Vec<Json> {
        let group = query.api_version.rsplit_once('/').map_or("", |(group, _)| group);
        let namespace = query.namespace.as_deref().or(query.name.is_some().then_some(&self.home));
        let wanted = [Some(query.kind.as_str()), Some(group), namespace, query.name.as_deref()];
        let start = wanted.map(|part| part.unwrap_or_default().to_owned());
        let fits = |key: &[String; 4]| key.iter().zip(wanted).all(|(part, wanted)| wanted.is_none_or(|it| it == part));
        let found = self.objects.range(start..).take_while(|(key, _)| fits(key));
        found.map(|(_, (written, housed))| if query.namespace.is_some() { housed } else { written }.clone()).collect()
    }
}
