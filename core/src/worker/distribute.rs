//! `worker.distribute`: how a pool's numbers are spread over its zones.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::kube::IntOrPercent;
use crate::kube::error::At;
use crate::{Error, Result, limits};

/// A number to spread over zones.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct DistributeRequest {
    /// A count, or a percentage of `total`.
    pub value: IntOrPercent,
    /// The number of zones.
    pub zone_count: i32,
    /// The count that a percentage refers to.
    #[serde(default)]
    pub total: i32,
}

impl DistributeRequest {
    /// A request with a `total` of 0.
    pub fn new(value: IntOrPercent, zone_count: i32) -> Self {
        Self { value, zone_count, total: 0 }
    }
}

/// What each zone gets.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Distribution {
    /// In the order of the zones.
    pub zones: Vec<IntOrPercent>,
}

/// Spreads a count or a percentage over zones. The first zones get what does not divide evenly.
///
/// ```
/// use reckon_core::kube::IntOrPercent::Int;
/// use reckon_core::worker::{DistributeRequest, distribute};
///
/// assert_eq!(distribute(&DistributeRequest::new(Int(5), 3))?.zones, [Int(2), Int(2), Int(1)]);
/// # Ok::<(), reckon_core::Error>(())
/// ```
pub fn distribute(request: &DistributeRequest) -> Result<Distribution> {
    let count = usize::try_from(request.zone_count).ok().filter(|count| *count > 0);
    let count = count.ok_or_else(|| Error::invalid(format!("must be at least 1, got {}", request.zone_count)));
    let slots = count.and_then(Slot::all).at("zoneCount")?;
    not_negative(request.total).at("total")?;
    let zones = slots.map(|slot| slot.part_of(&request.value, request.total)).collect::<Result<_>>();
    Ok(Distribution { zones: zones.at("value")? })
}

pub(crate) fn not_negative(count: i32) -> Result<i32> {
    IntOrPercent::Int(count).amount()
}

/// The place of one zone among a pool's zones.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    index: i32,
    count: i32,
}

impl Slot {
    pub(crate) fn all(count: usize) -> Result<impl Iterator<Item = Self>> {
        let count = i32::try_from(count).ok().filter(|_| count <= limits::ZONES);
        let count = count.ok_or_else(|| Error::over_limit(limits::ZONES, "zones"))?;
        Ok((0..count).map(move |index| Self { index, count }))
    }

    /// Counted from 1, as in a deployment's name.
    pub(crate) fn number(self) -> i32 {
        self.index + 1
    }

    /// Of a count that is not negative.
    pub(crate) fn share_of(self, count: i32) -> i32 {
        count / self.count + i32::from(self.index < count % self.count)
    }

    /// A percentage is weighted by the zone's share of `total`.
    pub(crate) fn part_of(self, value: &IntOrPercent, total: i32) -> Result<IntOrPercent> {
        let amount = value.amount()?;
        if matches!(value, IntOrPercent::Int(_)) {
            return Ok(IntOrPercent::Int(self.share_of(amount)));
        }
        if total % self.count == 0 {
            return Ok(IntOrPercent::Percent(format!("{amount}%")));
        }
        // Gardener's order of operations is kept, since its rounding error shows in the result.
        let weight = 100.0 / (f64::from(total) / f64::from(self.count)) * f64::from(self.share_of(total));
        Ok(IntOrPercent::Percent(format!("{}%", (weight * f64::from(amount) / 100.0).ceil() as i64)))
    }
}
