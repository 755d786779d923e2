//! A deployment's sizes as the machine controller works them out.

use super::{PoolEffect, ZoneImpact};
use crate::Result;
use crate::kube::IntOrPercent;
use crate::worker::objects::Pool;
use crate::worker::provider::Placement;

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
        let max_surge = if pool.update_strategy.is_manual() { 0 } else { count(&new.max_surge, desired, 99)? };
        // With neither, an update could never start.
        let max_unavailable = count(&new.max_unavailable, desired, 0)?.max((max_surge == 0).into());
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
            max_surge,
            max_unavailable: max_unavailable.min(desired.into()),
        })
    }

    fn is_updated(&self) -> bool {
        matches!(self.effect, PoolEffect::Roll | PoolEffect::InPlace | PoolEffect::Unknown)
    }

    pub(super) fn affected(&self) -> i64 {
        let staying = if self.is_updated() { 0 } else { self.desired };
        (i64::from(self.current) - i64::from(staying)).max(0)
    }

    pub(super) fn peak(&self) -> i64 {
        let current = i64::from(self.current);
        let surge = if self.is_updated() { self.max_surge.min(current) } else { 0 };
        current.max(i64::from(self.desired) + surge)
    }
}

/// `rounding` is what is added to the hundredths: 99 to round up, 0 to round down.
fn count(value: &IntOrPercent, desired: i32, rounding: i64) -> Result<i64> {
    let amount = i64::from(value.amount()?);
    Ok(match value {
        IntOrPercent::Int(_) => amount,
        IntOrPercent::Percent(_) => (amount * i64::from(desired) + rounding) / 100,
    })
}
