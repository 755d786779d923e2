//! What holds up a Worker.

mod deployments;
mod machines;

use super::objects::{LastOperation, OPERATION, Worker, kinds};
use super::{Settings, lifecycle, triggers};
use crate::Result;
use crate::engine::{Explainer, Inquiry, Object, Store, View};
use crate::kube::{Duration, Kind, Time};
use crate::plan::ObjectState::{Failed, Held, Impaired, Progressing, Stuck, Unknown, Well};
use crate::plan::{Diagnosis, Evidence, Failure, MissingObjects, Plan, Query, Waiting};

pub(super) const EXPLAINER: Explainer<Settings> = Explainer { kinds: |_| vec![kinds::WORKER], explain };

/// When gardenlet last asked for an operation.
const ASKED_AT: &str = "gardener.cloud/timestamp";
/// A controller at work reports on each attempt, and its longest backoff is well below this.
const LONG_SILENCE: Duration = Duration::from_secs(3600);

pub(super) fn explained_with(world: &Store, part: &Object) -> Vec<Object> {
    let namespace = match part {
        _ if part.is(kinds::CLUSTER) => part.name(),
        _ if [kinds::DEPLOYMENT, kinds::SET, kinds::MACHINE].iter().any(|kind| part.is(*kind)) => part.namespace(),
        _ => return Vec::new(),
    };
    world.objects(kinds::WORKER, Some(namespace)).cloned().collect()
}

fn explain(inquiry: &mut Inquiry<'_>, object: &Object, settings: &Settings) -> Result<Option<Diagnosis>> {
    let worker: View<Worker> = object.view()?;
    if !worker.spec.r#type.is_empty() && !triggers::is_ours(&worker, settings) {
        let cause = "the settings providerType and extensionClasses leave it to another controller";
        return Ok((!inquiry.is_survey()).then(|| Diagnosis::new(Unknown, "PassedOver", cause)));
    }
    if worker.is_migrated() && worker.requested().is_none() {
        return Ok(Some(Diagnosis::new(Well, "Migrated", "another seed has taken over its machines")));
    }
    // Later, the pass would only say that time is up, and not what it was waiting for.
    let time = lifecycle::start_of_attempt(&worker, worker.operation()).unwrap_or(inquiry.now()).min(inquiry.now());
    let plan = inquiry.rehearse_at(time, &lifecycle::CONTROLLER, object, settings)?.plan;
    let holdup = deployments::holdup(inquiry, worker.namespace())?;
    Ok(Some(match worker.has_work_pending() {
        true => match (at_work(inquiry, &worker, &plan, holdup), unasked(&worker, settings)) {
            (due, Some(unasked)) => due.at_best(Held).details([unasked]),
            (due, None) if due.state == Progressing => unattended(&worker, inquiry.now()).unwrap_or(due),
            (held_up, None) => held_up,
        },
        false => settled(inquiry, &worker, &plan, holdup),
    }))
}

/// Set if work has been pending for long, and the controller has reported nothing since.
fn unattended(worker: &View<Worker>, now: Time) -> Option<Diagnosis> {
    let (metadata, last) = (&worker.metadata, worker.status.last_operation.as_ref());
    let asked = metadata.annotation(ASKED_AT).and_then(|time| time.parse::<Time>().ok());
    let reported = last.map_or(metadata.creation_timestamp, |last| last.last_update_time);
    // Nothing else tells how old a request is.
    let is_dated = asked.is_some()
        || metadata.is_deleting()
        || (worker.requested().is_none() && last.is_some_and(|last| !last.has_succeeded()));
    let since =
        asked.max(reported).max(metadata.deletion_timestamp).filter(|since| is_dated && now > *since + LONG_SILENCE)?;
    let cause = format!(
        "its {} has had no report since {since}, so the provider's extension seems not to be running",
        worker.operation().name()
    );
    Some(
        Diagnosis::new(Stuck, "ControllerSilent", cause)
            .shown_by(last_operation(worker))
            .details([
                "this assumes that the objects are current; for an older dump, give the time when it was taken".into()
            ])
            .advise("look at the pod of the provider's extension and its log"),
    )
}

