//! Which run a config takes up next. The reconciler, the calendar and the explanations all go by this.

use crate::Result;
use crate::engine::{Resource, Store, View};
use crate::kube::{Duration, Time};
use crate::upgrade::objects::{SuspensionWindow, UpgradeConfig, UpgradeJob};
use crate::upgrade::schedule::Schedule;

/// The order of a config's jobs: newest first, then by name.
pub(crate) fn newest_first(a: &View<UpgradeJob>, b: &View<UpgradeJob>) -> std::cmp::Ordering {
    b.start_after().cmp(&a.start_after()).then_with(|| a.name().cmp(b.name()))
}

/// The config's own jobs, newest first.
pub(crate) fn jobs_of(world: &Store, config: &View<UpgradeConfig>) -> Result<Vec<View<UpgradeJob>>> {
    let (namespace, path) = (Some(config.namespace()), &["metadata", "ownerReferences", "uid"]);
    let mut jobs: Vec<View<UpgradeJob>> = world.list_by(UpgradeJob::KIND, namespace, path, &config.metadata.uid)?;
    jobs.retain(|job| config.owns(&job.metadata));
    jobs.sort_by(newest_first);
    Ok(jobs)
}

/// The suspension window that keeps the config from creating a job at this time.
pub(crate) fn freeze_at(
    world: &Store,
    config: &View<UpgradeConfig>,
    time: Time,
) -> Result<Option<View<SuspensionWindow>>> {
    let windows =
        world.selecting::<SuspensionWindow>(config.namespace(), SuspensionWindow::CONFIGS, &config.metadata.labels)?;
    Ok(windows.into_iter().find(|window| window.covers(time)))
}

/// The first run after `anchor` that is not missed at `now`, however many are.
///
/// A run is missed once it has been open for longer than `maxSchedulingDelay`. One that has yet to
/// open is never missed, even if that delay is negative.
pub(crate) fn first_not_missed(config: &UpgradeConfig, schedule: &Schedule, anchor: Time, now: Time) -> Option<Time> {
    let opens_now = now + config.spec.pin_version_window;
    let earliest = (opens_now - config.spec.max_scheduling_delay).min(opens_now + Duration::from_nanos(1));
    schedule.runs_from(anchor, earliest).next()
}
