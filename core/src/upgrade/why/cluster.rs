//! What OpenShift says of itself, in its ClusterVersion and its ClusterOperators.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::{lock, unreported};
use crate::Result;
use crate::engine::{Inquiry, Object, Resource, View};
use crate::kube::{Condition, Conditions, Duration, Kind, Time, listed};
use crate::plan::ObjectState::{Failed, Held, Impaired, Progressing, Stuck, Unknown, Well};
use crate::plan::{Diagnosis, Evidence, Failure, MissingObjects};
use crate::upgrade::Settings;
use crate::upgrade::objects::{ClusterVersion, Release};

pub(in crate::upgrade) const CLUSTER_OPERATOR: Kind<'static> =
    Kind::cluster_wide("config.openshift.io/v1", "ClusterOperator");

const OPERATOR_DEGRADED: &str = "OperatorDegraded";
const RETRIEVED_UPDATES: &str = "RetrievedUpdates";
/// Operators are degraded for a while in any upgrade. The cluster version operator bears with them for this long.
const OPERATOR_GRACE: Duration = Duration::from_secs(40 * 60);
/// A release is applied in an hour or two. The workers' pools are not part of that.
const LONG_UPGRADE: Duration = Duration::from_secs(6 * 3600);

type Cluster = View<ClusterVersion>;

pub(super) fn explain(inquiry: &mut Inquiry<'_>, object: &Object, settings: &Settings) -> Result<Option<Diagnosis>> {
    let cluster: Cluster = object.view()?;
    let is_managed = cluster.name() == settings.managed_upstream_cluster_version_name;
    // A job that rightly holds the lock speaks for itself.
    let mut found =
        Vec::from_iter(lock::diagnose(inquiry, settings)?.filter(|lock| is_managed && lock.state != Progressing));
    found.extend(cluster.spec.desired_update.as_ref().and_then(|release| refusal(&cluster, release)));
    let (failing, unhealthy) = (failing(inquiry, &cluster)?, inquiry.once(|| Unhealthy::of(inquiry))?);
    match cluster.status.conditions.get("Progressing").filter(|progress| progress.is_true()) {
        Some(progress) => {
            let passing = || unhealthy.diagnose(None, None).map(|it| Diagnosis { state: Progressing, ..it });
            let trouble = failing.or_else(|| unhealthy.diagnose(Some(inquiry.now() - OPERATOR_GRACE), None));
            found.extend(trouble.into_iter().chain([upgrading(&cluster, progress, inquiry.now())]));
            found.extend(passing().filter(|_| found.iter().all(|it| it.reason != OPERATOR_DEGRADED)));
        }
        None => {
            // Outside an upgrade, a degraded operator holds nothing up.
            let degraded =
                failing.or_else(|| unhealthy.diagnose(None, None)).map(|it| Diagnosis { state: Impaired, ..it });
            found.extend(outage(inquiry, &cluster, &unhealthy).or(degraded));
            found.push(Diagnosis::new(Well, "Settled", "it reports no problem, and no upgrade is under way"));
        }
    }
    found.extend(
        unretrieved(&cluster)
            .or_else(|| unreported(object, ClusterVersion::KIND, &["conditions", "history", "availableUpdates"])),
    );
    Ok(Diagnosis::worst(found))
}

fn upgrading(cluster: &Cluster, progress: &Condition, now: Time) -> Diagnosis {
    let diagnosis = match progress.last_transition_time.map(|since| now - since).filter(|age| *age > LONG_UPGRADE) {
        Some(age) => Diagnosis::new(
            Stuck,
            "UpgradeOverdue",
            format!("OpenShift has been applying a release for {}", age.roughly()),
        )
        .advise("look at the operator that the condition waits on, and at the log of the cluster-version-operator"),
        None => Diagnosis::new(Progressing, "Upgrading", "OpenShift is applying a release"),
    };
    diagnosis.shown_by(shown(cluster, "Progressing"))
}

