//! Upgrade windows for people.

use std::collections::BTreeMap;
use std::io::{Result, Write};

use jiff::fmt::temporal::Pieces;
use reckon_core::kube::Time;
use reckon_core::upgrade::{Calendar, CalendarNotice, UpgradeWindow};

use super::wording::{outcome, outcome_word, qualified};
use crate::output::clock::{brief, utc};
use crate::output::{BOLD, YELLOW, counted, plain, styled, write_table};

/// In a fleet, each calendar comes with the name of its cluster.
pub(in crate::commands::calendar) fn write(
    out: &mut dyn Write,
    calendars: &[(Option<&str>, &Calendar)],
    from: Time,
    until: Time,
) -> Result<()> {
    let mut windows: Vec<_> =
        calendars.iter().flat_map(|(cluster, it)| it.windows.iter().map(|window| (*cluster, window))).collect();
    windows.sort_by_key(|(_, window)| window.start_after);
    if let Some((first, _)) = windows.first() {
        let columns: Vec<_> =
            first.map(|_| "cluster").into_iter().chain(["config", "local time", "zone", "UTC", "outcome"]).collect();
        let rows = windows.iter().map(|(cluster, window)| cluster.map(String::from).into_iter().chain(row(window)));
        write_table(out, "", &columns, rows)?;
        writeln!(out)?;
    }
    for (cluster, calendar) in calendars {
        calendar.notices.iter().try_for_each(|notice| write_notice(out, *cluster, notice))?;
    }
    let windows: Vec<_> = windows.into_iter().map(|(_, window)| window).collect();
    writeln!(out, "{}", styled(BOLD, summary(&windows, from, until)))
}

fn row(window: &UpgradeWindow) -> [String; 5] {
    let job =
        window.job.as_ref().map(|job| format!(" (job {})", qualified(&window.namespace, job))).unwrap_or_default();
    [
        window.config.as_ref().map_or("-".into(), |config| qualified(&window.namespace, config)),
        window.local_time.as_deref().map_or("-".into(), local),
        window.location.clone().unwrap_or("-".into()),
        utc(window.start_after),
        outcome(window) + &job,
    ]
}

fn write_notice(out: &mut dyn Write, cluster: Option<&str>, notice: &CalendarNotice) -> Result<()> {
    let cluster = cluster.map(|name| format!("{name}: ")).unwrap_or_default();
    let heading = format!("! {cluster}{}, {} UTC", qualified(&notice.namespace, &notice.config), utc(notice.at));
    writeln!(out, "{}\n  {}\n", styled(YELLOW, heading), plain(&notice.message))
}

fn summary(windows: &[&UpgradeWindow], from: Time, until: Time) -> String {
    let mut tally = BTreeMap::<_, usize>::new();
    for window in windows {
        *tally.entry(window.outcome).or_default() += 1;
    }
    let shares: Vec<_> = tally.iter().map(|(outcome, count)| format!("{count} {}", outcome_word(*outcome))).collect();
    let shares = if shares.is_empty() { String::new() } else { format!(": {}", shares.join(", ")) };
    format!("{} from {} until {} UTC{shares}.", counted(windows.len(), "window"), utc(from), utc(until))
}

/// `Sun 2027-10-31 02:30 +02:00`. The offset tells the two runs of a repeated hour apart.
fn local(time: &str) -> String {
    let weekday = Pieces::parse(time).map(|pieces| pieces.date().strftime("%a ").to_string()).unwrap_or_default();
    let (clock, offset) = time.split_at(time.len().saturating_sub("+00:00".len()));
    format!("{weekday}{} {offset}", brief(clock))
}
