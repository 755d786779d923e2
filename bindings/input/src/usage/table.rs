//! CSV as Grafana or a spreadsheet saves it: a column for each series, or columns that name the series of each row.

use std::collections::BTreeMap;

use jiff::tz::TimeZone;
use reckon_core::hpa::{ExportedSeries, SeriesIdentity, UsagePoint};
use reckon_core::kube::Time;

use super::date::{self, DateOrder, Stamp};
use super::number::{self, Decimal, Unit};
use super::sheet::{Row, Sheet, not_a_time};
use super::{Parsed, shown};

/// Headings of columns that hold a row's legend.
const LEGENDS: [&str; 3] = ["series", "metric", "name"];
/// Headings of columns that hold one of a row's labels.
const LABELS: [&str; 6] = ["namespace", "workload", "deployment", "statefulset", "pod", "container"];
/// Cells for each byte of the file. It bounds the work on rows that are shorter than the headings.
const SPARSEST: usize = 16;
const DISORDER: &str = "; export one row for each time, with seconds, and pass --timezone if the times are local";

/// What a file cannot always tell about itself.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Locale {
    /// For a date such as 01/02/2027.
    pub date_order: Option<DateOrder>,
    /// For a number such as 1,250.
    pub decimal: Option<Decimal>,
    /// For times that have no offset.
    pub zone: TimeZone,
    /// True if it is about another metric than CPU, such as memory.
    pub any_unit: bool,
}

impl Default for Locale {
    fn default() -> Self {
        Self { date_order: None, decimal: None, zone: TimeZone::UTC, any_unit: false }
    }
}

pub(crate) fn parse(text: &str, locale: &Locale) -> Parsed<Vec<ExportedSeries>> {
    let sheet = Sheet::parse(text)?;
    let times = times(&sheet, locale)?;
    let width = sheet.rows.first().map_or(0, |row| row.cells.len()).max(sheet.headings.len());
    if width.saturating_mul(sheet.rows.len()) > SPARSEST.saturating_mul(text.len()) {
        return Err(format!("is no table: most rows have far fewer than {width} fields"));
    }
    let others = (0..width).filter(|column| *column != sheet.time_column && Some(*column) != sheet.clock_column);
    let (keys, others): (Vec<_>, Vec<_>) = others.partition(|column| is_key(&sheet, *column));
    let columns = value_columns(&sheet, others)?;

    let mut groups: BTreeMap<Vec<&str>, Vec<(&Row, i64)>> = BTreeMap::new();
    for (row, time) in sheet.rows.iter().zip(times) {
        groups.entry(keys.iter().map(|key| row.cell(*key)).collect()).or_default().push((row, time));
    }
    let mut series = Vec::new();
    for &column in &columns {
        let format = Format::of(&sheet, column, locale);
        for (names, rows) in &groups {
            let mut identity = titled(if keys.is_empty() || columns.len() > 1 { sheet.heading(column) } else { "" });
            for (key, name) in keys.iter().map(|key| sheet.heading(*key).to_lowercase()).zip(names) {
                if LEGENDS.contains(&key.as_str()) {
                    let legend = titled(name);
                    identity.name = [legend.name, identity.name].join(" ").trim().into();
                    identity.labels.extend(legend.labels);
                } else {
                    identity.labels.insert(key, (*name).into());
                }
            }
            let points = format.clone().and_then(|format| format.read(rows));
            series.push(ExportedSeries::of_any_unit(identity, points, locale.any_unit));
        }
    }
    Ok(series)
}

fn times(sheet: &Sheet, locale: &Locale) -> Parsed<Vec<i64>> {
    let stamp = |row: &Row| {
        let text = sheet.time_text(row);
        Stamp::parse(&text).ok_or_else(|| not_a_time(row.line, &text))
    };
    let stamps = sheet.rows.iter().map(stamp).collect::<Parsed<Vec<_>>>()?;
    let cell = |index: usize| (sheet.rows[index].line, sheet.time_text(&sheet.rows[index]));
    date::resolve(&stamps, locale.date_order, &locale.zone, cell)
}

