//! Resource quantities, as Kubernetes' `resource.Quantity`.

use std::fmt;
use std::str::FromStr;

use serde::de::{self, Deserializer, Visitor};
use serde::{Deserialize, Serialize, Serializer};

use super::quoted;
use crate::{Error, Result};

const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
/// Powers of 1000, from the finest that a quantity can hold.
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const FINEST: i32 = -9;
const COARSEST: i32 = 18;

/// An exact amount, `digits × 10^exponent`, rounded up to a billionth.
#[derive(Clone, Debug)]
pub(crate) struct Quantity {
    /// Never a multiple of ten, but for zero.
    digits: i128,
    exponent: i32,
    suffix: Suffix,
    /// Kubernetes reprints some inputs as written although they are not canonical, and hashes depend on it.
    verbatim: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Suffix {
    /// A power of 1024.
    Binary(u32),
    /// A power of ten, written as a letter.
    Decimal(i32),
    /// A power of ten, written as `e3`.
    Exponent(i32),
}

impl Quantity {
    /// A number of bytes, to be printed with a binary suffix.
    pub(crate) fn from_bytes(bytes: i64) -> Self {
        Self::new(bytes.into(), 0, Suffix::Binary(0))
    }

    pub(crate) fn from_milli(milli: i64) -> Self {
        Self::new(milli.into(), -3, Suffix::Decimal(0))
    }

    fn new(mut digits: i128, mut exponent: i32, suffix: Suffix) -> Self {
        while digits != 0 && digits % 10 == 0 {
            digits /= 10;
            exponent += 1;
        }
        Self { digits, exponent: if digits == 0 { 0 } else { exponent }, suffix, verbatim: None }
    }

    /// The amount, rounded away from zero and held within 64 bits.
    pub(crate) fn value(&self) -> i64 {
        self.scaled(0)
    }

    /// The amount in thousandths, rounded away from zero and held within 64 bits.
    pub(crate) fn milli(&self) -> i64 {
        self.scaled(3)
    }

    /// The nearest float.
    pub(crate) fn as_f64(&self) -> f64 {
        format!("{}e{}", self.digits, self.exponent).parse().unwrap_or_default()
    }

    /// The float that Kubernetes makes of the canonical form, by multiplying: `410m` is `410 × 0.001`, not 0.41.
    pub(crate) fn as_approximate_f64(&self) -> f64 {
        let power = self.exponent.div_euclid(3) * 3;
        let float = |digits: i128, exponent: i32| Self::new(digits, exponent, self.suffix).as_f64();
        float(self.digits, self.exponent - power) * float(1, power)
    }

    fn scaled(&self, places: i32) -> i64 {
        let shift = self.exponent + places;
        let (size, factor) = (self.digits.unsigned_abs(), 10u128.saturating_pow(shift.unsigned_abs()));
        let size = if shift < 0 { size.div_ceil(factor) } else { size.saturating_mul(factor) };
        i64::try_from(size).unwrap_or(i64::MAX) * self.digits.signum() as i64
    }

    fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let end = unsigned.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(unsigned.len());
        let (number, suffix) = unsigned.split_at_checked(end)?;
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        if fraction.contains('.') || (whole.is_empty() && fraction.is_empty()) {
            return None;
        }
        let (whole, suffix) = (whole.trim_start_matches('0'), Suffix::parse(suffix)?);
        let (size, exponent) = magnitude(whole, fraction, suffix)?;
        let mut quantity = Self::new(if text.starts_with('-') { -size } else { size }, exponent, suffix);
        if matches!(suffix, Suffix::Binary(_)) && quantity.value().abs() == i64::MAX {
            quantity = Self::from_bytes(quantity.value());
        }
        quantity.verbatim = is_kept_as_written(whole, fraction, suffix).then(|| text.into());
        Some(quantity)
    }
}

impl Suffix {
    fn parse(text: &str) -> Option<Self> {
        if let Some(index) = DECIMAL_SUFFIXES.iter().position(|suffix| *suffix == text) {
            return Some(Self::Decimal(FINEST + 3 * index as i32));
        }
        if let Some(index) = BINARY_SUFFIXES.iter().position(|suffix| *suffix == text) {
            return Some(Self::Binary(index as u32));
        }
        let exponent: i16 = text.strip_prefix(['e', 'E'])?.parse().ok()?;
        Some(Self::Exponent(exponent.into()))
    }
}

