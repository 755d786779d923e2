//! Amounts of CPU, and of other metrics, as Grafana and spreadsheets write them.

use super::{Parsed, shown};

const EMPTY: [&str; 9] = ["", "-", "null", "undefined", "none", "na", "n/a", "#n/a", "no data"];
/// What may stand between groups of three digits, besides the mark that is not the decimal one.
const SPACERS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

/// What stands before the fraction of a number.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Decimal {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

impl Decimal {
    fn of(mark: char) -> Self {
        if mark == ',' { Self::Comma } else { Self::Point }
    }

    /// The decimal mark, and the one between thousands.
    fn marks(self) -> (char, char) {
        if self == Self::Comma { (',', '.') } else { ('.', ',') }
    }
}

/// How many of a unit make a core, or one of whatever else is counted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Unit(f64);

impl Unit {
    pub(crate) const CORES: Self = Self(1.0);

    /// `None` for a word that is no unit at all.
    fn named(word: &str, any_unit: bool) -> Option<Parsed<Self>> {
        if any_unit { Self::of_other_metric(word).map(Ok) } else { Self::of_cpu(word) }
    }

    fn of_other_metric(word: &str) -> Option<Self> {
        let size = match word.to_lowercase().as_str() {
            _ if word == "m" => return Some(Self(1e3)),
            "b" | "bytes" | "%" => 1.0,
            "k" | "kb" => 1e3,
            "m" | "mb" => 1e6,
            "g" | "gb" => 1e9,
            "ki" | "kib" => 1024.0,
            "mi" | "mib" => 1024.0 * 1024.0,
            "gi" | "gib" => 1024.0 * 1024.0 * 1024.0,
            _ => return None,
        };
        Some(Self(1.0 / size))
    }

    fn of_cpu(word: &str) -> Option<Parsed<Self>> {
        let per_core = match word.to_lowercase().as_str() {
            _ if word == "M" => return None,
            "core" | "cores" | "cpu" | "cpus" | "vcpu" | "vcpus" | "s" => 1.0,
            "m" | "ms" | "milli" | "millicore" | "millicores" | "mcore" | "mcores" | "mcpu" | "millicpu" => 1e3,
            "u" | "µ" | "µs" | "microcores" => 1e6,
            "n" | "nanocores" => 1e9,
            "k" => 1e-3,
            "%" | "percent" | "pct" => return Some(Err("is a percentage; export the usage in cores".into())),
            "bytes" | "kb" | "mb" | "gb" | "kib" | "mib" | "gib" | "mi" | "gi" => {
                return Some(Err("is an amount of memory, not of CPU".into()));
            }
            _ => return None,
        };
        Some(Ok(Self(per_core)))
    }

    /// The unit that a heading names, as in `CPU (m)` or `cpu_millicores`. A short one counts only in brackets or alone.
    pub(crate) fn of_heading(heading: &str, any_unit: bool) -> Parsed<Self> {
        let bracketed = heading.rsplit(['(', '[']).next().unwrap_or_default().trim_end_matches([')', ']']).trim();
        let words = heading.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 3);
        let words = words.chain(heading.matches('%')).chain(heading.ends_with("_m").then_some("m"));
        let unit = [bracketed]
            .into_iter()
            .chain(words)
            .filter_map(|word| Self::named(word, any_unit))
            .find(|unit| *unit != Ok(Self::CORES));
        unit.unwrap_or(Ok(Self::CORES)).map_err(|cause| format!("the heading {} says that it {cause}", shown(heading)))
    }
}

