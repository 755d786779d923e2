//! What an autoscaler's status says of its last pass.

use serde::Deserialize;

use crate::Result;
use crate::engine::Object;
use crate::hpa::kubernetes::ratio::Goal;
use crate::kube::objects::hpa::{Source, SourceType};
use crate::kube::objects::{CPU, ObjectRef};
use crate::kube::{Conditions, Json, Quantity, Time};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Status {
    pub(super) current_replicas: Option<i32>,
    pub(super) desired_replicas: Option<i32>,
    pub(super) last_scale_time: Option<Time>,
    pub(super) conditions: Conditions,
    /// Each has its source under the name of its type. One that failed is empty.
    current_metrics: Vec<Json>,
    /// What `autoscaling/v1` has in place of them.
    #[serde(rename = "currentCPUUtilizationPercentage")]
    cpu_utilization: Option<i32>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Reading {
    name: String,
    container: String,
    metric: Named,
    described_object: ObjectRef,
    current: Amounts,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Named {
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Amounts {
    value: Option<Quantity>,
    average_value: Option<Quantity>,
    average_utilization: Option<i32>,
}

impl Status {
    pub(super) fn of(autoscaler: &Object) -> Result<Self> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Holder {
            status: Status,
        }
        autoscaler.decode().map(|holder: Holder| holder.status)
    }

    /// What was measured for the metric at `index` of the spec, in the unit of its goal.
    pub(super) fn level(&self, index: usize, r#type: SourceType, source: &Source, goal: Goal) -> Option<i128> {
        let is_its = |reading: &Reading| {
            (&reading.name, &reading.container, &reading.metric.name, &reading.described_object.name)
                == (&source.name, &source.container, &source.metric.name, &source.described_object.name)
        };
        // The order is the spec's, unless that has been edited since. Two metrics may differ only in their selectors.
        let entries = self.current_metrics.get(index).into_iter().chain(&self.current_metrics);
        let reading = entries.filter_map(|entry| entry.raw().get(r#type.field())?.decode().ok()).find(is_its);
        let Amounts { value, average_value, average_utilization } = reading.unwrap_or_default().current;
        match goal {
            Goal::Utilization(_) => {
                average_utilization.or(self.cpu_utilization.filter(|_| source.name == CPU)).map(Into::into)
            }
            Goal::Average(_) => {
                if is_total(source) { value } else { average_value }.map(|amount| amount.milli().into())
            }
        }
    }
}

/// Whether the target is one for the whole workload, and not for each pod.
pub(super) fn is_total(source: &Source) -> bool {
    Goal::of(&source.target).is_none()
}

pub(super) fn goal_of(source: &Source) -> Option<Goal> {
    Goal::of(&source.target).or_else(|| Some(Goal::Average(source.target.value.valid()?.milli())))
}
