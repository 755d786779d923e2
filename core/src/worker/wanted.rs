//! The list of machine deployments that a Worker wants.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::distribute::not_negative;
use crate::kube::error::At;
use crate::kube::{Duration, IntOrPercent, Time, quoted};
use crate::plan::Table;
use crate::{Error, Result};

/// One pool's machines in one zone.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct WantedDeployment {
    /// The name of the MachineDeployment.
    pub name: String,
    /// The pool that it belongs to.
    pub pool_name: String,
    /// Absent where the provider places the machines itself.
    pub zone: Option<String>,
    /// The name of the MachineClass. A new one replaces the machines, or updates them in place.
    pub class_name: String,
    /// The name of the class's Secret.
    pub secret_name: String,
    /// The least number of machines.
    pub minimum: i32,
    /// The greatest number of machines.
    pub maximum: i32,
    /// The autoscaler's preference for it.
    pub priority: Option<i32>,
    /// How machines move to a new class.
    pub strategy: UpdateStrategy,
    /// The labels of its nodes.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<String, String>,
    /// The annotations of its nodes.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub annotations: BTreeMap<String, String>,
    /// The taints of its nodes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub taints: Vec<Taint>,
    /// What overrides the machine controller's defaults.
    pub machine_configuration: MachineConfiguration,
    /// Annotations of the MachineDeployment. One with an empty value is removed.
    pub cluster_autoscaler_annotations: BTreeMap<String, String>,
    /// How many failed machines are kept for inspection.
    pub auto_preserve_failed_machine_max: i32,
}

/// How a deployment's machines move to a new class.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct UpdateStrategy {
    /// `RollingUpdate` or `InPlaceUpdate`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub r#type: String,
    /// For `RollingUpdate`.
    pub rolling_update: Option<UpdateBudget>,
    /// For `InPlaceUpdate`.
    pub in_place_update: Option<UpdateBudget>,
}

/// How many machines an update takes on at once.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct UpdateBudget {
    /// Machines above the desired number.
    pub max_surge: Option<IntOrPercent>,
    /// Machines below the desired number.
    pub max_unavailable: Option<IntOrPercent>,
    /// `Auto` or `Manual`, for an update in place.
    pub orchestration_type: Option<String>,
}

impl UpdateStrategy {
    pub(super) fn is_in_place(&self) -> bool {
        self.r#type == "InPlaceUpdate"
    }

    pub(super) fn is_manual(&self) -> bool {
        let orchestration = self.in_place_update.as_ref().and_then(|budget| budget.orchestration_type.as_deref());
        self.is_in_place() && orchestration == Some("Manual")
    }

    fn budget(&self) -> Option<&UpdateBudget> {
        if self.is_in_place() { self.in_place_update.as_ref() } else { self.rolling_update.as_ref() }
    }
}

/// A node's taint.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Taint {
    /// The key.
    pub key: String,
    /// The value, which may be empty.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub value: String,
    /// Such as `NoSchedule`.
    pub effect: String,
    /// When it was added.
    pub time_added: Option<Time>,
}

/// What overrides the machine controller's defaults for one deployment.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct MachineConfiguration {
    /// How long a drain may take before the machine is deleted by force.
    pub drain_timeout: Option<Duration>,
    /// How long a machine may be unhealthy before it has failed.
    pub health_timeout: Option<Duration>,
    /// How long a machine may take to join.
    pub creation_timeout: Option<Duration>,
    /// How long an update in place may take.
    pub in_place_update_timeout: Option<Duration>,
    /// How long a failed machine is kept.
    pub machine_preserve_timeout: Option<Duration>,
    /// Whether an unhealthy machine is never counted as failed.
    pub disable_health_timeout: Option<bool>,
    /// How often a pod's eviction is tried.
    pub max_evict_retries: Option<i32>,
    /// The node conditions that make a machine unhealthy, joined by commas.
    pub node_conditions: Option<String>,
}

/// A name to look for in a list.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct LookupRequest {
    /// As `worker.machineDeployments` gives them.
    #[serde(default)]
    pub machine_deployments: Vec<WantedDeployment>,
    /// The name of a deployment, a class or a secret.
    pub name: String,
}

impl LookupRequest {
    /// The request for this name.
    pub fn new(machine_deployments: Vec<WantedDeployment>, name: impl Into<String>) -> Self {
        Self { machine_deployments, name: name.into() }
    }
}

/// Under which roles a list wants a name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Lookup {
    /// Some entry has it as its `name`.
    pub has_deployment: bool,
    /// Some entry has it as its `className`.
    pub has_class: bool,
    /// Some entry has it as its `secretName`.
    pub has_secret: bool,
}

/// Says whether a MachineDeployment, MachineClass or Secret of some name is still wanted.
pub fn lookup(request: &LookupRequest) -> Result<Lookup> {
    let (names, name) = (WantedNames::of(&request.machine_deployments), request.name.as_str());
    Ok(Lookup {
        has_deployment: names.deployments.contains(name),
        has_class: names.classes.contains(name),
        has_secret: names.secrets.contains(name),
    })
}

pub(super) struct WantedNames<'a> {
    pub(super) deployments: BTreeSet<&'a str>,
    pub(super) classes: BTreeSet<&'a str>,
    pub(super) secrets: BTreeSet<&'a str>,
}

impl<'a> WantedNames<'a> {
    pub(super) fn of(wanted: &'a [WantedDeployment]) -> Self {
        Self {
            deployments: wanted.iter().map(|entry| entry.name.as_str()).collect(),
            classes: wanted.iter().map(|entry| entry.class_name.as_str()).collect(),
            secrets: wanted.iter().map(|entry| entry.secret_name.as_str()).collect(),
        }
    }
}

/// Refuses a list that a reconciler could never settle on.
pub(super) fn check(wanted: &[WantedDeployment]) -> Result<()> {
    let mut names = BTreeSet::new();
    wanted.iter().enumerate().try_for_each(|(index, entry)| {
        let checked = match entry.name.as_str() {
            "" => Err(Error::required("name")),
            name if !names.insert(name) => Err(repeated(name).at("name")),
            _ => check_bounds(entry.minimum, entry.maximum),
        };
        checked.at(format_args!("[{index}]"))
    })
}

pub(super) fn repeated(name: &str) -> Error {
    Error::invalid(format!("must be unique, got {} again", quoted(name)))
}

pub(super) fn check_bounds(minimum: i32, maximum: i32) -> Result<()> {
    if not_negative(minimum).at("minimum")? > maximum {
        return Err(Error::invalid(format!("must be at least the minimum of {minimum}, got {maximum}")).at("maximum"));
    }
    Ok(())
}

/// The sizes of all zones, for people.
pub(super) fn overview(wanted: &[WantedDeployment]) -> Table {
    let shown = |value: Option<&IntOrPercent>| value.map_or_else(|| "-".into(), ToString::to_string);
    let row = |entry: &WantedDeployment| {
        let budget = entry.strategy.budget();
        [
            entry.pool_name.clone(),
            entry.zone.clone().unwrap_or_else(|| "-".into()),
            entry.minimum.to_string(),
            entry.maximum.to_string(),
            shown(budget.and_then(|budget| budget.max_surge.as_ref())),
            shown(budget.and_then(|budget| budget.max_unavailable.as_ref())),
        ]
    };
    Table::new(["pool", "zone", "min", "max", "surge", "unavailable"], wanted.iter().map(row))
}
