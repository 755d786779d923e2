//! `worker.reconcile`: which operation is due, and how its end is recorded.

mod availability;
mod deploy;
mod generate;
mod reads;
mod reconcile;
mod restore;
mod status;
mod teardown;

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

pub(super) use self::status::start_of_attempt;
use super::deployments::unvouched_hashes;
use super::objects::{Cluster, OPERATION, Operation, Shoot, Worker, kinds};
use super::{Settings, WantedDeployment, triggers, wanted};
use crate::Result;
use crate::engine::{self, Controller, Draft, Flow, Planned, Stop, View, why};
use crate::kube::error::At;
use crate::kube::{Duration, Json, Reference, Time, quoted};
use crate::plan::{Plan, Target};

const FINALIZER: &str = "extensions.gardener.cloud/worker";
/// The finalizer that the machine controller puts on what it has taken up.
const MANAGER_FINALIZER: &str = "machine.sapcloud.io/machine-controller-manager";
const MANAGER: &str = "machine-controller-manager";
const MANAGER_POD_LABEL: (&str, &str) = ("role", MANAGER);
const CLASS_SECRET_LABEL: (&str, &str) = ("gardener.cloud/purpose", "machineclass");
const OLD_CLASS_SECRET_LABEL: (&str, &str) = ("garden.sapcloud.io/purpose", "machineclass");

pub(super) const POLL: Duration = Duration::from_secs(5);

pub(super) const CONTROLLER: Controller<Settings> = Controller {
    op: "worker.reconcile",
    reads: reads::reads,
    watched: triggers::watched,
    triggers: triggers::triggers,
    access: super::registry::lifecycle_access,
    planned: Some(Planned { kinds: |_| vec![kinds::WORKER], pass: planned_pass }),
};

/// One pass over one Worker.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct WorkerReconcileRequest {
    /// The Worker.
    pub target: Target,
    /// The time of the pass.
    pub now: Time,
    /// What the controller may read, in any order. `reads` says what that is.
    #[serde(default)]
    pub objects: Vec<Json>,
    /// What the controller would take as flags.
    #[serde(default)]
    pub settings: Settings,
    /// The deployments that should exist. Absent for those of `worker.machineDeployments`; empty for none.
    pub wanted: Option<Vec<WantedDeployment>>,
}

impl WorkerReconcileRequest {
    /// A request with the default settings, for the deployments that the Worker itself asks for.
    pub fn new(target: Target, now: Time, objects: Vec<Json>) -> Self {
        Self { target, now, objects, settings: Settings::default(), wanted: None }
    }
}

/// One pass of a provider's worker controller: it creates, updates, hibernates, deletes, migrates or restores
/// a Worker's machine deployments, up to the first point where it would have to wait.
///
/// ```
/// use reckon_core::plan::Target;
/// use reckon_core::worker::{WorkerReconcileRequest, reconcile};
///
/// let worker = r#"{
///     "apiVersion": "extensions.gardener.cloud/v1alpha1", "kind": "Worker",
///     "metadata": {"namespace": "shoot--shop--prod", "name": "prod"}
/// }"#;
/// let (target, now) = (Target::new("shoot--shop--prod", "prod"), "2027-01-05T21:00:00Z".parse()?);
/// let plan = reconcile(&WorkerReconcileRequest::new(target, now, vec![worker.parse()?]))?;
///
/// // Objects that do not let the work go on give a plan with a failure, not an error.
/// assert_eq!(plan.failure.unwrap().reason, "ClusterMissing");
/// # Ok::<(), reckon_core::Error>(())
/// ```
pub fn reconcile(request: &WorkerReconcileRequest) -> Result<Plan> {
    request.wanted.as_deref().map(wanted::check).transpose().at("wanted")?;
    engine::reconcile::<Settings>(&request.objects, request.now, |draft| {
        let worker = draft.get(&request.target.namespace, &request.target.name)?.ok_or(Stop::Done)?;
        pass(draft, worker, &request.settings, request.wanted.as_deref())
    })
}

fn planned_pass(draft: &mut Draft<'_>, target: &Reference, settings: &Settings) -> Flow {
    let worker = draft.get::<Worker>(&target.namespace, &target.name)?.ok_or(Stop::Done)?;
    // One without a type is nobody's, and its pass says what is missing.
    if worker.spec.r#type.is_empty() || triggers::is_ours(&worker, settings) {
        return pass(draft, worker, settings, None);
    }
    if worker.has_work_pending() {
        let (r#type, class) = (quoted(&worker.spec.r#type), quoted(worker.spec.class.as_deref().unwrap_or("shoot")));
        draft.warn(format_args!("the Worker is ignored: the settings providerType and extensionClasses do not cover its type {type} and class {class}"));
    }
    Ok(())
}

