//! What a host must load for a pass.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::kube::{Kind, Labels, Reference, group_of};

const NAME_FIELD: &str = "metadata.name";

/// A get or a list against an API server. An object that is not found is simply absent.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Query {
    /// The group and version to ask for.
    pub api_version: String,
    /// The kind to ask for.
    pub kind: String,
    /// The cluster to ask, if it is not the one that holds the reconciled object.
    pub cluster: Option<String>,
    /// Absent for all namespaces, and for a kind that has none.
    pub namespace: Option<String>,
    /// Absent for a list.
    pub name: Option<String>,
    /// A label selector in its text form.
    pub label_selector: Option<String>,
    /// A field selector in its text form.
    pub field_selector: Option<String>,
}

impl Query {
    pub(crate) fn get(kind: Kind<'_>, namespace: &str, name: &str) -> Self {
        Self { name: Some(name.into()), ..Self::list(kind, Some(namespace)) }
    }

    /// The objects of one namespace, or with `None` of all.
    pub(crate) fn list(kind: Kind<'_>, namespace: Option<&str>) -> Self {
        Self {
            api_version: kind.api_version.into(),
            kind: kind.name.into(),
            cluster: kind.cluster.map(Into::into),
            namespace: namespace.filter(|namespace| kind.namespaced && !namespace.is_empty()).map(Into::into),
            name: None,
            label_selector: None,
            field_selector: None,
        }
    }

    /// Every object of each of these kinds.
    pub(crate) fn all_of<'k>(kinds: impl IntoIterator<Item = Kind<'k>>) -> Vec<Self> {
        kinds.into_iter().map(|kind| Self::list(kind, None)).collect()
    }

    pub(crate) fn with_label(self, key: &str, value: &str) -> Self {
        Self { label_selector: Some(and(self.label_selector, key, value)), ..self }
    }

    pub(crate) fn with_labels(self, labels: &Labels) -> Self {
        labels.iter().fold(self, |query, (key, value)| query.with_label(key, value))
    }

    pub(crate) fn with_field(self, path: &str, value: &str) -> Self {
        Self { field_selector: Some(and(self.field_selector, path, value)), ..self }
    }

    pub(crate) fn whole_kind(&self) -> Self {
        Self { namespace: None, name: None, label_selector: None, field_selector: None, ..self.clone() }
    }

    /// A get becomes a list of all that have its name.
    pub(crate) fn in_every_namespace(mut self) -> Self {
        let name = self.name.take();
        name.iter().fold(Self { namespace: None, ..self }, |query, name| query.with_field(NAME_FIELD, name))
    }

    /// Each Kubermatic Cluster has a user cluster of its own.
    pub(crate) fn on_behalf_of(self, target: &Reference) -> Self {
        match self.cluster.as_deref() {
            Some("user") => Self { cluster: Some(format!("user/{}", target.name)), ..self },
            _ => self,
        }
    }

    pub(crate) fn can_be_asked(&self) -> bool {
        [&self.namespace, &self.name].into_iter().flatten().all(|name| is_askable(name))
    }

    /// Whether it finds all that `other` does.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        let allows = |own: &Option<String>, its: &Option<String>| own.is_none() || own == its;
        let by_name = || self.field_selector.as_deref()?.strip_prefix(NAME_FIELD)?.strip_prefix('=');
        (&self.kind, &self.api_version, &self.cluster) == (&other.kind, &other.api_version, &other.cluster)
            && allows(&self.namespace, &other.namespace)
            && allows(&self.name, &other.name)
            && allows(&self.label_selector, &other.label_selector)
            && (allows(&self.field_selector, &other.field_selector)
                || other.name.as_deref().is_some_and(|name| by_name() == Some(name)))
    }

    /// What it asks for, for people: such as `the Pod objects in shop`.
    pub fn in_words(&self) -> String {
        let Self { kind, namespace, name, cluster, .. } = self;
        let what = name.as_ref().map_or_else(|| format!("the {kind} objects"), |name| format!("{kind} {name}"));
        let place = namespace.as_ref().map(|name| format!(" in {name}")).unwrap_or_default();
        format!("{what}{place}{}", cluster.as_ref().map(|name| format!(" of the cluster {name}")).unwrap_or_default())
    }
}

/// A query that a host could not run. An object or a kind that does not exist is no failure.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct FailedQuery {
    /// As it was given.
    pub query: Query,
    /// Why it failed, for people.
    pub cause: String,
}

impl FailedQuery {
    /// The failure of this query.
    pub fn new(query: Query, cause: impl Into<String>) -> Self {
        Self { query, cause: cause.into() }
    }
}

fn and(selector: Option<String>, key: &str, value: &str) -> String {
    selector.map_or_else(|| format!("{key}={value}"), |selector| format!("{selector},{key}={value}"))
}

/// An API server would refuse to look for other names, or would take them for a path.
pub(crate) fn is_askable(name: &str) -> bool {
    !matches!(name, "" | "." | "..") && !name.contains(['/', '%', '?', '#'])
}

/// Where some queries look, whatever their selectors and clusters.
pub(crate) struct Places<'a>(BTreeSet<(&'a str, &'a str, Option<&'a str>, Option<&'a str>)>);

impl<'a> Places<'a> {
    pub(crate) fn of(queries: impl IntoIterator<Item = &'a Query>) -> Self {
        let place = |it: &'a Query| (&*it.kind, group_of(&it.api_version), it.namespace.as_deref(), it.name.as_deref());
        Self(queries.into_iter().map(place).collect())
    }

    pub(crate) fn hold(&self, object: &Reference) -> bool {
        self.include(&object.kind, object.group(), Some(&object.namespace), Some(&object.name))
    }

    pub(crate) fn cover(&self, Query { kind, api_version, namespace, name, .. }: &Query) -> bool {
        self.include(kind, group_of(api_version), namespace.as_deref(), name.as_deref())
    }

    fn include(&self, kind: &str, group: &str, namespace: Option<&str>, name: Option<&str>) -> bool {
        let ways = [(None, None), (namespace, None), (None, name), (namespace, name)];
        ways.into_iter().any(|(namespace, name)| self.0.contains(&(kind, group, namespace, name)))
    }
}
