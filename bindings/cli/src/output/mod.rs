//! Printing, for people and for programs.

pub(crate) mod clock;
pub(crate) mod gardener;
mod ics;
pub(crate) mod progress;
mod table;

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use anstream::AutoStream;
use anstyle::{AnsiColor, Style};
use serde::Serialize;

pub(crate) use ics::IcsFile;
pub(crate) use progress::progress;
pub(crate) use reckon_input::plain;
pub(crate) use table::write_table;

use crate::error::Result;

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const GREEN: Style = AnsiColor::Green.on_default();
pub(crate) const YELLOW: Style = AnsiColor::Yellow.on_default();
pub(crate) const RED: Style = AnsiColor::Red.on_default();

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub(crate) enum Format {
    #[default]
    Text,
    Json,
    Yaml,
}

impl Format {
    pub(crate) const HELP: &str = "Text for people, or JSON or YAML for programs";

    pub(crate) fn print(
        self,
        value: &impl Serialize,
        text: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        match self {
            Self::Text => print_text(text),
            Self::Json => print_json(value),
            Self::Yaml => print_yaml(value),
        }
    }
}

/// Styles reach the output only on a terminal, and not under `NO_COLOR`.
pub(crate) fn print_text(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    progress::end();
    let choice = AutoStream::choice(&io::stdout());
    let buffered: Box<dyn Write> = Box::new(BufWriter::new(io::stdout()));
    let mut out = AutoStream::new(buffered, choice);
    Ok(unless_closed(write(&mut out).and_then(|()| out.flush()))?)
}

/// Writes to standard output byte for byte.
pub(crate) fn print_raw(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    progress::end();
    let mut out = BufWriter::new(io::stdout().lock());
    Ok(unless_closed(write(&mut out).and_then(|()| out.flush()))?)
}

/// A reader that has seen enough, as `head` does, changes nothing about the answer or the exit status.
pub(crate) fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    written.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

pub(crate) fn print_json(value: &impl Serialize) -> Result<()> {
    print_raw(|out| {
        serde_json::to_writer_pretty(&mut *out, value)?;
        writeln!(out)
    })
}

pub(crate) fn print_yaml(value: &impl Serialize) -> Result<()> {
    let options = serde_saphyr::ser_options! { prefer_block_scalars: false };
    let yaml = serde_saphyr::to_string_with_options(value, options).map_err(io::Error::other)?;
    print_raw(|out| out.write_all(yaml.as_bytes()))
}

/// As [`plain`], in a style.
pub(crate) fn styled(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", plain(&text.to_string()))
}

/// The word that JSON has for a value of an enum.
pub(crate) fn wire_word(value: &impl Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|word| word.as_str().map(Into::into)).unwrap_or_default()
}

/// `1 pool`, `2 pools`.
pub(crate) fn counted(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

pub(crate) fn report(error: &impl Display) {
    remark(RED.bold(), "error:", error);
}

pub(crate) fn warn(warning: &impl Display) {
    remark(YELLOW.bold(), "warning:", warning);
}

fn remark(style: Style, label: &str, text: &impl Display) {
    // There is nowhere left to say that standard error is closed.
    let _ = progress::pause(|| writeln!(anstream::stderr(), "{} {}", styled(style, label), plain(&text.to_string())));
}
