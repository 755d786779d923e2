//! The UpgradeJob that a config creates for one run.

use serde::Serialize;
use serde_with::skip_serializing_none;

use crate::engine::Resource;
use crate::kube::{Json, ObjectMeta, OwnerReference, Time};
use crate::upgrade::objects::{Release, UpgradeConfig};

#[derive(Serialize)]
pub(super) struct NewJob<'a> {
    pub(super) metadata: ObjectMeta,
    spec: NewSpec<'a>,
}

#[skip_serializing_none]
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct NewSpec<'a> {
    start_after: Time,
    start_before: Time,
    desired_version: Option<Release>,
    config: Option<&'a Json>,
}

impl<'a> NewJob<'a> {
    /// Without an update there is still a job, so that hooks and pool delays take their course.
    pub(super) fn new(config: &'a UpgradeConfig, run: Time, update: Option<&Release>) -> Self {
        let (owner, template) = (&config.metadata, &config.spec.job_template);
        let version = update.map_or("noop", Release::version).replace('.', "-");
        let pinned = |update: &Release| Release { architecture: None, force: Some(false), ..update.spelt_out() };
        Self {
            metadata: ObjectMeta {
                labels: template.metadata.labels.clone(),
                annotations: template.metadata.annotations.clone(),
                owner_references: vec![OwnerReference::controlled_by(UpgradeConfig::KIND, owner)],
                ..ObjectMeta::named(&owner.namespace, &format!("{}-{version}-{}", owner.name, run.unix()))
            },
            spec: NewSpec {
                start_after: run,
                start_before: config.spec.start_before(run),
                desired_version: update.map(pinned),
                config: template.spec.config.as_ref(),
            },
        }
    }
}
