//! Which run a config takes up next. The reconciler and the calendar both go by this.

use crate::engine::View;
use crate::kube::{Duration, Time};
use crate::upgrade::objects::{UpgradeConfig, UpgradeJob};
use crate::upgrade::schedule::Schedule;

/// The order of a config's jobs: newest first, then by name.
pub(crate) fn newest_first(a: &View<UpgradeJob>, b: &View<UpgradeJob>) -> std::cmp::Ordering {
    b.start_after().cmp(&a.start_after()).then_with(|| a.name().cmp(b.name()))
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
