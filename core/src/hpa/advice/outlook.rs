//! Whether advice that suits the past will suit the weeks to come.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Case, Config, Remarks};
use crate::Result;
use crate::hpa::Replay;
use crate::hpa::kubernetes::explain::{count, rounded};
use crate::hpa::replay::Stage;

const DAY: i64 = 24 * 3600;
const WEEK_DAYS: usize = 7;
/// Growth that reaches the maximum later than this is no news yet.
const WEEKS_AHEAD: f64 = 8.0;
/// A week's growth below this share of the peak is taken for noise.
const LEAST_GROWTH: f64 = 0.02;

/// The same search without the last week of usage, and how its answer would have done in that week.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Holdout {
    /// The minimum that it finds.
    pub min: i32,
    /// The CPU target that it finds, in percent of the requests.
    pub target: i32,
    /// The last week under those.
    pub replay: Replay,
}

impl Case<'_> {
    /// `search` is given the earlier weeks. `tolerated` is the minutes short, and over the red line, that the last one
    /// may have without a warning.
    pub(in crate::hpa) fn hold_out(
        &self,
        search: impl FnOnce(&Stage<'_>) -> Result<Option<Config>>,
        tolerated: [Option<f64>; 2],
        remarks: &mut Remarks,
    ) -> Result<Option<Holdout>> {
        let history = self.stage.history;
        let (all, week) = (history.usage.values.len(), self.samples_in(WEEK_DAYS as i64 * DAY));
        let first = history.first_sample();
        if all - first < 2 * week {
            remarks.notes.push(
                "with less than two weeks of usage, the recommendation cannot be tested against a separate week".into(),
            );
            return Ok(None);
        }
        let [earlier, last] = [first..all - week, all - week..all].map(|samples| history.part(samples));
        let Some(config) = search(&self.stage.with(&earlier)?)? else {
            remarks.notes.push(
                "no recommendation is found without the last week, so it cannot be tested against that week".into(),
            );
            return Ok(None);
        };
        let mut replay = self.replay(&self.stage.with(&last)?, config)?;
        (replay.notes, replay.warnings) = Default::default();
        let minutes = [replay.minutes_short, replay.minutes_over_red_line];
        if minutes.iter().zip(tolerated).any(|(minutes, tolerated)| tolerated.is_some_and(|most| *minutes > most)) {
            let [short, over] = minutes.map(rounded);
            let message = format!(
                "a recommendation made without the last week would have been short of capacity for {short} min of that \
                 week and over the red line for {over} min; the same may happen next week"
            );
            remarks.warn("HoldoutFails", message);
        }
        Ok(Some(Holdout { min: config.min, target: config.target, replay }))
    }

    /// Holds each day's peak against that of the same weekday before.
    pub(super) fn warn_of_growth(&self, config: Config, remarks: &mut Remarks) {
        let loads: Vec<_> = self.stage.loads().collect();
        // Newest first. A percentile, so that a blip is no trend.
        let peak = |day: &[Option<f64>]| {
            let real: Vec<_> = day.iter().flatten().copied().collect();
            (real.len() * 2 >= day.len()).then(|| percentile(real, 99))?
        };
        let peaks: Vec<_> = loads.rchunks_exact(self.samples_in(DAY)).map(peak).collect();
        let rises = peaks.iter().zip(peaks.iter().skip(WEEK_DAYS)).filter_map(|(now, then)| Some((*now)? - (*then)?));
        let highest = peaks.iter().take(WEEK_DAYS).flatten().copied().fold(0.0, f64::max);
        let Some(rise) = percentile(rises.collect(), 50).filter(|rise| *rise > highest * LEAST_GROWTH) else {
            return;
        };
        // The maximum is reached when the autoscaler wants it, or when it is needed to stay under the red line.
        let Stage { capacity, measured, conditions, .. } = self.stage;
        let aimed = f64::from(config.target) / 100.0 * self.request as f64 / capacity.typical(*measured) as f64;
        let weeks = (f64::from(config.max) * aimed.min(conditions.red_line) - highest) / rise;
        if weeks <= WEEKS_AHEAD && highest > 0.0 {
            let (percent, max) = ((rise / highest * 100.0).round(), config.max);
            let when = match weeks {
                ..=0.0 => format!("have reached the maximum of {max}"),
                _ => format!("will reach the maximum of {max} in about {}", count(weeks.ceil() as i64, "week")),
            };
            remarks.warn("GrowingIntoMax", format!("the daily peaks grow by {percent}% a week, and {when}"));
        }
    }

    fn samples_in(&self, seconds: i64) -> usize {
        (seconds / self.stage.history.usage.step.whole_secs()).max(1) as usize
    }
}

/// `None` for no values.
fn percentile(mut values: Vec<f64>, percent: usize) -> Option<f64> {
    let rank = values.len().checked_sub(1)? * percent / 100;
    Some(*values.select_nth_unstable_by(rank, f64::total_cmp).1)
}
