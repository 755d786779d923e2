//! The five cron fields as sets, and the search for the wall times that they match.

use jiff::civil::Date;

use super::zone::{Zone, reading};
use super::{DAY, HOUR, MINUTE};

/// One field: bit `n` is set if it holds the value `n`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Field {
    pub(crate) values: u64,
    /// Whether it was written as "any", which decides how the two day fields combine.
    pub(crate) starred: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fields {
    pub(crate) minute: Field,
    pub(crate) hour: Field,
    pub(crate) day: Field,
    pub(crate) month: Field,
    pub(crate) weekday: Field,
}

impl Fields {
    /// The first instant in `from..end` whose wall time in this zone matches.
    pub(crate) fn first_hit(&self, zone: &Zone, mut from: i64, end: i64) -> Option<i64> {
        while from < end {
            let period = zone.period_at(from)?;
            if let Some(wall) = self.first_in(from + period.offset, period.end.min(end) + period.offset) {
                return Some(wall - period.offset);
            }
            from = period.end;
        }
        None
    }

    /// The first matching wall time in `start..end`. It takes one step for each month on the way.
    pub(crate) fn first_in(&self, start: i64, end: i64) -> Option<i64> {
        let earliest = self.first_of_day(0)?;
        let mut wall = start;
        while wall < end {
            let (date, into_day) = (reading(wall)?.date(), wall.rem_euclid(DAY));
            let (midnight, today) = (wall - into_day, i64::from(date.day()));
            let days = self.days_of_month(date);
            let later_today = (days >> today & 1 == 1).then(|| self.first_of_day(into_day)).flatten();
            let later_this_month = || least(days, today + 1).map(|day| (day - today) * DAY + earliest);
            if let Some(ahead) = later_today.or_else(later_this_month) {
                return Some(midnight + ahead).filter(|found| *found < end);
            }
            wall = midnight + (i64::from(date.days_in_month()) - today + 1) * DAY;
        }
        None
    }

    /// The first matching time of day, in seconds, that is not before `from`.
    fn first_of_day(&self, from: i64) -> Option<i64> {
        let minutes = (from + MINUTE - 1) / MINUTE;
        let (hour, minute) = (minutes / 60, minutes % 60);
        let this_hour = (self.hour.values >> hour & 1 == 1).then(|| least(self.minute.values, minute)).flatten();
        let (hour, minute) = match this_hour {
            Some(minute) => (hour, minute),
            None => (least(self.hour.values, hour + 1)?, least(self.minute.values, 0)?),
        };
        Some(hour * HOUR + minute * MINUTE)
    }

    /// The matching days of the date's month, as bits.
    fn days_of_month(&self, date: Date) -> u64 {
        /// Multiplying by this lays six weeks end to end.
        const SIX_WEEKS: u64 = 1 | 1 << 7 | 1 << 14 | 1 << 21 | 1 << 28 | 1 << 35;
        if self.month.values >> date.month() & 1 == 0 {
            return 0;
        }
        let first_weekday = date.first_of_month().weekday().to_sunday_zero_offset();
        let by_weekday = (self.weekday.values * SIX_WEEKS) >> first_weekday << 1;
        let needs_both = self.day.starred || self.weekday.starred;
        let days = if needs_both { self.day.values & by_weekday } else { self.day.values | by_weekday };
        days & ((2 << date.days_in_month()) - 1)
    }
}

/// The least value in `values` that is at least `from`, which is below 64.
fn least(values: u64, from: i64) -> Option<i64> {
    let rest = values >> from;
    (rest != 0).then(|| from + i64::from(rest.trailing_zeros()))
}
