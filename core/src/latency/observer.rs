//! The config observer: which arguments the operand should have now.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::Settings;
use super::arguments::{Arguments, arguments_for};
use super::objects::{CLUSTER, NodeConfig, OperatorStatus};
use super::profiles::Profiles;
use super::rejection::refused_from;
use super::revisions::{arguments_in, is_day_zero};
use crate::engine::Store;
use crate::kube::Json;
use crate::kube::json::{Raw, Shape, patch};
use crate::plan::Failure;
use crate::{Error, Result};

/// What the observer of one operator sees.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ObserveRequest {
    /// The operator object, the node config and the ConfigMaps of the active revisions.
    pub objects: Vec<Json>,
    /// The operator's table.
    pub settings: Settings,
}

impl ObserveRequest {
    /// Asks the observer of the operator that `settings` name.
    pub fn new(objects: Vec<Json>, settings: Settings) -> Self {
        Self { objects, settings }
    }
}

/// The profile's share of an operator's `spec.observedConfig`.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Observation {
    /// The arguments as they should be now. The host merges them with what its other observers give.
    pub config: Json,
    /// Why the arguments are held as they are, if they are.
    pub suppressed_by: Option<Suppressor>,
    /// Present if it cannot be told whether a change is safe. The arguments are then held too.
    pub failure: Option<Failure>,
}

/// What holds back a change of arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum Suppressor {
    /// The change of profile is refused.
    ExtremeTransition,
    /// The last change has not reached every node.
    RevisionsDiffer,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ConfiguredOperator {
    spec: Configs,
    status: OperatorStatus,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Configs {
    observed_config: Option<Json>,
    unsupported_config_overrides: Option<Json>,
}

/// Gives the part of the operator's `spec.observedConfig` that the profile owns, as it should be now.
///
/// ```
/// use reckon_core::latency::{BuiltInOperator, ObserveRequest, Settings, observe};
///
/// let operator = r#"{
///     "apiVersion": "operator.openshift.io/v1", "kind": "KubeAPIServer", "metadata": {"name": "cluster"}
/// }"#;
/// let config = r#"{
///     "apiVersion": "config.openshift.io/v1", "kind": "Node", "metadata": {"name": "cluster"},
///     "spec": {"workerLatencyProfile": "MediumUpdateAverageReaction"}
/// }"#;
/// let settings = Settings::for_operator(BuiltInOperator::KubeApiserver);
/// let observed = observe(&ObserveRequest::new(vec![operator.parse()?, config.parse()?], settings))?;
/// assert!(observed.config.to_string().contains(r#""default-not-ready-toleration-seconds":["60"]"#));
/// # Ok::<(), reckon_core::Error>(())
/// ```
pub fn observe(request: &ObserveRequest) -> Result<Observation> {
    let profiles = Profiles::of(&request.settings)?;
    let (kind, world) = (profiles.operator_kind()?, Store::new(&request.objects)?);
    let operator = world.get_as::<ConfiguredOperator>(kind, "", CLUSTER)?;
    let operator =
        operator.ok_or_else(|| Error::invalid(format!("must hold the {} named {CLUSTER}", kind.name)).at("objects"))?;
    let existing = profiles.paths.prune(operator.spec.observed());
    let answer =
        |arguments: &_| Observation { config: profiles.paths.nest(arguments), suppressed_by: None, failure: None };
    let Some(node_config) = world.get::<NodeConfig>("", CLUSTER)? else {
        return Ok(answer(&existing));
    };
    let profile = node_config.profile();
    Ok(match suppressor(&operator, &existing, profile, &world, &profiles) {
        Err(failure) => Observation { failure: Some(*failure), ..answer(&existing) },
        Ok(suppressed_by @ Some(_)) => Observation { suppressed_by, ..answer(&existing) },
        Ok(None) if profile.is_empty() => answer(&Arguments::new()),
        // A profile from a newer release must not degrade an older operator.
        Ok(None) => answer(&profiles.values_of(profile).map_or(existing, arguments_for)),
    })
}

fn suppressor(
    operator: &ConfiguredOperator,
    existing: &Arguments,
    profile: &str,
    world: &Store,
    profiles: &Profiles<'_>,
) -> Result<Option<Suppressor>, Box<Failure>> {
    let revisions = operator.status.active_revisions();
    if is_day_zero(&revisions) {
        return Ok(None);
    }
    if refused_from(existing, profile, profiles).is_some() {
        return Ok(Some(Suppressor::ExtremeTransition));
    }
    let rolling_out = profiles.paths.prune(operator.spec.effective()?.raw());
    for revision in revisions.into_iter().filter(|revision| *revision != 0).collect::<BTreeSet<_>>() {
        if arguments_in(revision, world, profiles).map_err(Failure::from)? != rolling_out {
            return Ok(Some(Suppressor::RevisionsDiffer));
        }
    }
    Ok(None)
}

impl Configs {
    fn observed(&self) -> Raw<'_> {
        self.observed_config.as_ref().map_or(Raw::NULL, Json::raw)
    }

    /// The config that the operator puts into a revision.
    fn effective(&self) -> Result<Json, Box<Failure>> {
        let Some(overrides) = self.unsupported_config_overrides.as_ref().map(Json::raw) else {
            return Ok(self.observed().into());
        };
        let declared = declared_type(overrides);
        if declared.iter().any(|part| !part.is_empty()) && declared != declared_type(self.observed()) {
            let cause = "spec.unsupportedConfigOverrides has another apiVersion or kind than spec.observedConfig";
            return Err(Failure::new("OverridesMismatch", cause).into());
        }
        Ok(overlay(self.observed(), overrides))
    }
}

fn declared_type(config: Raw<'_>) -> [String; 2] {
    ["apiVersion", "kind"].map(|key| config.get(key).and_then(Raw::as_str).unwrap_or_default().into())
}

/// Unlike in a merge patch, a null replaces a value and does not remove it.
fn overlay(base: Raw<'_>, over: Raw<'_>) -> Json {
    if over.shape() != Shape::Object {
        return over.into();
    }
    let mut kept = base.members();
    let mut lay = |(key, value)| {
        let laid = overlay(kept.remove(&key).unwrap_or(Raw::NULL), value);
        (key, laid)
    };
    let laid: Vec<_> = over.members().into_iter().map(&mut lay).collect();
    patch::object_of(kept.into_iter().chain(laid.iter().map(|(key, value)| (key.clone(), value.raw()))))
}
