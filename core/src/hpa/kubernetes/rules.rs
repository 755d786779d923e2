//! From what the metrics propose to what is written: stabilization, rate limits and bounds.

use std::cmp::Ordering;

use super::history::{ScaleHistory, ScaleRecord, store};
use super::ratio::DeadBand;
use super::settings::DecisionSettings;
use crate::kube::objects::hpa::{Policy, ScalingRules, Spec};
use crate::kube::{Duration, Quantity, Time};

const DOUBLING: Pace = Pace { is_percent: true, value: 100, period: Duration::from_secs(15) };
const DEFAULT_UP: &[Pace] = &[Pace { is_percent: false, value: 4, ..DOUBLING }, DOUBLING];
const DEFAULT_DOWN: &[Pace] = &[DOUBLING];

/// An autoscaler's spec with every default filled in.
#[derive(Clone)]
pub(in crate::hpa) struct Rules<'a> {
    pub(in crate::hpa) min: i32,
    pub(in crate::hpa) max: i32,
    pub(in crate::hpa) dead_band: DeadBand,
    pub(in crate::hpa) up_window: Duration,
    pub(in crate::hpa) down_window: Duration,
    /// Absent without `behavior`, which selects another algorithm and not just other numbers.
    rates: Option<Rates<'a>>,
}

#[derive(Clone)]
struct Rates<'a> {
    up: Rate<'a>,
    down: Rate<'a>,
}

#[derive(Clone)]
struct Rate<'a> {
    select: &'a str,
    policies: Vec<Pace>,
}

/// One scaling policy.
#[derive(Clone, Copy)]
struct Pace {
    is_percent: bool,
    value: i32,
    period: Duration,
}

/// The least recommendation of the up window and the greatest of the down window, the new proposal included.
#[derive(Clone, Copy)]
pub(in crate::hpa) struct Recent {
    pub(in crate::hpa) lowest: i32,
    pub(in crate::hpa) highest: i32,
}

pub(in crate::hpa) struct Scaled {
    pub(in crate::hpa) stabilized: i32,
    /// How far the rate allows this pass to go, in the direction that it wants to go.
    pub(in crate::hpa) rate_limit: Option<i32>,
    pub(in crate::hpa) desired: i32,
}

impl<'a> Rules<'a> {
    pub(in crate::hpa) fn new(spec: &'a Spec, settings: &DecisionSettings) -> Self {
        let plain = Self {
            min: spec.min_replicas.unwrap_or(1),
            max: spec.max_replicas,
            dead_band: DeadBand::new(settings.tolerance, settings.tolerance),
            up_window: Duration::ZERO,
            down_window: settings.downscale_stabilization,
            rates: None,
        };
        let Some(behavior) = spec.behavior.valid() else {
            return plain;
        };
        let (up, down) = (&behavior.scale_up, &behavior.scale_down);
        let tolerance = |rules: &ScalingRules| {
            let own = rules.tolerance.valid().filter(|_| settings.feature_gates.configurable_tolerance);
            own.map_or(settings.tolerance, Quantity::as_approximate_f64)
        };
        let window = |rules: &ScalingRules, default: Duration| {
            Duration::from_secs(rules.stabilization_window_seconds.map_or(default.whole_secs(), i64::from))
        };
        Self {
            dead_band: DeadBand::new(tolerance(down), tolerance(up)),
            up_window: window(up, plain.up_window),
            down_window: window(down, plain.down_window),
            rates: Some(Rates { up: Rate::new(up, DEFAULT_UP), down: Rate::new(down, DEFAULT_DOWN) }),
            ..plain
        }
    }

    pub(in crate::hpa) fn has_behavior(&self) -> bool {
        self.rates.is_some()
    }

    /// How many there are, up and down.
    pub(in crate::hpa) fn policies(&self) -> usize {
        self.rates.as_ref().map_or(0, |rates| rates.up.policies.len() + rates.down.policies.len())
    }

