//! Upgrade windows as iCalendar events.

use reckon_core::upgrade::{Calendar, CalendarNotice, UpgradeWindow, WindowOutcome};

use super::wording::{outcome, qualified, subject};
use crate::output::{IcsFile, wire_word};

pub(in crate::commands::calendar) fn add(file: &mut IcsFile, calendar: &Calendar) {
    calendar.windows.iter().for_each(|window| add_window(file, window));
    calendar.notices.iter().for_each(|notice| add_notice(file, notice));
}

fn add_window(file: &mut IcsFile, window: &UpgradeWindow) {
    let subject = subject(window);
    // A run keeps its identity when it gets its job.
    file.event(&format!("window/{subject}/{}", window.start_after.unix()), window.start_after, |file| {
        if window.start_before > window.start_after {
            file.time("DTEND", window.start_before);
        }
        if window.outcome == WindowOutcome::Scheduled {
            file.text("SUMMARY", &format!("Upgrade: {subject}"));
            file.line("STATUS:CONFIRMED");
        } else {
            file.text("SUMMARY", &format!("No upgrade: {subject} ({})", outcome(window)));
            file.line("STATUS:CANCELLED");
        }
        let facts = [
            Some(format!("Must start by: {}", window.start_before)),
            window.pin_at.map(|time| format!("Version pinned at: {time}")),
            window.job.as_ref().map(|job| format!("Job: {job}")),
        ];
        file.text("DESCRIPTION", &facts.into_iter().flatten().collect::<Vec<_>>().join("\n"));
    });
}

fn add_notice(file: &mut IcsFile, notice: &CalendarNotice) {
    let subject = qualified(&notice.namespace, &notice.config);
    let mut kind = wire_word(&notice.kind);
    kind.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    file.event(&format!("{kind}/{subject}/{}", notice.at.unix()), notice.at, |file| {
        file.text("SUMMARY", &format!("Check the schedule of {subject}"));
        file.text("DESCRIPTION", &notice.message);
        file.line("TRANSP:TRANSPARENT");
    });
}
