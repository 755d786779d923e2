//! How long a number of ready pods is too few.

use std::ops::Range;

/// Samples that are ruled out together.
const BLOCK: usize = 32;

/// For each sample, the fewest ready pods with which it does not cross some line.
pub(super) struct Need {
    pods: Vec<i32>,
    /// The most of each block.
    peaks: Vec<i32>,
    /// Nanoseconds, as are all times here.
    step: i64,
}

impl Need {
    pub(super) fn new(pods: Vec<i32>, step: i64) -> Self {
        let peaks = pods.chunks(BLOCK).map(|block| block.iter().copied().max().unwrap_or(0)).collect();
        Self { pods, peaks, step }
    }

    /// The samples that hold during some of this time.
    pub(super) fn samples(&self, time: &Range<i64>) -> Range<usize> {
        (time.start / self.step) as usize..((time.end - 1) / self.step + 1) as usize
    }

    pub(super) fn at(&self, sample: usize) -> i32 {
        self.pods.get(sample).copied().unwrap_or(0)
    }

    pub(super) fn time_above(&self, ready: i32, time: &Range<i64>) -> i64 {
        let samples = self.samples(time);
        let blocks = samples.start / BLOCK..samples.end.div_ceil(BLOCK);
        let mut count = 0;
        for (block, peak) in blocks.clone().zip(self.peaks.get(blocks).unwrap_or_default()) {
            if *peak > ready {
                let inside = samples.start.max(block * BLOCK)..samples.end.min((block + 1) * BLOCK);
                // Without a check for overflow, the compiler counts in vector lanes.
                let above = |count: u32, pods: &i32| count.wrapping_add((*pods > ready).into());
                count += i64::from(self.pods.get(inside).unwrap_or_default().iter().fold(0, above));
            }
        }
        if count == 0 {
            return 0;
        }
        let outside = |sample: usize, time: i64| if self.at(sample) > ready { time } else { 0 };
        count * self.step
            - outside(samples.start, time.start - samples.start as i64 * self.step)
            - outside(samples.end - 1, samples.end as i64 * self.step - time.end)
    }
}
