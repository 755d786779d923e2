//! How each pool's roll goes: its waves, its duration, and the fewest and most machines on the way.

use std::cell::Cell;
use std::collections::BTreeMap;

use super::edit::Side;
use super::{Edit, Impact, ImpactSettings, PoolEffect, PoolImpact, ZoneImpact};
use crate::limits;
use crate::worker::MachineRollout;
use crate::worker::profile::Offer;
use crate::worker::rollout::{Goal, Pace, Roll};

/// Millicores and bytes.
type Resources = [i64; 2];

/// Plays the rolls of one request through.
pub(crate) struct Rolls {
    pace: Pace,
    machines_left: Cell<i64>,
}

impl Rolls {
    pub(crate) fn new(settings: ImpactSettings) -> Self {
        Self { pace: settings.pace(), machines_left: Cell::new(limits::ROLLED_MACHINES as i64) }
    }

    pub(crate) fn play(&self, edit: &Edit, offer: Option<&Offer>, impact: &mut Impact) {
        let [olds, news] = [&edit.before, &edit.after].map(|side| resources_by_pool(side, offer));
        for pool in &mut impact.pools {
            let (old, new) = (olds.get(&*pool.name), news.get(&*pool.name));
            let each = old.or(new).copied().flatten().zip(new.or(old).copied().flatten()).map(<[_; 2]>::from);
            let mut total = Resources::default();
            for zone in &mut pool.zones {
                let peak = self.play_zone(zone, pool.manual, each.unwrap_or_default());
                total = combined(total, peak, i64::saturating_add);
            }
            let [millicores, bytes] = total;
            (pool.peak_cpus, pool.peak_memory) = each.map(|_| (millicores.saturating_add(999) / 1000, bytes)).unzip();
            pool.add_up_rolls();
        }
        impact.recount();
    }

    /// `each` is what an old and a new machine take. Returns the most that the zone takes at once.
    fn play_zone(&self, zone: &mut ZoneImpact, is_manual: bool, each: [Resources; 2]) -> Resources {
        let taken_by = |[old, new]: [i64; 2]| {
            combined(each[0], each[1], |of_old, of_new| {
                of_old.saturating_mul(old).saturating_add(of_new.saturating_mul(new))
            })
        };
        let (current, replicas) = (i64::from(zone.current), i64::from(zone.desired));
        let left = self.machines_left.get() - current.max(replicas);
        let mut peak = Resources::default();
        if zone.may_roll() && current > 0 && left >= 0 {
            self.machines_left.set(left);
            let goal = Goal { replicas, surge: zone.max_surge, unavailable: zone.max_unavailable };
            let roll = Roll { current, unhealthy: 0, goal, pace: self.pace };
            zone.rollout = Some(roll.play(|counts| peak = combined(peak, taken_by(counts), i64::max)));
        } else {
            peak = combined(taken_by([current, 0]), taken_by([0, zone.peak()]), i64::max);
        }
        let is_all_updated_at_once =
            zone.effect == PoolEffect::InPlace && !is_manual && zone.max_surge == 0 && zone.max_unavailable >= current;
        zone.dark = current.min(replicas) > 0
            && zone.rollout.map_or(is_all_updated_at_once, |rollout| rollout.fewest_available == 0);
        peak
    }
}

impl PoolImpact {
    /// Its zones roll side by side, and each is at its lowest as it starts.
    fn add_up_rolls(&mut self) {
        let staying = |zone: &ZoneImpact| if zone.dark { 0 } else { i64::from(zone.current.min(zone.desired)) };
        let fewest = |zone: &ZoneImpact| zone.rollout.map_or_else(|| staying(zone), |rollout| rollout.fewest_available);
        let fewest_available = self.zones.iter().map(fewest).sum();
        self.dark = fewest_available == 0 && self.zones.iter().any(|zone| zone.dark);
        // Not collected, the optimiser also compares the figures of absent rolls, which valgrind reports to C callers.
        let rolls: Vec<_> = self.zones.iter().filter_map(|zone| zone.rollout).collect();
        let is_whole = self.zones.iter().all(|zone| zone.rollout.is_some() || !zone.may_roll() || zone.current == 0);
        let longest = rolls.iter().map(|roll| roll.waves).max().zip(rolls.iter().map(|roll| roll.duration).max());
        self.rollout = longest.filter(|_| is_whole).map(|(waves, duration)| MachineRollout {
            peak: self.zones.iter().map(ZoneImpact::peak).sum(),
            fewest_available,
            waves,
            duration,
        });
    }
}

/// What one machine of each pool takes, where the profile says so.
fn resources_by_pool<'a>(side: &'a Side, offer: Option<&Offer>) -> BTreeMap<&'a str, Option<Resources>> {
    let of_type = |name| {
        let machine = offer?.machine_type(name)?;
        Some([machine.cpu.valid()?.milli(), machine.memory.valid()?.value()])
    };
    side.pools.iter().map(|(pool, _)| (pool.name.as_str(), of_type(&pool.machine_type))).collect()
}

fn combined(a: Resources, b: Resources, with: impl Fn(i64, i64) -> i64) -> Resources {
    [with(a[0], b[0]), with(a[1], b[1])]
}
