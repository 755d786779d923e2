//! What the controllers take as flags.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The settings of this area.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[schemars(rename = "HpaSettings")]
#[non_exhaustive]
pub struct Settings {}
