//! The replay of one candidate after another, from change to change. It gives the very figures of `hpa.replay`.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::iter;
use std::ops::Range;

use super::calm::{Band, Calm, Track, Watch, until_change, until_rise};
use super::cpu::CpuTarget;
use crate::hpa::kubernetes::ratio::Goal;
use crate::hpa::kubernetes::rules::Rules;
use crate::hpa::replay::playback::Playback;
use crate::hpa::replay::signal::{Aim, NO_READING, Pods, Readings, SYNC_PERIOD, Signal, largest};
use crate::kube::Duration;

const PERIOD: i64 = SYNC_PERIOD.nanos();

/// What it takes to set up a run, to make a pass, and to work out one metric's proposal, in looks at a reading.
const RUN_STEPS: usize = 500;
const PASS_STEPS: usize = 48;
const PROPOSAL_STEPS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Candidate {
    /// In percent of the request.
    pub(super) target: i32,
    pub(super) min: i32,
}

/// All that the candidates share.
pub(super) struct Course<'a> {
    pub(super) rules: &'a Rules<'a>,
    lag: Duration,
    cpu: Track<'a>,
    request: i64,
    others: Vec<Other<'a>>,
    /// The passes for which a proposal counts, going down and going up.
    down_window: usize,
    up_window: usize,
    /// Nanoseconds, as are all times here.
    length: i64,
    /// The work so far.
    steps: Cell<u64>,
}

/// A metric that is the same for all candidates.
struct Other<'a> {
    aim: Aim,
    track: Track<'a>,
    /// By the number of pods, all of them ready.
    bands: RefCell<BTreeMap<i32, Band>>,
}

impl<'a> Course<'a> {
    pub(super) fn new(
        rules: &'a Rules<'a>,
        lag: Duration,
        (cpu, request): (&'a Readings, i64),
        others: &'a [Signal],
        length: i64,
    ) -> Self {
        let [down_window, up_window] = [rules.down_window, rules.up_window].map(|it| pass_from(it.nanos()).max(1));
        let other = |it: &'a Signal| Other {
            aim: it.aim,
            track: Track::new(&it.readings, down_window),
            bands: RefCell::default(),
        };
        let (cpu, others) = (Track::new(cpu, down_window), others.iter().map(other).collect());
        Self { rules, lag, cpu, request, others, down_window, up_window, length, steps: Cell::new(0) }
    }

    pub(super) fn steps(&self) -> u64 {
        self.steps.get()
    }

    pub(super) fn spend(&self, steps: usize) {
        self.steps.set(self.steps.get() + steps as u64);
    }

    /// Replays a candidate from the start. `visit` hears of each stretch in which the pods stay the same, and says
    /// whether to go on.
    pub(super) fn run(&self, candidate: Candidate, mut visit: impl FnMut(Range<i64>, Pods) -> bool) {
        self.spend(RUN_STEPS);
        let mut rules = self.rules.clone();
        rules.min = candidate.min;
        let playback = Playback::new(&rules, self.lag, self.settled(candidate));
        let cpu = CpuTarget::new(candidate.target, self.request, rules.dead_band);
        let mut run = Run { course: self, rules: &rules, cpu, playback, watched: Vec::new(), peaks: Vec::new() };
        let (mut since, mut pods) = (0, run.playback.pods);
        let mut changes_to = |next: Pods, now: i64| {
            let goes_on = now == since || visit(since..now, pods);
            (since, pods) = (now, next);
            goes_on
        };
        let (passes, mut pass, mut skipped) = (pass_from(self.length), 0, None);
        loop {
            let now = (pass as i64 * PERIOD).min(self.length);
            while let Some(due) = run.playback.next_arrival().filter(|due| *due <= now) {
                run.playback.admit(due);
                if !changes_to(run.playback.pods, due) {
                    return;
                }
            }
            let before = run.playback.pods;
            if pass >= passes {
                changes_to(before, now);
                return;
            }
            run.pass(pass, skipped.take());
            if run.playback.pods != before && !changes_to(run.playback.pods, now) {
                return;
            }
            skipped = run.skip(pass + 1..run.playback.next_arrival().map_or(passes, pass_from).min(passes));
            pass = skipped.as_ref().map_or(pass + 1, |skipped| skipped.passes.end);
        }
    }

    fn settled(&self, Candidate { target, min }: Candidate) -> i32 {
        let cpu = Aim::EachPod { goal: Goal::Utilization(target), request: self.request };
        let metrics = iter::once((cpu, &self.cpu)).chain(self.others.iter().map(|it| (it.aim, &it.track)));
        metrics.map(|(aim, track)| aim.settled(track.readings)).fold(min, i32::max).min(self.rules.max)
    }
}

/// The first pass that is not before this time.
fn pass_from(time: i64) -> usize {
    time.unsigned_abs().div_ceil(PERIOD.unsigned_abs()).try_into().unwrap_or(usize::MAX)
}

impl Other<'_> {
    /// Pending pods never make a metric ask for more, but they may keep it from holding.
    fn band(&self, pods: Pods, course: &Course<'_>) -> Band {
        let all_ready = Pods { replicas: pods.ready, ..pods };
        let band = *self.bands.borrow_mut().entry(pods.ready).or_insert_with(|| {
            let first_above = |count: i32| {
                let asks = |amount| self.aim.propose(amount, i64::MAX, all_ready, course.rules.dead_band) > Some(count);
                course.spend(64 * PROPOSAL_STEPS);
                (0..63)
                    .rev()
                    .map(|bit| 1 << bit)
                    .fold(NO_READING, |it, step| if asks(it + step) { it } else { it + step })
                    + 1
            };
            let least = first_above(pods.ready - 1);
            Band {
                least,
                most: first_above(pods.ready) - 1,
                least_ceiling: (least / i64::from(pods.ready)).saturating_add(1),
            }
        });
        if pods == all_ready { band } else { Band { least: i64::MAX, ..band } }
    }
}

