//! The machine state, which lets another seed take over a shoot's running machines.

mod packing;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

pub(super) use packing::unpack;

use super::objects::{
    Machine, MachineDeployment, MachineSet, Operation, SetsByDeployment, Worker, kinds, owner_by_label, owners,
};
use super::{Settings, lifecycle, triggers};
use crate::Result;
use crate::engine::{self, Controller, Draft, Flow, Object, Store, why};
use crate::kube::{Json, ObjectMeta, is_zero};
use crate::plan::{EventType, Plan, Query, ReconcileRequest, Target};

pub(super) const CONTROLLER: Controller<Settings> = Controller {
    op: "worker.reconcileState",
    reads,
    watched: |_| Ok(Query::all_of([kinds::SET, kinds::MACHINE])),
    triggers: triggers::state_woken,
    access: super::registry::state_access,
    planned: None,
};

/// A namespace whose machines are to be saved.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct MachineStateRequest {
    /// Its MachineDeployments, MachineSets and Machines, in any order.
    #[serde(default)]
    pub objects: Vec<Json>,
    /// The shoot's namespace in the seed.
    pub namespace: String,
}

impl MachineStateRequest {
    /// The request for this namespace.
    pub fn new(objects: Vec<Json>, namespace: impl Into<String>) -> Self {
        Self { objects, namespace: namespace.into() }
    }
}

/// What a restore needs.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct MachineState {
    /// Each deployment that has a set, by name.
    pub machine_deployments: BTreeMap<String, DeploymentState>,
    /// The same, as a ShootState holds it; absent if there is nothing to save.
    pub data: Option<PackedState>,
}

/// One deployment's sets and machines.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct DeploymentState {
    /// The deployment's `spec.replicas`.
    #[serde(skip_serializing_if = "is_zero")]
    pub replicas: i32,
    /// Its sets, without status and without what the API server owns.
    pub machine_sets: Vec<Json>,
    /// Those of its machines that have a VM, in the same form.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub machines: Vec<Json>,
}

/// The state in its stored form.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PackedState {
    /// Base64 of gzip of `{"machineDeployments": …}`.
    pub state: String,
}

pub(super) type States = BTreeMap<String, DeploymentState>;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PlainState {
    #[serde(skip_serializing_if = "States::is_empty")]
    machine_deployments: States,
}

/// Saves a namespace's machines, as gardenlet does before it migrates a shoot.
pub fn state(request: &MachineStateRequest) -> Result<MachineState> {
    let plain = collect(&Store::new(&request.objects)?, &request.namespace)?;
    let data = (!plain.machine_deployments.is_empty()).then(|| packing::pack(&plain)).transpose()?;
    Ok(MachineState { machine_deployments: plain.machine_deployments, data })
}

/// One pass of Gardener 1.6's state controller, which keeps the machine state in the Worker's status.
pub fn reconcile_state(request: &ReconcileRequest<Settings>) -> Result<Plan> {
    engine::reconcile::<Settings>(&request.objects, request.now, |draft| keep_in_status(draft, &request.target))
}

fn keep_in_status(draft: &mut Draft<'_>, target: &Target) -> Flow {
    let worker = draft.get::<Worker>(&target.namespace, &target.name)?;
    let Some(mut worker) = worker.filter(|worker| !worker.metadata.is_deleting()) else {
        return Ok(());
    };
    if worker.operation() != Operation::Reconcile {
        draft.requeue_after(lifecycle::POLL);
    } else if !worker.is_migrated() {
        let state = Json::of(&collect(draft, &target.namespace)?);
        draft.event(EventType::Normal, worker.object(), why("SynchronizingState", "saving the machine state"));
        let why = why("StateSynced", "the machine state is saved");
        draft.edit(&mut worker, why.clone(), |worker| worker.status.state = Some(state))?;
        draft.event(EventType::Normal, worker.object(), why);
    }
    Ok(())
}

fn reads(_: &Store, target: &Target, _: &Settings) -> Result<Vec<Query>> {
    let lists = [kinds::DEPLOYMENT, kinds::SET, kinds::MACHINE].map(|kind| Query::list(kind, Some(&target.namespace)));
    Ok(lists.into_iter().chain([Query::get(kinds::WORKER, &target.namespace, &target.name)]).collect())
}

fn collect(world: &Store, namespace: &str) -> Result<PlainState> {
    let (sets, machines) = (world.list::<MachineSet>(Some(namespace))?, world.list::<Machine>(Some(namespace))?);
    let sets = SetsByDeployment::new(&sets);
    let (mut by_label, mut by_set) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
    let has_vm = |machine: &Machine| machine.metadata.label("node").is_some() || !machine.spec.provider_id.is_empty();
    for machine in machines.iter().filter(|machine| has_vm(machine)) {
        let label = owner_by_label(&machine.metadata);
        label.into_iter().for_each(|name| by_label.entry(name).or_default().push(machine));
        for name in owners(&machine.metadata, kinds::SET).into_iter().chain(label) {
            by_set.entry(name).or_default().push(machine);
        }
    }

    let mut plain = PlainState::default();
    for deployment in world.list::<MachineDeployment>(Some(namespace))? {
        let sets = sets.of(deployment.name());
        let groups = [by_label.get(deployment.name())].into_iter().chain(sets.iter().map(|set| by_set.get(set.name())));
        if !sets.is_empty() {
            let state = DeploymentState {
                replicas: deployment.spec.replicas.unwrap_or_default(),
                machine_sets: sets.iter().map(|set| saved(set.object())).collect::<Result<_>>()?,
                machines: groups.flatten().flatten().map(|machine| saved(machine.object())).collect::<Result<_>>()?,
            };
            plain.machine_deployments.insert(deployment.name().into(), state);
        }
    }
    Ok(plain)
}

/// What of an object still holds in another cluster.
fn saved(object: &Object) -> Result<Json> {
    #[skip_serializing_none]
    #[derive(Serialize, Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Saved {
        api_version: String,
        kind: String,
        metadata: ObjectMeta,
        spec: Option<Json>,
    }
    let whole: Saved = object.decode()?;
    let ObjectMeta { name, namespace, labels, annotations, .. } = whole.metadata;
    Ok(Json::of(&Saved {
        metadata: ObjectMeta { name, namespace, labels, annotations, ..ObjectMeta::default() },
        ..whole
    }))
}
