//! Cron expressions as Go's `robfig/cron` reads them, and the instants that they match in a time zone.

mod fields;
mod syntax;
mod zone;

#[cfg(test)]
pub(crate) use fields::Field;
pub(crate) use fields::Fields;
pub(crate) use syntax::{Cron, Rhythm};
pub(crate) use zone::{Period, Zone, reading};

const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;
pub(crate) const DAY: i64 = 24 * HOUR;
