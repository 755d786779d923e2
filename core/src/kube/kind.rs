//! What an object is, and which one it is.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error::At;
use super::json::{Json, Raw, Shape};
use crate::kube::quoted;
use crate::{Error, Result};

/// A kind of object. Objects are found by group and kind; the version is for those that we create or ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Kind<'a> {
    pub(crate) api_version: &'a str,
    pub(crate) name: &'a str,
    pub(crate) namespaced: bool,
    /// Set where the objects live in another cluster than the reconciled one.
    pub(crate) cluster: Option<&'a str>,
}

impl<'a> Kind<'a> {
    pub(crate) const fn namespaced(api_version: &'a str, name: &'a str) -> Self {
        Self { api_version, name, namespaced: true, cluster: None }
    }

    pub(crate) const fn cluster_wide(api_version: &'a str, name: &'a str) -> Self {
        Self { api_version, name, namespaced: false, cluster: None }
    }

    pub(crate) const fn in_cluster(self, cluster: &'a str) -> Self {
        Self { cluster: Some(cluster), ..self }
    }

    pub(crate) fn group(&self) -> &'a str {
        group_of(self.api_version)
    }

    /// Whether this is the kind, in any version.
    pub(crate) fn is(&self, api_version: &str, kind: &str) -> bool {
        self.name == kind && self.group() == group_of(api_version)
    }
}

impl Kind<'static> {
    pub(crate) const CONFIG_MAP: Self = Self::namespaced("v1", "ConfigMap");
    pub(crate) const DAEMON_SET: Self = Self::namespaced("apps/v1", "DaemonSet");
    pub(crate) const DEPLOYMENT: Self = Self::namespaced("apps/v1", "Deployment");
    pub(crate) const DEPLOYMENT_CONFIG: Self = Self::namespaced("apps.openshift.io/v1", "DeploymentConfig");
    pub(crate) const DISRUPTION_BUDGET: Self = Self::namespaced("policy/v1", "PodDisruptionBudget");
    pub(crate) const HPA: Self = Self::namespaced("autoscaling/v2", "HorizontalPodAutoscaler");
    pub(crate) const LIMIT_RANGE: Self = Self::namespaced("v1", "LimitRange");
    pub(crate) const NAMESPACE: Self = Self::cluster_wide("v1", "Namespace");
    pub(crate) const NODE: Self = Self::cluster_wide("v1", "Node");
    pub(crate) const POD: Self = Self::namespaced("v1", "Pod");
    pub(crate) const SECRET: Self = Self::namespaced("v1", "Secret");
    pub(crate) const STATEFUL_SET: Self = Self::namespaced("apps/v1", "StatefulSet");
}

/// The group of an `apiVersion`; empty for the core group.
pub(crate) fn group_of(api_version: &str) -> &str {
    let slash = api_version.bytes().rposition(|byte| byte == b'/');
    slash.and_then(|slash| api_version.get(..slash)).unwrap_or_default()
}

/// Names one Kubernetes object.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Reference {
    /// The group and version, such as `apps/v1`.
    pub api_version: String,
    /// The kind, such as `Deployment`.
    pub kind: String,
    /// Empty for an object that has no namespace.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub namespace: String,
    /// The object's name.
    pub name: String,
}

impl Reference {
    /// Names a Kubernetes object, or says why the value is none.
    pub fn of(object: &Json) -> Result<Self> {
        identify(object.raw())
    }

    /// The API group; empty for the core group.
    pub fn group(&self) -> &str {
        group_of(&self.api_version)
    }

    pub(crate) fn check_spelling<'k>(&self, known: impl Iterator<Item = Kind<'k>>) -> Result<()> {
        check_spelling(&self.api_version, &self.kind, known)
    }

    pub(crate) fn is(&self, kind: Kind<'_>) -> bool {
        kind.is(&self.api_version, &self.kind)
    }
}

/// Refuses a slip in the name of a known kind. An API server would, where an operation would pass the object over as an
/// unrelated one. `api_version` may be only a group and a slash.
pub(crate) fn check_spelling<'k>(api_version: &str, name: &str, known: impl Iterator<Item = Kind<'k>>) -> Result<()> {
    let singular = name.strip_suffix('s').unwrap_or(name);
    let mut slip = None;
    for kind in known.filter(|kind| kind.name.eq_ignore_ascii_case(name) || kind.name.eq_ignore_ascii_case(singular)) {
        let (group, version) = kind.api_version.rsplit_once('/').unwrap_or(("", kind.api_version));
        let refuse = |field, right, got| {
            Some(Error::invalid(format!("must be spelt {}, got {}", quoted(right), quoted(got))).at(field))
        };
        if kind.is(api_version, name) {
            return Ok(());
        } else if group == group_of(api_version) {
            slip = refuse("kind", kind.name, name);
        } else if [group, version, "/"].contains(&api_version)
            || api_version.strip_suffix('/') == Some(kind.api_version)
        {
            slip = refuse("apiVersion", kind.api_version, api_version);
        }
    }
    slip.map_or(Ok(()), Err)
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.namespace.as_str(), self.name.as_str()) {
            (_, "") => write!(f, "{} without a name", self.kind),
            ("", name) => write!(f, "{} {name}", self.kind),
            (namespace, name) => write!(f, "{} {namespace}/{name}", self.kind),
        }
    }
}

/// Reads no further than the metadata, which comes before the bulk of an object.
fn identify(object: Raw<'_>) -> Result<Reference> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Names {
        namespace: String,
        name: String,
    }

    if object.shape() != Shape::Object {
        return Err(Error::invalid(format!("must be a Kubernetes object, got {}", object.shape().describe())));
    }
    let (mut api_version, mut kind, mut names) = (None::<String>, None::<String>, None::<Names>);
    for (key, value) in object.entries() {
        match key.as_ref() {
            "apiVersion" => api_version = value.decode().at(&key)?,
            "kind" => kind = value.decode().at(&key)?,
            "metadata" => names = value.decode().at(&key)?,
            _ => {}
        }
        if api_version.is_some() && kind.is_some() && names.is_some() {
            break;
        }
    }
    let required =
        |text: Option<String>, field| text.filter(|text| !text.is_empty()).ok_or_else(|| Error::required(field));
    let Names { namespace, name } = names.unwrap_or_default();
    Ok(Reference { api_version: required(api_version, "apiVersion")?, kind: required(kind, "kind")?, namespace, name })
}
