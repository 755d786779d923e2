//! Why a profile is refused, and which nodes and pools lag.

use serde::Deserialize;

use super::Settings;
use super::objects::{CLUSTER, NodeConfig, Operator};
use super::profiles::named;
use super::registry::{CONTROLLER, kinds, operators};
use super::revisions::config_map_name;
use crate::Result;
use crate::engine::{Explainer, Inquiry, Object, Resource, View};
use crate::kube::{Conditions, Duration, Kind, Time};
use crate::plan::ObjectState::{Held, Progressing, Stuck, Unknown, Well};
use crate::plan::{Diagnosis, Evidence, Failure, MissingObjects, Plan, Query, Waiting};

pub(super) const EXPLAINERS: &[Explainer<Settings>] =
    &[Explainer { kinds, explain: control_plane }, Explainer { kinds: |_| vec![NodeConfig::KIND], explain: workers }];

const POOL: Kind<'static> = Kind::cluster_wide("machineconfiguration.openshift.io/v1", "MachineConfigPool");
const PROFILE: &str = "spec.workerLatencyProfile";
const NO_PROFILE: &str = "no latency profile is set";
const INSTALLING: &str = "NodeInstallerProgressing";
/// A revision takes some minutes for each node.
const LONG_ROLLOUT: Duration = Duration::from_secs(2 * 3600);

fn control_plane(inquiry: &mut Inquiry<'_>, operator: &Object, settings: &Settings) -> Result<Option<Diagnosis>> {
    let Some(config) = inquiry.get::<NodeConfig>("", CLUSTER)? else {
        let missing =
            MissingObjects::new(Query::get(NodeConfig::KIND, "", CLUSTER), "which latency profile is asked for");
        if inquiry.has_read(&missing.query) {
            return Ok(Some(Diagnosis::new(Well, "ProfileUpdated", NO_PROFILE)));
        }
        return Ok(Some(
            Diagnosis::new(Unknown, "NodeConfigMissing", "the node config is not among the objects").lacking([missing]),
        ));
    };
    let plan = inquiry.rehearse(&CONTROLLER, operator, settings)?.plan;
    Ok(Some(match (&plan.failure, &plan.waiting) {
        (Some(failure), _) => failed(inquiry, operator, &config, failure, settings)?,
        (None, Some(waiting)) => rolling_out(operator, waiting, &plan, inquiry.now())?,
        (None, None) => {
            let outcome = plan.notes.into_iter().next().unwrap_or_else(|| NO_PROFILE.into());
            Diagnosis::new(Well, "ProfileUpdated", outcome)
        }
    }))
}

