//! The controller that turns a Cluster's request into its first MachineDeployment.

use super::completion::Completion;
use super::deployment::MachineDeployment;
use super::objects::{Cluster, ClusterCondition, REQUEST, Seed, SshKey, WEBHOOK};
use super::{Settings, validation};
use crate::Result;
use crate::engine::{self, Draft, Flow, Resource, Stop, Store, View, Why, why};
use crate::kube::objects::Workload;
use crate::kube::{Json, Kind, quoted};
use crate::plan::{EventType, Plan, ReconcileRequest};

/// One pass over a Cluster: once it is healthy, creates the MachineDeployment that its annotation asks for.
pub fn reconcile(request: &ReconcileRequest<Settings>) -> Result<Plan> {
    engine::reconcile::<Settings>(&request.objects, request.now, |draft| {
        pass(draft, &request.target.name, &request.settings, UserClusters::One)
    })
}

/// Whose MachineDeployments the objects hold.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum UserClusters {
    /// The target's.
    One,
    /// Any Cluster's, as in the whole plan. Only their label tells them apart, and one without it may be anyone's.
    Many,
}

pub(super) fn pass(draft: &mut Draft<'_>, name: &str, settings: &Settings, held: UserClusters) -> Flow {
    let mut cluster = draft.get::<Cluster>("", name)?.ok_or(Stop::Done)?;
    if let Some(cause) = cluster.why_unhandled(settings) {
        if cluster.pending_request().is_some() {
            draft.warn(format_args!("the request for a first MachineDeployment is ignored: {cause}"));
        }
        return Ok(());
    }
    let outcome = fulfil(draft, &mut cluster, settings, held);
    if let Err(Stop::Fail(failure)) = &outcome {
        draft.event(EventType::Warning, cluster.object(), why("ReconcilingError", &failure.message));
    }
    report(draft, &mut cluster, !matches!(outcome, Err(Stop::Fail(_))), settings)?;
    outcome
}

fn fulfil(draft: &mut Draft<'_>, cluster: &mut View<Cluster>, settings: &Settings, held: UserClusters) -> Flow {
    let request = cluster.pending_request().ok_or(Stop::Done)?;
    await_health(cluster)?;
    await_webhook(draft, cluster)?;
    let datacenter = datacenter_of(draft, cluster, settings)?;
    let mut deployment = match MachineDeployment::parse(request) {
        Ok(deployment) => deployment,
        Err(error) => {
            remove_request(
                draft,
                cluster,
                why("RequestDiscarded", "remove the request, since a retry cannot succeed"),
            )?;
            return Err(Stop::fail("MalformedRequest", format!("the request is malformed: {error}")));
        }
    };
    validation::check(&deployment, &cluster.spec.version)
        .map_err(|(fault, message)| Stop::fail(fault.reason(), message))?;
    fill_in(draft, cluster, &datacenter, settings, &mut deployment)?;
    // The request goes last: after a crash in between, the next pass finds the deployment by its name.
    let fulfilled = create(draft, cluster, &deployment, held)?;
    Ok(remove_request(draft, cluster, fulfilled)?)
}

fn await_health(cluster: &Cluster) -> Flow {
    match &*cluster.unhealthy() {
        [] => Ok(()),
        components => Err(Stop::wait("ClusterUnhealthy", format!("{} to be up", components.join(", ")))),
    }
}

fn await_webhook(world: &Store, cluster: &Cluster) -> Flow {
    let namespace = &cluster.status.namespace_name;
    let awaited = match world.get_as::<Workload>(Kind::DEPLOYMENT, namespace, WEBHOOK)? {
        Some(webhook) => {
            let (wanted, status) =
                (webhook.replicas(), webhook.status().map_err(|it| webhook.object().locate_error(it))?);
            let (running, ready, updated) = (status.replicas, status.ready_replicas, status.updated_replicas);
            if [running, ready, updated] == [wanted; 3] {
                return Ok(());
            }
            format!("roll out ({wanted} wanted, {running} running, {ready} ready, {updated} updated)")
        }
        None => "exist".into(),
    };
    Err(Stop::wait("WebhookNotReady", format!("Deployment {namespace}/{WEBHOOK} to {awaited}")))
}

