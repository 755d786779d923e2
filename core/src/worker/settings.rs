//! What a provider's worker controller takes as flags or has built in.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::HashScheme;

/// The settings of the `worker` area.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[schemars(rename = "WorkerSettings")]
#[non_exhaustive]
pub struct Settings {
    /// The `spec.type` of the Workers to look after; absent for any.
    pub provider_type: Option<String>,
    /// The `spec.class` values of the Workers to look after; none means `shoot`.
    pub extension_classes: Vec<String>,
    /// Wake on every change of the spec, not only on the annotation `gardener.cloud/operation`.
    pub ignore_operation_annotation: bool,
    /// Delete MachineSets without replicas, as Gardener 1.6 did.
    pub delete_empty_machine_sets: bool,
    /// On migration, remove the machine objects and leave their VMs running, as Gardener 1.6 did.
    pub shallow_delete_on_migrate: bool,
    /// What a provider other than aws, azure, gcp and openstack adds to the hash of a rolling pool.
    pub additional_data: Vec<String>,
    /// What such a provider adds to the hash of a pool that is updated in place.
    pub additional_data_in_place: Vec<String>,
    /// The hash scheme of rolling pools: `legacy`, `v1` or `v2`. With `v2`, a pool without a key gets the one of its Shoot.
    pub scheme: Option<HashScheme>,
}

impl Settings {
    pub(super) fn serves_type(&self, provider_type: &str) -> bool {
        self.provider_type.as_ref().is_none_or(|ours| ours == provider_type)
    }

    pub(super) fn serves_class(&self, class: Option<&str>) -> bool {
        const DEFAULT: &str = "shoot";
        let class = class.unwrap_or(DEFAULT);
        match self.extension_classes.as_slice() {
            [] => class == DEFAULT,
            [only] if only.is_empty() => class == DEFAULT,
            classes => classes.iter().any(|ours| ours == class),
        }
    }
}
