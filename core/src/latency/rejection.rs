//! Changes of profile that are too large to make in one step.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::arguments::Arguments;
use super::objects::Operator;
use super::profiles::{Profiles, named};
use super::revisions::{Obstacle, arguments_in, config_map_name, is_day_zero};
use super::{BuiltInOperator, RevisionsRequest, Settings};
use crate::Result;
use crate::engine::Store;
use crate::kube::Json;

/// Whether a change of profile is refused.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ProfileRejection {
    /// True if it is refused.
    pub rejected: bool,
    /// If refused: the profile in force, which is empty for none.
    pub from_profile: Option<String>,
    /// If refused: the way back and, where there is one, the way forward.
    pub message: Option<String>,
}

/// Says whether the change from the newest of the revisions to the profile is refused.
///
/// ```
/// use reckon_core::latency::{BuiltInOperator, RevisionsRequest, Settings, check_rejection};
///
/// let revision = r#"{
///     "apiVersion": "v1", "kind": "ConfigMap",
///     "metadata": {"namespace": "openshift-kube-controller-manager", "name": "config-6"},
///     "data": {"config.yaml": "{\"extendedArguments\": {\"node-monitor-grace-period\": [\"40s\"]}}"}
/// }"#;
/// let settings = Settings::for_operator(BuiltInOperator::KubeControllerManager);
/// let request = RevisionsRequest::new("LowUpdateSlowReaction", vec![6, 6, 6], vec![revision.parse()?], settings);
/// assert_eq!(check_rejection(&request)?.from_profile.as_deref(), Some("Default"));
/// # Ok::<(), reckon_core::Error>(())
/// ```
pub fn check_rejection(request: &RevisionsRequest) -> Result<ProfileRejection> {
    let (profiles, world) = (Profiles::of(&request.settings)?, Store::new(&request.objects)?);
    Ok(match refused_from_newest(&request.revisions, &request.profile, &world, &profiles)? {
        None => ProfileRejection::default(),
        Some(from) => ProfileRejection {
            rejected: true,
            from_profile: Some(from.into()),
            message: Some(explain(from, &request.profile, &profiles)),
        },
    })
}

/// What the controller manager's operator would say against a profile, if it refuses it. `load` finds a ConfigMap by
/// namespace and name.
pub(crate) fn refusal(operator: &Operator, to: &str, load: impl Fn(&str, &str) -> Option<Json>) -> Option<String> {
    let settings = Settings::for_operator(BuiltInOperator::KubeControllerManager);
    let (profiles, revisions) = (Profiles::of(&settings).ok()?, operator.status.active_revisions());
    let newest = revisions.iter().max()?;
    let world = Store::new(&[load(profiles.namespace, &config_map_name(*newest))?]).ok()?;
    Some(explain(refused_from_newest(&revisions, to, &world, &profiles).ok()??, to, &profiles))
}

/// As [`refused_from`], for what the newest revision has. While the cluster is installed, any profile will do.
pub(super) fn refused_from_newest<'a>(
    revisions: &[i32],
    to: &str,
    world: &Store,
    profiles: &Profiles<'a>,
) -> Result<Option<&'a str>, Obstacle> {
    match revisions.iter().max() {
        Some(&newest) if !is_day_zero(revisions) => {
            Ok(refused_from(&arguments_in(newest, world, profiles)?, to, profiles))
        }
        _ => Ok(None),
    }
}

/// The profile in force, if the change is refused. Where several fit the arguments, all must be refused.
pub(super) fn refused_from<'a>(in_force: &Arguments, to: &str, profiles: &Profiles<'a>) -> Option<&'a str> {
    let candidates = profiles.having(in_force);
    candidates.first().copied().filter(|_| candidates.iter().all(|from| profiles.refuses(from, to)))
}

pub(super) fn explain(from: &str, to: &str, profiles: &Profiles<'_>) -> String {
    let is_way = |via: &&str| ![from, to].contains(via) && !profiles.refuses(from, via) && !profiles.refuses(via, to);
    let forward = profiles.known().find(is_way).map(named);
    let (from, to) = (named(from), named(to));
    let forward = forward.map(|via| format!("go to {via}, wait until it is complete, then go on to {to}; or "));
    format!(
        "a running cluster cannot go from {from} to {to} in one step: {}go back to {from} to recover",
        forward.unwrap_or_default()
    )
}
