//! What `inventory.take` takes and gives.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::admission;
use crate::api::Settings;
use crate::kube::{Json, Time};
use crate::plan::Query;

/// A question about a cluster, and what the cluster has answered so far.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct InventoryRequest {
    /// What the objects are wanted for.
    pub purposes: Vec<InventoryPurpose>,
    /// The time of the question.
    pub now: Time,
    /// The namespace that kubectl would use. Without it: `default`.
    pub namespace: Option<String>,
    /// Which objects are asked about. What those read is loaded wherever it is.
    #[serde(default)]
    pub scope: InventoryScope,
    /// For `explain`: its `subject`.
    pub subject: Option<String>,
    /// What is about to be applied. Their namesakes are loaded, and their namespaces join the scope.
    #[serde(default)]
    pub manifests: Vec<Json>,
    /// Gives the objects as they would be after `kubectl apply` of the manifests.
    #[serde(default)]
    pub overlay: bool,
    /// The host can reach the cluster `garden`, so Shoots and their profiles are asked for there.
    #[serde(default)]
    pub has_garden: bool,
    /// Replaces what looks like a credential, unless an answer depends on it.
    #[serde(default)]
    pub redact: bool,
    /// Settings keyed by area.
    #[serde(default)]
    pub settings: Settings,
    /// For `check`: its settings.
    #[serde(default)]
    pub admission: admission::Settings,
    /// One for each query so far.
    #[serde(default)]
    pub answers: Vec<InventoryAnswer>,
    /// In place of `answers`: the objects of an earlier result. The result then has only the queries that this question
    /// needs and the earlier one did not, within the earlier one's scope.
    #[serde(default)]
    pub saved: Vec<Json>,
}

impl InventoryRequest {
    /// The first question, about the namespace `default` and the objects without one.
    pub fn new(purposes: Vec<InventoryPurpose>, now: Time) -> Self {
        Self {
            purposes,
            now,
            namespace: None,
            scope: InventoryScope::default(),
            subject: None,
            manifests: Vec::new(),
            overlay: false,
            has_garden: false,
            redact: false,
            settings: Settings::default(),
            admission: admission::Settings::default(),
            answers: Vec::new(),
            saved: Vec::new(),
        }
    }
}

/// The operations that objects are loaded for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum InventoryPurpose {
    /// `plan`.
    Plan,
    /// `explain`.
    Explain,
    /// `worker.audit`.
    Audit,
    /// `upgrade.calendar`, `upgrade.checkOrder` and `worker.calendar`.
    Calendar,
    /// `hpa.findUsage`, and the operations that advise on what it finds.
    Advice,
    /// The `old` of `admission.check`, for the manifests.
    Check,
    /// The `before` and `objects` of `worker.diff`, for the manifests.
    Diff,
}

/// Which objects a question is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum InventoryScope {
    /// Those of the namespace.
    Namespace,
    /// Those of the namespace, and those without one. A manifest without one makes it `all`, since it may affect any.
    #[default]
    NamespaceAndCluster,
    /// All.
    All,
}

/// What a cluster said to one query.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct InventoryAnswer {
    /// As it was given.
    pub query: Query,
    /// All that it found, each with its `apiVersion` and `kind`.
    #[serde(default)]
    pub objects: Vec<Json>,
    /// The cluster does not have the kind.
    #[serde(default)]
    pub not_installed: bool,
    /// Why the query could not be run, for people.
    pub failure: Option<String>,
}

impl InventoryAnswer {
    /// A query that was run.
    pub fn new(query: Query, objects: Vec<Json>) -> Self {
        Self { query, objects, not_installed: false, failure: None }
    }

    /// A query for a kind that the cluster does not have.
    pub fn not_installed(query: Query) -> Self {
        Self { not_installed: true, ..Self::new(query, Vec::new()) }
    }

    /// A query that could not be run. Its objects are unknown.
    pub fn failed(query: Query, cause: impl Into<String>) -> Self {
        Self { failure: Some(cause.into()), ..Self::new(query, Vec::new()) }
    }
}

/// Either more to load, or the objects.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct TakenInventory {
    /// Run these, add their answers to the request, and ask again. Those for one cluster stand together.
    pub queries: Vec<InventoryQuery>,
    /// Once there is no query: what to give the operations. The first is an `Inventory`, which records what was read.
    pub objects: Vec<Json>,
    /// For people.
    pub warnings: Vec<String>,
}

/// A query, and how much of its objects is wanted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct InventoryQuery {
    /// Its `cluster` is absent, `garden`, or `user/` and the name of a Kubermatic Cluster.
    pub query: Query,
    /// Ask for PartialObjectMetadata, and then give each object its real `apiVersion` and `kind`.
    pub metadata_only: bool,
}
