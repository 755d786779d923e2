//! Finds the table in a CSV file: its separator, its time column, its headings and its rows.

use std::cmp::Reverse;

use super::date::{Stamp, is_time_of_day};
use super::number::is_numeric;
use super::{Parsed, shown};

const DELIMITERS: [u8; 4] = *b"\t;,|";
/// Rows that are looked at to find the layout.
const PROBE: usize = 200;
const TIME_WORDS: [&str; 7] = ["time", "timestamp", "date", "datetime", "ts", "epoch", "unix"];
const SUMMARY_WORDS: [&str; 9] = ["total", "totals", "grand total", "sum", "average", "avg", "mean", "min", "max"];

pub(crate) struct Row {
    pub(crate) line: u64,
    pub(crate) cells: Vec<String>,
}

impl Row {
    pub(crate) fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}

pub(crate) struct Sheet {
    pub(crate) delimiter: u8,
    /// Empty if the table has none.
    pub(crate) headings: Vec<String>,
    /// A row between the headings and the data.
    pub(crate) units: Option<Row>,
    pub(crate) rows: Vec<Row>,
    pub(crate) time_column: usize,
    /// The column with the time of day, where `time_column` has only the date.
    pub(crate) clock_column: Option<usize>,
}

impl Sheet {
    pub(crate) fn parse(text: &str) -> Parsed<Self> {
        // The reader counts lines by their line feeds.
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let delimiters = declared_delimiter(&text).map_or(DELIMITERS.to_vec(), |delimiter| vec![delimiter]);
        let layouts = delimiters.into_iter().filter_map(|delimiter| {
            let (column, times) = time_column(&rows(&text, delimiter).take(PROBE).collect::<Vec<_>>())?;
            Some((delimiter, column, times))
        });
        let (delimiter, time_column, _) =
            layouts.min_by_key(|(_, _, times)| Reverse(*times)).ok_or_else(|| why_no_table(&text))?;

        let mut above: Vec<_> = rows(&text, delimiter).collect();
        let is_data = |row: &Row| row.cells.len() > 1 && Stamp::parse(row.cell(time_column)).is_some();
        let heading = above.iter().take(PROBE).rposition(|row| is_time_heading(row.cell(time_column)));
        let first = above.iter().position(is_data).unwrap_or(above.len());
        // "Exported, 2027-01-05" above the headings is no sample.
        let heading =
            heading.filter(|heading| !above[..*heading].iter().any(|row| is_data(row) && has_sample(row, time_column)));
        let start = heading.map_or(first, |at| at + above[at..].iter().position(is_data).unwrap_or(above.len() - at));
        let mut rows = above.split_off(start);

        let (headings, units) = headings(above, time_column)?;
        rows.retain(|row| row.cells != headings && !is_summary(row, time_column));
        let first = rows.first().ok_or("has headings but no samples")?;
        let lacks_clock = Stamp::parse(first.cell(time_column)).is_some_and(Stamp::lacks_clock);
        let clock_column = first.cells.iter().position(|cell| is_time_of_day(cell)).filter(|_| lacks_clock);
        let sheet = Self { delimiter, headings, units, rows, time_column, clock_column };
        sheet.check_widths().map(|()| sheet)
    }

    pub(crate) fn heading(&self, column: usize) -> &str {
        self.headings.get(column).map_or("", String::as_str)
    }

    pub(crate) fn time_text(&self, row: &Row) -> String {
        let date = row.cell(self.time_column);
        self.clock_column.map_or_else(|| date.into(), |clock| format!("{date} {}", row.cell(clock)))
    }

    /// A row that is too long has its values in the wrong columns.
    fn check_widths(&self) -> Parsed<()> {
        let width = self.headings.len();
        match self.rows.iter().find(|row| width > 0 && row.cells.iter().skip(width).any(|cell| !cell.is_empty())) {
            Some(Row { line, .. }) => Err(format!(
                "line {line}: has more fields than the {width} headings; a number with a comma needs quotes around it"
            )),
            None => Ok(()),
        }
    }
}

