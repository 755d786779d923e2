//! A deployment's sizes as the machine controller works them out.

use super::{Impact, PoolEffect, PoolImpact, ZoneImpact};
use crate::Result;
use crate::kube::IntOrPercent;
use crate::worker::objects::Pool;
use crate::worker::provider::Placement;
use crate::worker::rollout::Goal;

impl ZoneImpact {
    /// A deployment that `after` does not have.
    pub(super) fn deleted(old: &Placement<'_>, current: i32) -> Self {
        Self {
            zone: old.zone.map(Into::into),
            zone_before: None,
            effect: PoolEffect::Delete,
            minimum_before: Some(old.minimum),
            maximum_before: Some(old.maximum),
            minimum: 0,
            maximum: 0,
            current,
            desired: 0,
            max_surge: 0,
            max_unavailable: 0,
            rollout: None,
            dark: false,
        }
    }

    /// A deployment of `after`, with the effect that its sizes alone have.
    pub(super) fn sized(
        old: Option<&Placement<'_>>,
        new: &Placement<'_>,
        pool: &Pool,
        current: i32,
        is_hibernating: bool,
    ) -> Result<Self> {
        let desired = if is_hibernating { 0 } else { current.min(new.maximum).max(new.minimum) };
        let surge = if pool.update_strategy.is_manual() { &IntOrPercent::Int(0) } else { &new.max_surge };
        let goal = Goal::of(desired, surge, &new.max_unavailable)?;
        Ok(Self {
            zone: new.zone.map(Into::into),
            zone_before: old.and_then(|old| old.zone).filter(|zone| Some(*zone) != new.zone).map(Into::into),
            effect: match old {
                None => PoolEffect::Create,
                Some(old) if (old.minimum, old.maximum, current) == (new.minimum, new.maximum, desired) => {
                    PoolEffect::None
                }
                Some(_) => PoolEffect::Scale,
            },
            minimum_before: old.map(|old| old.minimum),
            maximum_before: old.map(|old| old.maximum),
            minimum: new.minimum,
            maximum: new.maximum,
            current,
            desired,
            max_surge: goal.surge,
            max_unavailable: goal.unavailable,
            rollout: None,
            dark: false,
        })
    }

    fn is_updated(&self) -> bool {
        matches!(self.effect, PoolEffect::Roll | PoolEffect::InPlace | PoolEffect::Unknown)
    }

    pub(super) fn may_roll(&self) -> bool {
        matches!(self.effect, PoolEffect::Roll | PoolEffect::Unknown)
    }

    pub(crate) fn affected(&self) -> i64 {
        let staying = if self.is_updated() { 0 } else { self.desired };
        (i64::from(self.current) - i64::from(staying)).max(0)
    }

    pub(crate) fn peak(&self) -> i64 {
        let (current, desired) = (i64::from(self.current), i64::from(self.desired));
        let extra = match self.rollout {
            Some(rollout) => return rollout.peak,
            // If all may go at once, all their replacements start beside them.
            None if self.may_roll() && self.max_unavailable >= desired => current,
            None if self.is_updated() => self.max_surge.min(current),
            None => 0,
        };
        current.max(desired + extra)
    }
}

impl Impact {
    /// Adds the zones up, whenever they have changed.
    pub(super) fn recount(&mut self) {
        for PoolImpact { affected, peak, zones, .. } in &mut self.pools {
            (*affected, *peak) =
                (zones.iter().map(ZoneImpact::affected).sum(), zones.iter().map(ZoneImpact::peak).sum());
        }
        self.disruptive = self.pools.iter().any(|pool| pool.affected > 0 || !pool.evicting_taints.is_empty());
    }
}
