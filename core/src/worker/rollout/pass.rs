//! One pass of the machine controller over a deployment's sets.

use std::cmp::Reverse;

use crate::Result;
use crate::kube::IntOrPercent;
use crate::kube::error::At;

/// What a deployment asks for, in machines.
#[derive(Clone, Copy)]
pub(in crate::worker) struct Goal {
    pub(in crate::worker) replicas: i64,
    pub(in crate::worker) surge: i64,
    pub(in crate::worker) unavailable: i64,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Set {
    pub(super) is_new: bool,
    pub(super) size: i64,
    /// Draining ones included.
    pub(super) machines: i64,
    pub(super) available: i64,
    /// The stamp: what the deployment asked for when it last sized the set, without and with its surge.
    pub(super) desired: Option<i64>,
    pub(super) most: Option<i64>,
}

impl Set {
    fn is_active(&self) -> bool {
        self.size > 0
    }

    fn is_active_and_old(&self) -> bool {
        self.is_active() && !self.is_new
    }
}

fn sum<'a>(sets: impl IntoIterator<Item = &'a Set>, of: fn(&Set) -> i64) -> i64 {
    sets.into_iter().map(of).fold(0, i64::saturating_add)
}

impl Goal {
    /// A percentage of surge is rounded up, and one of unavailability down.
    pub(in crate::worker) fn of(replicas: i32, surge: &IntOrPercent, unavailable: &IntOrPercent) -> Result<Self> {
        let replicas = i64::from(replicas);
        let count = |value: &IntOrPercent, rounding: i64| {
            value.amount().map(i64::from).map(|amount| match value {
                IntOrPercent::Int(_) => amount,
                IntOrPercent::Percent(_) => (amount * replicas + rounding) / 100,
            })
        };
        let surge = count(surge, 99).at("maxSurge")?;
        // With neither, an update could never start.
        let unavailable = count(unavailable, 0).at("maxUnavailable")?.max((surge == 0).into());
        Ok(Self { replicas, surge, unavailable: unavailable.min(replicas) })
    }

    /// `sets` are oldest first. If the new set is created, it is appended, and the result is the size that it starts with.
    pub(super) fn pass(self, is_paused: bool, sets: &mut Vec<Set>) -> Option<i64> {
        let has_new = sets.iter().any(|set| set.is_new);
        if is_paused || (has_new && self.has_been_rescaled(sets)) {
            self.resize(sets);
            return None;
        }
        let room = (self.replicas + self.surge - sum(&*sets, |set| set.machines)).max(0);
        let created = (!has_new).then(|| room.min(self.replicas));
        sets.extend(created.map(|size| self.stamped(Set { is_new: true, size, ..Set::default() })));
        let new = sets.iter_mut().find(|set| set.is_new)?;
        if !self.scale(new, (new.size + room).min(self.replicas)) {
            self.shrink_old(sets);
        }
        created
    }

    pub(super) fn stamped(self, set: Set) -> Set {
        Set { desired: Some(self.replicas), most: Some(self.replicas + self.surge), ..set }
    }

    /// Whether that is another size.
    fn scale(self, set: &mut Set, size: i64) -> bool {
        let is_another = size != set.size;
        if is_another {
            *set = self.stamped(Set { size, ..*set });
        }
        is_another
    }

    fn has_been_rescaled(self, sets: &[Set]) -> bool {
        let mut active = sets.iter().filter(|set| set.is_active()).peekable();
        (active.peek().is_none() && self.replicas > 0)
            || active.any(|set| set.desired.is_some_and(|desired| desired != self.replicas))
    }

    /// First the old machines that serve nobody go, then as many others as can be spared.
    fn shrink_old(self, sets: &mut [Set]) {
        let needed = self.replicas - self.unavailable;
        let mut allowance = sum(&*sets, |set| if set.is_new { set.available } else { set.size }) - needed;
        let mut excess = sum(sets.iter().filter(|set| set.is_new || set.is_active()), |set| set.available) - needed;
        if allowance <= 0 {
            return;
        }
        for set in sets.iter_mut().filter(|set| set.is_active_and_old()) {
            if allowance == 0 {
                break;
            }
            // The status lags behind the size, so nothing more can be trusted in this pass.
            if set.available > set.size {
                return;
            }
            let unhealthy = (set.size - set.available).min(allowance);
            self.scale(set, set.size - unhealthy);
            allowance -= unhealthy;
        }
        for set in sets.iter_mut().filter(|set| set.is_active_and_old()) {
            let spared = set.size.min(excess).max(0);
            self.scale(set, set.size - spared);
            excess -= spared;
        }
    }

    fn resize(self, sets: &mut [Set]) {
        let is_complete =
            |set: &Set| set.is_new && [Some(set.size), set.desired, Some(set.available)] == [Some(self.replicas); 3];
        if sets.iter().filter(|set| set.is_active()).count() <= 1 {
            // Among equals this takes the last, which is the youngest.
            if let Some(sole) = sets.iter_mut().max_by_key(|set| (set.is_active(), set.is_new)) {
                *sole = self.stamped(Set { size: self.replicas, ..*sole });
            }
        } else if sets.iter().any(is_complete) {
            for set in sets.iter_mut().filter(|set| !set.is_new) {
                self.scale(set, 0);
            }
        } else {
            self.share_out(sets);
        }
    }

    /// Growth goes to the new set. A cut is shared in proportion.
    fn share_out(self, sets: &mut [Set]) {
        let total = if self.replicas == 0 { 0 } else { self.replicas + self.surge };
        let (mut gap, machines) = (total - sum(&*sets, |set| set.size), sum(&*sets, |set| set.machines));
        let mut active: Vec<_> = sets.iter_mut().filter(|set| set.is_active()).collect();
        if gap >= 0 {
            active.iter_mut().filter(|set| set.is_new).for_each(|set| set.size += gap);
        } else {
            active.sort_by_key(|set| Reverse(set.size));
            for set in &mut active {
                if gap != 0 {
                    let change = (scaled(set.size, total, set.most.unwrap_or(machines)) - set.size).max(gap);
                    set.size += change;
                    gap -= change;
                }
            }
            active.iter_mut().take(1).for_each(|largest| largest.size = (largest.size + gap).max(0));
        }
        active.into_iter().for_each(|set| *set = self.stamped(*set));
    }
}

/// `size × total / before`, with halves rounded up. Where the original divides by zero, the size stays.
fn scaled(size: i64, total: i64, before: i64) -> i64 {
    let [wide_size, total, before] = [size, total, before].map(i128::from);
    (2 * wide_size * total + before).checked_div(2 * before).map_or(size, |aim| aim.min(i32::MAX.into()) as i64)
}
