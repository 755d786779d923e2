//! What a scalar is to kubectl: YAML 1.1's words, Go's numbers, and otherwise text.

use std::borrow::Cow;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

pub(super) enum Scalar<'a> {
    Null,
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(Cow<'a, str>),
}

impl<'a> Scalar<'a> {
    /// One without quotes or a tag.
    pub(super) fn plain(text: &'a str, keeps_words: bool) -> Self {
        match text {
            "" | "~" | "null" | "Null" | "NULL" => Self::Null,
            "true" | "True" | "TRUE" => Self::Bool(true),
            "false" | "False" | "FALSE" => Self::Bool(false),
            "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" if !keeps_words => Self::Bool(true),
            "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" if !keeps_words => Self::Bool(false),
            ".nan" | ".NaN" | ".NAN" => Self::Float(f64::NAN),
            ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Self::Float(f64::INFINITY),
            "-.inf" | "-.Inf" | "-.INF" => Self::Float(f64::NEG_INFINITY),
            _ => number(text).unwrap_or(Self::Text(text.into())),
        }
    }

    /// `tag` is what follows `!!`. Any tag of the user's own leaves text.
    pub(super) fn tagged(tag: &str, text: &'a str) -> Result<Self, String> {
        let misfit = || format!("a value does not fit its tag !!{tag}");
        match (tag, Self::plain(text, false)) {
            ("null", fitting @ Self::Null)
            | ("bool", fitting @ Self::Bool(_))
            | ("int", fitting @ Self::Integer(_))
            | ("float", fitting @ Self::Float(_)) => Ok(fitting),
            ("float", Self::Integer(whole)) => Ok(Self::Float(whole as f64)),
            ("null" | "bool" | "int" | "float", _) => Err(misfit()),
            ("binary", _) => {
                let bytes = BASE64_STANDARD.decode(text.replace(['\r', '\n'], "")).map_err(|_| misfit())?;
                Ok(Self::Text(String::from_utf8_lossy(&bytes).into_owned().into()))
            }
            _ => Ok(Self::Text(text.into())),
        }
    }

    pub(super) fn into_json(self) -> Result<String, &'static str> {
        Ok(match self {
            Self::Null => "null".into(),
            Self::Bool(flag) => flag.to_string(),
            Self::Integer(whole) => whole.to_string(),
            Self::Float(number) if !number.is_finite() => return Err("JSON has no .inf and no .nan; put it in quotes"),
            // So `3.0` is a whole number.
            Self::Float(number) if number == 0.0 || (1e-6..1e21).contains(&number.abs()) => number.to_string(),
            Self::Float(number) => format!("{number:e}"),
            Self::Text(text) => in_quotes(&text),
        })
    }

    /// JSON's keys are text, so `on` becomes `true` and `1.30` becomes `1.3`.
    pub(super) fn into_key(self) -> Option<String> {
        match self {
            Self::Null => None,
            Self::Text(text) => Some(text.into_owned()),
            Self::Float(number) => Some(float_key(number as f32)),
            other => other.into_json().ok(),
        }
    }
}

pub(super) fn in_quotes(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_default()
}

/// Go's `%g`.
fn float_key(number: f32) -> String {
    let scientific = format!("{number:e}");
    match scientific.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((_, -4..6)) => number.to_string(),
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        None => scientific.to_lowercase().replace("inf", ".inf").replace("nan", ".nan"),
    }
}

/// What is too large for a float, as the commit id `8e12345` is, stays text.
fn number(text: &str) -> Option<Scalar<'static>> {
    let is_between_digits =
        |(at, _)| [&text[at - 1..], &text[at + 1..]].iter().all(|it| it.starts_with(|c: char| c.is_ascii_digit()));
    match text.as_bytes().first()? {
        b'0'..=b'9' | b'+' | b'-' => {}
        b'.' if text.is_ascii() && text.match_indices('_').all(is_between_digits) => {}
        _ => return None,
    }
    let digits = text.replace('_', "");
    let float = || digits.parse().ok().filter(|number: &f64| number.is_finite());
    integer(&digits).map(Scalar::Integer).or_else(|| float().map(Scalar::Float))
}

/// With Go's prefixes, so `0644` is octal. `0189` is not, and is left to be a float.
fn integer(text: &str) -> Option<i128> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?);
    let whole = if text.starts_with('-') { -magnitude } else { magnitude };
    (unsigned == text || i64::try_from(whole).is_ok()).then_some(whole)
}
