//! `worker.rollout`: a whole roll, in which machines join and drain in fixed times.

use std::collections::VecDeque;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::pass::{Goal, Set};
use crate::kube::error::At;
use crate::kube::{Duration, IntOrPercent};
use crate::worker::distribute::not_negative;
use crate::{Error, Result, limits};

/// Sizes rest after a few passes. This only keeps a fault of ours from becoming a hang.
const PASSES_AT_ONE_INSTANT: usize = 100;

/// A MachineDeployment whose template has just changed.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct RolloutRequest {
    /// The machines that run, and that are wanted.
    pub replicas: i32,
    /// A count, or a percentage of `replicas` that is rounded up.
    #[serde(default)]
    pub max_surge: IntOrPercent,
    /// A count, or a percentage of `replicas` that is rounded down.
    #[serde(default)]
    pub max_unavailable: IntOrPercent,
    /// From a machine's start until its node is ready.
    pub join_time: Duration,
    /// From a machine's removal until it is gone.
    pub drain_time: Duration,
    /// How many of the old machines are never available.
    #[serde(default)]
    pub unhealthy: i32,
}

impl RolloutRequest {
    /// A roll of healthy machines that join in five minutes and drain in ten.
    pub fn new(replicas: i32, max_surge: IntOrPercent, max_unavailable: IntOrPercent) -> Self {
        let Pace { join_time, drain_time } = Pace::USUAL;
        Self { replicas, max_surge, max_unavailable, join_time, drain_time, unhealthy: 0 }
    }
}

/// How a roll goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct MachineRollout {
    /// The most machines at once, draining ones included.
    pub peak: i64,
    /// The fewest machines that are available at any time.
    pub fewest_available: i64,
    /// How many times machines are started.
    pub waves: i64,
    /// Until the last new machine has joined and the last old one is gone.
    pub duration: Duration,
}

/// Plays a roll through, pass by pass. The work grows in proportion to the machines.
///
/// ```
/// use reckon_core::kube::IntOrPercent::Int;
/// use reckon_core::worker::{RolloutRequest, rollout};
///
/// // Without surge, a deployment's only machine drains while its replacement starts.
/// let alone = rollout(&RolloutRequest::new(1, Int(0), Int(0)))?;
/// assert_eq!((alone.peak, alone.fewest_available), (2, 0));
/// # Ok::<(), reckon_core::Error>(())
/// ```
pub fn rollout(request: &RolloutRequest) -> Result<MachineRollout> {
    let &RolloutRequest { replicas, join_time, drain_time, unhealthy, .. } = request;
    let goal = Goal::of(not_negative(replicas).at("replicas")?, &request.max_surge, &request.max_unavailable)?;
    if goal.replicas > limits::ROLLED_MACHINES as i64 {
        return Err(Error::over_limit(limits::ROLLED_MACHINES, "machines").at("replicas"));
    }
    if not_negative(unhealthy).at("unhealthy")? > replicas {
        return Err(Error::invalid(format!("must be at most replicas, {replicas}, got {unhealthy}")).at("unhealthy"));
    }
    let pace = Pace { join_time, drain_time }.checked()?;
    Ok(Roll { current: goal.replicas, unhealthy: unhealthy.into(), goal, pace }.play(|_| ()))
}

#[derive(Clone, Copy)]
pub(crate) struct Pace {
    pub(crate) join_time: Duration,
    pub(crate) drain_time: Duration,
}

impl Pace {
    pub(in crate::worker) const USUAL: Self =
        Self { join_time: Duration::from_secs(5 * 60), drain_time: Duration::from_secs(10 * 60) };

    pub(in crate::worker) fn checked(self) -> Result<Self> {
        let mut times = [("joinTime", self.join_time), ("drainTime", self.drain_time)].into_iter();
        times.find(|(_, time)| *time < Duration::ZERO).map_or(Ok(self), |(field, time)| {
            Err(Error::invalid(format!("must not be negative, got {time}")).at(field))
        })
    }
}

/// From `current` old machines to those of the goal.
pub(in crate::worker) struct Roll {
    pub(in crate::worker) current: i64,
    pub(in crate::worker) unhealthy: i64,
    pub(in crate::worker) goal: Goal,
    pub(in crate::worker) pace: Pace,
}

