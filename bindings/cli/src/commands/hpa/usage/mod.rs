//! Usage files. The parsers are plain functions from text; nothing here touches the disk.

mod date;
mod grid;
mod number;
mod prometheus;
mod sheet;
mod table;
mod trace;

pub(crate) use date::DateOrder;
pub(crate) use grid::{Piece, add_up};
pub(crate) use number::Decimal;
pub(crate) use table::Locale;
pub(crate) use trace::{Point, Trace, UsageFile};

/// Reads Prometheus' JSON or a table, whichever the text is.
pub(crate) fn parse(text: &str, locale: &Locale) -> Result<UsageFile, String> {
    let start = text.trim_start();
    let is_list = start.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['{', '[', ']']));
    let is_object = start.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with(['"', '}']));
    match start {
        "" => Err("is empty".into()),
        _ if is_list || is_object => prometheus::parse(text),
        _ if start.starts_with('<') => Err("is a web page, perhaps a login form, and holds no usage".into()),
        _ if start.starts_with("PK\u{3}\u{4}") => Err("is a workbook or a zip archive; save it as CSV".into()),
        _ if start.contains('\0') => Err("is not text; it must be JSON or CSV, and not compressed".into()),
        _ if start.contains("\"resultType\"") => prometheus::parse(text),
        _ => Ok(UsageFile { traces: table::parse(text, locale)?, warnings: Vec::new() }),
    }
}

#[cfg(test)]
mod tests;
