//! When a schedule runs: cron, a filter on ISO weeks, and a time zone.
//!
//! A *hit* is an instant that the cron expression matches, and a *run* is a hit in a week that passes.
//! The search works on Unix seconds, one period of constant offset at a time. So a wall time that a
//! clock change skips has no hit and one that it repeats has two, with no special case for either.

mod next_runs;
mod traps;
mod week;

pub use next_runs::{NextRuns, NextRunsRequest, next_runs};

pub(crate) use crate::kube::cron::{Cron, Rhythm, Zone};
pub(crate) use traps::Trap;
pub(crate) use week::Weeks;

use crate::kube::Time;
use crate::kube::cron::{DAY, reading};
use crate::kube::error::At;
use crate::{Error, Result};

/// A search gives up after 50 years without a run.
const PATIENCE: i64 = 18_263 * DAY;

#[derive(Clone, Debug)]
pub(crate) struct Schedule {
    pub(crate) rhythm: Rhythm,
    /// The zone in which the cron fields are read.
    pub(crate) zone: Zone,
    /// The zone in which weeks are counted.
    pub(crate) location: Zone,
    pub(crate) weeks: Weeks,
}

impl Schedule {
    /// An error is placed at `location`, `cron` or `isoWeek`.
    pub(crate) fn parse(cron: &str, iso_week: &str, location: &str) -> Result<Self> {
        let location = Zone::named(location).at("location")?;
        let Cron { prefix, rhythm } = Cron::parse(cron).at("cron")?;
        let zone = match prefix {
            None | Some("Local") => location.clone(),
            Some(name) => {
                Zone::named(name).map_err(|error| Error::invalid(format!("the prefix {}", error.cause())).at("cron"))?
            }
        };
        Ok(Self { rhythm, zone, location, weeks: iso_week.parse().at("isoWeek")? })
    }

    /// The runs strictly after `anchor`, from which `@every` counts.
    pub(crate) fn runs_after(&self, anchor: Time) -> impl Iterator<Item = Time> {
        self.runs_from(anchor, anchor)
    }

    /// Those of [`Self::runs_after`] that are not before `earliest`. The ones in between cost nothing.
    pub(crate) fn runs_from(&self, anchor: Time, earliest: Time) -> impl Iterator<Item = Time> {
        let origin = anchor.unix();
        let start = earliest.unix() + i64::from(earliest != earliest.without_fraction());
        let mut from = Some(start.max(origin + 1));
        std::iter::from_fn(move || {
            let run = self.first_run(origin, from?);
            from = run.map(|run| run + 1);
            run.map(Time::from_unix)
        })
    }

    /// The last of [`Self::runs_after`] that is before `end`. It looks back ever further, so old runs cost nothing.
    pub(crate) fn last_between(&self, anchor: Time, end: Time) -> Option<Time> {
        self.runs_after(anchor).next().filter(|first| *first < end)?;
        let mut starts = (0..40).map(|doublings| Time::from_unix(end.unix() - (1 << doublings)));
        starts.find_map(|start| self.runs_from(anchor, start).take_while(|run| *run < end).last())
    }

    fn first_run(&self, origin: i64, mut from: i64) -> Option<i64> {
        if self.weeks == Weeks::Never {
            return None;
        }
        let end = from + PATIENCE;
        loop {
            let hit = self.first_hit(origin, from, end)?;
            let (week, week_end) = self.week_at(hit)?;
            if self.weeks.has(week) {
                return Some(hit);
            }
            from = week_end;
        }
    }

    /// The first hit in `from..end`.
    fn first_hit(&self, origin: i64, from: i64, end: i64) -> Option<i64> {
        match &self.rhythm {
            Rhythm::Fields(fields) => fields.first_hit(&self.zone, from, end),
            Rhythm::Every(interval) => Some(from + (origin - from).rem_euclid(*interval)).filter(|hit| *hit < end),
        }
    }

    /// The ISO week of an instant, and the first later instant that may be in another one.
    fn week_at(&self, instant: i64) -> Option<(i8, i64)> {
        let period = self.location.period_at(instant)?;
        let wall = instant + period.offset;
        let date = reading(wall)?.date().iso_week_date();
        let into_week = i64::from(date.weekday().to_monday_zero_offset()) * DAY + wall.rem_euclid(DAY);
        Some((date.week(), period.end.min(instant - into_week + 7 * DAY)))
    }
}

#[cfg(test)]
mod tests;
