//! UpgradeSuspensionWindow: a freeze.

use serde::{Deserialize, Serialize};

use super::appuio;
use crate::engine::{Resource, SelectorField};
use crate::kube::{Kind, LabelSelector, Labels, ObjectMeta, Time, or_zero_time, quoted};

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SuspensionWindow {
    #[serde(skip_serializing)]
    pub(crate) metadata: ObjectMeta,
    #[serde(skip_serializing)]
    pub(crate) spec: WindowSpec,
    pub(crate) status: WindowStatus,
}

impl Resource for SuspensionWindow {
    const KIND: Kind<'static> = appuio("UpgradeSuspensionWindow");
}

impl SuspensionWindow {
    pub(crate) const CONFIGS: SelectorField =
        SelectorField { path: &["spec", "configSelector"], absent_matches_all: false };
    pub(crate) const JOBS: SelectorField = SelectorField { path: &["spec", "jobSelector"], absent_matches_all: false };

    /// Both ends are inside.
    pub(crate) fn covers(&self, time: Time) -> bool {
        (or_zero_time(self.spec.start)..=or_zero_time(self.spec.end)).contains(&time)
    }

    /// Whether a config with these labels creates no job at this time.
    pub(crate) fn stops_config(&self, labels: &Labels, time: Time) -> bool {
        self.covers(time) && self.spec.config_selector.as_ref().is_some_and(|selector| selector.matches(labels))
    }

    /// Whether a job with these labels is skipped if it comes to start at this time.
    pub(crate) fn stops_job(&self, labels: &Labels, time: Time) -> bool {
        self.covers(time) && self.spec.job_selector.as_ref().is_some_and(|selector| selector.matches(labels))
    }

    /// The window and its reason, for a message.
    pub(crate) fn describe(&self) -> String {
        let reason = match self.spec.reason.as_str() {
            "" => String::new(),
            reason => format!(" ({})", quoted(reason)),
        };
        format!("the suspension window {}{reason}", self.metadata.name)
    }
}

/// An absent selector matches nothing.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct WindowSpec {
    pub(crate) start: Option<Time>,
    pub(crate) end: Option<Time>,
    pub(crate) reason: String,
    pub(crate) config_selector: Option<LabelSelector>,
    pub(crate) job_selector: Option<LabelSelector>,
}

#[serde_with::apply(Vec => #[serde(skip_serializing_if = "Vec::is_empty")])]
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct WindowStatus {
    pub(crate) matching_configs: Vec<Named>,
    pub(crate) matching_jobs: Vec<Named>,
}

#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Named {
    pub(crate) name: String,
}