fn failed(
    inquiry: &Inquiry<'_>,
    operator: &Object,
    config: &View<NodeConfig>,
    failure: &Failure,
    settings: &Settings,
) -> Result<Diagnosis> {
    let failed = Diagnosis { next: Vec::new(), ..Diagnosis::of_failure(failure) };
    if failure.reason == "RevisionUnreadable" {
        let namespace = operators(settings)?.into_iter().find(|(kind, _)| operator.is(*kind)).map_or("", |it| it.1);
        let names = operator
            .decode::<Operator>()?
            .status
            .active_revisions()
            .into_iter()
            .filter(|it| *it != 0)
            .map(config_map_name);
        let absent = names.filter(|name| inquiry.object(Kind::CONFIG_MAP, namespace, name).is_none());
        let missing = absent.map(|name| {
            MissingObjects::new(Query::get(Kind::CONFIG_MAP, namespace, &name), "the arguments of that revision")
        });
        let failed = failed.lacking(missing.filter(|missing| !inquiry.has_read(&missing.query)));
        return Ok(if failed.missing.is_empty() { failed } else { Diagnosis { state: Unknown, ..failed } });
    }
    // A refusal ends in the route that is allowed.
    let (cause, route) =
        failure.message.split_once(": go ").map_or((&*failure.message, None), |(step, route)| (step, Some(route)));
    Ok(Diagnosis { cause: cause.into(), ..failed }
        .shown_by(Evidence::field(config.object(), PROFILE).saying(config.profile()))
        .next("the operator keeps the arguments that it has, and reports itself as degraded", None)
        .advise(route.map_or(format!("set {PROFILE} to a known profile"), |route| format!("go {route}"))))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Installations {
    status: InstallationStatus,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct InstallationStatus {
    node_statuses: Vec<Installation>,
    conditions: Conditions,
}

/// How the installer is doing on one control plane node.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Installation {
    node_name: String,
    current_revision: i32,
    target_revision: i32,
    last_failed_revision: i32,
    last_failed_revision_errors: Vec<String>,
}

fn rolling_out(operator: &Object, waiting: &Waiting, plan: &Plan, now: Time) -> Result<Diagnosis> {
    let rows = plan.tables.iter().flat_map(|table| &table.rows);
    let lagging = rows.filter_map(|row| Some(format!("node {} is still on revision {}", row.first()?, row.get(1)?)));
    let waits = Diagnosis::new(Progressing, &waiting.reason, format!("it waits for {}", waiting.message))
        .shown_by(Evidence::field(operator, "status.nodeStatuses"))
        .details(lagging);
    let InstallationStatus { node_statuses: nodes, conditions } = operator.decode::<Installations>()?.status;
    let begun = conditions.get(INSTALLING).filter(|it| it.is_true()).and_then(|it| it.last_transition_time);
    let has_failed = |node: &Installation| {
        node.last_failed_revision > node.current_revision && node.last_failed_revision >= node.target_revision
    };
    Ok(match nodes.iter().enumerate().find(|(_, node)| has_failed(node)) {
        None => match begun.map(|begun| now - begun).filter(|age| *age > LONG_ROLLOUT) {
            Some(age) => waits.because(
                Diagnosis::new(
                    Stuck,
                    "RolloutOverdue",
                    format!("the operator has been installing for {}", age.roughly()),
                )
                .shown_by(Evidence::condition(operator, &conditions, INSTALLING))
                .advise("check that the first outdated node is ready, and read the log of its installer pod"),
            ),
            None => waits.next("the operator updates the nodes one at a time", None),
        },
        Some((index, node)) => {
            let cause = format!("revision {} failed to install on node {}", node.last_failed_revision, node.node_name);
            let evidence = Evidence::field(operator, format!("status.nodeStatuses[{index}]"));
            waits.because(
                Diagnosis::new(Stuck, "InstallerFailed", cause)
                    .shown_by(evidence.saying(node.last_failed_revision_errors.join("; ")))
                    .next("the operator tries that node again, and the others wait for it", None)
                    .advise("read the log of the installer pod on that node"),
            )
        }
    })
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Pool {
    spec: PoolSpec,
    status: PoolStatus,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PoolSpec {
    paused: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PoolStatus {
    machine_count: i64,
    updated_machine_count: i64,
}

/// The kubelets get their share of a profile with the rest of their machine config, which the objects do not show.
fn workers(inquiry: &mut Inquiry<'_>, object: &Object, settings: &Settings) -> Result<Option<Diagnosis>> {
    let config: View<NodeConfig> = object.view()?;
    if config.profile().is_empty() {
        return Ok(Some(Diagnosis::new(Well, "ProfileEmpty", "no latency profile is set")));
    }
    let profile = named(config.profile());
    let lags = |pool: &View<Pool>| {
        let PoolStatus { machine_count, updated_machine_count } = pool.status;
        let behind = machine_count.saturating_sub(updated_machine_count);
        let cause = |how| {
            format!(
                "the kubelets of pool {} may lack {profile}: the pool is {how}, and {behind} of its {machine_count} machines lack its latest configuration",
                pool.name()
            )
        };
        let diagnosis = match pool.spec.paused {
            _ if behind == 0 || pool.name() == "master" => return None,
            true => Diagnosis::new(Held, "PoolPaused", cause("paused"))
                .next("those kubelets keep their old status update frequency, whatever the control plane expects", None)
                .advise("unpause the pool before the next change of profile"),
            false => Diagnosis::new(Progressing, "PoolUpdating", cause("being updated"))
                .next("its nodes restart in turn", None),
        };
        Some(diagnosis.shown_by(Evidence::field(pool.object(), "status.machineCount")))
    };
    let mut found: Vec<_> = inquiry.list_as::<Pool>(POOL, None)?.iter().filter_map(lags).collect();
    let operators: Vec<_> =
        kinds(settings).into_iter().filter_map(|kind| inquiry.object(kind, "", CLUSTER)).cloned().collect();
    for operator in &operators {
        match control_plane(inquiry, operator, settings)?.filter(|it| it.state != Well) {
            // The operator speaks for itself.
            Some(_) if inquiry.is_survey() && found.is_empty() => return Ok(None),
            unwell => found.extend(unwell.filter(|_| !inquiry.is_survey())),
        }
    }
    let found = Diagnosis::worst(found).unwrap_or_else(|| match operators.is_empty() {
        true => Diagnosis::new(
            Unknown,
            "OperatorsMissing",
            format!("{profile} is asked for, and no operator is among the objects"),
        ),
        false => Diagnosis::new(Well, "ProfileUpdated", format!("nothing among the objects lags behind {profile}")),
    });
    let unseen = kinds(settings)
        .into_iter()
        .filter_map(|kind| inquiry.missing(kind, None, "whether the control plane has the profile"));
    Ok(Some(found.lacking(unseen).lacking(inquiry.missing(POOL, None, "whether the kubelets have the profile"))))
}
