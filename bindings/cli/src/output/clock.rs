//! Times and durations for people.

use reckon_core::kube::{Duration, Time};

/// `2027-01-05 21:00`.
pub(crate) fn utc(time: Time) -> String {
    brief(time.to_string().trim_end_matches('Z'))
}

/// Seconds are shown only where there are some.
pub(crate) fn brief(clock: &str) -> String {
    clock.strip_suffix(":00").unwrap_or(clock).replace('T', " ")
}

/// Go's form without its zeros: `1h`, `1h30m`.
pub(crate) fn span(duration: Duration) -> String {
    duration.to_string().replace("m0s", "m").replace("h0m", "h")
}
