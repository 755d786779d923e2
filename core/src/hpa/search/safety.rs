//! Whether a config breaches, from short runs up to the few samples where it might.

use std::collections::BTreeMap;

use super::trace::Trace;
use crate::Result;
use crate::hpa::model::{Fleet, Scaler, greater, lesser};

pub(super) struct Safety<'a> {
    trace: &'a Trace<'a>,
    /// The samples at which some target might breach, in order.
    suspects: Vec<u32>,
    inquiries: BTreeMap<i64, Inquiry>,
}

/// What is known of one target. It holds only as long as the minimums that are asked about do not fall.
#[derive(Default)]
struct Inquiry {
    /// The sample that breached under the last minimum, if one did.
    witness: Option<u32>,
    /// No minimum up to this would change the runs that gave the last verdict.
    stands_until: f64,
    /// How many of the common suspects have been looked at.
    seen: usize,
    /// Those of them that the bound has not cleared.
    open: Vec<u32>,
}

impl<'a> Safety<'a> {
    pub(super) fn new(trace: &'a Trace<'a>, scalers: &[Scaler]) -> Self {
        // Short of the maximum, capacity is at least the usage that it was sized for, times the headroom.
        let aim = scalers.iter().map(|scaler| scaler.aim).fold(0.0, greater);
        let [headroom, most] =
            [100.0 / aim, trace.model.full()].map(|cores| trace.model.capacity(cores) * (1.0 - 2.0 * trace.rounding()));
        let samples = (0..).zip(trace.samples());
        let suspects = samples.filter(|(_, (usage, assured))| *usage > lesser(assured * headroom, most));
        Self { trace, suspects: suspects.map(|(sample, _)| sample).collect(), inquiries: BTreeMap::new() }
    }

    /// No minimum up to this would change the last verdict on the target.
    pub(super) fn stands_until(&self, target: i64) -> f64 {
        self.inquiries.get(&target).map_or(f64::INFINITY, |inquiry| inquiry.stands_until)
    }

    /// Whether no sample breaches. For each target, the minimum must not be below the one of the last call.
    pub(super) fn holds(&mut self, scaler: &Scaler, fleet: &mut Fleet) -> Result<bool> {
        let model = self.trace.model;
        if self.trace.peak > model.capacity(model.full()) {
            return Ok(false);
        }
        let inquiry = self.inquiries.entry(scaler.target).or_default();
        if scaler.min > inquiry.stands_until {
            inquiry.reopen(self.trace, &self.suspects, scaler, fleet)?;
        }
        Ok(inquiry.witness.is_none())
    }
}

impl Inquiry {
    fn reopen(&mut self, trace: &Trace<'_>, suspects: &[u32], scaler: &Scaler, fleet: &mut Fleet) -> Result<()> {
        // What breached with one pod less most likely still does.
        if let Some(witness) = self.witness.take()
            && self.examine(&mut Excerpts::new(trace, scaler, fleet), witness)?
        {
            return Ok(());
        }
        fleet.spend(self.open.len())?;
        self.open.retain(|sample| trace.may_breach(scaler, *sample as usize));
        self.stands_until = f64::INFINITY;
        let mut excerpts = Excerpts::new(trace, scaler, fleet);
        for position in 0.. {
            let Some(sample) = self.open.get(position).copied().or_else(|| self.open_next(trace, suspects, scaler))
            else {
                break;
            };
            if self.examine(&mut excerpts, sample)? {
                break;
            }
        }
        Ok(())
    }

    /// Suspects are drawn only as needed, since a target that is far too high breaches at one of the first.
    fn open_next(&mut self, trace: &Trace<'_>, suspects: &[u32], scaler: &Scaler) -> Option<u32> {
        let mut unseen = suspects.iter().skip(self.seen).inspect(|_| self.seen += 1);
        let next = unseen.find(|sample| trace.may_breach(scaler, **sample as usize)).copied();
        self.open.extend(next);
        next
    }

    /// Says whether the sample breaches, and notes how long that will stand.
    fn examine(&mut self, excerpts: &mut Excerpts<'_>, sample: u32) -> Result<bool> {
        let breaches = excerpts.breaches_at(sample as usize)?;
        self.witness = breaches.then_some(sample);
        // One breach is a verdict by itself, while safety rests on every run.
        self.stands_until = if breaches { excerpts.fewest } else { lesser(self.stands_until, excerpts.fewest) };
        Ok(breaches)
    }
}

/// Parts of one run of the model. No sample is simulated twice, so all of them cost no more than the whole.
struct Excerpts<'a> {
    trace: &'a Trace<'a>,
    scaler: &'a Scaler,
    fleet: &'a mut Fleet,
    /// The first sample that has not been simulated.
    next: usize,
    /// The fewest pods that were wanted since the last fresh start.
    fewest: f64,
}

impl<'a> Excerpts<'a> {
    fn new(trace: &'a Trace<'a>, scaler: &'a Scaler, fleet: &'a mut Fleet) -> Self {
        fleet.restart();
        Self { trace, scaler, fleet, next: 0, fewest: f64::INFINITY }
    }

    /// Samples must come in order.
    fn breaches_at(&mut self, sample: usize) -> Result<bool> {
        if let Some(start) = (self.next..=sample).rfind(|sample| self.trace.starts_afresh(self.scaler, *sample)) {
            self.fleet.restart();
            (self.next, self.fewest) = (start, f64::INFINITY);
        }
        let (model, mut breaches) = (self.trace.model, false);
        for usage in self.trace.usage.get(self.next..=sample).unwrap_or_default() {
            let pods = self.scaler.pods(*usage);
            self.fewest = lesser(self.fewest, pods);
            breaches = *usage > model.capacity(self.fleet.step(pods * model.pod_cpu)?);
        }
        self.next = sample + 1;
        Ok(breaches)
    }
}
