//! Finds the passes at which the controller would change nothing, without making them.
//!
//! While the pods stay the same, a metric's proposal only rises with its reading. So two readings, a [`Band`], tell
//! whether it asks for more pods, holds the count, or would let it fall. The count falls only once nothing has held it
//! for a whole stabilization window.

use std::ops::Range;

use crate::hpa::replay::playback::SlidingMax;
use crate::hpa::replay::signal::{NO_READING, Readings};

/// Passes that are summed up together.
const BLOCK: usize = 16;

/// Both ends may err towards the inside, which only makes the controller look.
#[derive(Clone, Copy)]
pub(super) struct Band {
    /// From this reading on, the metric proposes at least the current count.
    pub(super) least: i64,
    /// Up to this one, it proposes at most that.
    pub(super) most: i64,
    /// A pod that is throttled below this cannot show `least`.
    pub(super) least_ceiling: i64,
}

/// A metric's readings, and their extremes block by block.
pub(super) struct Track<'a> {
    pub(super) readings: &'a Readings,
    blocks: Vec<Block>,
}

#[derive(Clone, Copy)]
struct Block {
    most: i64,
    /// Of the windows that end in the block, the one with the lowest peak has this peak.
    least_peak: i64,
    /// The lowest of all those windows.
    least_ceiling: i64,
}

impl<'a> Track<'a> {
    /// `window` is the number of passes for which a proposal counts.
    pub(super) fn new(readings: &'a Readings, window: usize) -> Self {
        let (mut peaks, is_throttle_fixed) = (SlidingMax::new(window as i64), readings.ceilings.len() <= 1);
        let block = |(amounts, start): (&[i64], usize)| {
            let peaks = amounts.iter().zip(start as i64..).map(|(amount, pass)| peaks.with(pass, *amount));
            let covered = if is_throttle_fixed { 0..1 } else { start.saturating_sub(window)..start + BLOCK };
            Block {
                most: amounts.iter().copied().max().unwrap_or(NO_READING),
                least_peak: peaks.min().unwrap_or(NO_READING),
                least_ceiling: covered.map(|pass| readings.ceiling(pass)).min().unwrap_or(0),
            }
        };
        Self { readings, blocks: readings.amounts.chunks(BLOCK).zip((0..).step_by(BLOCK)).map(block).collect() }
    }
}

/// What one metric, or several, make of a pass or of a block while the pods stay the same.
pub(super) trait Watch: Copy {
    fn may_rise(self, pass: usize) -> bool;
    fn holds(self, pass: usize) -> bool;
    /// No pass lets the count fall while a metric fails.
    fn fails(self, pass: usize) -> bool;
    fn may_rise_in(self, block: usize) -> bool;
    fn holds_throughout(self, block: usize) -> bool;
}

impl Watch for (&Track<'_>, Band) {
    fn may_rise(self, pass: usize) -> bool {
        self.0.readings.amount(pass) > self.1.most
    }

    fn holds(self, pass: usize) -> bool {
        let (Track { readings, .. }, band) = self;
        (readings.amount(pass) >= band.least) & (readings.ceiling(pass) >= band.least_ceiling)
    }

    fn fails(self, pass: usize) -> bool {
        self.0.readings.amount(pass) == NO_READING
    }

    fn may_rise_in(self, block: usize) -> bool {
        self.0.blocks.get(block).is_none_or(|block| block.most > self.1.most)
    }

    fn holds_throughout(self, block: usize) -> bool {
        let (Track { blocks, .. }, band) = self;
        blocks.get(block).is_some_and(|it| it.least_peak >= band.least && it.least_ceiling >= band.least_ceiling)
    }
}

impl<W: Watch> Watch for &[W] {
    fn may_rise(self, pass: usize) -> bool {
        self.iter().any(|metric| metric.may_rise(pass))
    }

    fn holds(self, pass: usize) -> bool {
        self.iter().any(|metric| metric.holds(pass))
    }

    fn fails(self, pass: usize) -> bool {
        self.iter().any(|metric| metric.fails(pass))
    }

    fn may_rise_in(self, block: usize) -> bool {
        self.iter().any(|metric| metric.may_rise_in(block))
    }

    fn holds_throughout(self, block: usize) -> bool {
        self.iter().any(|metric| metric.holds_throughout(block))
    }
}

/// A run of passes that change nothing.
pub(super) struct Calm {
    /// The first pass that may.
    pub(super) end: usize,
    /// The first pass at which no earlier one holds the count.
    pub(super) held_until: usize,
    /// Passes and blocks that were looked at.
    pub(super) steps: usize,
}

/// For a count that cannot fall.
pub(super) fn until_rise(watch: impl Watch, passes: Range<usize>) -> Calm {
    let (mut pass, mut steps) = (passes.start, 0);
    while pass < passes.end {
        let next_block = passes.end.min((pass / BLOCK + 1) * BLOCK);
        if watch.may_rise_in(pass / BLOCK) {
            steps += BLOCK / 2;
            if let Some(end) = (pass..next_block).find(|pass| watch.may_rise(*pass)) {
                return Calm { end, held_until: 0, steps };
            }
        }
        (pass, steps) = (next_block, steps + 1);
    }
    Calm { end: pass, held_until: 0, steps }
}

/// `held_until` is what the passes before these have left.
pub(super) fn until_change(watch: impl Watch, passes: Range<usize>, window: usize, mut held_until: usize) -> Calm {
    let (mut pass, mut steps) = (passes.start, 0);
    while pass < passes.end {
        // A block's windows must lie within the run: earlier readings met other pods.
        if pass % BLOCK == 0 && pass + 1 >= passes.start + window {
            let is_calm = |block: &usize| !watch.may_rise_in(*block) && watch.holds_throughout(*block);
            let calm_blocks = (pass / BLOCK..passes.end / BLOCK).take_while(is_calm).count();
            if calm_blocks > 0 {
                (pass, steps) = (pass + calm_blocks * BLOCK, steps + calm_blocks);
                held_until = (passes.start..pass).rfind(|pass| watch.holds(*pass)).map_or(0, |pass| pass + window);
            }
        }
        let next_block = passes.end.min((pass / BLOCK + 1) * BLOCK);
        steps += next_block - pass;
        for pass in pass..next_block {
            // Noise makes this a toss of a coin, which a branch would mispredict.
            let held = std::hint::select_unpredictable(watch.holds(pass), pass + window, held_until);
            if watch.may_rise(pass) || (pass >= held && !watch.fails(pass)) {
                return Calm { end: pass, held_until, steps };
            }
            held_until = held;
        }
        pass = next_block;
    }
    Calm { end: pass, held_until, steps }
}