/// An edit of the spec alone wakes no controller.
fn unasked(worker: &Worker, settings: &Settings) -> Option<String> {
    let has_succeeded = worker.status.last_operation.as_ref().is_some_and(LastOperation::has_succeeded);
    let is_asked =
        worker.requested().is_some() || worker.metadata.is_deleting() || settings.ignore_operation_annotation;
    (has_succeeded && !is_asked).then(|| {
        format!("its spec has changed, and the controller starts on it only with the annotation {OPERATION}=reconcile")
    })
}

/// Nothing wakes the controller, so only the machine controller has anything to do.
fn settled(inquiry: &Inquiry<'_>, worker: &View<Worker>, plan: &Plan, holdup: Option<Diagnosis>) -> Diagnosis {
    let failure = plan.failure.as_ref().filter(|it| it.reason != "MachinesFailed" && unseen_by(worker, it).is_none());
    let ahead = failure.map(|failure| {
        let failure = Diagnosis { state: Impaired, next: Vec::new(), ..Diagnosis::of_failure(failure) };
        Diagnosis::new(Impaired, "", "its next reconciliation would fail").because(failure)
    });
    // With no deadline running, only the machines tell whether a deployment that lags is moving.
    let holdup =
        holdup.map(|it| if it.state == Progressing && !it.missing.is_empty() { it.at_best(Unknown) } else { it });
    let done = Diagnosis::new(Well, "Succeeded", "its last operation has succeeded").shown_by(last_operation(worker));
    let unseen = inquiry.missing(kinds::DEPLOYMENT, Some(worker.namespace()), "whether its machines are still healthy");
    Diagnosis::worst(holdup.into_iter().chain(ahead)).unwrap_or(done).lacking(unseen)
}

