//! Lengths of time, as Go's `time.Duration`.

use std::fmt;
use std::ops::{Add, Sub};
use std::str::FromStr;

use super::{quoted, text_form};
use crate::Error;

const MICROSECOND: u64 = 1000;
const MILLISECOND: u64 = 1000 * MICROSECOND;
const SECOND: u64 = 1000 * MILLISECOND;
const MINUTE: u64 = 60 * SECOND;
const HOUR: u64 = 60 * MINUTE;

/// Signed nanoseconds, read and written as Go does: `90m` becomes `1h30m0s`. Arithmetic saturates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Duration(i64);

impl Duration {
    /// No time at all.
    pub const ZERO: Self = Self(0);

    /// So many nanoseconds.
    pub const fn from_nanos(nanos: i64) -> Self {
        Self(nanos)
    }

    /// So many seconds.
    pub const fn from_secs(seconds: i64) -> Self {
        Self(seconds.saturating_mul(SECOND as i64))
    }

    /// The length in nanoseconds.
    pub const fn nanos(self) -> i64 {
        self.0
    }

    /// The length in whole seconds, cut towards zero.
    pub const fn whole_secs(self) -> i64 {
        self.0 / SECOND as i64
    }

    /// The length in seconds, with its fraction.
    pub fn as_secs_f64(self) -> f64 {
        self.whole_secs() as f64 + (self.0 % SECOND as i64) as f64 / 1e9
    }

    /// For a sentence: the largest unit and the next, such as `2d3h` or `20m`.
    pub fn roughly(self) -> String {
        let seconds = self.whole_secs().unsigned_abs();
        let parts =
            [(seconds / 86_400, 'd'), (seconds / 3600 % 24, 'h'), (seconds / 60 % 60, 'm'), (seconds % 60, 's')];
        let parts = parts.into_iter().skip_while(|(count, _)| *count == 0).take(2).filter(|(count, _)| *count > 0);
        let text: String = parts.map(|(count, unit)| format!("{count}{unit}")).collect();
        if text.is_empty() { "0s".into() } else { format!("{}{text}", if self.0 < 0 { "-" } else { "" }) }
    }
}

impl Add for Duration {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Duration {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl FromStr for Duration {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        parse(text).map(Self).ok_or_else(|| {
            Error::invalid(format!(
                "must be a duration such as \"1h30m\" (units ns, us, ms, s, m, h; at most 292 years), got {}",
                quoted(text)
            ))
        })
    }
}

fn parse(text: &str) -> Option<i64> {
    let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
    match rest {
        "" => return None,
        "0" => return Some(0),
        _ => {}
    }
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut total = 0u64;
    while !rest.is_empty() {
        let (number, tail) = rest.split_at_checked(rest.find(|c| !is_numeric(c))?)?;
        let (unit, tail) = tail.split_at_checked(tail.find(is_numeric).unwrap_or(tail.len()))?;
        total = total.checked_add(term(number, unit)?)?;
        rest = tail;
    }
    let sign = if text.starts_with('-') { -1 } else { 1 };
    i64::try_from(sign * i128::from(total)).ok()
}

fn term(number: &str, unit: &str) -> Option<u64> {
    let unit = match unit {
        "ns" => 1,
        "us" | "µs" | "μs" => MICROSECOND,
        "ms" => MILLISECOND,
        "s" => SECOND,
        "m" => MINUTE,
        "h" => HOUR,
        _ => return None,
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if fraction.contains('.') || (whole.is_empty() && fraction.is_empty()) {
        return None;
    }
    let digits = |text: &str| if text.is_empty() { Some(0) } else { text.parse::<u64>().ok() };
    // Go scales the fraction in floating point, and the last nanosecond depends on that.
    let fraction = fraction.get(..18).unwrap_or(fraction);
    let scale = 10u64.pow(fraction.len() as u32) as f64;
    let part = digits(fraction)? as f64 * (unit as f64 / scale);
    digits(whole)?.checked_mul(unit)?.checked_add(part as u64)
}

impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nanos = self.0.unsigned_abs();
        if self.0 < 0 {
            f.write_str("-")?;
        }
        if nanos >= HOUR {
            write!(f, "{}h", nanos / HOUR)?;
        }
        if nanos >= MINUTE {
            write!(f, "{}m", nanos % HOUR / MINUTE)?;
        }
        let (unit, name) = match nanos {
            1..MICROSECOND => (1, "ns"),
            MICROSECOND..MILLISECOND => (MICROSECOND, "µs"),
            MILLISECOND..SECOND => (MILLISECOND, "ms"),
            _ => (SECOND, "s"),
        };
        write!(f, "{}", nanos % MINUTE / unit)?;
        if !nanos.is_multiple_of(unit) {
            let fraction = format!("{:01$}", nanos % unit, unit.ilog10() as usize);
            write!(f, ".{}", fraction.trim_end_matches('0'))?;
        }
        f.write_str(name)
    }
}

text_form!(Duration, "go-duration", "A Go duration, such as `1h30m`.");

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_reprinted_as_go_prints_it() {
        for (written, printed) in [
            ("101m", "1h41m0s"),
            ("+0", "0s"),
            (".5s", "500ms"),
            ("1.5us", "1.5µs"),
            ("-1.h0.25s", "-1h0m0.25s"),
            ("-9223372036854775808ns", "-2562047h47m16.854775808s"),
        ] {
            assert_eq!(written.parse::<Duration>().unwrap().to_string(), printed);
        }
    }

    #[test]
    fn refuses_what_go_refuses() {
        for text in ["", "-", "5", "1d", "s", ".s", "1.2.3s", "1 s", "1h-5m", "9223372036854775808ns"] {
            assert!(text.parse::<Duration>().is_err(), "{text}");
        }
    }
}
