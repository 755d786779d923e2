//! Times as Grafana and spreadsheets write them.

use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};

use reckon_core::kube::Time;

use super::{Parsed, shown};

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
/// Days as spreadsheets count them, for the years 1982 to 2091.
const SERIAL_DAYS: std::ops::Range<f64> = 30_000.0..70_000.0;
const SERIAL_OF_1970: f64 = 25_569.0;

/// Which of `01/02/2027` is the day.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum DateOrder {
    /// Day, month, year
    Dmy,
    /// Month, day, year
    Mdy,
}

/// One cell. What it means may depend on the rest of its column.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Stamp {
    Number(f64),
    Date(Written),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Written {
    year: i16,
    month: i8,
    day: i8,
    /// Whether `month` and `day` may be the other way round.
    unsure: bool,
    /// Seconds since midnight.
    clock: Option<i32>,
    /// Seconds ahead of UTC.
    offset: Option<i32>,
}

impl Stamp {
    pub(crate) fn parse(cell: &str) -> Option<Self> {
        if let Ok(number) = cell.replace(',', ".").parse::<f64>() {
            return epoch(number).map(|_| Self::Number(number));
        }
        let cell = cell.to_ascii_lowercase();
        let (date, time) = match cell.find(':') {
            Some(colon) => cell.split_at(cell[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len()),
            None => (cell.as_str(), ""),
        };
        let date = calendar_date(date.strip_suffix('t').unwrap_or(date))?;
        if time.is_empty() {
            return Some(Self::Date(date));
        }
        let (clock, offset) = time_of_day(time)?;
        Some(Self::Date(Written { clock: Some(clock), offset, ..date }))
    }

    /// Whether it is unlikely to be anything but a time.
    pub(crate) fn is_evident(self) -> bool {
        match self {
            Self::Number(number) => number >= 1e8 || SERIAL_DAYS.contains(&number),
            Self::Date(_) => true,
        }
    }

    pub(crate) fn lacks_clock(self) -> bool {
        matches!(self, Self::Date(Written { clock: None, .. }))
    }
}

fn epoch(number: f64) -> Option<i64> {
    Time::from_epoch(number).map(Time::unix)
}

pub(crate) fn is_time_of_day(cell: &str) -> bool {
    time_of_day(&cell.to_ascii_lowercase()).is_some()
}

fn calendar_date(text: &str) -> Option<Written> {
    let is_weekday = |word: &&str| WEEKDAYS.iter().any(|day| word.starts_with(day));
    let words = text.split(['-', '/', '.', ',', ' ']).filter(|word| !word.is_empty() && !is_weekday(word));
    let [first, second, third] = words.collect::<Vec<_>>()[..] else {
        return None;
    };
    let named = |word: &str| (1..).zip(MONTHS).find(|(_, name)| word.starts_with(name)).map(|(month, _)| month);
    let (year, month, day, unsure) = match (named(first), named(second)) {
        (Some(month), _) => (third, month, second, false),
        (_, month) if first.len() == 4 => (first, month.or_else(|| second.parse().ok())?, third, false),
        (_, Some(month)) => (third, month, first, false),
        // Nobody who writes dots puts the month first.
        _ if text.contains('.') => (third, second.parse().ok()?, first, false),
        // `27-01-05` could have its year at either end.
        _ if third.len() == 2 && text.contains('-') => return None,
        _ => (third, first.parse().ok()?, second, true),
    };
    let century = match year.len() {
        2 => 2000,
        4 => 0,
        _ => return None,
    };
    let year = century + year.parse::<i16>().ok()?;
    Some(Written { year, month, day: day.parse().ok()?, unsure, clock: None, offset: None })
}

/// Seconds since midnight, and the offset from UTC if it is given.
fn time_of_day(text: &str) -> Option<(i32, Option<i32>)> {
    let (clock, rest) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && !":.,".contains(c)).unwrap_or(text.len()));
    let (hour, minute, second) = match clock.split(':').collect::<Vec<_>>()[..] {
        [hour, minute] => (hour, minute, "0"),
        [hour, minute, second] => (hour, minute, second),
        _ => return None,
    };
    let (hour, minute) = (hour.parse::<u8>().ok()?, minute.parse::<u8>().ok().filter(|minute| *minute < 60)?);
    let second = second.replace(',', ".").parse::<f64>().ok().filter(|second| *second < 61.0)?;
    let (hour, zone) = match (rest.trim().split_at_checked(2), hour) {
        (Some(("am", zone)), 1..=12) => (hour % 12, zone),
        (Some(("pm", zone)), 1..=12) => (hour % 12 + 12, zone),
        (_, 0..=23) => (hour, rest),
        _ => return None,
    };
    let offset = if zone.trim().is_empty() { None } else { Some(offset(zone.trim())?) };
    Some((i32::from(hour) * 3600 + i32::from(minute) * 60 + second.round() as i32, offset))
}

