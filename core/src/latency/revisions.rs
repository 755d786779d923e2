//! The numbered configs that an operator rolls out.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Settings;
use super::arguments::Arguments;
use super::profiles::Profiles;
use crate::engine::Store;
use crate::kube::json::Shape;
use crate::kube::{Json, Kind};
use crate::plan::Failure;
use crate::{Error, Result};

/// A profile, and the revisions to hold it against.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RevisionsRequest {
    /// The desired profile; empty for none.
    pub profile: String,
    /// The revision that each control plane node runs; 0 where it runs none yet.
    pub revisions: Vec<i32>,
    /// The revisions' ConfigMaps, named `config-N`.
    pub objects: Vec<Json>,
    /// The operator's table.
    pub settings: Settings,
}

impl RevisionsRequest {
    /// Asks about `profile` on a cluster whose nodes run `revisions`.
    pub fn new(profile: impl Into<String>, revisions: Vec<i32>, objects: Vec<Json>, settings: Settings) -> Self {
        Self { profile: profile.into(), revisions, objects, settings }
    }
}

/// Why a check has no answer. To the reconciler and the observer it is a failure, to a direct caller an error.
#[derive(Debug)]
pub(super) enum Obstacle {
    RevisionUnreadable(String),
    UnknownProfile(String),
}

impl From<Obstacle> for Failure {
    fn from(obstacle: Obstacle) -> Self {
        match obstacle {
            Obstacle::RevisionUnreadable(cause) => Self::new("RevisionUnreadable", cause),
            Obstacle::UnknownProfile(cause) => Self::new("UnknownProfile", cause),
        }
    }
}

impl From<Obstacle> for Error {
    fn from(obstacle: Obstacle) -> Self {
        match obstacle {
            Obstacle::RevisionUnreadable(cause) => Self::invalid(cause).at("objects"),
            Obstacle::UnknownProfile(cause) => Self::invalid(cause).at("profile"),
        }
    }
}

/// Whether the cluster is still being installed, so that no node runs any revision.
pub(super) fn is_day_zero(revisions: &[i32]) -> bool {
    revisions.iter().all(|revision| *revision == 0)
}

pub(super) fn config_map_name(revision: i32) -> String {
    format!("config-{revision}")
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ConfigMap {
    data: Files,
}

#[derive(Default, Deserialize)]
struct Files {
    /// JSON, despite its name.
    #[serde(rename = "config.yaml")]
    config: Option<String>,
}

/// The profile's arguments as they stand in one revision.
pub(super) fn arguments_in(revision: i32, world: &Store, profiles: &Profiles<'_>) -> Result<Arguments, Obstacle> {
    let (namespace, name) = (profiles.namespace, config_map_name(revision));
    let unreadable = |cause: &str| {
        Obstacle::RevisionUnreadable(format!("cannot read revision {revision}: ConfigMap {namespace}/{name} {cause}"))
    };
    let object = world.object(Kind::CONFIG_MAP, namespace, &name).ok_or_else(|| unreadable("is missing"))?;
    let text = object.decode::<ConfigMap>().ok().and_then(|config_map| config_map.data.config);
    let text = text.ok_or_else(|| unreadable("has no config.yaml"))?;
    match text.parse::<Json>() {
        Ok(config) if matches!(config.raw().shape(), Shape::Object | Shape::Null) => {
            Ok(profiles.paths.prune(config.raw()))
        }
        Ok(_) => Err(unreadable("has a config.yaml that is not a JSON object")),
        Err(error) => Err(unreadable(&format!("has a config.yaml that is {}", error.cause()))),
    }
}