fn at_work(inquiry: &Inquiry<'_>, worker: &View<Worker>, plan: &Plan, holdup: Option<Diagnosis>) -> Diagnosis {
    let operation = worker.operation().name();
    let erred = worker.status.last_operation.as_ref().filter(|last| matches!(&*last.state, "Error" | "Failed"));
    let symptom = match (&plan.failure, &plan.waiting) {
        (Some(failure), _) if failure.reason == "MachinesFailed" && holdup.is_some() => {
            Diagnosis::new(Stuck, &failure.reason, format!("its {operation} fails"))
                .next("the controller tries again, with backoff", None)
        }
        (Some(failure), _) => match unseen_by(worker, failure).filter(|missing| !inquiry.has_read(&missing.query)) {
            Some(missing) => cannot_tell(operation, missing),
            None => {
                let failed = Diagnosis::of_failure(failure);
                let failed = Diagnosis { cause: format!("its {operation} fails: {}", failed.cause), ..failed };
                return failed.details(holdup.map(|holdup| format!("also, {}", holdup.cause)));
            }
        },
        (None, Some(waiting)) => waits(inquiry, worker, waiting, holdup.as_ref()),
        (None, None) => {
            Diagnosis::new(Progressing, "OperationDue", format!("nothing among the objects blocks its {operation}"))
                .next("the controller completes it in its next pass", None)
        }
    };
    let symptom = Diagnosis { evidence: symptom.evidence.clone().or(last_operation(worker)), ..symptom };
    match (holdup, erred) {
        // What the machines show needs none of what is missing.
        (Some(holdup), _) if symptom.state == Unknown && holdup.state <= Stuck => holdup.lacking(symptom.missing),
        (Some(holdup), None) if symptom.state == Unknown => symptom.details([holdup.cause]),
        (Some(holdup), None) => symptom.because(holdup),
        (Some(holdup), Some(last)) => symptom.because(holdup).details([reported(last)]).at_best(Failed),
        (None, Some(last)) => {
            Diagnosis::new(Failed, "LastOperationFailed", format!("its last {} ended in an error", last.r#type))
                .shown_by(last_operation(worker))
                .details([format!("judging by the current objects, {}", symptom.cause)])
                .next("the controller tries again, with backoff", None)
                .advise("fix the problem that the description reports; the log of the provider's extension says more")
                .lacking(symptom.missing)
        }
        (None, None) => symptom,
    }
}

fn waits(inquiry: &Inquiry<'_>, worker: &View<Worker>, waiting: &Waiting, holdup: Option<&Diagnosis>) -> Diagnosis {
    let (operation, namespace) = (worker.operation().name(), Some(worker.namespace()));
    let missing = |kind, tells| inquiry.missing(kind, namespace, tells);
    let has_deployed = worker.status.machine_deployments.is_some();
    let unseen = match (waiting.reason.as_str(), missing(kinds::DEPLOYMENT, "how far its machines are")) {
        ("SetMissing", Some(deployments)) => has_deployed.then_some(deployments),
        ("SetMissing", None) => missing(kinds::SET, "how far its machines are"),
        ("RolloutNotStarted", _) => missing(kinds::CLASS, "whether its machines have their MachineClass"),
        _ => None,
    };
    let machines = missing(kinds::MACHINE, "which machine blocks it");
    if let Some(unseen) = unseen {
        return cannot_tell(operation, unseen).lacking(machines);
    }

    let waits =
        |state| Diagnosis::new(state, &waiting.reason, format!("its {operation} waits for {}", waiting.message));
    let Some(deadline) = waiting.until else {
        return match waiting.reason.as_str() {
            "ShootFailed" => waits(Stuck).advise("annotate the Shoot with gardener.cloud/operation=retry"),
            _ => waits(Held).advise("if that takes long, read gardenlet's log"),
        };
    };
    let waits = if inquiry.now() < deadline {
        waits(Progressing).next("the controller records an error and starts again, if it is still waiting", deadline)
    } else {
        // A roll may well outlast many attempts, and then its machines say whether it moves.
        let is_of_machine =
            |holdup: &Diagnosis| holdup.evidence.as_ref().is_some_and(|it| it.object.is(kinds::MACHINE));
        waits(if holdup.is_some_and(|it| it.state == Held || is_of_machine(it)) { Progressing } else { Stuck })
            .details([format!("this attempt ran out of time at {deadline}")])
            .next("the controller records an error and starts again", None)
            .advise("read the logs of machine-controller-manager and of the provider's extension")
    };
    waits.lacking(machines)
}

/// What a pass failed for want of, if it is more likely to have been left out than to be gone.
fn unseen_by(worker: &View<Worker>, failure: &Failure) -> Option<MissingObjects> {
    match failure.reason.as_str() {
        "ClusterMissing" => {
            Some(MissingObjects::new(Query::get(kinds::CLUSTER, "", worker.namespace()), "which machines are wanted"))
        }
        "CredentialsMissing" => {
            let secret = &worker.spec.secret_ref;
            let missing = MissingObjects::new(
                Query::get(Kind::SECRET, &secret.namespace, &secret.name),
                "who holds the credentials",
            );
            // Only its finalizers are read, and its data must not end up in a dump.
            let only_metadata = "-o json | jq '{apiVersion, kind, metadata: (.metadata | del(.annotations))}'";
            Some(MissingObjects { command: missing.command.replace("-o yaml", only_metadata), ..missing })
        }
        _ => None,
    }
}

fn cannot_tell(operation: &str, missing: MissingObjects) -> Diagnosis {
    let cause = format!("its {operation} has not finished, and no {} for it is among the objects", missing.query.kind);
    Diagnosis::new(Unknown, "ObjectsMissing", cause).lacking([missing])
}

fn reported(last: &LastOperation) -> String {
    format!("the Worker reports {} {}: {}", last.r#type, last.state, last.description)
}

fn last_operation(worker: &View<Worker>) -> Option<Evidence> {
    let LastOperation { r#type, state, description, .. } = worker.status.last_operation.as_ref()?;
    let said = format!("{type} {state}: {description}");
    Some(Evidence::field(worker.object(), "status.lastOperation").saying(said.trim_end_matches([':', ' '])))
}
