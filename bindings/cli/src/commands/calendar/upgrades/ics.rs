//! Upgrade windows as iCalendar events.

use reckon_core::upgrade::{Calendar, CalendarNotice, OrderBreach, UpgradeWindow, WindowOutcome};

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
        let (summary, status) = match window.outcome {
            WindowOutcome::Scheduled => (format!("Upgrade: {subject}"), "CONFIRMED"),
            WindowOutcome::Succeeded | WindowOutcome::Failed => {
                (format!("Upgrade: {subject} ({})", outcome(window)), "CONFIRMED")
            }
            WindowOutcome::Unknown => (format!("Upgrade window: {subject} (outcome unknown)"), "TENTATIVE"),
            _ => (format!("No upgrade: {subject} ({})", outcome(window)), "CANCELLED"),
        };
        file.summary(&summary);
        file.text("STATUS", status);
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
        file.summary(&format!("Check the schedule of {subject}"));
        file.text("DESCRIPTION", &notice.message);
        file.line("TRANSP:TRANSPARENT");
    });
}

pub(in crate::commands::calendar) fn add_breach(file: &mut IcsFile, breach: &OrderBreach) {
    let (subject, start) = (subject(&breach.window), breach.window.start_after);
    file.enter_cluster(&breach.cluster);
    file.event(&format!("order/{subject}/{}", start.unix()), start, |file| {
        file.summary(&format!("Could be ahead of {}", breach.earlier_stage));
        file.text("DESCRIPTION", &breach.message);
        file.line("TRANSP:TRANSPARENT");
    });
}
