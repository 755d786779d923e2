//! Instants, as Kubernetes' `metav1.Time`.

use std::fmt;
use std::ops::{Add, Range, Sub};
use std::str::FromStr;

use jiff::Timestamp;

use super::{Duration, quoted, text_form};
use crate::{Error, limits};

/// An instant. It is read from RFC 3339 with any offset and fraction, and written as Kubernetes
/// writes it: in UTC, cut to whole seconds. Arithmetic saturates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(Timestamp);

impl Time {
    /// The instant so many seconds after 1970 began in UTC, or the nearest one that has a date.
    pub fn from_unix(seconds: i64) -> Self {
        Self(Timestamp::from_second(seconds).unwrap_or(if seconds < 0 { Timestamp::MIN } else { Timestamp::MAX }))
    }

    /// The instant for a count of seconds, milliseconds, microseconds or nanoseconds since 1970, whichever puts it before
    /// the year 5138. Exports of metrics have all four.
    pub fn from_epoch(count: f64) -> Option<Self> {
        let seconds = [1.0, 1e3, 1e6, 1e9].into_iter().map(|unit| count / unit).find(|seconds| *seconds < 1e11)?;
        (seconds >= 0.0).then(|| Self::from_unix(seconds.round() as i64))
    }

    /// Whole seconds since 1970 began in UTC, rounded down.
    pub fn unix(self) -> i64 {
        self.0.as_second() - i64::from(self.0.subsec_nanosecond() < 0)
    }

    pub(crate) fn without_fraction(self) -> Self {
        Self::from_unix(self.unix())
    }

    fn from_nanos(nanos: i128) -> Self {
        let nanos = nanos.clamp(Timestamp::MIN.as_nanosecond(), Timestamp::MAX.as_nanosecond());
        Self(Timestamp::from_nanosecond(nanos).unwrap_or(Timestamp::MAX))
    }
}

impl From<Timestamp> for Time {
    fn from(timestamp: Timestamp) -> Self {
        Self(timestamp)
    }
}

impl From<Time> for Timestamp {
    fn from(time: Time) -> Self {
        time.0
    }
}

impl Add<Duration> for Time {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self::from_nanos(self.0.as_nanosecond() + i128::from(duration.nanos()))
    }
}

impl Sub<Duration> for Time {
    type Output = Self;

    fn sub(self, duration: Duration) -> Self {
        Self::from_nanos(self.0.as_nanosecond() - i128::from(duration.nanos()))
    }
}

impl Sub for Time {
    type Output = Duration;

    fn sub(self, earlier: Self) -> Duration {
        let nanos = self.0.as_nanosecond() - earlier.0.as_nanosecond();
        Duration::from_nanos(nanos.clamp(i64::MIN.into(), i64::MAX.into()) as i64)
    }
}

impl FromStr for Time {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        // jiff also reads the rest of ISO 8601, which an API server would refuse.
        let timestamp =
            has_rfc3339_shape(text.as_bytes()).then(|| text.parse().ok().or_else(|| for_ever(text))).flatten();
        timestamp.map(Self).ok_or_else(|| {
            Error::invalid(format!("must be an RFC 3339 time such as \"2027-01-05T21:00:00Z\", got {}", quoted(text)))
        })
    }
}

/// The usual way to write "for ever". jiff's times end a day earlier, so all of that day is read as the last of them.
const FOR_EVER: &str = "9999-12-31T23:59:59Z";

fn for_ever(text: &str) -> Option<Timestamp> {
    let a_year_earlier = format!("9998{}", text.strip_prefix("9999")?);
    a_year_earlier.parse::<Timestamp>().ok().map(|_| Timestamp::MAX)
}

fn has_rfc3339_shape(text: &[u8]) -> bool {
    let fits = |text: &[u8], shape: &[u8]| {
        text.len() == shape.len()
            && text.iter().zip(shape).all(|(byte, wanted)| match wanted {
                b'0' => byte.is_ascii_digit(),
                b'5' => (b'0'..=b'5').contains(byte),
                _ => byte == wanted,
            })
    };
    let Some((clock, rest)) = text.split_at_checked(19) else {
        return false;
    };
    let fraction = match rest {
        [b'.', digits @ ..] => 1 + digits.iter().take_while(|byte| byte.is_ascii_digit()).count(),
        _ => 0,
    };
    let offset = rest.get(fraction..).unwrap_or_default();
    fits(clock, b"0000-00-00T00:50:50") && [&b"Z"[..], b"+00:50", b"-00:50"].iter().any(|shape| fits(offset, shape))
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.unix() == Timestamp::MAX.as_second() {
            f.write_str(FOR_EVER)
        } else {
            write!(f, "{}", self.without_fraction().0)
        }
    }
}

text_form!(Time, "date-time", "An instant in RFC 3339 form.");

/// The span of a request's `from` and `until`.
pub(crate) fn calendar_span(from: Time, until: Time) -> Result<Range<Time>, Error> {
    if until <= from {
        return Err(Error::invalid(format!("must be after the start, {from}, got {until}")).at("until"));
    }
    if until - from > LONGEST_SPAN {
        return Err(Error::over_limit(limits::CALENDAR_DAYS, "days from the start").at("until"));
    }
    Ok(from..until)
}

pub(crate) const LONGEST_SPAN: Duration = Duration::from_secs(limits::CALENDAR_DAYS as i64 * 86_400);

/// A time that is written with its fraction of a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PreciseTime(pub(crate) Time);

impl fmt::Display for PreciseTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_written_in_utc_and_whole_seconds() {
        let time: Time = "2027-01-05T22:00:00.250+01:00".parse().unwrap();
        assert_eq!(time.to_string(), "2027-01-05T21:00:00Z");
        assert_eq!(PreciseTime(time).to_string(), "2027-01-05T21:00:00.25Z");
        assert_eq!("1969-12-31T23:59:59.5Z".parse::<Time>().unwrap().unix(), -1);
    }

    #[test]
    fn refuses_what_an_api_server_refuses() {
        for text in [
            "",
            "2027-01-05",
            "2027-01-05 21:00:00Z",
            "2027-01-05T21:00Z",
            "2027-01-05T21:00:00",
            "2027-02-30T00:00:00Z",
            "2027-01-05T21:00:60Z",
            "2027-01-05T21:00:00.Z",
        ] {
            assert!(text.parse::<Time>().is_err(), "{text}");
        }
    }

    #[test]
    fn the_last_day_of_9999_is_for_ever() {
        for text in [FOR_EVER, "9999-12-31T00:00:00Z", "9999-12-31T23:59:59.999-08:00"] {
            assert_eq!(text.parse::<Time>().unwrap().to_string(), FOR_EVER);
        }
        assert!("9999-12-32T00:00:00Z".parse::<Time>().is_err());
    }

    #[test]
    fn arithmetic_saturates() {
        let last = Time::from_unix(i64::MAX);
        assert_eq!(last + Duration::from_secs(1), last);
        assert_eq!(last - Time::from_unix(0), Duration::from_nanos(i64::MAX));
    }
}