/// One candidate on its way.
struct Run<'r, 'a> {
    course: &'r Course<'a>,
    rules: &'r Rules<'a>,
    cpu: CpuTarget,
    playback: Playback<'r>,
    /// These two only save allocations.
    watched: Vec<(&'r Track<'a>, Band)>,
    peaks: Vec<(usize, i32)>,
}

/// Passes that were not made, so that the stabilization windows lack their proposals.
struct Skipped {
    passes: Range<usize>,
    pods: Pods,
    /// The last of them that proposed the current count.
    last_held: Option<usize>,
    may_fall: bool,
}

impl Run<'_, '_> {
    fn propose(&self, pass: usize, pods: Pods) -> Option<i32> {
        let Course { cpu: Track { readings, .. }, others, .. } = self.course;
        self.course.spend(PROPOSAL_STEPS * (1 + 3 * others.len()));
        let cpu = self.cpu.propose(readings.amount(pass), readings.ceiling(pass), pods);
        let other = |Other { aim, track: Track { readings, .. }, .. }: &Other<'_>| {
            aim.propose(readings.amount(pass), readings.ceiling(pass), pods, self.rules.dead_band)
        };
        largest(iter::once(cpu).chain(others.iter().map(other)), pods.replicas)
    }

    fn pass(&mut self, pass: usize, skipped: Option<Skipped>) {
        self.course.spend(PASS_STEPS + 2 * self.rules.policies());
        let proposal = self.propose(pass, self.playback.pods);
        if let Some(skipped) = skipped {
            self.recall_lowest(&skipped);
            // A proposal of the current count or more outweighs all that were skipped.
            if skipped.may_fall && proposal < Some(skipped.pods.replicas) {
                self.recall_highest(&skipped);
            }
        }
        if let Some(proposal) = proposal {
            self.playback.pass(pass as i64 * PERIOD, proposal);
        }
    }

    /// Passes over the first of these, as far as they surely change nothing.
    fn skip(&mut self, passes: Range<usize>) -> Option<Skipped> {
        let (Self { course, rules, .. }, pods) = (&*self, self.playback.pods);
        let (course, may_rise, may_fall) =
            (*course, rules.may_rise_from(pods.replicas), rules.may_fall_from(pods.replicas));
        // Without `behavior`, an old peak keeps driving a scale-up.
        let is_climbing = may_rise && !rules.has_behavior() && self.playback.highest.greatest() > Some(pods.replicas);
        if passes.is_empty() || is_climbing {
            return None;
        }
        let last_held = self.playback.highest.last_reaching(pods.replicas).map(|time| (time / PERIOD) as usize);
        let held_until = may_fall.then(|| last_held.map_or(0, |pass| pass + course.down_window));
        let open = |band: Band| if may_rise { band } else { Band { most: i64::MAX, ..band } };
        let cpu = (&course.cpu, open(self.cpu.band(pods)));
        let Calm { end, held_until: extended, steps } = if course.others.is_empty() {
            calm(cpu, passes.clone(), course.down_window, held_until)
        } else {
            self.watched.clear();
            self.watched.push(cpu);
            self.watched.extend(course.others.iter().map(|other| (&other.track, open(other.band(pods, course)))));
            calm(&*self.watched, passes.clone(), course.down_window, held_until)
        };
        course.spend(steps * (1 + 2 * course.others.len()));
        let last_held = extended.checked_sub(course.down_window).filter(|pass| *pass >= passes.start);
        (end > passes.start).then_some(Skipped { passes: passes.start..end, pods, last_held, may_fall })
    }

    fn recall_lowest(&mut self, Skipped { passes, pods, .. }: &Skipped) {
        for pass in passes.start.max((passes.end + 1).saturating_sub(self.course.up_window))..passes.end {
            if let Some(proposal) = self.propose(pass, *pods) {
                self.playback.lowest.with(pass as i64 * PERIOD, -proposal);
            }
        }
    }

    /// A proposal counts only if no later one is as high, so few need to be worked out.
    fn recall_highest(&mut self, &Skipped { ref passes, pods, last_held, .. }: &Skipped) {
        let Course { cpu, others, down_window, .. } = self.course;
        let first = last_held.map_or(passes.start, |pass| pass + 1).max((passes.end + 1).saturating_sub(*down_window));
        let is_covered = |Track { readings, .. }: &Track<'_>, pass: usize, later: usize| {
            readings.amount(pass) <= readings.amount(later) && readings.ceiling(pass) <= readings.ceiling(later)
        };
        self.course.spend(2 * passes.end.saturating_sub(first));
        for pass in (first..passes.end).rev() {
            let is_outweighed = self.peaks.last().is_some_and(|&(later, _)| {
                is_covered(cpu, pass, later) && others.iter().all(|other| is_covered(&other.track, pass, later))
            });
            if !is_outweighed && let Some(proposal) = self.propose(pass, pods) {
                self.peaks.push((pass, proposal));
            }
        }
        self.peaks.extend(last_held.map(|pass| (pass, pods.replicas)));
        while let Some((pass, proposal)) = self.peaks.pop() {
            self.playback.highest.with(pass as i64 * PERIOD, proposal);
        }
    }
}

/// `held_until` is absent if the count cannot fall.
fn calm(watch: impl Watch, passes: Range<usize>, window: usize, held_until: Option<usize>) -> Calm {
    match held_until {
        Some(held_until) => until_change(watch, passes, window, held_until),
        None => until_rise(watch, passes),
    }
}
