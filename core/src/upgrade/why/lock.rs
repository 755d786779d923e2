//! The lock on the ClusterVersion, and the same annotation on a pool.

use super::controller_silent;
use super::job::Job;
use crate::Result;
use crate::engine::{Inquiry, Resource};
use crate::kube::{or_zero_time, quoted};
use crate::plan::ObjectState::{Progressing, Stuck, Unknown};
use crate::plan::{Diagnosis, Evidence, MissingObjects};
use crate::upgrade::Settings;
use crate::upgrade::objects::{ClusterVersion, UpgradeJob};

/// Whom a lock names.
pub(super) enum Holder {
    Job(Box<Job>),
    /// Other jobs are given, so this one does not exist.
    Gone,
    Unseen(Box<MissingObjects>),
}

impl Holder {
    pub(super) fn of(inquiry: &Inquiry<'_>, lock: &str) -> Result<Self> {
        let Some((namespace, name)) = lock.split_once('/') else {
            return Ok(Self::Gone);
        };
        Ok(match inquiry.get::<UpgradeJob>(namespace, name)? {
            Some(job) if job.metadata.is_deleting() => Self::Gone,
            Some(job) => Self::Job(job.into()),
            None => {
                let unseen = inquiry.missing(UpgradeJob::KIND, Some(namespace), "whether that job exists");
                unseen.map_or(Self::Gone, |missing| Self::Unseen(missing.into()))
            }
        })
    }
}

/// `None` if the cluster is not locked.
pub(super) fn diagnose(inquiry: &Inquiry<'_>, settings: &Settings) -> Result<Option<Diagnosis>> {
    let Some(cluster) = settings.find_upstream(inquiry)? else {
        return Ok(None);
    };
    let Some(lock) = cluster.metadata.annotation(ClusterVersion::LOCK) else {
        return Ok(None);
    };
    let removal = format!("{} {}-", cluster.object().reference().kubectl("annotate"), ClusterVersion::LOCK);
    let held = format!("the cluster is locked by job {}", quoted(lock));
    let diagnosis = match Holder::of(inquiry, lock)? {
        Holder::Gone => Diagnosis::new(Stuck, "StaleLock", format!("{held}, which no longer exists"))
            .next("nothing releases the lock, so every job waits for it until it times out", None)
            .advise(format!("make sure that no upgrade is running, then remove the lock: {removal}")),
        Holder::Unseen(jobs) => Diagnosis::new(Unknown, "LockHeld", format!("{held}, which is not among the objects"))
            .lacking([*jobs])
            .advise(format!("if that job no longer exists, remove the lock: {removal}")),
        Holder::Job(job) if job.has_ended() && inquiry.is_overdue(or_zero_time(job.ended_at())) => {
            let silent = controller_silent(format!("{held}, which has ended and should have released it"));
            Diagnosis { reason: "StaleLock".into(), ..silent }
                .next("the controller releases the lock once it is back", None)
        }
        Holder::Job(_) => Diagnosis::new(Progressing, "LockHeld", held),
    };
    Ok(Some(diagnosis.shown_by(Evidence::annotation(cluster.object(), ClusterVersion::LOCK))))
}
