//! Go's zero values, which stand for what is absent.

use super::Time;

/// What Go's `omitempty` leaves out.
pub(crate) fn is_zero<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// An absent time is the start of the year 1.
pub(crate) fn or_zero_time(time: Option<Time>) -> Time {
    time.unwrap_or_else(|| Time::from_unix(-62_135_596_800))
}
