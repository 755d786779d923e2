//! One Machine: its last operation, and when the machine controller's timeouts act on it.

use serde::Deserialize;

use crate::engine::View;
use crate::kube::{Duration, ObjectMeta, Time, or_zero_time};
use crate::plan::ObjectState::{Failed, Impaired, Progressing, Stuck};
use crate::plan::{Diagnosis, Evidence};
use crate::worker::MachineConfiguration;

/// The defaults of the machine controller's flags.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(2 * 3600);
const CREATION_TIMEOUT: Duration = Duration::from_secs(20 * 60);
const HEALTH_TIMEOUT: Duration = Duration::from_secs(10 * 60);
const IN_PLACE_TIMEOUT: Duration = Duration::from_secs(20 * 60);
/// What the machine controller has not done this long after a timeout, it is not about to do.
const LEEWAY: Duration = Duration::from_secs(20 * 60);
/// A drain that a disruption budget refuses reports nothing while it tries. After this long it is taken to be blocked.
const LONG_DRAIN: Duration = Duration::from_secs(20 * 60);

const EFFECTIVE_CREATION_TIMEOUT: &str = "node.machine.sapcloud.io/effective-creation-timeout";
/// The machine controller keeps the next step of a deletion in the description.
const DRAIN_STEP: &str = "Initiate node drain";

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Machine {
    pub(super) metadata: ObjectMeta,
    spec: MachineSpec,
    status: MachineStatus,
}

