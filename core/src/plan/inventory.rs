//! The record of how a cluster's objects were read. It travels among them, as an object of its own.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{FailedQuery, Query};
use crate::Result;
use crate::kube::{Json, Kind, Reference, Time, in_words};

/// What was asked of a cluster, and what it would not tell. With it, a kind without objects is known to have none.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Inventory {
    pub(crate) read_at: Time,
    /// The one that kubectl would use.
    pub(crate) namespace: String,
    /// Those that were looked through. Absent for all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) namespaces: Option<Vec<String>>,
    /// Whether the objects without a namespace were.
    pub(crate) cluster_scoped: bool,
    pub(crate) read: Vec<Query>,
    pub(crate) failed: Vec<FailedQuery>,
    pub(crate) unplanned: Vec<Unplanned>,
}

/// An object that no controller can be run on, since what it would read is not there.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Unplanned {
    pub(crate) object: Reference,
    /// What could not be read. Absent for an object that nobody asked about, and that is only there for others to read.
    pub(crate) lacks: Option<String>,
}

impl Inventory {
    pub(crate) const KIND: Kind<'static> = Kind::cluster_wide("reckon/v1", "Inventory");

    /// Whether an object of this kind is one.
    pub fn is_kind_of(object: &Reference) -> bool {
        object.is(Self::KIND)
    }

    /// Reads the object that `inventory.take` puts first.
    pub fn of(object: &Json) -> Result<Self> {
        object.decode()
    }

    /// The namespace that objects without one would be applied to.
    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    /// Where it looked, for people: such as `all namespaces`.
    pub fn extent(&self) -> String {
        let Some(names) = &self.namespaces else {
            return "all namespaces".into();
        };
        let (plural, beyond) = (if names.len() == 1 { "" } else { "s" }, self.cluster_scoped);
        format!("namespace{plural} {}{}", in_words(names, "and"), if beyond { " and outside namespaces" } else { "" })
    }

    /// A sentence for each query that failed.
    pub fn gaps(&self) -> impl Iterator<Item = String> {
        self.failed.iter().map(|FailedQuery { query, cause }| format!("{} cannot be read: {cause}", query.in_words()))
    }

    pub(crate) fn has_read(&self, wanted: &Query) -> bool {
        self.read.iter().any(|query| query.covers(wanted))
    }

    pub(crate) fn to_object(&self) -> Json {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Typed<'a> {
            api_version: &'a str,
            kind: &'a str,
            #[serde(flatten)]
            inventory: &'a Inventory,
        }
        Json::of(&Typed { api_version: Self::KIND.api_version, kind: Self::KIND.name, inventory: self })
    }
}