/// A part of the cluster that does not work at all, for longer than a restart takes.
fn outage(inquiry: &Inquiry<'_>, cluster: &Cluster, unhealthy: &Unhealthy) -> Option<Diagnosis> {
    let lasts = |fault: &&Condition| fault.last_transition_time.is_none_or(|since| inquiry.is_overdue(since));
    let of_operator = unhealthy.0.iter().find_map(|(_, operator)| {
        let fault = operator.status.conditions.get("Available").filter(|it| it.is_false()).filter(lasts)?;
        Some(Diagnosis { state: Failed, reason: "OperatorUnavailable".into(), ..unhealthy.blame(fault, operator) })
    });
    let tells_of_outage = |it: &&Condition| match it.r#type.as_str() {
        "Available" => it.is_false(),
        "Failing" => it.is_true() && it.reason().ends_with("NotAvailable"),
        _ => false,
    };
    of_operator.or_else(|| {
        let fault = cluster.status.conditions.iter().filter(tells_of_outage).find(lasts)?;
        Some(
            Diagnosis::new(
                Failed,
                "ClusterUnavailable",
                "OpenShift reports that it is not available, in whole or in part",
            )
            .shown_by(shown(cluster, &fault.r#type))
            .advise("fix the problem that the condition reports")
            .lacking(inquiry.missing(CLUSTER_OPERATOR, None, "which operator is unavailable, and why")),
        )
    })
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
                "fix the cause that the condition reports, such as an unreachable registry or a precondition that is not met",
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
            .advise("fix the cause that the condition reports")
            .lacking(inquiry.missing(CLUSTER_OPERATOR, None, "which operator is degraded, and why"));
    let unhealthy = inquiry.once(|| Unhealthy::of(inquiry))?;
    let operator = unhealthy.diagnose(None, cluster.status.conditions.get(r#type));
    Ok(Some(operator.unwrap_or_else(|| reported.details(unhealthy.others(None)))))
}

/// Adds what degrades the cluster. For a check that `failed` earlier, only what has lasted since then is its cause.
pub(super) fn with_degraded_operator(
    inquiry: &Inquiry<'_>,
    symptom: Diagnosis,
    failed: Option<Time>,
    settings: &Settings,
) -> Result<Diagnosis> {
    let cluster = settings.find_upstream(inquiry)?;
    let degraded = cluster.as_ref().and_then(|it| it.status.conditions.get("Degraded")).filter(|it| it.is_true());
    // A cluster that has recovered since was not degraded by what still lasts.
    let is_explained = cluster.is_none() || degraded.is_some_and(|degraded| has_lasted(degraded, failed));
    let operator = inquiry.once(|| Unhealthy::of(inquiry))?.diagnose(failed, degraded);
    if let Some(operator) = operator.filter(|_| is_explained) {
        return Ok(symptom.because(operator));
    }
    let symptom = symptom.lacking(inquiry.missing(CLUSTER_OPERATOR, None, "which operator is degraded, and why"));
    let Some(cluster) = &cluster else {
        return Ok(symptom.lacking([unseen(settings, "whether the cluster is still degraded")]));
    };
    Ok(match degraded {
        Some(degraded) if has_lasted(degraded, failed) => symptom.because(
            Diagnosis::new(Stuck, "ClusterDegraded", format!("the cluster is degraded{}", degraded.since()))
                .shown_by(shown(cluster, "Degraded"))
                .advise("fix the problem that the condition reports"),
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

    /// The first whose fault has lasted `since` then, and that the cluster's own `complaint` may be about.
    fn diagnose(&self, since: Option<Time>, complaint: Option<&Condition>) -> Option<Diagnosis> {
        let message = complaint.and_then(|it| it.message.as_deref()).unwrap_or_default();
        let words: BTreeSet<_> = message.split([' ', ',', ':', '\n']).map(|word| word.trim_end_matches('.')).collect();
        let lasting = || self.0.iter().filter(|(fault, _)| has_lasted(fault, since));
        // It names a single operator always, and several not always.
        let is_of_any = complaint.is_none_or(|it| it.reason().starts_with("ClusterOperators"));
        let named = lasting().find(|(_, operator)| words.contains(operator.name()));
        let (fault, operator) = named.or_else(|| lasting().next().filter(|_| is_of_any))?;
        Some(self.blame(fault, operator))
    }

    fn blame(&self, fault: &Condition, operator: &View<Operator>) -> Diagnosis {
        let state = if fault.is_true() { "degraded" } else { "unavailable" };
        Diagnosis::new(Stuck, OPERATOR_DEGRADED, format!("operator {} is {state}{}", operator.name(), fault.since()))
            .shown_by(Evidence::condition(operator.object(), &operator.status.conditions, &fault.r#type))
            .details(self.others(Some(operator.name())))
            .advise(format!("fix that operator; start with: {}", operator.object().reference().kubectl("describe")))
    }

    fn others(&self, blamed: Option<&str>) -> Option<String> {
        let names = listed(self.0.iter().map(|(_, it)| it.name()).filter(|name| Some(*name) != blamed));
        let other = if blamed.is_some() { "other " } else { "" };
        (!names.is_empty()).then(|| format!("{other}operators that are degraded or unavailable: {names}"))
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
        .advise("check that the cluster can reach its update service, and that spec.channel has its version"),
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
        let cause = "either none was available, or updates could not be retrieved";
        return Ok(
            Diagnosis::new(Unknown, "ClusterVersionMissing", cause).lacking([unseen(settings, "which of the two")])
        );
    };
    let retrieved = cluster.status.conditions.get(RETRIEVED_UPDATES);
    Ok(match (retrieved.filter(|retrieved| !has_lasted(retrieved, Some(pinned))), unretrieved(&cluster)) {
        (None, Some(unretrieved)) => unretrieved,
        // The condition does not say when the outage began. With nothing on offer, it has cost nothing.
        (Some(mended), None) if mended.is_true() && !cluster.status.available_updates.is_empty() => {
            let cause = format!(
                "either no update was available at {pinned}, or none could be retrieved, which works again{}",
                mended.since()
            );
            Diagnosis::new(Unknown, "UpdatesMayBeMissed", cause)
                .shown_by(shown(&cluster, RETRIEVED_UPDATES))
                .advise("wait for the next run, or create an UpgradeJob for one of the available updates")
        }
        _ => {
            let offered = listed(cluster.status.available_updates.iter().map(Release::title));
            Diagnosis::new(Well, "NoUpdate", format!("no update was available at {pinned}"))
                .details((!offered.is_empty()).then(|| format!("available now: {offered}")))
        }
    })
}