#[derive(Default, Deserialize)]
struct MachineSpec {
    #[serde(flatten)]
    configuration: MachineConfiguration,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct MachineStatus {
    current_status: Phase,
    last_operation: Operation,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Phase {
    phase: String,
    last_update_time: Option<Time>,
    preserve_expiry_time: Option<Time>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Operation {
    r#type: String,
    state: String,
    description: String,
    error_code: String,
}

impl Operation {
    fn has_failed(&self) -> bool {
        self.state == "Failed"
    }

    fn is_drain(&self) -> bool {
        self.description.contains(DRAIN_STEP) || self.description.starts_with("Drain failed")
    }

    /// The code also stands for a zone that has run out of machines, and not every provider gives it.
    fn is_out_of_resources(&self) -> bool {
        let description = self.description.to_lowercase();
        let is_limit = description.contains("limitexceeded") && !description.contains("requestlimitexceeded");
        self.error_code == "ResourceExhausted"
            || is_limit
            || ["resourceexhausted", "quota"].iter().any(|it| description.contains(it))
    }

    fn in_words(&self) -> String {
        format!("{} {}: {}", self.r#type, self.state, self.description).trim_matches([':', ' ']).into()
    }
}

/// What a failed operation says by itself, which is all that a deployment's status keeps of a machine.
pub(super) fn of_failed_operation(machine: &str, operation: &Operation, evidence: Evidence) -> Diagnosis {
    let (state, reason, cause, advice) = match operation.r#type.as_str() {
        _ if operation.is_drain() => (Stuck, "DrainBlocked", "cannot drain its node", UNBLOCK),
        "Delete" => (Stuck, "DeletionFailed", "cannot be deleted", "fix the problem that the provider reports"),
        _ if operation.description.contains("failed to join") => {
            (Failed, "NodeNotJoined", "never joined the cluster", SEE_BOOT)
        }
        _ if operation.is_out_of_resources() => (
            Failed,
            "QuotaExceeded",
            "cannot be created, since a quota or the provider's capacity is used up",
            "raise the quota at the provider, or choose another machine type or zone",
        ),
        "Create" => (Failed, "CreationFailed", "cannot be created", "fix the problem that the provider reports"),
        _ => (Failed, "MachineFailed", "has failed", "look at the conditions of its node"),
    };
    Diagnosis::new(state, reason, format!("machine {machine} {cause}"))
        .shown_by(evidence.saying(operation.in_words()))
        .advise(advice)
}

const UNBLOCK: &str =
    "in the shoot, look for a PodDisruptionBudget that allows no disruption, or a pod that does not terminate";
const SEE_LOG: &str = "read the log of machine-controller-manager";
const SEE_BOOT: &str =
    "read the VM's console output, and check that it can reach the shoot's API server and its images";

/// `None` for one that is running. `barren_since` is set if it belongs to a roll that has no new machine available yet.
pub(super) fn diagnose(machine: &View<Machine>, barren_since: Option<Time>, now: Time) -> Option<Diagnosis> {
    let MachineStatus { current_status: current, last_operation: operation } = &machine.status;
    let evidence = Evidence::field(machine.object(), "status.lastOperation");
    let about = |state, reason, cause: &str| {
        Diagnosis::new(state, reason, format!("machine {} {cause}", machine.name()))
            .shown_by(evidence.clone().saying(operation.in_words()))
    };
    let failure = operation.has_failed().then(|| of_failed_operation(machine.name(), operation, evidence.clone()));
    let configuration = &machine.spec.configuration;

    if let Some(deleted) = machine.metadata.deletion_timestamp {
        let timeout = Timeout { field: "drainTimeout", own: configuration.drain_timeout, default: DRAIN_TIMEOUT };
        let drain = match failure {
            Some(failure) if !operation.is_drain() => return Some(failure),
            // The drain may have taken all of its time.
            None if !operation.is_drain() => {
                return Some(match timeout.is_long_past(deleted, now) {
                    true => about(
                        Stuck,
                        "DeletionOverdue",
                        &format!("is still there {} after its deletion", (now - deleted).roughly()),
                    )
                    .advise(SEE_LOG),
                    false => about(Progressing, "MachineDeleting", "is being deleted"),
                });
            }
            Some(failure) => failure,
            None if now - deleted > LONG_DRAIN => {
                about(Stuck, "DrainBlocked", &format!("has been draining its node for {}", (now - deleted).roughly()))
                    .advise(UNBLOCK)
            }
            None => about(Progressing, "MachineDraining", "is draining its node"),
        };
        return Some(timeout.acts(
            drain.details(node_of(machine)),
            "the machine's pods and VM are deleted by force",
            deleted,
            now,
        ));
    }

    let created = or_zero_time(machine.metadata.creation_timestamp);
    let effective = machine.metadata.annotation(EFFECTIVE_CREATION_TIMEOUT).and_then(|timeout| timeout.parse().ok());
    let creation = Timeout {
        field: "creationTimeout",
        own: effective.or(configuration.creation_timeout),
        default: CREATION_TIMEOUT,
    };
    Some(match current.phase.as_str() {
        "Failed" if current.preserve_expiry_time.is_some() => {
            about(Impaired, "MachinePreserved", "has failed, and is kept for inspection")
                .next("the machine is replaced", current.preserve_expiry_time)
        }
        "Failed" => failure
            .unwrap_or_else(|| about(Failed, "MachineFailed", "has failed"))
            .next("the machine controller replaces it", None),
        "InPlaceUpdateFailed" => about(Failed, "InPlaceUpdateFailed", "could not be updated in place")
            .advise("read the log of gardener-node-agent on its node"),
        "InPlaceUpdating" => {
            let updating =
                failure.unwrap_or_else(|| about(Progressing, "UpdateInProgress", "is being updated in place"));
            let timeout = Timeout {
                field: "inPlaceUpdateTimeout",
                own: configuration.in_place_update_timeout,
                default: IN_PLACE_TIMEOUT,
            };
            match current.last_update_time {
                Some(since) => timeout.acts(updating, "the update counts as failed", since, now),
                None => updating,
            }
        }
        "Unknown" => {
            let unhealthy = about(Impaired, "MachineUnhealthy", "is unhealthy")
                .details(node_of(machine))
                .advise("look at the conditions of its node");
            let timeout =
                Timeout { field: "healthTimeout", own: configuration.health_timeout, default: HEALTH_TIMEOUT };
            match current.last_update_time.filter(|_| configuration.disable_health_timeout != Some(true)) {
                Some(since) => timeout.acts(unhealthy, "the machine is due to be replaced", since, now),
                None => unhealthy,
            }
        }
        "" | "Pending" | "CrashLoopBackOff" => {
            let joining = failure.unwrap_or_else(|| match barren_since.filter(|since| created > *since + creation.length()) {
                Some(since) => {
                    let cause = format!("has not joined the cluster, and no new machine is available since the roll began at {since}");
                    about(Stuck, "NodeNotJoined", &cause).advise(SEE_BOOT)
                }
                None if now > created + creation.length() => {
                    about(Stuck, "NodeNotJoined", &format!("has not joined the cluster in {}", (now - created).roughly())).advise(SEE_BOOT)
                }
                None => about(Progressing, "MachineJoining", "has not joined the cluster yet"),
            });
            creation.acts(joining, "the machine counts as failed and is replaced", created, now)
        }
        _ => return failure,
    })
}

fn node_of(machine: &Machine) -> Option<String> {
    machine.metadata.label("node").map(|node| format!("its node is {node}"))
}

struct Timeout {
    field: &'static str,
    own: Option<Duration>,
    default: Duration,
}

impl Timeout {
    fn length(&self) -> Duration {
        self.own.unwrap_or(self.default)
    }

    fn is_long_past(&self, start: Time, now: Time) -> bool {
        now > start + self.length() + LEEWAY
    }

    fn acts(&self, diagnosis: Diagnosis, effect: &str, start: Time, now: Time) -> Diagnosis {
        let (whose, end) = (if self.own.is_some() { "its" } else { "the default" }, start + self.length());
        let timeout = format!("{whose} {} of {}", self.field, self.length().roughly());
        match now <= end {
            true => diagnosis.next(format!("{effect}, by {timeout}"), end),
            false if self.is_long_past(start, now) && diagnosis.state > Stuck => diagnosis
                .at_best(Stuck)
                .details([format!("{timeout} ended at {end}, and the machine controller has not acted on it")])
                .advise(SEE_LOG),
            false => diagnosis.next(format!("{effect} at any moment, since {timeout} ended at {end}"), None),
        }
    }
}
