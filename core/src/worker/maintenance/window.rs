//! When a Shoot is maintained.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::kube::error::At;
use crate::kube::{Duration, Time, quoted};
use crate::worker::objects::{MAINTAIN, Shoot, TimeWindow};
use crate::{Error, Result};

const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;
/// Gardener starts nothing so close to a window's end.
const MARGIN: i64 = 15 * MINUTE;

/// The span in which a maintenance may start. It ends 15 minutes before the Shoot's `timeWindow`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct MaintenanceWindow {
    /// Its first moment.
    pub begin: Time,
    /// Its last moment.
    pub end: Time,
}

/// In seconds.
#[derive(Clone, Copy)]
pub(in crate::worker) struct DailyWindow {
    /// From midnight in UTC.
    begin: i64,
    length: i64,
}

impl DailyWindow {
    /// Without a `timeWindow` it is the whole day.
    pub(in crate::worker) fn of(shoot: &Shoot) -> Result<Self> {
        let read = |TimeWindow { begin, end }| {
            let begin = time_of_day(&begin).at("begin")?;
            match (time_of_day(&end).at("end")? - begin).rem_euclid(DAY) {
                length if (30 * MINUTE..=6 * HOUR).contains(&length) => Ok(Self { begin, length: length - MARGIN }),
                length => {
                    Err(Error::invalid(format!("must last 30 minutes to 6 hours, got {}", Duration::from_secs(length))))
                }
            }
        };
        let whole_day = Ok(Self { begin: 0, length: DAY - 1 });
        shoot
            .spec
            .maintenance
            .time_window
            .get()
            .and_then(|given| given.map_or(whole_day, read))
            .at("spec.maintenance.timeWindow")
    }

    pub(super) fn is_due(self, shoot: &Shoot, now: Time) -> bool {
        self.since_begin(now) <= self.length || shoot.asks_for(MAINTAIN)
    }

    /// The earliest moment of the next maintenance. The controller picks any moment of the window.
    pub(in crate::worker) fn next_maintenance(self, shoot: &Shoot, now: Time) -> Time {
        if self.is_due(shoot, now) { now } else { self.after(now) }
    }

    /// The first one that begins at `now` or later.
    pub(super) fn upcoming(self, now: Time) -> MaintenanceWindow {
        let begin = self.after(now - Duration::from_nanos(1));
        MaintenanceWindow { begin, end: self.end_of(begin) }
    }

    /// The first beginning that is later than `time`.
    pub(super) fn after(self, time: Time) -> Time {
        Time::from_unix(time.unix() - self.since_begin(time) + DAY)
    }

    /// The end of the window that is open at `time`, or `time` if none is.
    pub(super) fn end_of(self, time: Time) -> Time {
        Time::from_unix(time.unix() + (self.length - self.since_begin(time)).max(0))
    }

    fn since_begin(self, time: Time) -> i64 {
        (time.unix() - self.begin).rem_euclid(DAY)
    }
}

/// `220000+0100` as seconds from midnight in UTC.
fn time_of_day(text: &str) -> Result<i64> {
    let pair = |at: usize, below: i64| {
        let digits = text.get(at..at + 2).filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))?;
        digits.parse().ok().filter(|number: &i64| *number < below)
    };
    let read = || {
        let sign =
            [("+", 1), ("-", -1)].into_iter().find(|(sign, _)| text.len() == 11 && text.get(6..7) == Some(sign))?.1;
        let clock = pair(0, 24)? * HOUR + pair(2, 60)? * MINUTE + pair(4, 60)?;
        Some((clock - sign * (pair(7, 25)? * HOUR + pair(9, 60)? * MINUTE)).rem_euclid(DAY))
    };
    read().ok_or_else(|| Error::invalid(format!("must be a time of day such as \"220000+0100\", got {}", quoted(text))))
}
