//! `worker.maintain`: a Shoot's next maintenance.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::decision::Decision;
use super::operations::operations;
use super::{DailyWindow, MaintenanceWindow, PoolUpdate, Steps, VersionUpdate};
use crate::engine::Object;
use crate::kube::error::At;
use crate::kube::{Json, Kind, Time, quoted};
use crate::worker::objects::{Shoot, kinds};
use crate::worker::profile::{Offer, ProfileName};
use crate::{Error, Result};

/// A Shoot and its profile.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct MaintainRequest {
    /// As the API server serves it.
    pub shoot: Json,
    /// The time from which to look ahead.
    pub now: Time,
    /// The Shoot's CloudProfile, or the parent of a NamespacedCloudProfile that has no status.
    pub cloud_profile: Option<Json>,
    /// For a Shoot that refers to one.
    pub namespaced_cloud_profile: Option<Json>,
}

impl MaintainRequest {
    /// A request that still lacks its profile.
    pub fn new(shoot: Json, now: Time) -> Self {
        Self { shoot, now, cloud_profile: None, namespaced_cloud_profile: None }
    }
}

/// What the next maintenance will do. A Shoot that is being deleted has only `due`.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct MaintenanceForecast {
    /// Whether a window is open, or the Shoot is annotated with `maintain`.
    pub due: bool,
    /// The time at which all else is judged: now if it is due, else the beginning of `window`.
    pub at: Option<Time>,
    /// The first window that begins now or later.
    pub window: Option<MaintenanceWindow>,
    /// The control plane's version.
    pub kubernetes: Option<VersionUpdate>,
    /// In the Shoot's order.
    pub pools: Option<Vec<PoolUpdate>>,
    /// The items of `gardener.cloud/operation` afterwards, sorted.
    pub operations: Option<Vec<String>>,
    /// The fields for which the API server rejects the update, sorted. If there is one, nothing is applied.
    pub refused: Option<Vec<String>>,
}

/// Forecasts the versions and operations that Gardener's maintenance controller will next write into a Shoot.
///
/// ```
/// use reckon_core::worker::{MaintainRequest, UpdateReason, maintain};
///
/// let shoot = r#"{"spec": {"cloudProfileName": "aws", "kubernetes": {"version": "1.33.5"}}}"#;
/// let mut request = MaintainRequest::new(shoot.parse()?, "2027-01-05T21:00:00Z".parse()?);
/// request.cloud_profile = Some(r#"{
///     "apiVersion": "core.gardener.cloud/v1beta1", "kind": "CloudProfile", "metadata": {"name": "aws"},
///     "spec": {"kubernetes": {"versions": [
///         {"version": "1.34.3"}, {"version": "1.33.5", "expirationDate": "2027-01-01T00:00:00Z"}
///     ]}}
/// }"#.parse()?);
/// let update = maintain(&request)?.kubernetes.unwrap();
/// assert_eq!((&*update.version, update.reason), ("1.34.3", Some(UpdateReason::Expired)));
/// # Ok::<(), reckon_core::Error>(())
/// ```
pub fn maintain(request: &MaintainRequest) -> Result<MaintenanceForecast> {
    let shoot: Shoot = request.shoot.decode().at("shoot")?;
    if shoot.metadata.is_deleting() {
        return Ok(MaintenanceForecast::default());
    }
    let offer = offer_of(request, &shoot.metadata.namespace)?;
    Steps::default().spend(&shoot, &offer)?;
    let window = DailyWindow::of(&shoot).at("shoot")?;
    let at = window.next_maintenance(&shoot, request.now);
    let Decision { kubernetes, pools, refusals } = Decision::of(&shoot, &offer, at).at("shoot")?;
    let refused: BTreeSet<_> = refusals.into_iter().map(|(field, _)| field).collect();
    Ok(MaintenanceForecast {
        due: window.is_due(&shoot, request.now),
        at: Some(at),
        window: Some(window.upcoming(request.now)),
        kubernetes: Some(kubernetes),
        pools: Some(pools),
        operations: Some(operations(&shoot, at).at("shoot")?.into_iter().map(Into::into).collect()),
        refused: Some(refused.into_iter().collect()),
    })
}

fn offer_of(request: &MaintainRequest, namespace: &str) -> Result<Offer> {
    let name = ProfileName::of(&request.shoot).ok_or_else(|| Error::required("shoot.spec.cloudProfile"))?;
    let given = |kind, json: &Option<Json>| json.as_ref().map(|json| Object::named(kind, json)).transpose();
    let plain = given(kinds::PROFILE, &request.cloud_profile).at("cloudProfile")?;
    let namespaced =
        given(kinds::NAMESPACED_PROFILE, &request.namespaced_cloud_profile).at("namespacedCloudProfile")?;
    let find = |kind: Kind<'_>, name: &str| {
        let object = if kind.namespaced { &namespaced } else { &plain };
        object.clone().filter(|it| it.name() == name && (!kind.namespaced || it.namespace() == namespace))
    };
    name.resolve(&find)?.ok_or_else(|| match find(name.kind(), &name.name).as_ref().and_then(ProfileName::parent_of) {
        Some(parent) => {
            Error::invalid(format!("must be {}, the parent of {name}, which has no status", quoted(&parent)))
                .at("cloudProfile")
        }
        None if name.is_namespaced => {
            Error::invalid(format!("must be the Shoot's {name}, in its namespace {}", quoted(namespace)))
                .at("namespacedCloudProfile")
        }
        None => Error::invalid(format!("must be the Shoot's {name}")).at("cloudProfile"),
    })
}
