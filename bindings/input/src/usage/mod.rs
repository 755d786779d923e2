//! Exports of CPU usage. The core reads Prometheus' JSON, and this module tables as Grafana or a spreadsheet saves them.

mod date;
mod number;
mod sheet;
mod table;

use reckon_core::hpa::{ReadPrometheusRequest, UsageExport, read_prometheus};

pub use date::DateOrder;
pub use number::Decimal;
pub use table::Locale;

/// What is wrong with a file, for people. The caller adds the file's name.
type Parsed<T> = Result<T, String>;

/// Reads Prometheus' JSON or a table, whichever the text is. The error is for people, and does not name the file.
pub fn parse(text: &str, locale: &Locale) -> Result<UsageExport, String> {
    let prometheus = || {
        let mut request = ReadPrometheusRequest::new(text);
        request.any_unit = locale.any_unit;
        read_prometheus(&request).map_err(|error| error.cause().into())
    };
    let start = text.trim_start();
    let is_list = start.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['{', '[', ']']));
    let is_object = start.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with(['"', '}']));
    match start {
        "" => Err("is empty".into()),
        _ if is_list || is_object => prometheus(),
        _ if start.starts_with('<') => Err("is a web page, perhaps a login form, and holds no usage".into()),
        _ if start.starts_with("PK\u{3}\u{4}") => Err("is a workbook or a zip archive; save it as CSV".into()),
        _ if start.contains('\0') => Err("is not text; it must be JSON or CSV, and not compressed".into()),
        _ if start.contains("\"resultType\"") => prometheus(),
        _ => {
            let mut export = UsageExport::default();
            export.series = table::parse(text, locale)?;
            Ok(export)
        }
    }
}

/// A file's text for a message: quoted, escaped, and cut short if it is long.
fn shown(text: &str) -> String {
    let start: String = text.chars().take(60).collect();
    format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
}

#[cfg(test)]
mod tests;
