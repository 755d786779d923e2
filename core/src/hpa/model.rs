//! Ottoscalr's model of an autoscaler: it wants pods at once, gets them after a lag, and gives them up at once.
//!
//! The order of the float operations is the original's. Their last bits decide whether pods that are
//! on their way get cancelled, so none may be rearranged.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use super::series::{LARGEST, SMALLEST};
use crate::kube::Duration;
use crate::{Error, ErrorCode, Result, limits};

/// The targets whose aim is from 1 to 100 percent.
pub(super) const TARGETS: RangeInclusive<i64> = 1..=91;

/// What is given of a workload, whatever its autoscaler's minimum and target.
#[derive(Clone, Copy, Debug)]
pub(super) struct Model {
    pub(super) pod_cpu: f64,
    pub(super) red_line: f64,
    /// In steps, at least one.
    pub(super) lag: usize,
    pub(super) max: i64,
}

impl Model {
    /// The cores of the most pods that there may be.
    pub(super) fn full(&self) -> f64 {
        self.max as f64 * self.pod_cpu
    }

    pub(super) fn capacity(&self, ready: f64) -> f64 {
        ready * self.red_line
    }

    /// The cores that are not paid for while so many are ready.
    pub(super) fn spare(&self, ready: f64) -> f64 {
        self.full() - self.capacity(ready) / self.red_line
    }

    /// Cores summed over the samples, in percent of [`Self::full`] throughout.
    pub(super) fn percent(&self, cores: f64, samples: usize) -> f64 {
        cores / self.full() / samples as f64 * 100.0
    }

    /// The savings in percent, given the ready cores at each sample.
    pub(super) fn savings(&self, ready: &[f64]) -> f64 {
        self.percent(ready.iter().fold(0.0, |saved, ready| saved + self.spare(*ready)), ready.len())
    }

    pub(super) fn scaler(&self, min: i64, target: i64) -> Result<Scaler> {
        if !TARGETS.contains(&target) {
            let (lowest, highest) = TARGETS.into_inner();
            let cause = format!("must be from {lowest} to {highest}, got {target}");
            return Err(Error::invalid(cause));
        }
        Ok(Scaler { model: *self, min: min as f64, target, aim: (target as f64 * 1.1).floor() })
    }
}

/// Refuses a factor that is not positive, or so extreme that the arithmetic would leave the range of a float.
pub(super) fn check_factor(factor: f64) -> Result<()> {
    match factor {
        _ if (SMALLEST..=LARGEST).contains(&factor) => Ok(()),
        ..=0.0 => Err(Error::invalid(format!("must be above 0, got {}", ryu_js::Buffer::new().format(factor)))),
        _ => Err(Error::invalid(format!("must be from {SMALLEST:e} to {LARGEST:e}, got {factor:e}"))),
    }
}

pub(super) fn check_lag(lag: Duration) -> Result<()> {
    if lag < Duration::ZERO { Err(Error::invalid(format!("must not be negative, got {lag}"))) } else { Ok(()) }
}

/// The model with one minimum and one target.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scaler {
    pub(super) model: Model,
    pub(super) min: f64,
    pub(super) target: i64,
    /// The utilisation that is aimed at, in percent.
    pub(super) aim: f64,
}

impl Scaler {
    pub(super) fn with_min(self, min: i64) -> Self {
        Self { min: min as f64, ..self }
    }

    /// The pods that this usage calls for. It never falls as the usage rises.
    pub(super) fn need(&self, usage: f64) -> f64 {
        ceil(usage * 100.0 / self.aim / self.model.pod_cpu)
    }

    /// The need within the minimum and the maximum, of which the maximum wins.
    pub(super) fn pods(&self, usage: f64) -> f64 {
        lesser(greater(self.need(usage), self.min), self.model.max as f64)
    }

    /// The cores that are wanted at this usage.
    pub(super) fn want(&self, usage: f64) -> f64 {
        self.pods(usage) * self.model.pod_cpu
    }

    /// The cores that are ready at each sample.
    pub(super) fn run(&self, usage: &[f64], fleet: &mut Fleet) -> Result<Vec<f64>> {
        let mut cores = Vec::with_capacity(usage.len());
        self.watch(usage, fleet, |ready| cores.push(ready))?;
        Ok(cores)
    }

    /// As [`Self::run`], without keeping them.
    pub(super) fn watch(&self, usage: &[f64], fleet: &mut Fleet, mut see: impl FnMut(f64)) -> Result<()> {
        const BATCH: usize = 64;
        let mut wants = [0.0; BATCH];
        fleet.restart();
        for batch in usage.chunks(BATCH) {
            // The divisions get a loop of their own, which is vectorised.
            wants.iter_mut().zip(batch).for_each(|(want, usage)| *want = self.want(*usage));
            for want in wants.iter().take(batch.len()) {
                see(fleet.step(*want)?);
            }
        }
        Ok(())
    }
}

/// As `f64::min`, but one instruction, since there is no NaN to look out for.
pub(super) fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

pub(super) fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// As `f64::ceil`, which on plain x86-64 is a library call and keeps a loop from being vectorised.
pub(super) fn ceil(number: f64) -> f64 {
    // From here on floats have no fraction, so adding this rounds to the nearest whole number.
    const WHOLE: f64 = (1u64 << 52) as f64;
    let nearest = if number.abs() < WHOLE { (number.abs() + WHOLE - WHOLE).copysign(number) } else { number };
    nearest + if nearest < number { 1.0 } else { 0.0 }
}

/// The pods that are ready and those on their way. It also keeps count of the work of all its runs.
pub(super) struct Fleet {
    lag: usize,
    sample: usize,
    ready: f64,
    orders: VecDeque<Order>,
    steps: u64,
}

struct Order {
    due: usize,
    cores: f64,
}

impl Fleet {
    pub(super) fn new(model: &Model) -> Self {
        Self { lag: model.lag, sample: 0, ready: f64::INFINITY, orders: VecDeque::new(), steps: 0 }
    }

    /// The next step will have all that it wants, as the first sample does.
    pub(super) fn restart(&mut self) {
        (self.sample, self.ready) = (0, f64::INFINITY);
    }

    /// Moves on by one sample, and gives the cores that are ready then: never more than are wanted.
    #[inline]
    pub(super) fn step(&mut self, want: f64) -> Result<f64> {
        self.sample += 1;
        // There is at most one order a sample, so at most one is due.
        if let Some(order) = self.orders.pop_front_if(|order| order.due <= self.sample) {
            self.ready += order.cores;
        }
        if want > self.ready {
            let cores = self.orders.iter().fold(want - self.ready, |missing, order| missing - order.cores);
            if cores > 0.0 {
                self.orders.push_back(Order { due: self.sample + self.lag, cores });
            }
        } else {
            self.ready = want;
            self.orders.clear();
        }
        self.spend(1 + self.orders.len())?;
        Ok(self.ready)
    }

    #[cfg(test)]
    pub(super) fn steps(&self) -> u64 {
        self.steps
    }

    /// Counts work against [`limits::SIMULATION_STEPS`].
    #[inline]
    pub(super) fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps += steps as u64;
        if self.steps > limits::SIMULATION_STEPS { Err(too_much_work()) } else { Ok(()) }
    }
}

#[cold]
fn too_much_work() -> Error {
    let limit = limits::SIMULATION_STEPS;
    let cause = format!("takes more than the limit of {limit} steps to simulate; use fewer samples or a shorter lag");
    Error::new(ErrorCode::LimitExceeded, cause).at("usage")
}
