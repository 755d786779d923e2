//! What a LimitRange gives a container that names no request or limit.

use crate::Result;
use crate::kube::error::At;
use crate::kube::json::Raw;
use crate::kube::{Json, Quantity};

/// In thousandths.
#[derive(Clone, Copy, Default)]
pub(crate) struct ContainerDefaults {
    pub(crate) request: Option<i64>,
    pub(crate) limit: Option<i64>,
}

impl ContainerDefaults {
    /// An API server fills in a missing `default` from `max`, and a missing `defaultRequest` from that or from `min`.
    pub(crate) fn of(limit_range: &Json, resource: &str) -> Result<Self> {
        let mut defaults = Self::default();
        let items = limit_range.raw().path(&["spec", "limits"]).into_iter().flat_map(Raw::items).enumerate();
        for (index, item) in
            items.filter(|(_, it)| it.get("type").and_then(Raw::as_str).as_deref() == Some("Container"))
        {
            let amount = |field: &str| {
                let written = item.path(&[field, resource]).map(Raw::decode::<Quantity>).transpose();
                written.map(|it| it.map(|it| it.milli())).at(format_args!("spec.limits[{index}].{field}.{resource}"))
            };
            let limit = amount("default")?.or(amount("max")?);
            let request = amount("defaultRequest")?.or(limit).or(amount("min")?);
            defaults = Self { request: request.or(defaults.request), limit: limit.or(defaults.limit) };
        }
        Ok(defaults)
    }
}