fn is_key(sheet: &Sheet, column: usize) -> bool {
    LEGENDS.iter().chain(&LABELS).any(|key| sheet.heading(column).eq_ignore_ascii_case(key))
        && !has_numbers(sheet, column)
}

fn has_numbers(sheet: &Sheet, column: usize) -> bool {
    sheet.rows.iter().any(|row| number::is_numeric(row.cell(column)))
}

fn value_columns(sheet: &Sheet, candidates: Vec<usize>) -> Parsed<Vec<usize>> {
    let columns: Vec<_> = candidates.iter().copied().filter(|column| has_numbers(sheet, *column)).collect();
    if !columns.is_empty() {
        return Ok(columns);
    }
    let mut cells = sheet.rows.iter().flat_map(|row| candidates.iter().map(|column| (row.line, row.cell(*column))));
    Err(match cells.find(|(_, cell)| !number::is_empty(cell)) {
        Some((line, cell)) => format!("line {line}: {} is not a number of cores", shown(cell)),
        None => "has times, but no values beside them".into(),
    })
}

/// A legend in Prometheus' own form, `name{pod="web-0"}`, gives labels.
fn titled(legend: &str) -> SeriesIdentity {
    let mut identity = SeriesIdentity::new("", legend, BTreeMap::new());
    if let Some((metric, pairs)) = legend.strip_suffix('}').and_then(|legend| legend.split_once('{')) {
        let pairs = pairs.split(',').filter_map(|pair| pair.split_once('='));
        let pairs = pairs.chain((!metric.is_empty()).then_some(("__name__", metric)));
        identity.labels =
            pairs.map(|(key, value)| (key.trim().into(), value.trim().trim_matches('"').into())).collect();
        identity.name.clear();
    }
    identity
}

/// How the numbers of one column are written.
#[derive(Clone)]
struct Format {
    column: usize,
    decimal: Decimal,
    unit: Unit,
    any_unit: bool,
}

impl Format {
    fn of(sheet: &Sheet, column: usize, locale: &Locale) -> Parsed<Self> {
        // Labels and the names of pods are no units, whatever words they hold.
        let heading =
            Some(sheet.heading(column)).filter(|text| !text.contains(['{', '-']) || text.ends_with([')', ']']));
        let any_unit = locale.any_unit;
        let unit = match Unit::of_heading(heading.unwrap_or_default(), any_unit)? {
            Unit::CORES => Unit::of_heading(sheet.units.as_ref().map_or("", |units| units.cell(column)), any_unit)?,
            unit => unit,
        };
        let cells: Vec<_> = sheet.rows.iter().map(|row| row.cell(column)).collect();
        let decimal = locale.decimal.map_or_else(|| number::decimal_of(&cells, unit, sheet.delimiter), Ok);
        let decimal = decimal.map_err(|index| {
            let (line, cell) = (sheet.rows[index].line, shown(cells[index]));
            format!(
                "line {line}: {cell} is ambiguous: it may have decimals or thousands; pass --decimal point or comma"
            )
        })?;
        Ok(Self { column, decimal, unit, any_unit })
    }

    fn read(&self, rows: &[(&Row, i64)]) -> Parsed<Vec<UsagePoint>> {
        let point = |(row, time): &(&Row, i64)| {
            let (cell, time) = (row.cell(self.column), Time::from_unix(*time));
            let point = number::value(cell, self.decimal, self.unit, self.any_unit).and_then(|cores| match cores {
                Some(cores) => UsagePoint::new(time, cores).map_err(|error| format!("{} {error}", shown(cell))),
                None => Ok(UsagePoint::absent(time)),
            });
            point.map_err(|cause| format!("line {}: {cause}", row.line))
        };
        UsagePoint::in_order(rows.iter().map(point).collect::<Parsed<_>>()?).map_err(|error| {
            let index = error.path().and_then(|path| path.trim_matches(['[', ']']).parse::<usize>().ok());
            let line = index.map(|index| format!("line {}: ", rows[index].0.line)).unwrap_or_default();
            format!("{line}{}{DISORDER}", error.cause())
        })
    }
}
