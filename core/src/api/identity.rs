//! Which object a manifest is, for hosts that read files.

use super::kinds;
use crate::admission::RULES;
use crate::bootstrap::deployment::in_user_cluster;
use crate::engine::{Object, Resource};
use crate::hpa::controllers::policy::Policy;
use crate::kube::json::{Raw, slips};
use crate::kube::objects::Hpa;
use crate::kube::{Json, Kind, Reference, quoted};
use crate::latency::objects::NodeConfig;
use crate::upgrade::drain::NodeForceDrain;
use crate::upgrade::objects::{ManagedClusterVersion, SuspensionWindow, UpgradeConfig, UpgradeJob, UpgradeJobHook};
use crate::worker::objects::kinds::{PROFILE, SHOOT, WORKER};
use crate::worker::objects::{Blueprint, Profile, Shoot};
use crate::{Error, Result};

type FindSlips = fn(Raw<'_>) -> Vec<Error>;

/// The kinds that people write, and whose fields decide an answer.
const WRITTEN: [(Kind<'static>, FindSlips); 12] = [
    (SHOOT, slips::<Shoot>),
    (WORKER, slips::<Blueprint>),
    (PROFILE, slips::<Profile>),
    (NodeConfig::KIND, slips::<NodeConfig>),
    (UpgradeConfig::KIND, slips::<UpgradeConfig>),
    (UpgradeJob::KIND, slips::<UpgradeJob>),
    (UpgradeJobHook::KIND, slips::<UpgradeJobHook>),
    (SuspensionWindow::KIND, slips::<SuspensionWindow>),
    (ManagedClusterVersion::KIND, slips::<ManagedClusterVersion>),
    (NodeForceDrain::KIND, slips::<NodeForceDrain>),
    (Kind::HPA, slips::<Hpa>),
    (Policy::KIND, slips::<Policy>),
];

/// What tells one object from all others. Two manifests with the same identity are copies of one object.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Identity {
    /// Its kind and name. The version plays no part.
    pub reference: Reference,
    /// Which user cluster holds it, where it says so.
    pub cluster: Option<String>,
    /// Whether it is of one of the [`kinds`](super::kinds()).
    pub is_known: bool,
    /// True if it has no `spec`, though every whole object of its kind has one.
    pub lacks_spec: bool,
    /// Its fields that look like misspelt ones, each with its path. Operations ignore them, as any unknown field.
    pub slips: Vec<Error>,
}

impl Identity {
    /// A slip in `apiVersion`, `kind` or `metadata.name` is an error. An API server would refuse such an object, where
    /// an operation would pass it over as an unrelated one.
    pub fn of(json: &Json) -> Result<Self> {
        let object = in_user_cluster(Object::new(json)?);
        let reference @ Reference { api_version, kind, name, .. } = object.reference();
        let refuse = |field, cause: &str, got| Err(Error::invalid(format!("{cause}, got {}", quoted(got))).at(field));
        if !kind.starts_with(|c: char| c.is_ascii_uppercase()) || !kind.chars().all(|c| c.is_ascii_alphanumeric()) {
            return refuse("kind", r#"must be one capitalised word, such as "Worker""#, kind);
        }
        let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-'));
        if !api_version.split(['.', '/']).all(is_word) {
            return refuse("apiVersion", r#"must be in lower case and without spaces, such as "apps/v1""#, api_version);
        }
        reference.check_spelling(kinds::all())?;
        let is_known = kinds::all().any(|known| reference.is(known));
        // Other kinds need no name, as a Kustomization has none.
        let generated = || object.meta_field("generateName")?.as_str().filter(|stem| !stem.is_empty());
        if is_known && name.is_empty() && generated().is_none() {
            return Err(Error::required("metadata.name"));
        }
        let lacks_spec =
            RULES.iter().any(|rules| reference.is(rules.kind)) && json.raw().get("spec").is_none_or(Raw::is_null);
        let slips =
            WRITTEN.iter().filter(|(kind, _)| reference.is(*kind)).flat_map(|(_, find)| find(json.raw())).collect();
        Ok(Self {
            reference: reference.clone(),
            cluster: object.cluster().map(Into::into),
            is_known,
            lacks_spec,
            slips,
        })
    }
}