fn offset(zone: &str) -> Option<i32> {
    let zone = ["z", "utc", "gmt"].iter().find_map(|name| zone.strip_prefix(name)).unwrap_or(zone);
    // Go prints the zone's name after the offset.
    let Some(number) = zone.split_whitespace().next() else {
        return Some(0);
    };
    let digits = number.strip_prefix(['+', '-'])?.replace(':', "");
    let packed = i32::from(digits.parse::<u16>().ok()?);
    let (hours, minutes) = if digits.len() <= 2 { (packed, 0) } else { (packed / 100, packed % 100) };
    let sign = if number.starts_with('-') { -1 } else { 1 };
    (hours < 24 && minutes < 60).then_some(sign * (hours * 3600 + minutes * 60))
}

/// Turns a column of stamps into seconds since 1970. `cell` gives the line and text of the one at an index.
pub(crate) fn resolve(
    stamps: &[Stamp],
    order: Option<DateOrder>,
    zone: &TimeZone,
    cell: impl Fn(usize) -> (u64, String),
) -> Parsed<Vec<i64>> {
    let blame = |index: usize, cause: &str| {
        let (line, text) = cell(index);
        format!("line {line}: {} {cause}", shown(&text))
    };
    let order = order.map_or_else(|| evident_order(stamps), Ok).map_err(|index| {
        blame(index, "is an ambiguous date: the day or the month may come first; pass --date-order dmy or mdy")
    })?;
    let are_serial = stamps.iter().all(|stamp| matches!(stamp, Stamp::Number(days) if SERIAL_DAYS.contains(days)));
    let mut times: Vec<i64> = Vec::with_capacity(stamps.len());
    for (index, stamp) in stamps.iter().enumerate() {
        let previous = times.last().copied();
        let time = match *stamp {
            Stamp::Number(days) if are_serial => {
                let seconds = ((days - SERIAL_OF_1970) * 86_400.0).round() as i64;
                from_local(seconds, zone, previous)
            }
            Stamp::Number(number) => epoch(number),
            Stamp::Date(date) => date.local_seconds(order).and_then(|seconds| match date.offset {
                Some(offset) => Some(seconds - i64::from(offset)),
                None => from_local(seconds, zone, previous),
            }),
        };
        times.push(time.ok_or_else(|| blame(index, "is not a date that exists"))?);
    }
    Ok(times)
}

/// The order that some date of the column proves, or the index of a date that it would matter for.
fn evident_order(stamps: &[Stamp]) -> Result<DateOrder, usize> {
    let mut doubt = None;
    for (index, stamp) in stamps.iter().enumerate() {
        match *stamp {
            Stamp::Date(Written { unsure: true, month: 13.., .. }) => return Ok(DateOrder::Dmy),
            Stamp::Date(Written { unsure: true, day: 13.., .. }) => return Ok(DateOrder::Mdy),
            Stamp::Date(Written { unsure: true, month, day, .. }) if month != day => doubt = doubt.or(Some(index)),
            _ => {}
        }
    }
    doubt.map_or(Ok(DateOrder::Mdy), Err)
}

impl Written {
    /// What the wall clock shows, counted as if it were UTC.
    fn local_seconds(self, order: DateOrder) -> Option<i64> {
        let (month, day) =
            if self.unsure && order == DateOrder::Dmy { (self.day, self.month) } else { (self.month, self.day) };
        let midnight = Offset::UTC.to_timestamp(DateTime::new(self.year, month, day, 0, 0, 0, 0).ok()?).ok()?;
        Some(midnight.as_second() + i64::from(self.clock.unwrap_or(0)))
    }
}

/// In the hour that comes twice when summer time ends, the row before tells which of the two is meant.
fn from_local(seconds: i64, zone: &TimeZone, previous: Option<i64>) -> Option<i64> {
    let wall = Offset::UTC.to_datetime(jiff::Timestamp::from_second(seconds).ok()?);
    let first = zone.to_ambiguous_timestamp(wall).compatible().ok()?.as_second();
    if previous.is_none_or(|previous| previous < first) {
        return Some(first);
    }
    Some(zone.to_ambiguous_timestamp(wall).later().ok()?.as_second())
}
