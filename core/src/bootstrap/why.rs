//! What a Cluster's first MachineDeployment waits for.

use super::Settings;
use super::objects::{Cluster, REQUEST, Seed, WEBHOOK};
use super::registry::CONTROLLER;
use crate::Result;
use crate::engine::{Explainer, Inquiry, Object, Resource, View};
use crate::kube::{Duration, Kind, or_zero_time};
use crate::plan::ObjectState::{Held, Progressing, Stuck, Unknown, Well};
use crate::plan::{Diagnosis, Evidence, Failure, MissingObjects, Query, Waiting};

pub(super) const EXPLAINER: Explainer<Settings> = Explainer { kinds: |_| vec![Cluster::KIND], explain };

/// The controller waits for ever. A control plane that is not up after this long is taken to be stuck.
const START_UP: Duration = Duration::from_secs(30 * 60);

fn explain(inquiry: &mut Inquiry<'_>, object: &Object, settings: &Settings) -> Result<Option<Diagnosis>> {
    let cluster: View<Cluster> = object.view()?;
    if cluster.pending_request().is_none() {
        return Ok(Some(Diagnosis::new(Well, "NoRequest", "no request for a first MachineDeployment is pending")));
    }
    let request = Evidence::annotation(object, REQUEST);
    if let Some(cause) = cluster.why_unhandled(settings) {
        let held = Diagnosis::new(Held, "PassedOver", format!("its first MachineDeployment is not created: {cause}"));
        return Ok(Some(
            held.shown_by(request).advise("unpause the Cluster, or give it to a controller that is running"),
        ));
    }
    let plan = inquiry.rehearse(&CONTROLLER, object, settings)?.plan;
    Ok(Some(match (&plan.failure, &plan.waiting) {
        (Some(failure), _) => failed(inquiry, object, failure, settings),
        (None, Some(waiting)) => held_up(inquiry, &cluster, waiting),
        (None, None) if age(inquiry, &cluster) > START_UP => {
            let cause = format!(
                "its request for a first MachineDeployment is still there after {}, though nothing among the objects blocks it",
                age(inquiry, &cluster).roughly()
            );
            Diagnosis::new(Stuck, "RequestUnserved", cause)
                .shown_by(request)
                .advise("check that the seed-controller-manager is running, and look for the user cluster in its log")
        }
        (None, None) => Diagnosis::new(Progressing, "RequestDue", "nothing blocks its first MachineDeployment")
            .shown_by(request)
            .next("the controller creates it in the user cluster and removes the request", None)
            .advise("if the request stays, read the log of the seed-controller-manager"),
    }))
}

fn age(inquiry: &Inquiry<'_>, cluster: &Cluster) -> Duration {
    inquiry.now() - or_zero_time(cluster.metadata.creation_timestamp)
}

fn failed(inquiry: &Inquiry<'_>, cluster: &Object, failure: &Failure, settings: &Settings) -> Diagnosis {
    let failed = Diagnosis {
        cause: format!("its first MachineDeployment cannot be created: {}", failure.message),
        ..Diagnosis::of_failure(failure)
    };
    let seed = Query::get(Seed::KIND, &settings.seed_namespace, &settings.seed_name);
    let (evidence, advice) = match failure.reason.as_str() {
        "SeedNotFound" if !inquiry.has_read(&seed) && !inquiry.has_any(Seed::KIND) => {
            return Diagnosis::new(
                Unknown,
                &failure.reason,
                "its control plane is up, and its Seed is not among the objects",
            )
            .lacking([MissingObjects::new(seed, "whether the request can be completed")]);
        }
        "SeedNotFound" => return failed.advise("set seedName and seedNamespace in the settings"),
        "DatacenterNotFound" => (Evidence::field(cluster, "spec.cloud.dc"), "add that datacenter to the Seed"),
        "ProjectLabelMissing" => (Evidence::field(cluster, "metadata.labels"), "label the Cluster with its project"),
        "MalformedRequest" => {
            return Diagnosis { next: Vec::new(), ..failed }
                .shown_by(Evidence::annotation(cluster, REQUEST))
                .next("the controller removes the request, and the cluster stays without workers", None)
                .advise("write the request again, or create the MachineDeployment in the user cluster");
        }
        _ => (Evidence::annotation(cluster, REQUEST), "correct the request in that annotation"),
    };
    failed.shown_by(evidence).advise(advice)
}

fn held_up(inquiry: &Inquiry<'_>, cluster: &View<Cluster>, waiting: &Waiting) -> Diagnosis {
    let (namespace, age) = (&cluster.status.namespace_name, age(inquiry, cluster));
    let cause = format!("its first MachineDeployment waits for {}", waiting.message);
    let waits = Diagnosis::new(if age > START_UP { Stuck } else { Progressing }, &waiting.reason, cause)
        .details((age > START_UP).then(|| format!("the Cluster was created {} ago", age.roughly())))
        .next("the controller waits for that, with no timeout", None);
    if let Some(component) = cluster.unhealthy().first() {
        let health = cluster.object().json().raw().path(&["status", "extendedHealth", component]);
        let health = health.and_then(|health| health.as_str()).unwrap_or("absent".into());
        return waits
            .shown_by(Evidence::field(cluster.object(), format!("status.extendedHealth.{component}")).saying(health))
            .advise("look at the events of the Cluster, and at the pods of its control plane");
    }
    match (
        inquiry.object(Kind::DEPLOYMENT, namespace, WEBHOOK),
        inquiry.missing(Kind::DEPLOYMENT, Some(namespace), "whether it is ready"),
    ) {
        (Some(webhook), _) => waits
            .shown_by(Evidence::field(webhook, "status"))
            .advise(format!("see why its pods are not ready: {}", webhook.reference().kubectl("describe"))),
        (None, Some(deployments)) => {
            let cause = format!(
                "its control plane is up, and the Deployment {WEBHOOK}, which must be ready, is not among the objects"
            );
            Diagnosis::new(Unknown, &waiting.reason, cause).lacking([deployments])
        }
        (None, None) => waits.advise("read the log of the seed-controller-manager, which creates that Deployment"),
    }
}
