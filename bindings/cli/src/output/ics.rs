//! iCalendar (RFC 5545).

use reckon_core::kube::{Time, steers_text};

/// The longest line, in bytes.
const LINE: usize = 75;

const UTC_ZONE: [&str; 8] = [
    "BEGIN:VTIMEZONE",
    "TZID:UTC",
    "BEGIN:STANDARD",
    "DTSTART:19700101T000000",
    "TZOFFSETFROM:+0000",
    "TZOFFSETTO:+0000",
    "END:STANDARD",
    "END:VTIMEZONE",
];

pub(crate) struct IcsFile {
    text: String,
    made: Time,
    /// Of a fleet, the one whose events are being written.
    cluster: Option<String>,
    has_events: bool,
}

impl IcsFile {
    /// `made` is the time that the calendar was worked out for.
    pub(crate) fn new(made: Time) -> Self {
        let mut file = Self { text: String::new(), made, cluster: None, has_events: false };
        file.line("BEGIN:VCALENDAR");
        file.line("VERSION:2.0");
        file.line(concat!("PRODID:-//reckon//reckon ", env!("CARGO_PKG_VERSION"), "//EN"));
        file
    }

    pub(crate) fn finish(mut self) -> String {
        // A calendar must have a component, and this one shows nowhere.
        if !self.has_events {
            UTC_ZONE.iter().for_each(|line| self.line(line));
        }
        self.line("END:VCALENDAR");
        self.text
    }

    /// The events that follow are of this cluster.
    pub(crate) fn enter_cluster(&mut self, name: &str) {
        self.cluster = Some(name.into());
    }

    /// An event that keeps its `id` is updated by a second import.
    pub(crate) fn event(&mut self, id: &str, start: Time, properties: impl FnOnce(&mut Self)) {
        self.line("BEGIN:VEVENT");
        self.time("DTSTAMP", self.made);
        self.has_events = true;
        self.text("UID", &format!("reckon/{}", self.of_cluster("/", id)));
        self.time("DTSTART", start);
        properties(self);
        self.line("END:VEVENT");
    }

    pub(crate) fn summary(&mut self, text: &str) {
        self.text("SUMMARY", &self.of_cluster(": ", text));
    }

    fn of_cluster(&self, separator: &str, text: &str) -> String {
        self.cluster.as_ref().map_or_else(|| text.into(), |cluster| format!("{cluster}{separator}{text}"))
    }

    pub(crate) fn time(&mut self, name: &str, time: Time) {
        self.line(&format!("{name}:{}", time.to_string().replace(['-', ':'], "")));
    }

    pub(crate) fn text(&mut self, name: &str, text: &str) {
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
    pub(crate) fn line(&mut self, line: &str) {
        let mut used = 0;
        for c in line.chars() {
            if used + c.len_utf8() > LINE {
                self.text.push_str("\r\n ");
                used = 1;
            }
            self.text.push(c);
            used += c.len_utf8();
        }
        self.text.push_str("\r\n");
    }
}
