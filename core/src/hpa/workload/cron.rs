//! KEDA's cron trigger: an external metric that is `desiredReplicas` inside a recurring window, and 0 outside.

use crate::hpa::replay::signal::Aim;
use crate::kube::cron::{Cron, DAY, Fields, Rhythm, Zone};
use crate::kube::error::At;
use crate::kube::quoted;
use crate::{Error, Result};

/// How far ahead KEDA's library looks for the next hit.
const PATIENCE: i64 = 5 * 366 * DAY;

pub(in crate::hpa) struct CronTrigger {
    start: Fields,
    end: Fields,
    zone: Zone,
    replicas: i32,
    pub(in crate::hpa) aim: Aim,
}

impl CronTrigger {
    pub(super) fn new([start, end, zone]: [&str; 3], replicas: i32, aim: Aim) -> Result<Self> {
        let fields = |text: &str| match Cron::parse(text)? {
            Cron { prefix: None, rhythm: Rhythm::Fields(fields) } if !text.starts_with('@') => Ok(fields),
            _ => Err(Error::invalid(format!("must be five cron fields and nothing else, got {}", quoted(text)))),
        };
        if start == end {
            return Err(Error::invalid("must differ from start").at("end"));
        }
        let (start, end, zone) =
            (fields(start).at("start")?, fields(end).at("end")?, Zone::named(zone).at("timezone")?);
        Ok(Self { start, end, zone, replicas, aim })
    }

    /// Its value in thousandths at each of these Unix times, which must rise. The window is open while its next end
    /// comes no later than its next start. `None` if one of the two never comes.
    pub(in crate::hpa) fn amounts(&self, times: impl Iterator<Item = i64>) -> Option<Vec<i64>> {
        let (mut start, mut end) = (i64::MIN, i64::MIN);
        let amount = |now: i64| {
            for (next, fields) in [(&mut start, &self.start), (&mut end, &self.end)] {
                if *next <= now {
                    *next = fields.first_hit(&self.zone, now + 1, now + PATIENCE)?;
                }
            }
            Some(if end <= start { i64::from(self.replicas) * 1000 } else { 0 })
        };
        times.map(amount).collect()
    }
}
