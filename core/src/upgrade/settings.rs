//! What the controllers take as flags.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::kube::Duration;

/// The flags of the upgrade controller, with its defaults.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[schemars(rename = "UpgradeSettings")]
#[non_exhaustive]
pub struct Settings {
    /// How often a draining node is looked at for new pods. Zero is never.
    pub node_drain_reconcile_interval: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        Self { node_drain_reconcile_interval: Duration::from_secs(180) }
    }
}
