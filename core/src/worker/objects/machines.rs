//! The machine controller's MachineDeployments, MachineSets and Machines.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::kinds;
use crate::engine::{Resource, View};
use crate::kube::{Conditions, Json, Kind, LabelSelector, Labels, ObjectMeta};
use crate::worker::{MachineConfiguration, Taint, UpdateStrategy};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct MachineDeployment {
    pub(crate) metadata: ObjectMeta,
    pub(crate) spec: DeploymentSpec,
    #[serde(skip_serializing)]
    pub(crate) status: DeploymentStatus,
}

impl Resource for MachineDeployment {
    const KIND: Kind<'static> = kinds::DEPLOYMENT;
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct DeploymentSpec {
    pub(crate) replicas: Option<i32>,
    pub(crate) revision_history_limit: Option<i32>,
    pub(crate) min_ready_seconds: Option<i32>,
    pub(crate) auto_preserve_failed_machine_max: Option<i32>,
    pub(crate) strategy: UpdateStrategy,
    pub(crate) selector: LabelSelector,
    pub(crate) template: Template,
}

/// A template is replaced whole, so these types have every field that the machine API defines. Others survive.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Template {
    pub(crate) metadata: ObjectMeta,
    pub(crate) spec: TemplateSpec,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct TemplateSpec {
    pub(crate) class: ClassReference,
    #[serde(rename = "providerID")]
    pub(crate) provider_id: Option<String>,
    pub(crate) node_template: NodeTemplate,
    #[serde(flatten)]
    pub(crate) configuration: MachineConfiguration,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ClassReference {
    pub(crate) api_group: Option<String>,
    pub(crate) kind: String,
    pub(crate) name: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct NodeTemplate {
    pub(crate) metadata: ObjectMeta,
    pub(crate) spec: NodeSpec,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct NodeSpec {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    taints: Vec<Taint>,
    unschedulable: Option<bool>,
    #[serde(rename = "podCIDR")]
    pod_cidr: Option<String>,
    #[serde(rename = "podCIDRs")]
    pod_cidrs: Option<Vec<String>>,
    #[serde(rename = "providerID")]
    provider_id: Option<String>,
    #[serde(rename = "externalID")]
    external_id: Option<String>,
    config_source: Option<Json>,
}

impl NodeTemplate {
    pub(crate) fn new(labels: Labels, annotations: Labels, taints: Vec<Taint>) -> Self {
        Self {
            metadata: ObjectMeta { labels, annotations, ..ObjectMeta::default() },
            spec: NodeSpec { taints, ..NodeSpec::default() },
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct DeploymentStatus {
    pub(crate) observed_generation: i64,
    pub(crate) replicas: i32,
    pub(crate) updated_replicas: i32,
    pub(crate) unavailable_replicas: i32,
    pub(crate) preserved_failed_replicas: i32,
    pub(crate) conditions: Conditions,
    failed_machines: Vec<FailedMachine>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct FailedMachine {
    name: String,
    last_operation: MachineOperation,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct MachineOperation {
    description: String,
}

impl MachineDeployment {
    pub(crate) fn class(&self) -> &str {
        &self.spec.template.spec.class.name
    }

    /// What went wrong with its machines, if anything did.
    pub(crate) fn failures(&self) -> Option<String> {
        let failed = &self.status.failed_machines;
        let first = failed.first()?;
        let others = if failed.len() > 1 { format!(" and {} more", failed.len() - 1) } else { String::new() };
        let cause = &first.last_operation.description;
        let cause = if cause.is_empty() { String::new() } else { format!(": {cause}") };
        Some(format!("machine {}{others} of {} failed{cause}", first.name, self.metadata.name))
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct MachineSet {
    pub(crate) metadata: ObjectMeta,
    pub(crate) spec: SetSpec,
    pub(crate) status: SetStatus,
}

impl Resource for MachineSet {
    const KIND: Kind<'static> = kinds::SET;
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct SetSpec {
    pub(crate) replicas: i32,
    template: SetTemplate,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct SetTemplate {
    spec: MachineSpec,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct SetStatus {
    pub(crate) replicas: i32,
}

impl MachineSet {
    pub(crate) fn class(&self) -> &str {
        &self.spec.template.spec.class.name
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Machine {
    pub(crate) metadata: ObjectMeta,
    pub(crate) spec: MachineSpec,
    pub(crate) status: MachineStatus,
}

impl Resource for Machine {
    const KIND: Kind<'static> = kinds::MACHINE;
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct MachineSpec {
    class: ClassReference,
    #[serde(rename = "providerID")]
    pub(crate) provider_id: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct MachineStatus {
    pub(crate) node: String,
    conditions: Conditions,
}

/// The reason of a machine that waits to be picked for a manual update.
pub(crate) const CANDIDATE: &str = "CandidateForUpdate";

impl Machine {
    pub(crate) fn update_reason(&self) -> Option<&str> {
        self.status.conditions.get("InPlaceUpdate").map(|condition| condition.reason())
    }

    /// Whether an update in place has been started on it.
    pub(crate) fn is_picked(&self) -> bool {
        self.update_reason().is_some_and(|reason| reason != CANDIDATE)
    }
}

/// The names of an object's owners of one kind.
pub(crate) fn owners<'a>(metadata: &'a ObjectMeta, kind: Kind<'_>) -> BTreeSet<&'a str> {
    let of_kind = metadata.owner_references.iter().filter(|owner| owner.kind == kind.name);
    of_kind.map(|owner| owner.name.as_str()).collect()
}

/// The label `name` stands in for an owner only where an object has none at all, as after a restore.
pub(crate) fn owner_by_label(metadata: &ObjectMeta) -> Option<&str> {
    metadata.label("name").filter(|_| metadata.owner_references.is_empty())
}

/// A namespace's sets by the name of the deployment that they belong to.
pub(crate) struct SetsByDeployment<'a>(BTreeMap<&'a str, Vec<&'a View<MachineSet>>>);

impl<'a> SetsByDeployment<'a> {
    pub(crate) fn new(sets: &'a [View<MachineSet>]) -> Self {
        let mut index = BTreeMap::<_, Vec<_>>::new();
        for set in sets {
            for owner in owners(&set.metadata, kinds::DEPLOYMENT).into_iter().chain(owner_by_label(&set.metadata)) {
                index.entry(owner).or_default().push(set);
            }
        }
        Self(index)
    }

    pub(crate) fn of(&self, deployment: &str) -> &[&'a View<MachineSet>] {
        self.0.get(deployment).map_or(&[], Vec::as_slice)
    }
}
