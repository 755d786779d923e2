//! Pods that an autoscaler asks for and that are not created.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Scaled;
use crate::Result;
use crate::engine::{Inquiry, View};
use crate::kube::objects::{PodSpec, Workload};
use crate::kube::{Kind, Quantity, Reporting};
use crate::plan::ObjectState::Stuck;
use crate::plan::{Diagnosis, Evidence};

pub(in crate::hpa) const RESOURCE_QUOTA: Kind<'static> = Kind::namespaced("v1", "ResourceQuota");

#[derive(Default, Deserialize)]
#[serde(default)]
struct Quota {
    spec: QuotaSpec,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct QuotaSpec {
    scopes: Vec<IgnoredAny>,
    scope_selector: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    hard: BTreeMap<String, Quantity>,
    used: BTreeMap<String, Quantity>,
}

pub(super) fn exceeded(inquiry: &Inquiry<'_>, scaled: &Scaled) -> Result<Option<Diagnosis>> {
    let Some(workload) = &scaled.workload else {
        return Ok(None);
    };
    let (object, wanted) = (workload.object(), workload.replicas());
    let existing = workload.status().map_err(|error| object.locate_error(error))?.replicas;
    let short = |cause| format!("{} has {existing} of the {wanted} pods that it asks for, {cause}", object.reference());
    let over_quota = || {
        Diagnosis::new(Stuck, "QuotaExceeded", short("because a quota is used up"))
            .next("its controller tries again, with backoff; a higher count adds no pod", None)
            .advise("raise the quota, or lower what the pods of the namespace request")
    };

    let conditions = object.decode::<Reporting>()?.status.conditions;
    if let Some(failure) = conditions.get("ReplicaFailure").filter(|failure| failure.is_true()) {
        let diagnosis = match failure.message.as_ref().is_some_and(|message| message.contains("exceeded quota")) {
            true => over_quota(),
            false => Diagnosis::new(Stuck, "ReplicaFailure", short("and the API server refuses more"))
                .advise("fix the cause that the condition reports"),
        };
        return Ok(Some(diagnosis.shown_by(Evidence::condition(object, &conditions, "ReplicaFailure"))));
    }
    // A StatefulSet has no such condition.
    if existing >= wanted || object.json().raw().get("status").is_none() {
        return Ok(None);
    }
    let quotas = inquiry.list_as::<Quota>(RESOURCE_QUOTA, Some(scaled.namespace()))?;
    let pod = template(workload)?;
    Ok(quotas.iter().find_map(|quota| without_room(quota, &pod)).map(|evidence| over_quota().shown_by(evidence)))
}

fn template(workload: &View<Workload>) -> Result<PodSpec> {
    workload.pod().map(Option::unwrap_or_default).map_err(|error| workload.object().locate_error(error))
}

/// Where one more pod would not fit. A quota with scopes may not cover the pod, and so shows nothing.
fn without_room(quota: &View<Quota>, pod: &PodSpec) -> Option<Evidence> {
    let is_for_all = quota.spec.scopes.is_empty() && quota.spec.scope_selector.is_none();
    quota.status.hard.iter().filter(|_| is_for_all).find_map(|(key, hard)| {
        let (used, needed) = (quota.status.used.get(key)?, needed(pod, key));
        (needed > 0 && i128::from(used.milli()) + needed > hard.milli().into()).then(|| {
            Evidence::field(quota.object(), "status.used")
                .saying(format!("{key} is at {used} of {hard}, which leaves no room for a pod"))
        })
    })
}

/// What one pod takes of a quota's key at least, in thousandths.
fn needed(pod: &PodSpec, key: &str) -> i128 {
    let containers = pod.running(None).map(|container| &container.resources);
    match (key, key.strip_prefix("limits.")) {
        ("pods" | "count/pods", _) => 1000,
        (_, Some(resource)) => containers.filter_map(|it| it.limit(resource)).sum(),
        (_, None) => {
            let resource = key.trim_start_matches("requests.");
            containers.filter_map(|it| it.request(resource).or_else(|| it.limit(resource))).sum()
        }
    }
}