impl Roll {
    /// `watch` sees how many old and new machines there are, whenever that may have changed.
    pub(in crate::worker) fn play(&self, mut watch: impl FnMut([i64; 2])) -> MachineRollout {
        let Self { current, unhealthy, goal, pace } = *self;
        let old = Machines { unhealthy, available: current - unhealthy, ..Machines::default() };
        let mut outcome = MachineRollout { peak: current, fewest_available: old.available, ..Default::default() };
        let mut machines = [old, Machines::default()];
        let mut sets = vec![Goal { replicas: current, ..goal }.stamped(Set { size: current, ..Set::default() })];
        let (mut due, mut last_wave) = (Some(Duration::ZERO), None);
        while let Some(now) = due {
            machines.iter_mut().for_each(|machines| machines.advance_to(now));
            for _ in 0..PASSES_AT_ONE_INSTANT {
                for (set, machines) in sets.iter_mut().zip(&mut machines) {
                    let is_wave = machines.match_size(set.size, now, pace) && last_wave.replace(now) != Some(now);
                    outcome.waves += i64::from(is_wave);
                    (set.machines, set.available) = (machines.count(), machines.available);
                }
                let [old, new] = &machines;
                watch([old.count(), new.count()]);
                outcome.peak = outcome.peak.max(old.count() + new.count());
                outcome.fewest_available = outcome.fewest_available.min(old.available + new.available);
                if !self.step(&mut sets) {
                    break;
                }
            }
            outcome.duration = now;
            due = machines.iter().filter_map(Machines::next_due).min();
        }
        outcome
    }

    /// Whether it has changed anything.
    fn step(&self, sets: &mut Vec<Set>) -> bool {
        let state = |sets: &[Set]| [sets.first().copied(), sets.get(1).copied()];
        let before = state(sets);
        // In a cluster the set's own controller touches a new set at once, so the pass's later writes are rejected.
        if let (Some(size), [old, new], [Some(unchanged), _]) = (self.goal.pass(false, sets), &mut **sets, before) {
            (*old, new.size) = (unchanged, size);
        }
        state(sets) != before
    }
}

/// The machines of one set.
#[derive(Default)]
struct Machines {
    unhealthy: i64,
    available: i64,
    joining: Queue,
    draining: Queue,
}

impl Machines {
    fn count(&self) -> i64 {
        self.unhealthy + self.available + self.joining.count + self.draining.count
    }

    fn next_due(&self) -> Option<Duration> {
        [&self.joining, &self.draining].into_iter().filter_map(|queue| Some(queue.batches.front()?.0)).min()
    }

    fn advance_to(&mut self, now: Duration) {
        self.available += self.joining.take(i64::MAX, Some(now));
        self.draining.take(i64::MAX, Some(now));
    }

    /// Whether it starts any. Those that serve least are the first to go.
    fn match_size(&mut self, size: i64, now: Duration, pace: Pace) -> bool {
        let lacking = size - (self.count() - self.draining.count);
        self.joining.push(lacking, now + pace.join_time);
        let surplus = (-lacking).max(0);
        let unhealthy = surplus.min(self.unhealthy);
        self.unhealthy -= unhealthy;
        self.available -= surplus - unhealthy - self.joining.take(surplus - unhealthy, None);
        self.draining.push(surplus, now + pace.drain_time);
        lacking > 0
    }
}

/// Machines on their way, in batches by the time at which they arrive.
#[derive(Default)]
struct Queue {
    batches: VecDeque<(Duration, i64)>,
    count: i64,
}

impl Queue {
    fn push(&mut self, count: i64, due: Duration) {
        if count > 0 {
            self.batches.push_back((due, count));
            self.count += count;
        }
    }

    /// Takes up to `most` from the front, and with `due_by` only those that have arrived.
    fn take(&mut self, most: i64, due_by: Option<Duration>) -> i64 {
        let mut taken = 0;
        while taken < most
            && let Some((_, left)) = self.batches.front_mut().filter(|(due, _)| due_by.is_none_or(|now| *due <= now))
        {
            let part = (*left).min(most - taken);
            (*left, taken) = (*left - part, taken + part);
            if *left == 0 {
                self.batches.pop_front();
            }
        }
        self.count -= taken;
        taken
    }
}
