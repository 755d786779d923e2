//! The steps before a job may touch the cluster.

use super::pass::{Pass, TICK};
use crate::engine::{Flow, Stop, View, why};
use crate::kube::quoted;
use crate::plan::EventType;
use crate::upgrade::objects::{ClusterVersion, SuspensionWindow, UpgradeJob, condition};

impl Pass<'_, '_> {
    pub(super) fn start_in_window(&mut self) -> Flow {
        if self.job.is(condition::STARTED) {
            return Ok(());
        }
        self.await_window()?;
        self.skip_if_suspended()?;
        self.expire_if_late()?;
        self.set(condition::STARTED, true, "Started", "the job has started")
    }

    fn await_window(&mut self) -> Flow {
        let (opens, closes) = (self.job.start_after(), self.job.start_before());
        if self.now >= opens || self.now > closes {
            return Ok(());
        }
        let until = opens.min(closes + TICK);
        self.draft.requeue_at(until);
        Err(Stop::wait_until("NotYetDue", "its start window to open", until))
    }

    fn skip_if_suspended(&mut self) -> Flow {
        let (namespace, labels) = (self.job.namespace(), &self.job.metadata.labels);
        let windows = self.draft.selecting::<SuspensionWindow>(namespace, SuspensionWindow::JOBS, labels)?;
        let Some(window) = windows.iter().find(|window| window.covers(self.now)) else {
            return Ok(());
        };
        let message = format!("the job is skipped because of {}", window.describe());
        self.draft.event(EventType::Normal, self.job.object(), why(UpgradeJob::SKIPPED, &message));
        self.draft.note(&message);
        self.set(condition::SUCCEEDED, true, UpgradeJob::SKIPPED, message)?;
        Err(Stop::Done)
    }

    fn expire_if_late(&mut self) -> Flow {
        match self.job.spec.start_before {
            Some(closes) if self.now <= closes => Ok(()),
            Some(closes) => self.fail("Expired", format!("it had to start by {closes}")),
            None => self.fail("Expired", "it has no spec.startBefore, so it can never start"),
        }
    }

    pub(super) fn check_timeout(&mut self) -> Flow {
        if self.now <= self.timeout() {
            return Ok(());
        }
        let (timeout, start) = (self.job.spec.config.upgrade_timeout, self.job.start_after());
        self.fail("TimedOut", format!("it did not end within its upgradeTimeout of {timeout} from {start}"))
    }

    pub(super) fn take_lock(&mut self) -> Flow<View<ClusterVersion>> {
        let (mut cluster, ours) = (self.settings.upstream(self.draft)?, self.job.lock_value());
        match cluster.metadata.annotation(ClusterVersion::LOCK) {
            Some(holder) if holder == ours => {}
            Some(holder) => {
                let (holder, lock) = (quoted(holder), ClusterVersion::LOCK);
                let message = format!("job {holder} holds the lock, which is the ClusterVersion's annotation {lock}");
                return Err(Stop::fail("LockHeld", message));
            }
            None => {
                let why = why("LockTaken", format!("lock the cluster for job {ours}"));
                self.draft.edit(&mut cluster, why, |cluster| {
                    cluster.metadata.annotations.insert(ClusterVersion::LOCK.into(), ours);
                })?;
            }
        }
        Ok(cluster)
    }
}
