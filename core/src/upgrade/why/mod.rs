//! How the last upgrade ended, and what holds up the present one.

mod cluster;
mod ended;
mod hooks;
mod job;
mod lock;
mod nodes;
mod pools;
mod runs;
mod silence;

pub(super) use cluster::CLUSTER_OPERATOR;

use super::drain::NodeForceDrain;
use super::objects::{
    ClusterVersion, MachineConfigPool, ManagedClusterVersion, SuspensionWindow, UpgradeConfig, UpgradeJob,
};
use super::{Settings, cluster_version, drain, suspension_window};
use crate::Result;
use crate::engine::{Area, Controller, Explainer, Inquiry, Object, Resource, Store};
use crate::kube::{Kind, listed, quoted};
use crate::plan::ObjectState::{Held, Progressing, Stuck, Unknown, Well};
use crate::plan::{Diagnosis, MissingObjects, Query, Verb};

pub(super) const EXPLAINERS: &[Explainer<Settings>] = &[
    Explainer { kinds: |_| vec![UpgradeConfig::KIND], explain: runs::explain },
    Explainer { kinds: |_| vec![UpgradeJob::KIND], explain: job::explain },
    Explainer { kinds: |_| vec![ClusterVersion::KIND], explain: cluster::explain },
    Explainer { kinds: |_| vec![MachineConfigPool::KIND], explain: pools::explain },
    Explainer {
        kinds: |_| vec![ManagedClusterVersion::KIND],
        explain: |inquiry, object, settings| by_its_pass(inquiry, &cluster_version::CONTROLLER, object, settings),
    },
    Explainer {
        kinds: |_| vec![SuspensionWindow::KIND],
        explain: |inquiry, object, settings| by_its_pass(inquiry, &suspension_window::CONTROLLER, object, settings),
    },
    Explainer { kinds: |_| vec![NodeForceDrain::KIND], explain: force_drain },
];

pub(super) fn explained_with(world: &Store, part: &Object) -> Vec<Object> {
    if part.is(Kind::NODE) {
        pools::of_node(world, part)
    } else if part.is(CLUSTER_OPERATOR) {
        world.objects(ClusterVersion::KIND, None).cloned().collect()
    } else {
        Vec::new()
    }
}

/// For an object whose pass says all that there is to say.
fn by_its_pass(
    inquiry: &mut Inquiry<'_>,
    controller: &Controller<Settings>,
    object: &Object,
    settings: &Settings,
) -> Result<Option<Diagnosis>> {
    let plan = inquiry.rehearse(controller, object, settings)?.plan;
    Ok(Some(match &plan.failure {
        Some(failure) => cluster::of_failure(failure, settings),
        None => out_of_scope(object, settings)
            .unwrap_or_else(|| Diagnosis::new(Well, "Valid", "its controller finds no problem with it")),
    }))
}

fn force_drain(inquiry: &mut Inquiry<'_>, object: &Object, settings: &Settings) -> Result<Option<Diagnosis>> {
    let plan = inquiry.rehearse(&drain::CONTROLLER, object, settings)?.plan;
    let deletions = plan.actions.iter().filter(|action| action.verb == Verb::Delete);
    let due: Vec<_> = deletions.filter_map(|action| Some(action.subject()?.to_string())).collect();
    let overdue = (!due.is_empty()).then(|| {
        Diagnosis::new(Progressing, "PodsOverdue", format!("a drain has run out of time for {}", listed(due)))
            .next("the controller deletes those pods, whatever their disruption budgets say", None)
    });
    let found =
        Diagnosis::worst(out_of_scope(object, settings).into_iter().chain(overdue).chain(Diagnosis::of_plan(&plan)));
    let calm = || Diagnosis::new(Well, "NothingToForce", "no pod is due to be deleted");
    let missing = inquiry.missing(Kind::NODE, None, "whether a node is draining");
    Ok(Some(found.unwrap_or_else(calm).details(plan.warnings).lacking(missing)))
}

fn out_of_scope(object: &Object, settings: &Settings) -> Option<Diagnosis> {
    (!settings.serves(&object.target())).then(|| {
        let cause = format!("the controller ignores it, since watchNamespace is {}", quoted(&settings.watch_namespace));
        Diagnosis::new(Held, "OutOfScope", cause).advise("move it to that namespace")
    })
}

/// Set for an object of the whole cluster whose status has none of the fields that it is judged by.
fn unreported(object: &Object, kind: Kind<'_>, fields: &[&str]) -> Option<Diagnosis> {
    fields.iter().all(|field| object.json().raw().path(&["status", field]).is_none()).then(|| {
        Diagnosis::new(Unknown, "StatusMissing", "it was given without its status")
            .lacking([MissingObjects::new(Query::get(kind, "", object.name()), "its status")])
    })
}

/// The controller has left something undone that fell due a while ago. Old objects with a new clock look the same.
fn controller_silent(undone: String) -> Diagnosis {
    Diagnosis::new(Stuck, "ControllerSilent", format!("{undone}, so the upgrade controller seems not to be running"))
        .details([
            "this assumes that the objects are current; for an older dump, give the time when it was taken".into()
        ])
        .advise("look at the upgrade controller's pod and its log")
}
