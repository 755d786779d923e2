//! MachineConfigPools that are paused, or do not catch up.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::job::Job;
use super::lock::Holder;
use super::nodes::Troubles;
use super::unreported;
use crate::Result;
use crate::engine::{Inquiry, Object, Resource, Store, View};
use crate::kube::{Conditions, Kind, LabelSelector, quoted};
use crate::plan::ObjectState::{Held, Progressing, Stuck, Unknown, Well};
use crate::plan::{Diagnosis, Evidence, MissingObjects};
use crate::upgrade::Settings;
use crate::upgrade::objects::{ClusterVersion, MachineConfigPool, UpgradeJob, condition};

type Pool = View<MachineConfigPool>;

/// What no controller of ours reads of a pool.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Rollout {
    spec: RolloutSpec,
    status: RolloutStatus,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RolloutSpec {
    node_selector: Option<LabelSelector>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RolloutStatus {
    conditions: Conditions,
}

pub(super) fn explain(inquiry: &mut Inquiry<'_>, object: &Object, _: &Settings) -> Result<Option<Diagnosis>> {
    let pool: Pool = object.view()?;
    let progress = || match pool.is_behind() {
        true => Diagnosis::new(Progressing, "PoolUpdating", format!("pool {} is being updated", pool.name()))
            .shown_by(Evidence::field(object, "status.updatedMachineCount").saying(count(&pool)))
            .lacking(unseen_nodes(inquiry)),
        false => Diagnosis::new(Well, "Updated", count(&pool)),
    };
    let found = [
        paused(inquiry, &pool)?,
        blocked(inquiry, &pool)?,
        unreported(object, MachineConfigPool::KIND, &["machineCount"]),
    ];
    Ok(Some(Diagnosis::worst(found.into_iter().flatten()).unwrap_or_else(progress)))
}

pub(super) fn of_node(world: &Store, node: &Object) -> Vec<Object> {
    let labels = node.metadata().unwrap_or_default().labels;
    let has_node = |pool: &&Object| {
        pool.decode::<Rollout>()
            .is_ok_and(|pool| pool.spec.node_selector.is_none_or(|selector| selector.matches(&labels)))
    };
    world.objects(MachineConfigPool::KIND, None).filter(has_node).cloned().collect()
}

fn count(pool: &Pool) -> String {
    format!("{} of {} machines are updated", pool.status.updated_machine_count, pool.status.machine_count)
}

fn unseen_nodes(inquiry: &Inquiry<'_>) -> Option<MissingObjects> {
    inquiry.missing(Kind::NODE, None, "whether a node will not drain")
}

/// What would show how the update of the nodes is going.
pub(super) fn unseen(inquiry: &Inquiry<'_>) -> Option<MissingObjects> {
    inquiry.missing(MachineConfigPool::KIND, None, "how far the nodes are").or_else(|| unseen_nodes(inquiry))
}

pub(super) fn unseen_after(inquiry: &Inquiry<'_>, job: &Job) -> Option<MissingObjects> {
    inquiry
        .missing(MachineConfigPool::KIND, None, "whether pools are still paused")
        .filter(|_| job.is(condition::POOLS_PAUSED))
}

/// The pools as all jobs see them.
struct Survey {
    blocked: Option<Diagnosis>,
    paused: Option<Diagnosis>,
    /// Names of pools, by the lock value of the failed job that has left them paused.
    left_paused: BTreeMap<String, Vec<String>>,
}

impl Survey {
    fn of(inquiry: &Inquiry<'_>) -> Result<Self> {
        let pools = inquiry.list::<MachineConfigPool>(None)?;
        let blocks = pools.iter().filter_map(|pool| blocked(inquiry, pool).transpose()).collect::<Result<Vec<_>>>()?;
        let mut left_paused = BTreeMap::<_, Vec<_>>::new();
        for pool in pools.iter().filter(|pool| pool.is_paused()) {
            if let Some(lock) = pauser(inquiry, pool)? {
                left_paused.entry(lock).or_default().push(pool.name().into());
            }
        }
        let awaited = pools.iter().find(|pool| pool.is_behind());
        let paused = awaited.map(|pool| paused(inquiry, pool)).transpose()?.flatten();
        Ok(Self { blocked: blocks.into_iter().min_by_key(|it| it.state), paused, left_paused })
    }
}

pub(super) fn first_blocked(inquiry: &Inquiry<'_>) -> Result<Option<Diagnosis>> {
    Ok(inquiry.once(|| Survey::of(inquiry))?.blocked.clone())
}

pub(super) fn first_paused(inquiry: &Inquiry<'_>) -> Result<Option<Diagnosis>> {
    Ok(inquiry.once(|| Survey::of(inquiry))?.paused.clone())
}

pub(super) fn left_paused_by(inquiry: &Inquiry<'_>, job: &Job) -> Result<Vec<String>> {
    Ok(inquiry.once(|| Survey::of(inquiry))?.left_paused.get(&job.lock_value()).cloned().unwrap_or_default())
}

/// The last job that paused pools because it failed. It leaves no mark on them.
struct LastBrake(Option<Job>);

/// The lock value of the job that paused the pool, if one did.
fn pauser(inquiry: &Inquiry<'_>, pool: &Pool) -> Result<Option<String>> {
    let brake = inquiry.once(|| {
        let jobs = inquiry.objects(UpgradeJob::KIND, None).filter_map(|job| job.view::<UpgradeJob>().ok());
        // A job succeeds only once no pool is behind, so a brake from before that has been released.
        let tells = |job: &Job| job.has_paused_on_failure() || (job.is(condition::SUCCEEDED) && !job.is_skipped());
        Ok(LastBrake(jobs.filter(tells).max_by_key(|job| job.ended_at()).filter(|job| job.has_paused_on_failure())))
    })?;
    let selects =
        |job: &&Job| job.spec.config.pause_machine_config_pools_on_failure.selector.matches(&pool.metadata.labels);
    let braked = brake.0.as_ref().filter(|_| pool.is_behind()).filter(selects).map(|job| job.lock_value());
    Ok(pool.metadata.annotation(ClusterVersion::LOCK).map(Into::into).or(braked))
}

fn paused(inquiry: &Inquiry<'_>, pool: &Pool) -> Result<Option<Diagnosis>> {
    if !pool.is_paused() {
        return Ok(None);
    }
    let unpause =
        format!(r#"{} --type merge -p '{{"spec":{{"paused":false}}}}'"#, pool.object().reference().kubectl("patch"));
    let is_paused = |how: String| format!("pool {} is paused{how}", pool.name());
    let standstill = "its nodes get no new configuration until a person unpauses it, or a job that has a delay for it";
    let left = |how| {
        Diagnosis::new(Stuck, "PoolLeftPaused", is_paused(how))
            .next(standstill, None)
            .advise(format!("once its nodes may restart: {unpause}"))
    };
    let diagnosis = match pauser(inquiry, pool)? {
        None => Diagnosis::new(Held, "PoolPaused", is_paused(", and no UpgradeJob has marked it".into()))
            .next(standstill, None)
            .advise(format!("ask whoever paused it, then: {unpause}"))
            .lacking(
                inquiry
                    .missing(UpgradeJob::KIND, None, "whether a job paused it when it failed")
                    .filter(|_| pool.is_behind()),
            ),
        Some(lock) => match Holder::of(inquiry, &lock)? {
            Holder::Job(job) if job.is(condition::FAILED) => {
                left(format!(", as job {} left it when it failed", job.name()))
            }
            Holder::Job(job) if job.has_ended() => left(format!(", though job {} has succeeded", job.name())),
            Holder::Job(job) => Diagnosis::new(
                Progressing,
                "PoolDelayed",
                is_paused(format!(" by job {}, which is running", job.name())),
            )
            .next("the job unpauses it when its delay is over", None),
            Holder::Gone => left(format!(" by job {}, which no longer exists", quoted(&lock))),
            Holder::Unseen(jobs) => {
                let cause = is_paused(format!(" by job {}, which is not among the objects", quoted(&lock)));
                Diagnosis::new(Unknown, "PoolPaused", cause).lacking([*jobs])
            }
        },
    };
    Ok(Some(diagnosis.shown_by(Evidence::field(pool.object(), "spec.paused")).details([count(pool)])))
}

/// What keeps the pool's nodes from being updated, or which of them is draining.
fn blocked(inquiry: &Inquiry<'_>, pool: &Pool) -> Result<Option<Diagnosis>> {
    let Rollout { spec, status } = pool.object().decode()?;
    let fault = ["NodeDegraded", "RenderDegraded", "Degraded"].into_iter().find(|it| status.conditions.is_true(it));
    if fault.is_none() && !pool.is_rolling() {
        return Ok(None);
    }
    let node = inquiry.once(|| Troubles::of(inquiry))?.worst_among(spec.node_selector.as_ref());
    let degraded = fault.map(|r#type| {
        Diagnosis::new(Stuck, "PoolDegraded", format!("pool {} is degraded", pool.name()))
            .shown_by(Evidence::condition(pool.object(), &status.conditions, r#type))
            .advise("fix the problem that the condition reports; the log of the machine-config-controller says more")
            .lacking(unseen_nodes(inquiry))
    });
    Ok(node.into_iter().chain(degraded).min_by_key(|it| it.state))
}
