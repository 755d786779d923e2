use jiff::tz::TimeZoneDatabase;
use jiff::{SignedDuration, Timestamp};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::kube::cron::Field;

fn time(text: &str) -> Time {
    text.parse().unwrap()
}

#[test]
fn errors_name_the_field_and_the_fault() {
    let errors = [
        ("0 22 * *", "", ""),
        ("0 24 * * *", "", ""),
        ("0 0 * * 7", "", ""),
        ("5-1 0 * * *", "", ""),
        ("*/0 0 * * *", "", ""),
        ("@reboot", "", ""),
        ("@every 1d", "", ""),
        ("TZ=UTC", "", ""),
        ("TZ=CEST @daily", "", ""),
        ("@daily", "odd", ""),
        ("@daily", "", "europe/zurich"),
        ("@daily", "", "Etc/Unknown"),
    ]
    .map(|(cron, week, location)| Schedule::parse(cron, week, location).unwrap_err().to_string());
    insta::assert_snapshot!(errors.join("\n"));
}

#[test]
fn the_search_ends_at_both_ends_of_time() {
    for cron in ["* * * * *", "@every 1s", "@every 2562047h", "0 0 29 2 *"] {
        let schedule = Schedule::parse(cron, "", "Pacific/Kiritimati").unwrap();
        assert_eq!(schedule.runs_after(Time::from_unix(i64::MAX)).next(), None, "{cron}");
        assert!(schedule.runs_after(Time::from_unix(i64::MIN)).take(3).is_sorted(), "{cron}");
    }
}

#[test]
fn a_skipped_day_has_no_run() {
    let schedule = Schedule::parse("0 12 * * *", "", "Pacific/Apia").unwrap();
    let runs = schedule.runs_after(time("2011-12-29T00:00:00Z")).take(2).map(|run| schedule.zone.local(run));
    assert_eq!(runs.collect::<Vec<_>>(), ["2011-12-29T12:00:00-10:00", "2011-12-31T12:00:00+14:00"]);
}

/// The definition of a run, tried on every quarter of an hour.
fn by_definition(schedule: &Schedule, after: Timestamp, quarters: i64) -> Vec<Time> {
    let Rhythm::Fields(fields) = schedule.rhythm else { panic!("not five fields") };
    let [zone, location] =
        [&schedule.zone, &schedule.location].map(|zone| TimeZoneDatabase::bundled().get(zone.name()).unwrap());
    let is_run = |instant: &Timestamp| {
        let clock = zone.to_datetime(*instant);
        let has = |field: Field, value: i8| field.values & (1 << value) != 0;
        let (day, weekday) =
            (has(fields.day, clock.day()), has(fields.weekday, clock.weekday().to_sunday_zero_offset()));
        has(fields.minute, clock.minute())
            && has(fields.hour, clock.hour())
            && has(fields.month, clock.month())
            && if fields.day.starred || fields.weekday.starred { day && weekday } else { day || weekday }
            && schedule.weeks.has(location.to_datetime(*instant).date().iso_week_date().week())
    };
    (1..=quarters)
        .map(|quarter| after + SignedDuration::from_mins(15 * quarter))
        .filter(is_run)
        .map(Time::from)
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_search_finds_exactly_the_instants_that_match(
        cron in "(TZ=(America/Santiago|Australia/Lord_Howe) )?(0|30|\\*/15) (\\*|0|2|23|0-3) (\\*|\\*/2|1,31) (\\*|3-10) (\\*|0|6|1-5)",
        week in "|@odd|@even|14",
        location in "UTC|Europe/Zurich|Africa/Cairo|Pacific/Chatham|America/Havana",
        first_day in 18_000i64..21_000,
    ) {
        const DAYS: i64 = 200;
        let schedule = Schedule::parse(&cron, &week, &location).unwrap();
        let [after, end] = [first_day, first_day + DAYS].map(|day| Time::from_unix(day * DAY));
        let found: Vec<_> = schedule.runs_after(after).take_while(|run| *run <= end).collect();
        prop_assert_eq!(found, by_definition(&schedule, after.into(), DAYS * 96));
    }
}
