//! A calendar as iCalendar (RFC 5545).

use reckon_core::kube::{Time, steers_text};
use reckon_core::upgrade::{Calendar, CalendarNotice, UpgradeWindow, WindowOutcome};

use super::wording::{outcome, qualified, subject};
use crate::output::wire_word;

/// The longest line, in bytes.
const LINE: usize = 75;

/// `made` is the time that the calendar was worked out for.
pub(super) fn render(calendar: &Calendar, made: Time) -> String {
    let mut file = File::default();
    file.line("BEGIN:VCALENDAR");
    file.line("VERSION:2.0");
    file.line(concat!("PRODID:-//reckon//reckon ", env!("CARGO_PKG_VERSION"), "//EN"));
    for window in &calendar.windows {
        file.event(made, |file| file.window(window));
    }
    for notice in &calendar.notices {
        file.event(made, |file| file.notice(notice));
    }
    file.line("END:VCALENDAR");
    file.0
}

#[derive(Default)]
struct File(String);

impl File {
    fn event(&mut self, made: Time, properties: impl FnOnce(&mut Self)) {
        self.line("BEGIN:VEVENT");
        self.time("DTSTAMP", made);
        properties(self);
        self.line("END:VEVENT");
    }

    fn window(&mut self, window: &UpgradeWindow) {
        let subject = subject(window);
        // A run keeps its identity when it gets its job, so that a second import updates the event.
        self.text("UID", &format!("reckon/window/{subject}/{}", window.start_after.unix()));
        self.time("DTSTART", window.start_after);
        if window.start_before > window.start_after {
            self.time("DTEND", window.start_before);
        }
        if window.outcome == WindowOutcome::Scheduled {
            self.text("SUMMARY", &format!("Upgrade: {subject}"));
            self.line("STATUS:CONFIRMED");
        } else {
            self.text("SUMMARY", &format!("No upgrade: {subject} ({})", outcome(window)));
            self.line("STATUS:CANCELLED");
        }
        let facts = [
            Some(format!("Must start by: {}", window.start_before)),
            window.pin_at.map(|time| format!("Version pinned at: {time}")),
            window.job.as_ref().map(|job| format!("Job: {job}")),
        ];
        self.text("DESCRIPTION", &facts.into_iter().flatten().collect::<Vec<_>>().join("\n"));
    }

    fn notice(&mut self, notice: &CalendarNotice) {
        let subject = qualified(&notice.namespace, &notice.config);
        let mut kind = wire_word(&notice.kind);
        kind.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
        self.text("UID", &format!("reckon/{kind}/{subject}/{}", notice.at.unix()));
        self.time("DTSTART", notice.at);
        self.text("SUMMARY", &format!("Check the schedule of {subject}"));
        self.text("DESCRIPTION", &notice.message);
        self.line("TRANSP:TRANSPARENT");
    }

    fn time(&mut self, name: &str, time: Time) {
        self.line(&format!("{name}:{}", time.to_string().replace(['-', ':'], "")));
    }

    fn text(&mut self, name: &str, text: &str) {
        let mut line = format!("{name}:");
        for c in text.chars() {
            match c {
                '\\' | ';' | ',' => line.extend(['\\', c]),
                '\n' => line.push_str("\\n"),
                // The format has no way to spell these out.
                _ if steers_text(c) => line.push(char::REPLACEMENT_CHARACTER),
                _ => line.push(c),
            }
        }
        self.line(&line);
    }

    /// Folds a long line, never within a character.
    fn line(&mut self, line: &str) {
        let mut used = 0;
        for c in line.chars() {
            if used + c.len_utf8() > LINE {
                self.0.push_str("\r\n ");
                used = 1;
            }
            self.0.push(c);
            used += c.len_utf8();
        }
        self.0.push_str("\r\n");
    }
}
