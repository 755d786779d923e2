//! What OpenShift says of itself, in its ClusterVersion and its ClusterOperators.

use serde::Deserialize;

use super::lock;
use crate::Result;
use crate::engine::{Inquiry, Object, View};
use crate::kube::{Condition, Conditions, Kind, Time, listed};
use crate::plan::ObjectState::{Failed, Held, Impaired, Progressing, Stuck, Unknown, Well};
use crate::plan::{Diagnosis, Evidence, Failure, MissingObjects};
use crate::upgrade::Settings;
use crate::upgrade::objects::{ClusterVersion, Release};

pub(in crate::upgrade) const CLUSTER_OPERATOR: Kind<'static> =
    Kind::cluster_wide("config.openshift.io/v1", "ClusterOperator");

const RETRIEVED_UPDATES: &str = "RetrievedUpdates";

type Cluster = View<ClusterVersion>;

pub(super) fn explain(inquiry: &mut Inquiry<'_>, object: &Object, settings: &Settings) -> Result<Option<Diagnosis>> {
    let cluster: Cluster = object.view()?;
    let is_managed = cluster.name() == settings.managed_upstream_cluster_version_name;
    // A job that rightly holds the lock speaks for itself.
    let mut found =
        Vec::from_iter(lock::diagnose(inquiry, settings)?.filter(|lock| is_managed && lock.state != Progressing));
    found.extend(cluster.spec.desired_update.as_ref().and_then(|release| refusal(&cluster, release)));
    let is_upgrading = cluster.status.conditions.is_true("Progressing");
    let trouble = match failing(inquiry, &cluster)? {
        None => inquiry.once(|| Unhealthy::of(inquiry))?.diagnose(None),
        failing => failing,
    };
    // Outside an upgrade, a degraded operator holds nothing up.
    found.extend(trouble.map(|trouble| if is_upgrading { trouble } else { Diagnosis { state: Impaired, ..trouble } }));
    found.extend(unretrieved(&cluster).or_else(|| Diagnosis::without_status(object)));
    found.push(match is_upgrading {
        true => Diagnosis::new(Progressing, "Upgrading", "OpenShift is applying a release")
            .shown_by(shown(&cluster, "Progressing")),
        false => Diagnosis::new(Well, "Settled", "it reports no fault, and no upgrade is under way"),
    });
    Ok(Diagnosis::worst(found))
}

