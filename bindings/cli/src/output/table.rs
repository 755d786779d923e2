//! Aligned columns.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::{DIM, plain};

/// Cells may hold users' text. A column of numbers is aligned to the right.
pub(crate) fn write_table(
    out: &mut dyn Write,
    indent: &str,
    columns: &[impl AsRef<str>],
    rows: impl IntoIterator<Item = impl IntoIterator<Item = impl AsRef<str>>>,
) -> io::Result<()> {
    let heading: Vec<_> = columns.iter().map(|column| plain(column.as_ref()).to_uppercase()).collect();
    let rows: Vec<Vec<String>> =
        rows.into_iter().map(|row| row.into_iter().map(|cell| plain(cell.as_ref()).into()).collect()).collect();
    let layout = |(index, title): (usize, &String)| {
        let cells = || rows.iter().filter_map(move |row| row.get(index));
        (cells().fold(title.width(), |width, cell| width.max(cell.width())), cells().all(|cell| is_number(cell)))
    };
    let layout: Vec<_> = heading.iter().enumerate().map(layout).collect();
    writeln!(out, "{indent}{DIM}{}{DIM:#}", line(&heading, &layout))?;
    rows.iter().try_for_each(|row| writeln!(out, "{indent}{}", line(row, &layout)))
}

fn is_number(cell: &str) -> bool {
    cell.trim_end_matches('%').chars().all(|c| c.is_ascii_digit() || matches!(c, '.' | ',' | '-' | '+' | '>' | ' '))
}

fn line(cells: &[String], layout: &[(usize, bool)]) -> String {
    let padded = cells.iter().zip(layout).map(|(cell, &(width, is_numeric))| {
        let padding = " ".repeat(width - cell.width());
        if is_numeric { padding + cell } else { format!("{cell}{padding}") }
    });
    padded.collect::<Vec<_>>().join("  ").trim_end().into()
}
