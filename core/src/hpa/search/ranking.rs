//! Which candidate scores highest, from as few whole simulations as it takes to be sure.
//!
//! Three measures are taken, each only of the candidates that the one before leaves in the race: a ceiling from the
//! bound on ready pods, an estimate from the stretches where the run differs from a known one, and the score itself.

use super::Choice;
use super::trace::Trace;
use crate::Result;
use crate::hpa::model::{Fleet, Scaler, greater, lesser};

/// The most bins. More make the ceiling tighter, and dearer to work out.
const BINS: usize = 1024;

/// The fewest samples in a [`Stretch`]. Shorter ones make an estimate simulate less, and look at more.
const STRETCH: usize = 48;

/// The winner among the pairs of a minimum and one of the `scalers`' targets.
///
/// `candidate` says whether a pair runs, and if so under which target. For each scaler it sees rising minimums,
/// from the lowest that any sample reaches: with a lower one the run would be the same, and lose the tie.
pub(super) fn best(
    trace: &Trace<'_>,
    scalers: &[Scaler],
    fleet: &mut Fleet,
    mut candidate: impl FnMut(&Scaler, &mut Fleet) -> Result<Option<i64>>,
) -> Result<Option<Choice>> {
    let mut next = |scaler: &Scaler, from: i64, fleet: &mut Fleet| -> Result<Option<Choice>> {
        for min in from..=trace.model.max {
            if let Some(target) = candidate(&scaler.with_min(min), fleet)? {
                return Ok(Some(Choice { min, target }));
            }
        }
        Ok(None)
    };
    let (bins, mut heats) = (bins(trace), Vec::new());
    for scaler in scalers {
        if let Some(first) = next(scaler, scaler.pods(trace.least) as i64, fleet)? {
            heats.push((Ceiling::new(trace, &bins, scaler).at(first.min), scaler, first));
        }
    }
    heats.sort_by(|(a, ..), (b, ..)| b.total_cmp(a));

    let mut lead = Lead { score: 0.0, choice: None, doubt: 100.0 * 2.0 * trace.rounding() };
    for (ceiling, scaler, first) in heats {
        if lead.is_beyond(ceiling) {
            break;
        }
        let (ceiling, known) =
            (Ceiling::new(trace, &bins, scaler), KnownRun::new(trace, &scaler.with_min(first.min), fleet)?);
        lead.offer(first, known.score);
        let mut min = first.min;
        while let Some(choice) = next(scaler, min + 1, fleet)?.filter(|it| !lead.is_beyond(ceiling.at(it.min))) {
            min = choice.min;
            let scaler = scaler.with_min(min);
            if known.may_reach(&lead, trace, &scaler, fleet)? {
                lead.offer(choice, KnownRun::new(trace, &scaler, fleet)?.score);
            }
        }
    }
    Ok(lead.choice)
}

/// The best candidate so far.
struct Lead {
    score: f64,
    choice: Option<Choice>,
    /// How far rounding can put a score above its ceiling or its estimate.
    doubt: f64,
}

impl Lead {
    fn is_beyond(&self, measure: f64) -> bool {
        measure + self.doubt < self.score
    }

    fn offer(&mut self, choice: Choice, score: f64) {
        if score > 0.0 && (score, Some(choice)) > (self.score, self.choice) {
            (self.score, self.choice) = (score, Some(choice));
        }
    }
}

/// Samples that are sure of the pods for about the same usage.
#[derive(Clone, Copy)]
struct Bin {
    samples: u32,
    least_usage: f64,
}

fn bins(trace: &Trace<'_>) -> Vec<Bin> {
    let count = BINS.min(trace.usage.len());
    let mut bins = vec![Bin { samples: 0, least_usage: f64::INFINITY }; count];
    let scale = count as f64 / (trace.peak - trace.least);
    for (_, assured) in trace.samples() {
        // A bin answers for the least that it was given, so it does not matter how this rounds.
        let position = lesser((assured - trace.least) * scale, (count - 1) as f64) as u32;
        if let Some(bin) = bins.get_mut(position as usize) {
            *bin = Bin { samples: bin.samples + 1, least_usage: lesser(bin.least_usage, assured) };
        }
    }
    bins.retain(|bin| bin.samples > 0);
    bins
}

/// The savings of one target if no more pods were ever ready than are sure to be. They fall as the minimum rises.
struct Ceiling {
    /// For each bin, its samples and their pods. All sums of these are whole numbers that a float holds exactly.
    bins: Vec<(f64, f64)>,
    full: f64,
}

impl Ceiling {
    fn new(trace: &Trace<'_>, bins: &[Bin], scaler: &Scaler) -> Self {
        let bins = bins.iter().map(|bin| (bin.samples.into(), scaler.pods(bin.least_usage))).collect();
        Self { bins, full: trace.model.max as f64 * trace.usage.len() as f64 }
    }

    fn at(&self, min: i64) -> f64 {
        let paid: f64 = self.bins.iter().map(|(samples, pods)| samples * greater(*pods, min as f64)).sum();
        (self.full - paid) / self.full * 100.0
    }
}

/// A whole simulation, against which those with the same target and a higher minimum are estimated.
struct KnownRun<'a> {
    score: f64,
    stretches: Vec<Stretch<'a>>,
}

/// From one fresh start to before another. A higher minimum keeps those, so no stretch bears on the next.
struct Stretch<'a> {
    usage: &'a [f64],
    /// The sum of the ready cores, and the least of them.
    paid: f64,
    trough: f64,
}

impl<'a> KnownRun<'a> {
    fn new(trace: &Trace<'a>, scaler: &Scaler, fleet: &mut Fleet) -> Result<Self> {
        let (mut stretches, mut saved) = (Vec::new(), 0.0);
        let (mut start, samples) = (0, trace.usage.len());
        while start < samples {
            let end = (start + STRETCH..samples).find(|sample| trace.starts_afresh(scaler, *sample)).unwrap_or(samples);
            let usage = trace.usage.get(start..end).unwrap_or_default();
            let (mut paid, mut trough) = (0.0, f64::INFINITY);
            scaler.watch(usage, fleet, |ready| {
                saved += trace.model.spare(ready);
                (paid, trough) = (paid + ready, lesser(trough, ready));
            })?;
            stretches.push(Stretch { usage, paid, trough });
            start = end;
        }
        Ok(Self { score: trace.model.percent(saved, samples), stretches })
    }

    /// Whether the score under a higher minimum is, but for rounding, as high as the lead's.
    ///
    /// Only the stretches that dip below that minimum change. Each is first taken to pay for the minimum alone, and
    /// then simulated, until the estimate has fallen behind.
    fn may_reach(&self, lead: &Lead, trace: &Trace<'_>, scaler: &Scaler, fleet: &mut Fleet) -> Result<bool> {
        let floor = scaler.min * trace.model.pod_cpu;
        let changed = self.stretches.iter().filter(|stretch| stretch.trough < floor);
        let is_behind = |extra| lead.is_beyond(self.score - trace.model.percent(extra, trace.usage.len()));
        let mut extra: f64 = changed.clone().map(|stretch| stretch.usage.len() as f64 * floor - stretch.paid).sum();
        fleet.spend(self.stretches.len())?;
        for stretch in changed {
            if is_behind(extra) {
                break;
            }
            scaler.watch(stretch.usage, fleet, |ready| extra += ready - floor)?;
        }
        Ok(!is_behind(extra))
    }
}
