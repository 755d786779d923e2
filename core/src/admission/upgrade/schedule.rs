//! The rules on an UpgradeConfig's schedule.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use serde::Deserialize;

use crate::admission::catalogue::Rule;
use crate::admission::fault::Faults;
use crate::kube::{Duration, Time, listed, quoted};
use crate::upgrade::schedule::{Cron, Rhythm, Schedule, Trap, Weeks, Zone};

const CRON: &str = "schedule.cron";
const LOCATION: &str = "schedule.location";
const ISO_WEEK: &str = "schedule.isoWeek";

/// The dates that the coming year has after today's.
const DAYS_AHEAD: i64 = 366;

/// Where the search for a run starts if the time is not known: 2020-01-01T00:00:00Z.
const ANY_PAST: i64 = 1_577_836_800;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct WrittenSchedule {
    cron: String,
    iso_week: Option<String>,
    location: String,
}

impl WrittenSchedule {
    pub(super) fn check(&self, now: Option<Time>, faults: &mut Faults) {
        let Some(schedule) = self.parse(faults) else {
            return;
        };
        if schedule.runs_after(now.unwrap_or(Time::from_unix(ANY_PAST))).next().is_none() {
            let weeks = self.iso_week.as_ref().map(|weeks| format!(" in ISO week {weeks}")).unwrap_or_default();
            let message = format!("{} never fires{weeks}, so the cluster would never be upgraded", quoted(&self.cron));
            faults.add(Rule::ScheduleNeverRuns, "schedule", message, "use a day, month and week that can coincide");
        }
        self.check_clarity(&schedule, faults);
        if let Some(now) = now {
            check_clock_changes(&schedule, now, faults);
            check_week_53(schedule.weeks, now, faults);
        }
    }

    fn parse(&self, faults: &mut Faults) -> Option<Schedule> {
        // The CRD's pattern is stricter than the controller.
        let is_week = |text: &str| {
            matches!(text, "@odd" | "@even")
                || (matches!(text.len(), 1 | 2) && text.bytes().all(|it| it.is_ascii_digit()))
        };
        let bad_week = self.iso_week.as_deref().filter(|text| !is_week(text));
        let parsed = Schedule::parse(&self.cron, self.iso_week.as_deref().unwrap_or_default(), &self.location);
        if let (None, Ok(schedule)) = (bad_week, parsed) {
            return Some(schedule);
        }
        if let Some(text) = bad_week {
            let (message, fix) =
                (format!("{} names no weeks", quoted(text)), "use @odd, @even or a week's number, or leave it out");
            faults.add(Rule::ScheduleInvalid, ISO_WEEK, message, fix);
        }
        let errors = [
            (CRON, Schedule::parse(&self.cron, "", "").err(), "write five fields, such as \"0 22 * * 2\""),
            (LOCATION, Zone::named(&self.location).err(), "spell the zone as the IANA database does"),
        ];
        for (field, error, fix) in errors {
            if let Some(error) = error {
                faults.add(
                    Rule::ScheduleInvalid,
                    field,
                    format!("this cannot be read, so no job would be scheduled ({})", error.cause()),
                    fix,
                );
            }
        }
        None
    }

    fn check_clarity(&self, schedule: &Schedule, faults: &mut Faults) {
        match Cron::parse(&self.cron).ok().and_then(|cron| cron.prefix) {
            None if matches!(&*self.location, "" | "Local") => {
                let message = "no time zone is named, so the hour depends on where the controller runs";
                faults.add(Rule::ScheduleUnclear, LOCATION, message, "name one, such as UTC or Europe/Zurich");
            }
            Some(prefix) if prefix != self.location && self.iso_week.is_some() => {
                let (prefix, location) = (quoted(prefix), quoted(&self.location));
                let message =
                    format!("the hour is read in {prefix}, but weeks are counted in the location, {location}");
                faults.add(
                    Rule::ScheduleUnclear,
                    CRON,
                    message,
                    format!("drop the prefix and set location to {prefix}"),
                );
            }
            _ => {}
        }
        match schedule.rhythm {
            Rhythm::Every(_) => {
                let message = "@every counts from the last run, so upgrades have no fixed time of day";
                faults.add(Rule::ScheduleUnclear, CRON, message, "write five fields, such as \"0 22 * * 2\"");
            }
            Rhythm::Fields(fields) if !fields.day.starred && !fields.weekday.starred => {
                let message =
                    format!("{} runs when either its day or its weekday matches, not only both", quoted(&self.cron));
                faults.add(Rule::ScheduleUnclear, CRON, message, "put * for one of them; use isoWeek to skip weeks");
            }
            Rhythm::Fields(_) => {}
        }
    }
}

fn days_after(now: Time, days: i64) -> Time {
    now + Duration::from_secs(days * 24 * 3600)
}

fn date_of(time: Time) -> Date {
    Offset::UTC.to_datetime(Timestamp::from(time)).date()
}

fn check_clock_changes(schedule: &Schedule, now: Time, faults: &mut Faults) {
    if !matches!(schedule.rhythm, Rhythm::Fields(fields) if fields.hour.values.count_ones() < 24) {
        return;
    }
    // The date on the clock decides, and its own week, so the search is wider than the answer.
    let coming_year = date_of(now)..=date_of(days_after(now, DAYS_AHEAD));
    let every_week = Schedule { weeks: Weeks::All, ..schedule.clone() };
    let traps = every_week.traps(&(days_after(now, -3)..days_after(now, DAYS_AHEAD + 3)));
    let described = listed(traps.into_iter().filter_map(|trap| {
        let (clock, outcome) = match trap {
            Trap::Lost { clock, .. } => (clock, "is skipped"),
            Trap::Doubled { clock, .. } => (clock, "comes twice"),
            Trap::Week53 { .. } => return None,
        };
        let date = clock.date();
        (coming_year.contains(&date) && schedule.weeks.has(date.iso_week_date().week()))
            .then(|| format!("{:02}:{:02} on {date} {outcome}", clock.hour(), clock.minute()))
    }));
    if !described.is_empty() {
        let message = format!("the clocks change in {}: {described}", schedule.zone.name());
        faults.add(Rule::ClockChange, CRON, message, "choose another hour, or schedule in UTC");
    }
}

fn check_week_53(weeks: Weeks, now: Time, faults: &mut Faults) {
    let gap = match weeks {
        Weeks::Odd => 7,
        Weeks::Even => 21,
        _ => return,
    };
    // Every sixth day meets each week, and the last day.
    let mut dates = (0..=DAYS_AHEAD).step_by(6).map(|days| date_of(days_after(now, days)).iso_week_date());
    if let Some(date) = dates.find(|date| date.week() == 53) {
        let message =
            format!("{} has a week 53, so around it these weeks come {gap} days apart and not 14", date.year());
        faults.add(Rule::Week53, ISO_WEEK, message, "cover the turn of that year with an UpgradeSuspensionWindow");
    }
}