/// The digits and power of ten of an unsigned amount, rounded up to a billionth.
fn magnitude(whole: &str, fraction: &str, suffix: Suffix) -> Option<(i128, i32)> {
    let fraction = fraction.trim_end_matches('0');
    let mut numerals = whole.bytes().chain(fraction.bytes());
    let digits = numerals.try_fold(0u128, |sum, numeral| sum.checked_mul(10)?.checked_add((numeral - b'0').into()))?;
    let (digits, power) = match suffix {
        Suffix::Binary(power) => (digits.checked_mul(1024u128.pow(power))?, 0),
        Suffix::Decimal(power) | Suffix::Exponent(power) => (digits, power),
    };
    let exponent = power - i32::from(i16::try_from(fraction.len()).ok()?);
    let too_fine = u32::try_from(FINEST - exponent).unwrap_or(0);
    let digits = digits.div_ceil(10u128.saturating_pow(too_fine));
    Some((i128::try_from(digits).ok()?, exponent.max(FINEST)))
}

fn is_kept_as_written(whole: &str, fraction: &str, suffix: Suffix) -> bool {
    match suffix {
        Suffix::Binary(power) => {
            fraction.is_empty()
                && whole.len() + 3 * power as usize <= 14
                && whole.parse::<u64>().is_ok_and(|whole| !whole.is_multiple_of(8))
        }
        Suffix::Decimal(power) | Suffix::Exponent(power) => {
            let scale = power - fraction.len() as i32;
            !whole.is_empty()
                && whole.len() + fraction.len() <= 18
                && !whole.bytes().chain(fraction.bytes()).rev().take(3).eq(*b"000")
                && scale % 3 == 0
                && scale >= FINEST
        }
    }
}

impl FromStr for Quantity {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text.trim()).ok_or_else(|| {
            Error::invalid(format!("must be a quantity such as \"500m\" or \"2Gi\", got {}", quoted(text)))
        })
    }
}

/// Quantities are equal when their amounts are, however they are written.
impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        (self.digits, self.exponent) == (other.digits, other.exponent)
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(text) = &self.verbatim {
            return f.write_str(text);
        }
        let whole = self.value();
        if matches!(self.suffix, Suffix::Binary(_)) && self.exponent >= 0 && whole.abs() >= 1024 {
            let power = whole.trailing_zeros() / 10;
            return write!(f, "{}{}", whole >> (10 * power), BINARY_SUFFIXES.get(power as usize).unwrap_or(&""));
        }
        let power = self.exponent.div_euclid(3) * 3;
        let (power, suffix) = match self.suffix {
            Suffix::Exponent(_) if power != 0 => (power, format!("e{power}")),
            _ => {
                let power = power.min(COARSEST);
                (power, DECIMAL_SUFFIXES.get(((power - FINEST) / 3) as usize).unwrap_or(&"").to_string())
            }
        };
        write!(f, "{}{}{suffix}", self.digits, "0".repeat((self.exponent - power) as usize))
    }
}

impl Serialize for Quantity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Quantity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TextOrNumber)
    }
}

struct TextOrNumber;

impl Visitor<'_> for TextOrNumber {
    type Value = Quantity;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a quantity")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Quantity, E> {
        text.parse().map_err(|error: Error| E::custom(error.cause()))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Quantity, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Quantity, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Quantity, E> {
        self.visit_str(ryu_js::Buffer::new().format(number))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn quantity(text: &str) -> Quantity {
        text.parse().unwrap()
    }

    #[test]
    fn is_reprinted_as_kubernetes_prints_it() {
        for (written, printed) in [
            ("1.5Gi", "1536Mi"),
            ("0.1", "100m"),
            ("20000", "20k"),
            ("1024Mi", "1Gi"),
            ("0.5Ki", "512"),
            ("12e4", "120e3"),
            ("0.1n", "1n"),
            ("0.0Gi", "0"),
            ("05Gi", "05Gi"),
            ("1.500", "1.500"),
            ("+5", "+5"),
            ("9Ei", "9223372036854775807"),
        ] {
            assert_eq!(quantity(written).to_string(), printed);
        }
    }

    #[test]
    fn rounds_away_from_zero_and_saturates() {
        assert_eq!(quantity("2500m").value(), 3);
        assert_eq!(quantity("-1u").milli(), -1);
        assert_eq!(quantity("1e300").value(), i64::MAX);
    }

    #[test]
    fn refuses_what_is_no_quantity() {
        for text in ["", "Gi", "1GB", "1.2.3", "1 Gi", "1e", "1K", "1e99999"] {
            assert!(text.parse::<Quantity>().is_err(), "{text}");
        }
    }
}
