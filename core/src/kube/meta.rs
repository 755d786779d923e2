//! Object metadata: labels, annotations, finalizers and owners.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::json::Unknown;
use super::{Kind, Time};

/// Labels or annotations.
pub(crate) type Labels = BTreeMap<String, String>;

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ObjectMeta {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) namespace: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) uid: String,
    pub(crate) generation: Option<i64>,
    pub(crate) creation_timestamp: Option<Time>,
    pub(crate) deletion_timestamp: Option<Time>,
    pub(crate) deletion_grace_period_seconds: Option<i64>,
    #[serde(skip_serializing_if = "Labels::is_empty")]
    pub(crate) labels: Labels,
    #[serde(skip_serializing_if = "Labels::is_empty")]
    pub(crate) annotations: Labels,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) finalizers: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) owner_references: Vec<OwnerReference>,
}

impl ObjectMeta {
    pub(crate) fn named(namespace: &str, name: &str) -> Self {
        Self { namespace: namespace.into(), name: name.into(), ..Self::default() }
    }

    pub(crate) fn label(&self, key: &str) -> Option<&str> {
        self.labels.get(key).map(String::as_str)
    }

    pub(crate) fn annotation(&self, key: &str) -> Option<&str> {
        self.annotations.get(key).map(String::as_str)
    }

    /// 0 where there is none.
    pub(crate) fn generation(&self) -> i64 {
        self.generation.unwrap_or_default()
    }

    pub(crate) fn is_deleting(&self) -> bool {
        self.deletion_timestamp.is_some()
    }

    pub(crate) fn has_finalizer(&self, finalizer: &str) -> bool {
        self.finalizers.iter().any(|held| held == finalizer)
    }

    pub(crate) fn add_finalizer(&mut self, finalizer: &str) {
        if !self.has_finalizer(finalizer) {
            self.finalizers.push(finalizer.into());
        }
    }

    pub(crate) fn remove_finalizer(&mut self, finalizer: &str) {
        self.finalizers.retain(|held| held != finalizer);
    }

    /// The first owner with `controller: true`.
    pub(crate) fn controller(&self) -> Option<&OwnerReference> {
        self.owner_references.iter().find(|owner| owner.controller == Some(true))
    }
}

/// An object of any kind, of which only the metadata is read.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Metadata {
    pub(crate) metadata: ObjectMeta,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct OwnerReference {
    pub(crate) api_version: String,
    pub(crate) kind: String,
    pub(crate) name: String,
    pub(crate) uid: String,
    pub(crate) controller: Option<bool>,
    pub(crate) block_owner_deletion: Option<bool>,
    #[serde(flatten)]
    pub(crate) unknown: Unknown,
}

impl OwnerReference {
    /// The reference by which `owner` controls an object and is not deleted before it.
    pub(crate) fn controlled_by(kind: Kind<'_>, owner: &ObjectMeta) -> Self {
        Self {
            api_version: kind.api_version.into(),
            kind: kind.name.into(),
            name: owner.name.clone(),
            uid: owner.uid.clone(),
            controller: Some(true),
            block_owner_deletion: Some(true),
            unknown: Unknown::new(),
        }
    }

    pub(crate) fn is(&self, kind: Kind<'_>) -> bool {
        kind.is(&self.api_version, &self.kind)
    }

    /// As [`Self::is`], but only in the kind's own version.
    pub(crate) fn is_exactly(&self, kind: Kind<'_>) -> bool {
        self.api_version == kind.api_version && self.kind == kind.name
    }
}

/// Reads text as Go's `strconv.ParseBool` does.
pub(crate) fn parse_bool(text: &str) -> Option<bool> {
    match text {
        "1" | "t" | "T" | "true" | "True" | "TRUE" => Some(true),
        "0" | "f" | "F" | "false" | "False" | "FALSE" => Some(false),
        _ => None,
    }
}

/// An annotation that is absent or malformed is false.
pub(crate) fn is_true(annotation: Option<&str>) -> bool {
    annotation.and_then(parse_bool) == Some(true)
}
