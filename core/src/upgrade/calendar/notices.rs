//! The wording of the calendar's notices.

use super::stepping::MOST_MISSED;
use super::{CalendarNotice, NoticeKind};
use crate::Error;
use crate::kube::{ObjectMeta, Time};
use crate::upgrade::objects::SuspensionWindow;
use crate::upgrade::schedule::{Schedule, Trap, Weeks};

/// A notice that does not name its config yet.
pub(super) struct Finding {
    kind: NoticeKind,
    pub(super) at: Time,
    by: Option<String>,
    message: String,
}

impl Finding {
    fn new(kind: NoticeKind, at: Time, message: impl Into<String>) -> Self {
        Self { kind, at, by: None, message: message.into() }
    }

    pub(super) fn about(self, config: &ObjectMeta) -> CalendarNotice {
        let Self { kind, at, by, message } = self;
        CalendarNotice { kind, namespace: config.namespace.clone(), config: config.name.clone(), at, by, message }
    }
}

pub(super) fn invalid_schedule(at: Time, error: &Error) -> Finding {
    Finding::new(NoticeKind::InvalidSchedule, at, error.to_string())
}

pub(super) fn never_fires(at: Time) -> Finding {
    Finding::new(NoticeKind::NeverFires, at, "the schedule never fires: it has no run in the next 50 years")
}

pub(super) fn too_many_missed(at: Time) -> Finding {
    let message = format!(
        "more than {MOST_MISSED} runs in a row are missed; reckon goes on with the next, but APPUiO's controller \
         stops scheduling for good"
    );
    Finding::new(NoticeKind::TooManyMissed, at, message)
}

pub(super) fn freeze_missed(at: Time, freeze: &SuspensionWindow) -> Finding {
    let message = format!(
        "this upgrade runs during {}: a configSelector only stops jobs from being created, and it takes a jobSelector \
         to stop this one",
        freeze.describe()
    );
    Finding { by: Some(freeze.metadata.name.clone()), ..Finding::new(NoticeKind::FreezeMissed, at, message) }
}

pub(super) fn trap(trap: Trap, schedule: &Schedule) -> Finding {
    let place = |clock: jiff::civil::DateTime| {
        format!("{:02}:{:02} on {} in {}", clock.hour(), clock.minute(), clock.date(), schedule.zone.name())
    };
    let (kind, message) = match trap {
        Trap::Lost { clock, .. } => {
            (NoticeKind::DstGap, format!("a run is skipped by the clock change: there is no {}", place(clock)))
        }
        Trap::Doubled { first, second, clock } => {
            let pair = format!("a pair of runs, at {first} and {second}");
            (NoticeKind::DstOverlap, format!("the clock change repeats {}, which gives {pair}", place(clock)))
        }
        Trap::Week53 { year, .. } => {
            let effect = match schedule.weeks {
                Weeks::Odd => "odd weeks are one week apart",
                _ => "even weeks are three weeks apart",
            };
            (NoticeKind::Week53, format!("{year} has a week 53, so at the turn of the year {effect}, not two"))
        }
    };
    Finding::new(kind, trap.at(), message)
}