fn datacenter_of(world: &Store, cluster: &Cluster, settings: &Settings) -> Flow<Json> {
    let Settings { seed_namespace, seed_name, .. } = settings;
    let seed = world.object(Seed::KIND, seed_namespace, seed_name).ok_or_else(|| {
        let advice = "the settings seedNamespace and seedName say which one is read";
        Stop::fail("SeedNotFound", format!("Seed {seed_namespace}/{seed_name} is missing; {advice}"))
    })?;
    let name = cluster.datacenter_name();
    world.shared::<Seed>(seed)?.spec.datacenters.get(&name).cloned().ok_or_else(|| {
        let message = format!("{} has no datacenter {}", seed.reference(), quoted(&name));
        Stop::fail("DatacenterNotFound", message)
    })
}

fn fill_in(
    world: &Store,
    cluster: &Cluster,
    datacenter: &Json,
    settings: &Settings,
    deployment: &mut MachineDeployment,
) -> Flow {
    let project = cluster.project().filter(|project| !project.is_empty()).ok_or_else(|| {
        Stop::fail("ProjectLabelMissing", "the Cluster has no label project-id, so its SSH keys cannot be found")
    })?;
    let keys = world.objects_by(SshKey::KIND, None, &["spec", "clusters"], cluster.name());
    let keys = keys.iter().map(|key| world.shared::<SshKey>(key)).collect::<Result<Vec<_>>>()?;
    let assigned = keys.iter().map(|key| &key.spec).filter(|key| key.project == project);
    let public_keys = assigned.map(|key| &*key.public_key).collect();
    Completion { cluster, datacenter, public_keys, selector_suffix: &settings.selector_suffix }
        .fill(deployment)
        .map_err(|error| Stop::fail("CompletionFailed", format!("the request cannot be completed: {error}")))
}

/// Creates the deployment unless it is there, and says why the request is removed.
fn create(
    draft: &mut Draft<'_>,
    cluster: &View<Cluster>,
    deployment: &MachineDeployment,
    held: UserClusters,
) -> Result<Why> {
    let name = deployment.name();
    let (kind, namespace) = (MachineDeployment::KIND, MachineDeployment::NAMESPACE);
    let user_cluster = (held == UserClusters::Many).then(|| cluster.name());
    let labelled = user_cluster.and_then(|user_cluster| draft.object_in(user_cluster, kind, namespace, name));
    if labelled.or_else(|| draft.object(kind, namespace, name)).is_some() {
        return Ok(why("RequestFulfilled", format!("remove the request, since MachineDeployment {name} exists")));
    }
    let message = format!("the first workers, with kubelet {}", deployment.kubelet());
    draft.create_in(user_cluster, kind, deployment, why("InitialMachineDeployment", message))?;
    let created = why("MachineDeploymentCreated", format!("created the initial MachineDeployment {name}"));
    draft.event(EventType::Normal, cluster.object(), created);
    Ok(why("RequestFulfilled", "remove the request, which is fulfilled"))
}

fn remove_request(draft: &mut Draft<'_>, cluster: &mut View<Cluster>, why: Why) -> Result<()> {
    draft.edit(cluster, why, |cluster| cluster.metadata.annotations.retain(|key, _| key != REQUEST)).map(drop)
}

/// Waiting counts as success. The condition never has a reason or a message.
fn report(draft: &mut Draft<'_>, cluster: &mut View<Cluster>, succeeded: bool, settings: &Settings) -> Result<()> {
    let (status, why) = match succeeded {
        true => ("True", why("ReconcileSucceeded", "record that the pass met no error")),
        false => ("False", why("ReconcileFailed", "record that the pass failed")),
    };
    let old = cluster.status.conditions.reconciled.as_ref();
    let is_current = |old: &ClusterCondition| {
        old.status == status
            && old.kubermatic_version == settings.kubermatic_version
            && old.reason.iter().chain(&old.message).all(String::is_empty)
    };
    if old.is_some_and(is_current) {
        return Ok(());
    }
    let now = Some(draft.now());
    let condition = ClusterCondition {
        status: status.into(),
        kubermatic_version: settings.kubermatic_version.clone(),
        last_heartbeat_time: now,
        last_transition_time: old.and_then(|old| if old.status == status { old.last_transition_time } else { now }),
        ..ClusterCondition::default()
    };
    draft.edit(cluster, why, |cluster| cluster.status.conditions.reconciled = Some(condition)).map(drop)
}
