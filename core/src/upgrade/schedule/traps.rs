//! The places where a schedule does not do what its author is likely to expect.

use std::iter::successors;
use std::ops::Range;

use jiff::civil::{DateTime, ISOWeekDate, Weekday};

use super::{DAY, Rhythm, Schedule, Weeks};
use crate::kube::Time;
use crate::kube::cron::{Fields, Period, reading};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trap {
    /// The clock change `at` skips a time that the fields match.
    Lost { at: Time, clock: DateTime },
    /// Two runs show the same time on the clock.
    Doubled { first: Time, second: Time, clock: DateTime },
    /// Two odd weeks in a row: the year's 53rd, which has this `end`, and the next year's first.
    Week53 { year: i16, end: Time },
}

impl Trap {
    pub(crate) fn at(self) -> Time {
        match self {
            Self::Lost { at, .. } | Self::Doubled { second: at, .. } | Self::Week53 { end: at, .. } => at,
        }
    }
}

impl Schedule {
    /// At most one for each clock change and one for each year, in no particular order.
    pub(crate) fn traps(&self, span: &Range<Time>) -> Vec<Trap> {
        // A doubled run can come up to a day after its clock change.
        let seconds = span.start.unix() - 2 * DAY..span.end.unix() + 2 * DAY;
        let mut traps = match &self.rhythm {
            Rhythm::Fields(fields) => self.clock_traps(fields, &seconds),
            Rhythm::Every(_) => Vec::new(),
        };
        if matches!(self.weeks, Weeks::Odd | Weeks::Even) {
            let year = |instant| reading(instant).map_or(DateTime::MAX.year(), DateTime::year);
            traps.extend((year(seconds.start) - 1..=year(seconds.end)).filter_map(|year| self.week_53(year)));
        }
        traps.retain(|trap| span.contains(&trap.at()));
        traps
    }

    fn clock_traps(&self, fields: &Fields, span: &Range<i64>) -> Vec<Trap> {
        let periods = successors(self.zone.period_at(span.start), |period| self.zone.period_at(period.end));
        let trap_at_end = |period: Period| {
            let (change, before, after) = (period.end, period.offset, self.zone.period_at(period.end)?.offset);
            if after > before {
                self.lost(fields, change, before, after)
            } else {
                self.doubled(fields, change, before, after)
            }
        };
        periods.take_while(|period| period.end < span.end).filter_map(trap_at_end).collect()
    }

    fn lost(&self, fields: &Fields, change: i64, before: i64, after: i64) -> Option<Trap> {
        let wall = fields.first_in(change + before, change + after).filter(|_| self.is_in_week(change))?;
        Some(Trap::Lost { at: Time::from_unix(change), clock: reading(wall)? })
    }

    fn doubled(&self, fields: &Fields, change: i64, before: i64, after: i64) -> Option<Trap> {
        let next = |from| fields.first_in(from, change + before);
        let wall = successors(next(change + after), |wall| next(wall + 1))
            .find(|wall| self.is_in_week(wall - before) && self.is_in_week(wall - after))?;
        let [first, second] = [before, after].map(|offset| Time::from_unix(wall - offset));
        Some(Trap::Doubled { first, second, clock: reading(wall)? })
    }

    fn week_53(&self, year: i16) -> Option<Trap> {
        let monday = ISOWeekDate::new(year, 53, Weekday::Sunday).ok()?.date().tomorrow().ok()?;
        Some(Trap::Week53 { year, end: self.location.instant_of(monday.into())? })
    }

    fn is_in_week(&self, instant: i64) -> bool {
        self.week_at(instant).is_some_and(|(week, _)| self.weeks.has(week))
    }
}