fn pass(
    draft: &mut Draft<'_>,
    mut worker: View<Worker>,
    settings: &Settings,
    wanted: Option<&[WantedDeployment]>,
) -> Flow {
    if worker.requested() == Some("wait-for-state") {
        return Err(Stop::wait("StateNotRestored", "gardenlet to restore the Worker's state"));
    }
    let operation = worker.operation();
    let outcome = operate(draft, &mut worker, settings, wanted);

    // These go after the status, so that a crash before it cannot lose the request.
    let is_finished = |operations: [Operation; 2]| outcome.is_ok() && operations.contains(&operation);
    if worker.requested() == Some("reconcile") || is_finished([Operation::Migrate, Operation::Restore]) {
        let why = why("OperationTakenUp", "the requested operation has been taken up");
        draft.edit(&mut worker, why, |worker| drop(worker.metadata.annotations.remove(OPERATION)))?;
    }
    if is_finished([Operation::Delete, Operation::Migrate]) {
        let why = why("FinalizerRemoved", "no machines are left to look after here");
        draft.edit(&mut worker, why, |worker| worker.metadata.remove_finalizer(FINALIZER))?;
    }
    outcome
}

/// `Ok` only if the operation that is due has succeeded.
fn operate(
    draft: &mut Draft<'_>,
    worker: &mut View<Worker>,
    settings: &Settings,
    wanted: Option<&[WantedDeployment]>,
) -> Flow {
    let namespace = worker.namespace().to_owned();
    let cluster = cluster_of(draft, &namespace)?;
    let operation = worker.operation();
    let has_moved_away = worker.is_migrated() && !matches!(operation, Operation::Migrate | Operation::Restore);
    if has_moved_away && worker.requested().is_some() {
        draft.warn("the requested operation is ignored: the Worker has been migrated to another seed");
    }
    if has_moved_away || (operation == Operation::Delete && !worker.metadata.has_finalizer(FINALIZER)) {
        return Err(Stop::Done);
    }
    let attempt_started = start_of_attempt(worker, operation);
    let mut pass = Pass {
        draft,
        worker,
        namespace: &namespace,
        cluster: &cluster,
        settings,
        operation,
        attempt_started,
        respecified: BTreeSet::new(),
    };
    let outcome = match operation {
        Operation::Delete => pass.delete(),
        Operation::Migrate => pass.migrate(),
        Operation::Create | Operation::Reconcile | Operation::Restore => pass.provide(wanted),
    };
    pass.record(outcome)
}

fn cluster_of(draft: &Draft<'_>, namespace: &str) -> Flow<View<Cluster>> {
    match draft.get::<Cluster>("", namespace)? {
        None => {
            let message = format!("there is no Cluster named like the Worker's namespace, {}", quoted(namespace));
            Err(Stop::fail("ClusterMissing", message))
        }
        Some(cluster) if cluster.has_failed_shoot() => Err(Stop::wait("ShootFailed", "the failed Shoot to be retried")),
        Some(cluster) => Ok(cluster),
    }
}

/// What the steps of one pass share.
struct Pass<'a, 'w> {
    draft: &'a mut Draft<'w>,
    worker: &'a mut View<Worker>,
    namespace: &'a str,
    cluster: &'a View<Cluster>,
    settings: &'a Settings,
    operation: Operation,
    /// Set if this pass continues an attempt that an earlier one began.
    attempt_started: Option<Time>,
    /// The deployments whose spec this pass has written, so that their status is out of date.
    respecified: BTreeSet<String>,
}

impl<'a> Pass<'a, '_> {
    fn provide(&mut self, given: Option<&[WantedDeployment]>) -> Flow {
        if !self.worker.metadata.has_finalizer(FINALIZER) {
            let why = why("FinalizerAdded", "the Worker must outlive its machines");
            self.draft.edit(self.worker, why, |worker| worker.metadata.add_finalizer(FINALIZER))?;
        }
        let shoot = self.shoot()?;
        let blueprint = self.worker.object().decode()?;
        let generated;
        let wanted = match given {
            Some(given) => given,
            None => {
                generated = self.generate(&blueprint)?;
                unvouched_hashes(&blueprint).for_each(|warning| self.draft.warn(warning));
                self.doubt_keys(&blueprint, shoot);
                &generated
            }
        };
        self.draft.show(|| wanted::overview(wanted));
        if self.operation == Operation::Restore {
            self.restore(wanted, shoot)?;
        }
        self.reconcile(wanted, &blueprint.spec.pools, shoot)
    }

    fn shoot(&self) -> Flow<&'a Shoot> {
        let missing = || Stop::fail("ShootMissing", format!("{} has no spec.shoot", self.cluster.object().reference()));
        self.cluster.spec.shoot.as_ref().ok_or_else(missing)
    }
}
