//! `hpa.simulate`: one autoscaler config over a history of usage.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::model::{Fleet, Model, check_factor, check_lag};
use super::{Series, Settings};
use crate::kube::Duration;
use crate::kube::error::At;
use crate::{Error, Result};

/// A history of usage, and the autoscaler config to try on it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct SimulateRequest {
    /// The cores used by all pods together.
    pub usage: Series,
    /// The time from wanting a pod to having it ready.
    pub lag: Duration,
    /// One pod's CPU limit, in cores.
    pub pod_cpu: f64,
    /// The fewest replicas.
    pub min: i64,
    /// The most replicas. It wins over `min`.
    pub max: i64,
    /// The CPU target in percent of the limit, from 1 to 91.
    pub target: i64,
    /// Only `redLine` plays a part.
    #[serde(default)]
    pub settings: Settings,
}

impl SimulateRequest {
    /// A request with the default settings.
    pub fn new(usage: Series, lag: Duration, pod_cpu: f64, min: i64, max: i64, target: i64) -> Self {
        Self { usage, lag, pod_cpu, min, max, target, settings: Settings::default() }
    }
}

/// How a config would have done.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Simulation {
    /// The ready cores times the red line, at each step from the first sample that is there to the last.
    pub capacity: Vec<f64>,
    /// The samples at which usage is above capacity.
    pub breaches: u32,
    /// The CPU saved against running `max` pods throughout.
    pub savings_percent: f64,
    /// The fewest pods that any sample calls for, whatever `min` and `max` are.
    pub lowest_replicas: i64,
}

/// Runs Ottoscalr's model of an autoscaler over the whole series. Gaps are bridged by a straight line.
pub fn simulate(request: &SimulateRequest) -> Result<Simulation> {
    let SimulateRequest { usage, lag, pod_cpu, min, max, target, settings } = request;
    usage.check().at("usage")?;
    check_lag(*lag).at("lag")?;
    check_factor(*pod_cpu).at("podCpu")?;
    check_factor(settings.red_line).at("settings.redLine")?;
    if *max < 1 {
        return Err(Error::invalid(format!("must be at least 1, got {max}")).at("max"));
    }
    let model = Model { pod_cpu: *pod_cpu, red_line: settings.red_line, lag: usage.steps_in(*lag), max: *max };
    let usage = usage.prepared(0..usage.values.len()).values;
    let Some(least) = usage.iter().copied().reduce(f64::min) else {
        return Ok(Simulation::default());
    };
    let scaler = model.scaler(*min, *target).at("target")?;
    let ready = scaler.run(&usage, &mut Fleet::new(&model))?;
    let capacity: Vec<_> = ready.iter().map(|ready| model.capacity(*ready)).collect();
    Ok(Simulation {
        breaches: usage.iter().zip(&capacity).map(|(usage, capacity)| u32::from(usage > capacity)).sum(),
        capacity,
        savings_percent: model.savings(&ready),
        lowest_replicas: scaler.need(least) as i64,
    })
}