fn shown(cluster: &Cluster, r#type: &str) -> Option<Evidence> {
    Evidence::condition(cluster.object(), &cluster.status.conditions, r#type)
}

pub(super) fn unseen(settings: &Settings, tells: &str) -> MissingObjects {
    MissingObjects::new(settings.upstream_query(), tells)
}

/// Every OpenShift cluster has a ClusterVersion, so where a pass misses it, it was left out.
pub(super) fn of_failure(failure: &Failure, settings: &Settings) -> Diagnosis {
    match failure.reason.as_str() {
        "ClusterVersionMissing" => {
            Diagnosis::new(Unknown, &failure.reason, "OpenShift's ClusterVersion is not among the objects")
                .lacking([unseen(settings, "the cluster's health, version and lock")])
        }
        _ => Diagnosis::of_failure(failure),
    }
}

/// Set if the cluster has been asked for this release and will not take it.
pub(super) fn refusal(cluster: &Cluster, release: &Release) -> Option<Diagnosis> {
    let is_asked = cluster.spec.desired_update.as_ref().is_some_and(|asked| asked.title() == release.title());
    cluster.status.conditions.get("ReleaseAccepted").filter(|accepted| is_asked && accepted.is_false())?;
    let blocker = cluster.status.conditions.get("Upgradeable").filter(|upgradeable| upgradeable.is_false());
    let diagnosis = Diagnosis::new(
        Stuck,
        "ReleaseNotAccepted",
        format!("OpenShift does not accept the release {}", release.title()),
    );
    Some(
        diagnosis
            .shown_by(shown(cluster, "ReleaseAccepted"))
            .details(blocker.map(Condition::in_words))
            .next("OpenShift tries the release again, and stays on its version until it is accepted", None)
            .advise(
                "remove what the condition names, such as an unreachable registry or a precondition that is not met",
            ),
    )
}

/// Set if the cluster version operator cannot apply its release.
pub(super) fn failing(inquiry: &Inquiry<'_>, cluster: &Cluster) -> Result<Option<Diagnosis>> {
    let Some(r#type) = ["Failing", "Degraded"].into_iter().find(|r#type| cluster.status.conditions.is_true(r#type))
    else {
        return Ok(None);
    };
    let reported =
        Diagnosis::new(Stuck, "ClusterFailing", format!("OpenShift reports that it is {}", r#type.to_lowercase()))
            .shown_by(shown(cluster, r#type))
            .advise("remove what the condition names")
            .lacking(inquiry.missing(CLUSTER_OPERATOR, None, "which operator is degraded, and why"));
    Ok(Some(inquiry.once(|| Unhealthy::of(inquiry))?.diagnose(None).unwrap_or(reported)))
}

/// Adds what degrades the cluster. For a check that `failed` earlier, only what has lasted since then is its cause.
pub(super) fn with_degraded_operator(
    inquiry: &Inquiry<'_>,
    symptom: Diagnosis,
    failed: Option<Time>,
    settings: &Settings,
) -> Result<Diagnosis> {
    if let Some(operator) = inquiry.once(|| Unhealthy::of(inquiry))?.diagnose(failed) {
        return Ok(symptom.because(operator));
    }
    let symptom = symptom.lacking(inquiry.missing(CLUSTER_OPERATOR, None, "which operator is degraded, and why"));
    let Some(cluster) = settings.find_upstream(inquiry)? else {
        return Ok(symptom.lacking([unseen(settings, "whether the cluster is still degraded")]));
    };
    let degraded = cluster.status.conditions.get("Degraded").filter(|degraded| degraded.is_true());
    Ok(match degraded {
        Some(degraded) if has_lasted(degraded, failed) => symptom.because(
            Diagnosis::new(Stuck, "ClusterDegraded", format!("the cluster is degraded{}", degraded.since()))
                .shown_by(shown(&cluster, "Degraded"))
                .advise("mend what the condition names"),
        ),
        Some(degraded) => {
            symptom.details([format!("the cluster recovered, and is degraded again{}", degraded.since())])
        }
        None => symptom
            .details(["the cluster is not degraded now, and the objects do not show what degraded it then".into()]),
    })
}

fn has_lasted(condition: &Condition, since: Option<Time>) -> bool {
    since.is_none_or(|since| condition.last_transition_time <= Some(since))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Operator {
    status: OperatorStatus,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct OperatorStatus {
    conditions: Conditions,
}

/// The operators that are degraded or unavailable. The earliest comes first, since others tend to follow from it.
struct Unhealthy(Vec<(Condition, View<Operator>)>);

impl Unhealthy {
    fn of(inquiry: &Inquiry<'_>) -> Result<Self> {
        let with_fault = |operator: View<Operator>| {
            let conditions = &operator.status.conditions;
            let degraded = conditions.get("Degraded").filter(|it| it.is_true());
            Some((degraded.or(conditions.get("Available").filter(|it| it.is_false()))?.clone(), operator))
        };
        let mut found: Vec<_> = inquiry.list_as(CLUSTER_OPERATOR, None)?.into_iter().filter_map(with_fault).collect();
        found.sort_by_key(|(fault, _)| fault.last_transition_time);
        Ok(Self(found))
    }

    fn diagnose(&self, since: Option<Time>) -> Option<Diagnosis> {
        let ((fault, operator), others) = self.0.split_first().filter(|((fault, _), _)| has_lasted(fault, since))?;
        let state = if fault.is_true() { "degraded" } else { "unavailable" };
        let others = (!others.is_empty()).then(|| {
            format!(
                "other operators that are degraded or unavailable: {}",
                listed(others.iter().map(|(_, it)| it.name()))
            )
        });
        Some(
            Diagnosis::new(
                Stuck,
                "OperatorDegraded",
                format!("operator {} is {state}{}", operator.name(), fault.since()),
            )
            .shown_by(Evidence::condition(operator.object(), &operator.status.conditions, &fault.r#type))
            .details(others)
            .advise(format!(
                "mend that operator, starting from: {}",
                operator.object().reference().kubectl("describe")
            )),
        )
    }
}

fn unretrieved(cluster: &Cluster) -> Option<Diagnosis> {
    let retrieved = cluster.status.conditions.get(RETRIEVED_UPDATES).filter(|retrieved| retrieved.is_false())?;
    let diagnosis = match retrieved.reason() {
        "NoChannel" => Diagnosis::new(Held, "NoChannel", "the cluster has no channel, so it is offered no updates")
            .advise("set spec.channel of the ClusterVersion"),
        _ => Diagnosis::new(
            Stuck,
            "UpdatesNotRetrieved",
            format!("OpenShift cannot retrieve updates{}", retrieved.since()),
        )
        .advise("see that the cluster reaches its update service, and that spec.channel has its version"),
    };
    Some(
        diagnosis
            .shown_by(shown(cluster, RETRIEVED_UPDATES))
            .next("while that lasts, no run finds a version to upgrade to", None),
    )
}

/// Why a job whose version was `pinned` at this time has none.
pub(super) fn lack_of_updates(inquiry: &Inquiry<'_>, pinned: Time, settings: &Settings) -> Result<Diagnosis> {
    let Some(cluster) = settings.find_upstream(inquiry)? else {
        let cause = "either none was on offer, or updates could not be retrieved";
        return Ok(
            Diagnosis::new(Unknown, "ClusterVersionMissing", cause).lacking([unseen(settings, "which of the two")])
        );
    };
    let retrieved = cluster.status.conditions.get(RETRIEVED_UPDATES);
    Ok(match (retrieved.filter(|retrieved| !has_lasted(retrieved, Some(pinned))), unretrieved(&cluster)) {
        (None, Some(unretrieved)) => unretrieved,
        (Some(mended), None) if mended.is_true() => {
            let cause = format!(
                "its version was pinned at {pinned}, and OpenShift can retrieve updates only{}",
                mended.since()
            );
            Diagnosis::new(Failed, "UpdatesNotRetrieved", cause)
                .shown_by(shown(&cluster, RETRIEVED_UPDATES))
                .advise("wait for the next run, or create an UpgradeJob for one of the available updates")
        }
        _ => {
            let offered = listed(cluster.status.available_updates.iter().map(Release::title));
            Diagnosis::new(Well, "NoUpdate", format!("no update was on offer at {pinned}"))
                .details((!offered.is_empty()).then(|| format!("on offer now: {offered}")))
        }
    })
}
