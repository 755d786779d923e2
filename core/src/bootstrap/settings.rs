//! What the controller takes as flags.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The settings of Kubermatic's controller.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[schemars(rename = "BootstrapSettings")]
#[non_exhaustive]
pub struct Settings {
    /// If not empty, ends the `machine` label in place of the derived letters.
    pub selector_suffix: String,
    /// Only Clusters whose label `worker-name` equals this are handled. An absent label is empty.
    pub worker_name: String,
    /// The name of the Seed that lists the datacenters.
    pub seed_name: String,
    /// The namespace of that Seed.
    pub seed_namespace: String,
    /// Written into the Cluster's condition.
    pub kubermatic_version: String,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            selector_suffix: String::new(),
            worker_name: String::new(),
            seed_name: "kubermatic".into(),
            seed_namespace: "kubermatic".into(),
            kubermatic_version: String::new(),
        }
    }
}