pub(crate) fn is_empty(cell: &str) -> bool {
    EMPTY.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// Whether the cell is meant as a number, readable or not.
pub(crate) fn is_numeric(cell: &str) -> bool {
    let (digits, _, unit) = split(cell);
    cell.parse::<f64>().is_ok()
        || (digits.contains(|c: char| c.is_ascii_digit())
            && (unit.is_empty() || Unit::of_cpu(unit).is_some() || Unit::of_other_metric(unit).is_some()))
}

/// The digits with their sign and marks, the exponent, and the unit.
fn split(cell: &str) -> (&str, &str, &str) {
    let is_part = |(at, c): &(usize, char)| {
        c.is_ascii_digit() || ".,".contains(*c) || SPACERS.contains(c) || (*at == 0 && "+-".contains(*c))
    };
    let (digits, rest) = cell.split_at(cell.char_indices().find(|it| !is_part(it)).map_or(cell.len(), |(at, _)| at));
    let power = rest.strip_prefix(['e', 'E']).map(|power| power.trim_start_matches(['+', '-']));
    let unit = match power {
        Some(power) if power.starts_with(|c: char| c.is_ascii_digit()) => {
            power.trim_start_matches(|c: char| c.is_ascii_digit())
        }
        _ => rest,
    };
    (digits.trim_end(), &rest[..rest.len() - unit.len()], unit.trim())
}

/// The decimal mark of a column, or the index of a cell such as `1,234` that nothing else explains.
pub(crate) fn decimal_of(cells: &[&str], unit: Unit, delimiter: u8) -> Result<Decimal, usize> {
    let (mut doubt, mut thousands_are_likely) = (None, unit != Unit::CORES);
    for (index, cell) in cells.iter().enumerate() {
        let (digits, exponent, suffix) = split(cell);
        let Some(at) = digits.rfind(['.', ',']) else {
            thousands_are_likely |= digits.len() >= 3;
            continue;
        };
        let (whole, mark, fraction) = (&digits[..at], char::from(digits.as_bytes()[at]), &digits[at + 1..]);
        if whole.contains(mark) {
            return Ok(Decimal::of(Decimal::of(mark).marks().1));
        }
        if fraction.len() != 3 || !(1..=3).contains(&whole.len()) || whole.starts_with('0') || !exponent.is_empty() {
            return Ok(Decimal::of(mark));
        }
        thousands_are_likely |= suffix.starts_with('m');
        doubt = doubt.or(Some((index, mark)));
    }
    match doubt {
        None => Ok(Decimal::Point),
        Some((_, mark)) if delimiter == b';' && !thousands_are_likely => Ok(Decimal::of(mark)),
        Some((_, '.')) if delimiter != b';' => Ok(Decimal::Point),
        // Nobody counts thousandths of a millicore.
        Some((_, ',')) if delimiter == b',' && unit != Unit::CORES => Ok(Decimal::Point),
        Some((index, _)) => Err(index),
    }
}

/// Reads a cell. `unit` is that of its column, for a cell that names none.
pub(crate) fn value(cell: &str, decimal: Decimal, unit: Unit, any_unit: bool) -> Parsed<Option<f64>> {
    if is_empty(cell) {
        return Ok(None);
    }
    if let Some(special) = cell.parse::<f64>().ok().filter(|number| !number.is_finite()) {
        return Ok(Some(special));
    }
    let unreadable = || format!("{} is not a number{}", shown(cell), if any_unit { "" } else { " of cores" });
    let (digits, exponent, suffix) = split(cell);
    let unit = match suffix {
        "" => unit,
        // Grafana's abbreviation of a thousand multiplies the column's unit.
        "k" | "K" => Unit(unit.0 / 1e3),
        _ => {
            Unit::named(suffix, any_unit).ok_or_else(unreadable)?.map_err(|cause| format!("{} {cause}", shown(cell)))?
        }
    };
    let (mark, thousands) = decimal.marks();
    let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
    let groups: Vec<_> = whole.split(|c| c == thousands || SPACERS.contains(&c)).collect();
    if groups.len() > 1 && (groups[0].starts_with('0') || groups[1..].iter().any(|group| group.len() != 3)) {
        return Err(format!("{}, in a column whose decimal mark is \"{mark}\"", unreadable()));
    }
    let number: f64 = format!("{}.{fraction}{exponent}", groups.concat()).parse().map_err(|_| unreadable())?;
    Ok(Some(number / unit.0))
}