/// Excel's `sep=;` on the first line.
fn declared_delimiter(text: &str) -> Option<u8> {
    let line = text.trim_start_matches('"').as_bytes();
    line.get(..4).filter(|start| start.eq_ignore_ascii_case(b"sep=")).and(line.get(4).copied()).filter(u8::is_ascii)
}

/// The rows that hold something, without comments and code fences.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let reader =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let row = |record: csv::StringRecord| {
        // A record's position is that of the empty lines before it.
        let (line, at) = record.position().map_or((0, 0), |position| (position.line(), position.byte() as usize));
        let empty_lines = text.as_bytes()[at.min(text.len())..].iter().take_while(|byte| **byte == b'\n').count();
        Row { line: line + empty_lines as u64, cells: record.iter().map(|cell| unquoted(cell.trim()).into()).collect() }
    };
    let is_remark = |row: &Row| ["```", "# ", "sep="].iter().any(|start| row.cell(0).starts_with(start));
    let rows = reader.into_records().map_while(Result::ok).map(row);
    rows.filter(move |row| row.cells.iter().any(|cell| !cell.is_empty()) && !is_remark(row))
}

/// Quotes after a space are not quotes to the reader.
fn unquoted(cell: &str) -> &str {
    cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).unwrap_or(cell)
}

/// The column that is most like one of times, and how many it holds.
fn time_column(rows: &[Row]) -> Option<(usize, usize)> {
    let rows: Vec<_> = rows.iter().filter(|row| row.cells.len() > 1).collect();
    let rate = |column: usize| {
        let is_named = rows.iter().any(|row| is_time_heading(row.cell(column)));
        let stamps = rows.iter().filter_map(|row| Stamp::parse(row.cell(column)));
        (is_named, stamps.filter(|stamp| is_named || stamp.is_evident()).count(), Reverse(column))
    };
    let width = rows.iter().map(|row| row.cells.len()).max()?;
    let (_, times, Reverse(column)) = (0..width).map(rate).filter(|(_, times, _)| *times > 0).max()?;
    Some((column, times))
}

fn is_time_heading(cell: &str) -> bool {
    let first_word = cell.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty()).unwrap_or_default();
    TIME_WORDS.iter().any(|word| first_word.eq_ignore_ascii_case(word))
}

fn has_sample(row: &Row, time_column: usize) -> bool {
    row.cells.iter().enumerate().any(|(column, cell)| column != time_column && is_numeric(cell))
}

fn is_summary(row: &Row, time_column: usize) -> bool {
    let is_word =
        |cell: &String| SUMMARY_WORDS.iter().any(|word| cell.trim_end_matches(':').eq_ignore_ascii_case(word));
    row.cells.iter().any(is_word) && Stamp::parse(row.cell(time_column)).is_none()
}

/// Picks the headings, and a row of units under them, from what stands above the data.
fn headings(mut above: Vec<Row>, time_column: usize) -> Parsed<(Vec<String>, Option<Row>)> {
    above.retain(|row| row.cells.len() > 1);
    let named = above.iter().rposition(|row| is_time_heading(row.cell(time_column)));
    let Some(at) = named.or(above.len().checked_sub(1)) else {
        return Ok((Vec::new(), None));
    };
    let mut rest = above.split_off(at);
    if let Some(row) = rest.iter().skip(usize::from(named.is_some())).find(|row| has_sample(row, time_column)) {
        return Err(not_a_time(row.line, row.cell(time_column)));
    }
    let headings = rest.remove(0).cells;
    Ok((headings, rest.pop()))
}

pub(crate) fn not_a_time(line: u64, cell: &str) -> String {
    format!("line {line}: {} is not a time such as 2027-01-05 21:00:00 or 1799182800", shown(cell))
}

fn why_no_table(text: &str) -> String {
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty() && !line.starts_with("sep="));
    match lines.take(2).collect::<Vec<(u64, _)>>()[..] {
        [_, (number, line)] => format!(
            "needs a column of times, such as 2027-01-05 21:00:00 or 1799182800, and one of cores; line {number} is {}",
            shown(line)
        ),
        [(_, line)] => format!("has no samples: its only line is {}", shown(line)),
        _ => "has no samples".into(),
    }
}
