//! UpgradeJobHook: a Job to run at some events of an upgrade.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{UpgradeJob, appuio};
use crate::engine::{Resource, View};
use crate::kube::{Kind, LabelSelector, ObjectMeta, is_zero};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HookEvent {
    Create,
    Start,
    MachineConfigPoolUnpause,
    UpgradeComplete,
    Success,
    Failure,
    Finish,
}

impl HookEvent {
    pub(crate) const ALL: [Self; 7] = [
        Self::Create,
        Self::Start,
        Self::MachineConfigPoolUnpause,
        Self::UpgradeComplete,
        Self::Success,
        Self::Failure,
        Self::Finish,
    ];

    /// As `spec.events` spells it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Create => "Create",
            Self::Start => "Start",
            Self::MachineConfigPoolUnpause => "MachineConfigPoolUnpause",
            Self::UpgradeComplete => "UpgradeComplete",
            Self::Success => "Success",
            Self::Failure => "Failure",
            Self::Finish => "Finish",
        }
    }
}

impl fmt::Display for HookEvent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Without its template, which is read only when a Job is made from it.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct UpgradeJobHook {
    #[serde(skip_serializing)]
    pub(crate) metadata: ObjectMeta,
    #[serde(skip_serializing)]
    pub(crate) spec: HookSpec,
    pub(crate) status: HookStatus,
}

impl Resource for UpgradeJobHook {
    const KIND: Kind<'static> = appuio("UpgradeJobHook");
}

impl UpgradeJobHook {
    /// Whether it selects the job, and no other job has used it up.
    pub(crate) fn serves(&self, job: &View<UpgradeJob>) -> bool {
        self.spec.selector.matches(&job.metadata.labels)
            && (self.claimant().is_none() || self.status.claimed_by == Claim::by(job))
    }

    /// The name of the job that has used it up.
    pub(crate) fn claimant(&self) -> Option<&str> {
        (self.runs_once() && !is_zero(&self.status.claimed_by)).then_some(&self.status.claimed_by.name)
    }

    pub(crate) fn runs_once(&self) -> bool {
        self.spec.run == "Next"
    }

    pub(crate) fn aborts_on_failure(&self) -> bool {
        self.spec.failure_policy == "Abort"
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct HookSpec {
    pub(crate) events: Vec<String>,
    pub(crate) selector: LabelSelector,
    pub(crate) run: String,
    pub(crate) failure_policy: String,
    pub(crate) disruptive: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct HookStatus {
    #[serde(skip_serializing_if = "is_zero")]
    pub(crate) claimed_by: Claim,
}

/// The one job that a hook with `run: Next` serves.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Claim {
    api_version: String,
    kind: String,
    name: String,
    uid: String,
}

impl Claim {
    pub(crate) fn by(job: &View<UpgradeJob>) -> Self {
        let reference = job.object().reference();
        Self {
            api_version: reference.api_version.clone(),
            kind: reference.kind.clone(),
            name: reference.name.clone(),
            uid: job.metadata.uid.clone(),
        }
    }
}