    pub(in crate::hpa) fn may_rise_from(&self, current: i32) -> bool {
        current < self.max && self.rates.as_ref().is_none_or(|rates| rates.up.select != "Disabled")
    }

    pub(in crate::hpa) fn may_fall_from(&self, current: i32) -> bool {
        current > self.min && self.rates.as_ref().is_none_or(|rates| rates.down.select != "Disabled")
    }

    pub(in crate::hpa) fn scale(&self, current: i32, recent: Recent, history: &ScaleHistory, now: Time) -> Scaled {
        let Some(rates) = &self.rates else {
            // Not capped at `current`: an old peak keeps driving a scale-up.
            let (stabilized, limit) = (recent.highest, current.saturating_mul(2).max(4));
            let desired = if stabilized < self.min { self.min } else { stabilized.min(limit).min(self.max) };
            return Scaled { stabilized, rate_limit: (stabilized > current).then_some(limit), desired };
        };
        let stabilized = current.max(recent.lowest).min(recent.highest);
        let start = |policy: &Pace| i64::from(current) - history.net_change(now, policy.period);
        let (rate_limit, desired) = match stabilized.cmp(&current) {
            Ordering::Equal => (None, current),
            Ordering::Greater => {
                let limit = rates.up.limit(current, 1, start);
                (Some(limit), stabilized.min(limit).min(self.max))
            }
            Ordering::Less => {
                let limit = rates.down.limit(current, -1, start);
                (Some(limit), stabilized.max(limit).max(self.min))
            }
        };
        Scaled { stabilized, rate_limit, desired }
    }

    /// Stores a change of scale, for the policies of later passes.
    pub(in crate::hpa) fn remember(&self, from: i32, to: i32, history: &mut ScaleHistory, now: Time) {
        let (rate, events, change) = match (&self.rates, to.cmp(&from)) {
            (None, _) | (_, Ordering::Equal) => return,
            (Some(rates), Ordering::Greater) => (&rates.up, &mut history.scale_up_events, to.saturating_sub(from)),
            (Some(rates), Ordering::Less) => (&rates.down, &mut history.scale_down_events, from.saturating_sub(to)),
        };
        let longest = rate.policies.iter().map(|policy| policy.period).max().unwrap_or_default();
        store(events, ScaleRecord::new(now, change), longest);
    }
}

impl<'a> Rate<'a> {
    fn new(rules: &'a ScalingRules, default: &[Pace]) -> Self {
        let policies = rules.policies.as_ref().map_or_else(|| default.into(), |own| own.iter().map(Pace::of).collect());
        Self { select: rules.select_policy.as_deref().unwrap_or("Max"), policies }
    }

    /// `sign` is 1 going up and -1 going down. `start` gives the count at the start of a policy's period.
    fn limit(&self, current: i32, sign: i64, start: impl Fn(&Pace) -> i64) -> i32 {
        let current = i64::from(current);
        let room = self.policies.iter().map(|policy| (i64::from(policy.reach(start(policy), sign)) - current) * sign);
        let chosen = match self.select {
            "Max" => room.max(),
            "Min" => room.min(),
            _ => None,
        };
        saturated(current + chosen.unwrap_or(0).max(0) * sign)
    }
}

impl Pace {
    fn of(policy: &Policy) -> Self {
        let period = Duration::from_secs(policy.period_seconds.into());
        Self { is_percent: policy.r#type == "Percent", value: policy.value, period }
    }

    fn reach(&self, start: i64, sign: i64) -> i32 {
        let share = f64::from(self.value) / 100.0;
        match self.is_percent {
            false => saturated(start + sign * i64::from(self.value)),
            true if sign > 0 => (start as f64 * (1.0 + share)).ceil() as i32,
            true => (start as f64 * (1.0 - share)) as i32,
        }
    }
}

fn saturated(count: i64) -> i32 {
    count.clamp(i32::MIN.into(), i32::MAX.into()) as i32
}
