//! PodDisruptionBudgets, as far as they ask for replicas.

use serde::Deserialize;

use crate::Result;
use crate::kube::error::At;
use crate::kube::json::Deferred;
use crate::kube::{IntOrPercent, LabelSelector};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct DisruptionBudget {
    api_version: String,
    spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    selector: Option<LabelSelector>,
    min_available: Deferred<IntOrPercent>,
    max_unavailable: Deferred<IntOrPercent>,
}

impl DisruptionBudget {
    /// `None` if it selects no pod. An empty selector takes all, except in the beta version.
    pub(crate) fn selector(&self) -> Option<&LabelSelector> {
        self.spec.selector.as_ref().filter(|selector| !selector.is_empty() || self.api_version != "policy/v1beta1")
    }

    /// The fewest replicas of which one may be evicted; `None` if no number is enough. Percentages are rounded up.
    pub(crate) fn fewest_replicas(&self) -> Result<Option<i32>> {
        let read = |field: &Deferred<IntOrPercent>| {
            field.get()?.map(|it| Ok((it.amount()?, matches!(it, IntOrPercent::Percent(_))))).transpose()
        };
        let available = read(&self.spec.min_available).at("spec.minAvailable")?;
        let unavailable = read(&self.spec.max_unavailable).at("spec.maxUnavailable")?;
        Ok(match (available, unavailable) {
            (_, Some((0, _))) | (Some((100.., true)), _) => None,
            (Some((percent, true)), _) => Some((199 - percent) / (100 - percent)),
            (Some((count, false)), _) => Some(count.saturating_add(1)),
            (None, _) => Some(1),
        })
    }
}
