//! The MachineDeployments of a shoot, and which of them or their machines is worst off.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::machines::{self, Machine, Operation};
use crate::Result;
use crate::engine::{Inquiry, View};
use crate::kube::{Conditions, ObjectMeta, Time};
use crate::plan::ObjectState::{Held, Progressing, Stuck};
use crate::plan::{Diagnosis, Evidence};
use crate::worker::UpdateStrategy;
use crate::worker::objects::{kinds, owners};

/// What tells of the health of a MachineDeployment or a MachineSet.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Group {
    metadata: ObjectMeta,
    spec: GroupSpec,
    status: GroupStatus,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct GroupSpec {
    paused: bool,
    strategy: UpdateStrategy,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct GroupStatus {
    replicas: i32,
    updated_replicas: i32,
    available_replicas: i32,
    unavailable_replicas: i32,
    preserved_failed_replicas: i32,
    conditions: Conditions,
    failed_machines: Vec<FailedMachine>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct FailedMachine {
    name: String,
    last_operation: Operation,
}

/// `None` if all that is given is at rest.
pub(super) fn holdup(inquiry: &Inquiry<'_>, namespace: &str) -> Result<Option<Diagnosis>> {
    let deployments = inquiry.list_as::<Group>(kinds::DEPLOYMENT, Some(namespace))?;
    let sets = inquiry.list_as::<Group>(kinds::SET, Some(namespace))?;
    let machines = inquiry.list_as::<Machine>(kinds::MACHINE, Some(namespace))?;

    let mut found: Vec<_> = deployments.iter().filter_map(frozen).collect();
    if found.is_empty() {
        found.extend(sets.iter().filter_map(frozen));
    }
    let barren = barren_sets(&sets);
    for machine in &machines {
        let since = owners(&machine.metadata, kinds::SET).into_iter().find_map(|set| barren.get(set).copied());
        found.extend(machines::diagnose(machine, since, inquiry.now()));
    }
    let given: BTreeSet<_> = machines.iter().map(View::name).collect();
    let unseen = || inquiry.missing(kinds::MACHINE, Some(namespace), "which machine blocks it, and until when");
    for deployment in &deployments {
        let listed = deployment.status.failed_machines.iter().enumerate();
        found.extend(listed.filter(|(_, machine)| !given.contains(machine.name.as_str())).map(|(index, machine)| {
            let evidence =
                Evidence::field(deployment.object(), format!("status.failedMachines[{index}].lastOperation"));
            machines::of_failed_operation(&machine.name, &machine.last_operation, evidence).lacking(unseen())
        }));
        found.extend(paused(deployment));
    }
    if found.is_empty() {
        found.extend(deployments.iter().filter_map(lagging).map(|lagging| lagging.lacking(unseen())));
    }
    Ok(Diagnosis::worst(found))
}

/// The new sets of rolls that have no available machine, with the time of their creation.
fn barren_sets(sets: &[View<Group>]) -> BTreeMap<&str, Time> {
    let mut by_deployment = BTreeMap::<_, Vec<_>>::new();
    for set in sets.iter().filter(|set| set.status.replicas > 0) {
        by_deployment.entry(owners(&set.metadata, kinds::DEPLOYMENT)).or_default().push(set);
    }
    let rolls = by_deployment.into_iter().filter(|(owners, sets)| !owners.is_empty() && sets.len() > 1);
    let newest = rolls.filter_map(|(_, sets)| sets.into_iter().max_by_key(|set| set.metadata.creation_timestamp));
    let barren = newest.filter(|set| set.status.available_replicas == 0);
    barren.filter_map(|set| Some((set.name(), set.metadata.creation_timestamp?))).collect()
}

fn frozen(group: &View<Group>) -> Option<Diagnosis> {
    let (object, conditions) = (group.object(), &group.status.conditions);
    let evidence = match conditions.is_true("Frozen") {
        true => Evidence::condition(object, conditions, "Frozen")?,
        false => (group.metadata.label("freeze") == Some("True"))
            .then(|| Evidence::field(object, "metadata.labels.freeze"))?,
    };
    let cause = format!(
        "the machine controller has frozen {} {}, and adds no machine to it",
        object.reference().kind,
        group.name()
    );
    let thaw = format!("{} safety.machine.sapcloud.io/unfreeze=True", object.reference().kubectl("annotate"));
    Some(
        Diagnosis::new(Stuck, "Frozen", cause)
            .shown_by(evidence)
            .next(
                "a freeze for too many machines ends when their number is back within bounds; it has no timeout",
                None,
            )
            .advise(format!("find out what led to the freeze, then: {thaw}")),
    )
}

fn paused(deployment: &View<Group>) -> Option<Diagnosis> {
    deployment.spec.paused.then(|| {
        Diagnosis::new(
            Held,
            "DeploymentPaused",
            format!("MachineDeployment {} is paused, so it does not roll", deployment.name()),
        )
        .shown_by(Evidence::field(deployment.object(), "spec.paused"))
        .advise("set its spec.paused to false")
    })
}

fn lagging(deployment: &View<Group>) -> Option<Diagnosis> {
    let GroupStatus { replicas, updated_replicas, unavailable_replicas, preserved_failed_replicas, .. } =
        deployment.status;
    let name = deployment.name();
    let (diagnosis, field) = if updated_replicas < replicas {
        let cause = format!("{updated_replicas} of the {replicas} machines of {name} are updated");
        let diagnosis = match deployment.spec.strategy.is_manual() {
            true => Diagnosis::new(Held, "ManualUpdate", cause + ", and the others wait to be selected")
                .advise("label their nodes with node.machine.sapcloud.io/selected-for-update=true"),
            false => Diagnosis::new(Progressing, "MachinesOutdated", cause),
        };
        (diagnosis, "status.updatedReplicas")
    } else if unavailable_replicas > preserved_failed_replicas {
        let cause = format!("{unavailable_replicas} of the machines of {name} are not available");
        (Diagnosis::new(Progressing, "MachinesUnavailable", cause), "status.unavailableReplicas")
    } else {
        return None;
    };
    Some(diagnosis.shown_by(Evidence::field(deployment.object(), field)))
}
