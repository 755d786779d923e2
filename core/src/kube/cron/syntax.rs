//! The cron dialect of Go's `robfig/cron` v3.

use super::fields::{Field, Fields};
use crate::kube::{Duration, quoted};
use crate::{Error, Result};

/// A cron text, parsed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cron<'a> {
    /// The zone name of a `TZ=` or `CRON_TZ=` prefix.
    pub(crate) prefix: Option<&'a str>,
    pub(crate) rhythm: Rhythm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rhythm {
    Fields(Fields),
    /// `@every`, in seconds of elapsed time: at least 1.
    Every(i64),
}

impl<'a> Cron<'a> {
    pub(crate) fn parse(text: &'a str) -> Result<Self> {
        let Some(rest) = text.strip_prefix("TZ=").or_else(|| text.strip_prefix("CRON_TZ=")) else {
            return Ok(Self { prefix: None, rhythm: rhythm(text)? });
        };
        let (zone, expression) = rest.split_once(' ').ok_or_else(|| {
            Error::invalid(format!("must have a space and a schedule after its time zone, got {}", quoted(text)))
        })?;
        Ok(Self { prefix: Some(zone), rhythm: rhythm(expression.trim())? })
    }
}

fn rhythm(expression: &str) -> Result<Rhythm> {
    if let Some(interval) = expression.strip_prefix("@every ") {
        let interval: Duration =
            interval.parse().map_err(|error: Error| Error::invalid(format!("the interval {}", error.cause())))?;
        return Ok(Rhythm::Every(interval.whole_secs().max(1)));
    }
    let spelt_out = match expression {
        "@yearly" | "@annually" => "0 0 1 1 *",
        "@monthly" => "0 0 1 * *",
        "@weekly" => "0 0 * * 0",
        "@daily" | "@midnight" => "0 0 * * *",
        "@hourly" => "0 * * * *",
        _ if expression.starts_with('@') => {
            return Err(Error::invalid(format!(
                "must be @yearly, @annually, @monthly, @weekly, @daily, @midnight, @hourly or @every with a duration, \
                 got {}",
                quoted(expression)
            )));
        }
        _ => expression,
    };
    fields(spelt_out).map(Rhythm::Fields)
}

fn fields(expression: &str) -> Result<Fields> {
    let mut words = expression.split_whitespace();
    let [Some(minute), Some(hour), Some(day), Some(month), Some(weekday), None] = std::array::from_fn(|_| words.next())
    else {
        let cause = format!("must have five fields (minute, hour, day, month, weekday), got {}", quoted(expression));
        return Err(Error::invalid(cause));
    };
    Ok(Fields {
        minute: MINUTES.field(minute)?,
        hour: HOURS.field(hour)?,
        day: DAYS.field(day)?,
        month: MONTHS.field(month)?,
        weekday: WEEKDAYS.field(weekday)?,
    })
}

/// The values that one field may hold.
struct Span {
    title: &'static str,
    min: u64,
    max: u64,
    /// The names of the values from `min` on.
    names: &'static [&'static str],
}

const MINUTES: Span = Span { title: "minute", min: 0, max: 59, names: &[] };
const HOURS: Span = Span { title: "hour", min: 0, max: 23, names: &[] };
const DAYS: Span = Span { title: "day", min: 1, max: 31, names: &[] };
const MONTHS: Span = Span {
    title: "month",
    min: 1,
    max: 12,
    names: &["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"],
};
const WEEKDAYS: Span =
    Span { title: "weekday", min: 0, max: 6, names: &["sun", "mon", "tue", "wed", "thu", "fri", "sat"] };

impl Span {
    fn field(&self, text: &str) -> Result<Field> {
        text.split(',').filter(|item| !item.is_empty()).try_fold(Field::default(), |field, text| {
            let item = self
                .item(text)
                .map_err(|fault| Error::invalid(format!("the {} {} {fault}", self.title, quoted(text))))?;
            Ok(Field { values: field.values | item.values, starred: field.starred || item.starred })
        })
    }

    fn item(&self, text: &str) -> Result<Field, String> {
        let (range, step) = cut(text, '/');
        let stride = step.map_or(Some(1), number).filter(|stride| *stride > 0).ok_or("needs a step of at least 1")?;
        let (first, last) = cut(range, '-');
        let is_any = matches!(first, "*" | "?");
        let (start, end) = match last {
            _ if is_any => (self.min, self.max),
            Some(last) => (self.value(first)?, self.value(last)?),
            None if step.is_some() => (self.value(first)?, self.max),
            None => self.value(first).map(|value| (value, value))?,
        };
        if start > end {
            return Err("ends before it starts".into());
        }
        let values = (start..=end).step_by(stride.min(64) as usize).fold(0, |values, value| values | 1 << value);
        Ok(Field { values, starred: is_any && stride == 1 })
    }

    fn value(&self, text: &str) -> Result<u64, String> {
        let named = (self.min..).zip(self.names).find(|(_, name)| name.eq_ignore_ascii_case(text));
        let value = named.map(|(value, _)| value).or_else(|| number(text));
        value.filter(|value| (self.min..=self.max).contains(value)).ok_or_else(|| match self.names {
            [first, .., last] => format!("must be from {} to {}, or from {first} to {last}", self.min, self.max),
            _ => format!("must be from {} to {}", self.min, self.max),
        })
    }
}

fn cut(text: &str, mark: char) -> (&str, Option<&str>) {
    text.split_once(mark).map_or((text, None), |(head, tail)| (head, Some(tail)))
}

fn number(text: &str) -> Option<u64> {
    text.parse().ok().filter(|number| i64::try_from(*number).is_ok())
}
