//! Whether a MachineDeployment suits its control plane.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::deployment::MachineDeployment;
use crate::Result;
use crate::kube::error::At;
use crate::kube::{Json, Version, in_words};

/// How many minor versions Kubermatic lets a kubelet be behind. Kubernetes itself allows one more.
pub(crate) const MAX_SKEW: u64 = 2;

/// A MachineDeployment, and the control plane that its machines are to join.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ValidateDeploymentRequest {
    /// A `cluster.k8s.io/v1alpha1` MachineDeployment, which needs no `apiVersion` or `kind`.
    pub machine_deployment: Json,
    /// Read only if the deployment names a kubelet version.
    #[serde(default)]
    pub control_plane_version: String,
}

impl ValidateDeploymentRequest {
    /// Asks about the deployment under a control plane of this version.
    pub fn new(machine_deployment: Json, control_plane_version: impl Into<String>) -> Self {
        Self { machine_deployment, control_plane_version: control_plane_version.into() }
    }
}

/// The verdict on a MachineDeployment.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DeploymentValidity {
    /// True if it may be created.
    pub valid: bool,
    /// If not: the first fault.
    pub reason: Option<DeploymentFault>,
    /// If not: the fault for people, and what would do instead.
    pub message: Option<String>,
    /// The deployment, unchanged.
    pub machine_deployment: Json,
}

/// Why a MachineDeployment is not valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum DeploymentFault {
    /// The kubelet's version is not a version.
    InvalidKubeletVersion,
    /// The control plane's version is not a version.
    InvalidControlPlaneVersion,
    /// The kubelet is newer than the control plane, or too far behind it.
    VersionSkew,
    /// It asks for dynamic kubelet configuration, which Kubernetes has removed.
    DynamicConfigUnsupported,
}

impl DeploymentFault {
    pub(super) fn reason(self) -> &'static str {
        match self {
            Self::InvalidKubeletVersion => "InvalidKubeletVersion",
            Self::InvalidControlPlaneVersion => "InvalidControlPlaneVersion",
            Self::VersionSkew => "VersionSkew",
            Self::DynamicConfigUnsupported => "DynamicConfigUnsupported",
        }
    }
}

/// Checks a MachineDeployment's kubelet version against the control plane, and that it has no `configSource`.
///
/// ```
/// use reckon_core::bootstrap::{DeploymentFault, ValidateDeploymentRequest, validate};
///
/// let deployment = r#"{"spec": {"template": {"spec": {"versions": {"kubelet": "1.30.2"}}}}}"#.parse()?;
/// let verdict = validate(&ValidateDeploymentRequest::new(deployment, "1.33.4"))?;
/// assert_eq!(verdict.reason, Some(DeploymentFault::VersionSkew));
/// # Ok::<(), reckon_core::Error>(())
/// ```
pub fn validate(request: &ValidateDeploymentRequest) -> Result<DeploymentValidity> {
    let deployment = MachineDeployment::read(&request.machine_deployment).at("machineDeployment")?;
    let (reason, message) = check(&deployment, &request.control_plane_version).err().unzip();
    let machine_deployment = request.machine_deployment.clone();
    Ok(DeploymentValidity { valid: reason.is_none(), reason, message, machine_deployment })
}

pub(super) fn check(deployment: &MachineDeployment, control_plane: &str) -> Result<(), (DeploymentFault, String)> {
    if !deployment.kubelet().is_empty() {
        let version = |text: &str, fault, whose| {
            text.parse::<Version>().map_err(|error| (fault, format!("the {whose} version {}", error.cause())))
        };
        let kubelet = version(deployment.kubelet(), DeploymentFault::InvalidKubeletVersion, "kubelet")?;
        let control_plane = version(control_plane, DeploymentFault::InvalidControlPlaneVersion, "control plane")?;
        check_skew(&kubelet, &control_plane).map_err(|message| (DeploymentFault::VersionSkew, message))?;
    }
    if deployment.has_config_source() {
        let message = "dynamic kubelet configuration is not supported; remove spec.template.spec.configSource";
        return Err((DeploymentFault::DynamicConfigUnsupported, message.into()));
    }
    Ok(())
}

/// `None` if the kubelet is newer, or of another major version.
pub(crate) fn minors_behind(kubelet: &Version, control_plane: &Version) -> Option<u64> {
    control_plane.minor.checked_sub(kubelet.minor).filter(|_| kubelet.major == control_plane.major)
}

/// The kubelet releases that Kubermatic takes, for a message: "1.31, 1.32 or 1.33".
pub(crate) fn suitable_releases(&Version { major, minor, .. }: &Version) -> String {
    in_words((minor.saturating_sub(MAX_SKEW)..=minor).map(|minor| format!("{major}.{minor}")), "or")
}

fn check_skew(kubelet: &Version, control_plane: &Version) -> Result<(), String> {
    let fault = match minors_behind(kubelet, control_plane) {
        Some(..=MAX_SKEW) => return Ok(()),
        Some(behind) => {
            format!("is {behind} minor versions behind control plane {control_plane}, and Kubermatic allows {MAX_SKEW}")
        }
        None if kubelet.release() > control_plane.release() => format!("is newer than control plane {control_plane}"),
        None => format!("is of an older major version than control plane {control_plane}"),
    };
    Err(format!("kubelet {kubelet} {fault}; use {}", suitable_releases(control_plane)))
}
