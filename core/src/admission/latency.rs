//! The rules on OpenShift's node config.

use serde::Deserialize;

use super::catalogue::Rule;
use super::context::Context;
use super::fault::Faults;
use super::kinds::Reviewed;
use super::views::{Masked, NAME, SPEC, view};
use crate::Result;
use crate::kube::json::FieldMask::{self, Whole, Within};
use crate::kube::{Json, Kind, ObjectMeta, listed, quoted};
use crate::latency::objects::{CLUSTER, Operator, PROGRESSING};
use crate::latency::profiles::{EXTREME_TRANSITIONS, PROFILES};
use crate::latency::{BuiltInOperator, refusal};

const PROFILE: &str = "spec.workerLatencyProfile";

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Config {
    metadata: ObjectMeta,
    spec: Option<Spec>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    worker_latency_profile: Option<String>,
}

impl Config {
    fn profile(&self) -> Option<&str> {
        self.spec.as_ref()?.worker_latency_profile.as_deref()
    }

    /// The operator goes by the profile in force, which may be older than the one that this replaces.
    fn refusal(&self, context: &Context<'_>) -> Option<String> {
        let profile = self.profile().unwrap_or_default();
        let is_extreme = EXTREME_TRANSITIONS.iter().any(|(_, to)| *to == profile);
        if !is_extreme || self.metadata.name != CLUSTER || !context.runs(Rule::ExtremeTransition) {
            return None;
        }
        let operator = context.read(BuiltInOperator::KubeControllerManager.table().kind, CLUSTER)?;
        refusal(&operator, profile, |namespace, name| context.other_objects.get(Kind::CONFIG_MAP, namespace, name))
    }
}

impl Masked for Config {
    const FIELDS: &'static [FieldMask] = &[NAME, SPEC];
}

impl Masked for Operator {
    const FIELDS: &'static [FieldMask] = &[Within(
        "status",
        &[Within("conditions", &[Whole("type status")]), Within("nodeStatuses", &[Whole("currentRevision")])],
    )];
}

impl Reviewed for Config {
    const GUARDS_DELETION: bool = true;

    fn read(json: &Json) -> Result<Self> {
        view(json)
    }

    fn check(&self, context: &Context<'_>, faults: &mut Faults) {
        if self.metadata.name != CLUSTER {
            let message =
                format!("OpenShift takes only a node config named {CLUSTER}, not {}", quoted(&self.metadata.name));
            faults.add(Rule::LatencyConfigInvalid, "metadata.name", message, format!("name it {CLUSTER}"));
        }
        if self.spec.is_none() {
            faults.add(
                Rule::LatencyConfigInvalid,
                "spec",
                "OpenShift refuses a node config without a spec",
                "add spec: {}",
            );
        }
        if let Some(profile) = self.profile().filter(|profile| !PROFILES.contains(profile)) {
            let fix = format!("use one of {}, or leave the field out", listed(PROFILES));
            faults.add(Rule::LatencyConfigInvalid, PROFILE, format!("{} is not a profile", quoted(profile)), fix);
        }
        if let Some(message) = self.refusal(context) {
            let fix = "take one step at a time, and wait until each has rolled out";
            faults.add(Rule::ExtremeTransition, PROFILE, format!("the operator refuses this: {message}"), fix);
        }
    }

    fn check_update(&self, old: &Self, context: &Context<'_>, faults: &mut Faults) {
        let [from, to] = [old, self].map(|config| config.profile().unwrap_or_default());
        if EXTREME_TRANSITIONS.contains(&(from, to)) && self.refusal(context).is_none() {
            let [default, medium, _] = PROFILES;
            let [from, to] = [from, to].map(|profile| if profile.is_empty() { default } else { profile });
            let message = format!("a running cluster cannot go from {from} to {to} in one step");
            let fix = format!("set {medium} first, and {to} once that has rolled out");
            faults.add(Rule::ExtremeTransition, PROFILE, message, fix);
        }
        if from != to && context.runs(Rule::RolloutInProgress) {
            let operators = BuiltInOperator::ALL.into_iter().map(|operator| operator.table().kind);
            let is_busy = |operator: Operator| operator.status.conditions.is_true(PROGRESSING);
            let busy = listed(
                operators.filter(|kind| context.read(*kind, CLUSTER).is_some_and(is_busy)).map(|kind| kind.name),
            );
            if !busy.is_empty() {
                let message = format!("the last change of profile is still being rolled out by {busy}");
                faults.add(
                    Rule::RolloutInProgress,
                    PROFILE,
                    message,
                    format!("wait until {PROGRESSING} is False there"),
                );
            }
        }
    }

    fn check_deletion(&self, _: &Context<'_>, faults: &mut Faults) {
        if self.metadata.name == CLUSTER {
            let message = "OpenShift does not let its node config be deleted";
            faults.add(
                Rule::LatencyConfigDeleted,
                "metadata.name",
                message,
                format!("keep it, and edit {PROFILE} instead"),
            );
        }
    }
}
