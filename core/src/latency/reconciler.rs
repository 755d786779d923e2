//! The controller that reports a profile's rollout in the operator's conditions.

use super::matching::compare;
use super::objects::{CLUSTER, COMPLETE, DEGRADED, NodeConfig, Operator, PROGRESSING};
use super::profiles::Profiles;
use super::rejection::{explain, refused_from_newest};
use super::revisions::Obstacle;
use super::{RevisionMatch, Settings};
use crate::Result;
use crate::engine::{self, Draft, Flow, Stop, Store, Why, why};
use crate::kube::Condition;
use crate::plan::{Failure, Plan, ReconcileRequest, Table};

const PROHIBITED: &str = "ProfileUpdateProhibited";
const TRIGGERED: &str = "ProfileUpdateTriggered";

/// One pass over the operator object named `cluster`: its three `WorkerLatencyProfile` conditions.
pub fn reconcile(request: &ReconcileRequest<Settings>) -> Result<Plan> {
    engine::reconcile::<Settings>(&request.objects, request.now, |draft| {
        pass(draft, &request.target.name, &request.settings)
    })
}

/// How far the desired profile is.
enum Rollout {
    NoProfile,
    Prohibited(String),
    Underway(RevisionMatch),
    Complete(RevisionMatch),
    Unknown(Failure),
}

pub(super) fn pass(draft: &mut Draft<'_>, name: &str, settings: &Settings) -> Flow {
    let profiles = Profiles::of(settings)?;
    let kind = profiles.operator_kind()?;
    if name != CLUSTER {
        return Ok(());
    }
    let mut operator = draft.get_as::<Operator>(kind, "", CLUSTER)?.ok_or(Stop::Done)?;
    let node_config = draft.get::<NodeConfig>("", CLUSTER)?;
    let rollout = node_config.map_or(Rollout::NoProfile, |config| {
        assess(config.profile(), &operator.status.active_revisions(), draft, &profiles)
            .unwrap_or_else(|obstacle| Rollout::Unknown(obstacle.into()))
    });

    let now = draft.now();
    draft.edit(&mut operator, rollout.why(), |operator| {
        rollout.conditions().for_each(|condition| operator.status.conditions.set(condition, now));
    })?;

    match rollout {
        Rollout::NoProfile => Ok(()),
        Rollout::Complete(found) => {
            draft.note(format_args!("the rollout is complete: {}", found.message));
            Ok(())
        }
        Rollout::Prohibited(message) => Err(Stop::fail(PROHIBITED, message)),
        Rollout::Unknown(failure) => Err(failure.into()),
        Rollout::Underway(found) => {
            draft.show(|| lagging_nodes(&operator, &found.lagging));
            Err(Stop::wait(TRIGGERED, format!("the rollout: {}", found.message)))
        }
    }
}

fn assess(profile: &str, revisions: &[i32], world: &Store, profiles: &Profiles<'_>) -> Result<Rollout, Obstacle> {
    if profiles.refuses_anything()
        && let Some(from) = refused_from_newest(revisions, profile, world, profiles)?
    {
        return Ok(Rollout::Prohibited(explain(from, profile, profiles)));
    }
    if profile.is_empty() {
        return Ok(Rollout::NoProfile);
    }
    let found = compare(revisions, profile, world, profiles)?;
    Ok(if found.r#match { Rollout::Complete(found) } else { Rollout::Underway(found) })
}

impl Rollout {
    fn reason_and_message(&self) -> (&str, &str) {
        match self {
            Self::NoProfile => ("ProfileEmpty", "no latency profile is set"),
            Self::Prohibited(message) => (PROHIBITED, message),
            Self::Underway(found) => (TRIGGERED, &found.message),
            Self::Complete(found) => ("ProfileUpdated", &found.message),
            Self::Unknown(failure) => (&failure.reason, &failure.message),
        }
    }

    fn is_degraded(&self) -> bool {
        matches!(self, Self::Prohibited(_) | Self::Unknown(_))
    }

    fn why(&self) -> Why {
        let (reason, message) = self.reason_and_message();
        // A wait or a failure gives the details itself.
        match self {
            Self::NoProfile | Self::Complete(_) => why(reason, message),
            Self::Underway(_) => why(reason, "report the rollout as progressing"),
            Self::Prohibited(_) | Self::Unknown(_) => why(reason, "report the operator as degraded"),
        }
    }

    /// Where the rollout's state is unknown, what was last said of it stays.
    fn conditions(&self) -> impl Iterator<Item = Condition> {
        let (reason, message) = self.reason_and_message();
        let condition = |r#type, status, reason| {
            let condition = Condition::new(r#type, status, reason);
            if status { condition.saying(message) } else { condition }
        };
        let progress = (!matches!(self, Self::Unknown(_))).then(|| {
            [
                condition(PROGRESSING, matches!(self, Self::Underway(_)), reason),
                condition(COMPLETE, matches!(self, Self::NoProfile | Self::Complete(_)), reason),
            ]
        });
        let degraded = self.is_degraded();
        let health = condition(DEGRADED, degraded, if degraded { "SyncError" } else { "AsExpected" });
        progress.into_iter().flatten().chain([health])
    }
}

fn lagging_nodes(operator: &Operator, lagging: &[i32]) -> Table {
    let nodes = operator.status.node_statuses.iter();
    let nodes = nodes.filter(|node| lagging.binary_search(&node.current_revision).is_ok());
    Table::new(
        ["lagging node", "revision"],
        nodes.map(|node| [node.node_name.clone(), node.current_revision.to_string()]),
    )
}
