//! `upgrade.hookEnvironment`: the variables that tell a hook about the event and the upgrade.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::canonical::canonical;
use crate::kube::Json;
use crate::kube::error::At;
use crate::kube::json::{Raw, Shape, encode};
use crate::{Error, Result, limits};

/// One event of one upgrade.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct HookEnvironmentRequest {
    /// The UpgradeJob.
    pub job: Json,
    /// The event, such as `Start`.
    pub event: String,
    /// The event's reason, such as `Started`. `Create` has none.
    #[serde(default)]
    pub reason: String,
    /// The pool of a `MachineConfigPoolUnpause` event.
    pub pool: Option<String>,
    /// Whether any hook of this event has `spec.disruptive`.
    #[serde(default)]
    pub matches_disruptive_hooks: bool,
}

impl HookEnvironmentRequest {
    /// An event that concerns no pool and has no disruptive hook.
    pub fn new(job: Json, event: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { job, event: event.into(), reason: reason.into(), pool: None, matches_disruptive_hooks: false }
    }
}

/// What is appended to the `env` of each of a hook's containers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct HookEnvironment {
    /// Sorted by name.
    pub env: Vec<HookVariable>,
}

/// One environment variable.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct HookVariable {
    /// `EVENT`, `JOB` or `META`, or a path into one of them such as `JOB_spec_desiredVersion_version`.
    pub name: String,
    /// Compact JSON, so a string has its quotes.
    pub value: String,
}

/// The environment that a hook's Job gets, for trying a hook's script without a cluster.
pub fn hook_environment(request: &HookEnvironmentRequest) -> Result<HookEnvironment> {
    // Borrowed, the optimiser also tests the length of an absent pool, which valgrind reports to C callers.
    let pool = request.pool.clone().unwrap_or_default();
    let pool = Some(pool.as_str()).filter(|pool| !pool.is_empty());
    let announcement = Announcement { name: &request.event, reason: &request.reason, pool };
    Ok(HookEnvironment { env: variables(&request.job, &announcement, request.matches_disruptive_hooks).at("job")? })
}

/// The value of `EVENT`.
#[skip_serializing_none]
#[derive(Serialize)]
pub(super) struct Announcement<'a> {
    pub(super) name: &'a str,
    pub(super) reason: &'a str,
    pub(super) pool: Option<&'a str>,
}

/// The value of `META`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Meta {
    matches_disruptive_hooks: bool,
}

pub(super) fn variables(job: &Json, event: &Announcement<'_>, is_disruptive: bool) -> Result<Vec<HookVariable>> {
    let meta = Meta { matches_disruptive_hooks: is_disruptive };
    let mut variables = Variables::default();
    for (name, value) in [("EVENT", Json::of(event)), ("JOB", canonical(job)?), ("META", Json::of(&meta))] {
        variables.values.insert(name.into(), value.to_string());
        variables.add_scalars(name.into(), value.raw())?;
    }
    Ok(variables.values.into_iter().map(|(name, value)| HookVariable { name, value }).collect())
}

#[derive(Default)]
struct Variables {
    values: BTreeMap<String, String>,
    /// A long key is repeated in the name of all that is under it.
    name_bytes: usize,
}

impl Variables {
    /// Where two paths give one name, the later in byte order wins.
    fn add_scalars(&mut self, name: String, value: Raw<'_>) -> Result<()> {
        self.name_bytes += name.len();
        if self.name_bytes > limits::GENERATED_BYTES {
            return Err(Error::over_limit(limits::GENERATED_BYTES, "bytes of variable names"));
        }
        match value.shape() {
            Shape::Object => value.members().into_iter().try_for_each(|(key, member)| {
                let word = key.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
                self.add_scalars(format!("{name}_{word}"), member)
            }),
            Shape::List => value
                .items()
                .enumerate()
                .try_for_each(|(index, item)| self.add_scalars(format!("{name}_{index}"), item)),
            _ => {
                self.values.insert(name, encode(&value));
                Ok(())
            }
        }
    }
}
