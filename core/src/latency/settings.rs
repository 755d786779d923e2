//! Which operator is meant, and what the profiles stand for there.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

/// Either `operator` or `latencyConfigs` must be given. Only `triggers` and the whole `plan` do with neither.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[schemars(rename = "LatencySettings")]
#[non_exhaustive]
pub struct Settings {
    /// The operator whose built-in table applies.
    pub operator: Option<BuiltInOperator>,
    /// A table of the caller's own.
    pub latency_configs: Option<Vec<LatencyConfig>>,
    /// With `latencyConfigs`: the changes of profile that are refused.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rejection_scenarios: Vec<RejectionScenario>,
    /// Where the revisions' ConfigMaps are. Required with `latencyConfigs`.
    pub target_namespace: Option<String>,
    /// The kind of the operator object. Required with `latencyConfigs` wherever that object is read.
    pub operator_kind: Option<String>,
}

impl Settings {
    /// The settings of one of OpenShift's own operators.
    pub fn for_operator(operator: BuiltInOperator) -> Self {
        Self { operator: Some(operator), ..Self::default() }
    }

    pub(super) fn names_a_table(&self) -> bool {
        self.operator.is_some() || self.latency_configs.is_some()
    }
}

/// An operator whose table is built in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum BuiltInOperator {
    /// Sets how long pods tolerate a node that is not ready or unreachable.
    KubeApiserver,
    /// Sets how long a node may be silent before it counts as unhealthy.
    KubeControllerManager,
}

/// One argument of the operand, and its value under each profile.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct LatencyConfig {
    /// The keys that lead to the argument in the operand's config.
    pub config_path: Vec<String>,
    /// The value by profile.
    #[serde(default)]
    pub profile_config_values: BTreeMap<String, String>,
}

impl LatencyConfig {
    /// The argument at this path.
    pub fn new(config_path: Vec<String>, profile_config_values: BTreeMap<String, String>) -> Self {
        Self { config_path, profile_config_values }
    }
}

/// A change of profile that is refused on a running cluster. The empty string is no profile.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct RejectionScenario {
    /// The profile in force.
    pub from_profile: String,
    /// The profile asked for.
    pub to_profile: String,
}

impl RejectionScenario {
    /// Refuses the change in this direction only.
    pub fn new(from_profile: impl Into<String>, to_profile: impl Into<String>) -> Self {
        Self { from_profile: from_profile.into(), to_profile: to_profile.into() }
    }
}
