//! What a host must load for a pass.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::kube::{Kind, Labels};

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
}

fn and(selector: Option<String>, key: &str, value: &str) -> String {
    selector.map_or_else(|| format!("{key}={value}"), |selector| format!("{selector},{key}={value}"))
}
