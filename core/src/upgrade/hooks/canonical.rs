//! An UpgradeJob as Go would write it after reading it. Hooks' scripts rely on that form.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::kube::{Json, Labels, Time, is_zero};
use crate::upgrade::objects::{JobSpec, Release, TrackedHook};

pub(super) fn canonical(job: &Json) -> Result<Json> {
    let mut job: Job = job.decode()?;
    job.spec.desired_version = job.spec.desired_version.as_ref().map(Release::spelt_out);
    Ok(Json::of(&job))
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Job {
    #[serde(skip_serializing_if = "is_zero")]
    api_version: String,
    #[serde(skip_serializing_if = "is_zero")]
    kind: String,
    #[serde(skip_serializing_if = "is_zero")]
    metadata: Metadata,
    spec: JobSpec,
    status: Status,
}

#[serde_with::apply(_ => #[serde(skip_serializing_if = "is_zero")])]
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    name: String,
    generate_name: String,
    namespace: String,
    self_link: String,
    uid: String,
    resource_version: String,
    generation: i64,
    creation_timestamp: Option<Time>,
    deletion_timestamp: Option<Time>,
    deletion_grace_period_seconds: Option<i64>,
    labels: Labels,
    annotations: Labels,
    owner_references: Vec<Owner>,
    finalizers: Vec<String>,
    managed_fields: Vec<ManagedFields>,
}

#[serde_with::apply(_ => #[serde(skip_serializing_if = "is_zero")])]
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Owner {
    api_version: String,
    kind: String,
    name: String,
    uid: String,
    controller: Option<bool>,
    block_owner_deletion: Option<bool>,
}

#[serde_with::apply(_ => #[serde(skip_serializing_if = "is_zero")])]
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ManagedFields {
    manager: String,
    operation: String,
    api_version: String,
    time: Option<Time>,
    fields_type: String,
    fields_v1: Option<Json>,
    subresource: String,
}

#[serde_with::apply(_ => #[serde(skip_serializing_if = "is_zero")])]
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    conditions: Vec<Condition>,
    hook_tracker: Vec<TrackedHook>,
}

#[serde_with::apply(_ => #[serde(skip_serializing_if = "is_zero")])]
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Condition {
    r#type: String,
    status: String,
    observed_generation: i64,
    last_transition_time: Option<Time>,
    reason: String,
    #[serde_with(skip_apply)]
    message: String,
}
