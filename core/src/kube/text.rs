//! Values as text: in messages, and where JSON carries them as strings.

use std::fmt::{self, Display};
use std::marker::PhantomData;
use std::str::FromStr;

use serde::de::{self, Visitor};

use crate::Error;

/// A user's text for a message: quoted, escaped, and cut short if it is long.
pub(crate) fn quoted(text: &str) -> String {
    const SHOWN: usize = 80;
    let shown: String = text.chars().take(SHOWN).collect();
    let cut = if shown.len() < text.len() { "…" } else { "" };
    format!("{shown:?}{cut}")
}

/// Whether a character could start a line, steer a terminal, or turn round the text that follows it. Users' text is
/// shown only with these spelled out.
pub fn steers_text(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// A list for a message, such as "a, b or c".
pub(crate) fn in_words(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    let mut items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} {conjunction} {last}", items.join(", ")) }
}

/// Some names for a message: "a, b and c", or the first few and how many more.
pub(crate) fn listed(names: impl IntoIterator<Item = impl Into<String>>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<String> = names.by_ref().take(NAMES_SHOWN).map(Into::into).collect();
    let count = shown.len() + names.count();
    listed_of(shown.into_iter(), count)
}

/// As [`listed`], where it is known how many there are.
pub(crate) fn listed_of(names: impl Iterator<Item = String>, count: usize) -> String {
    let more = (count > NAMES_SHOWN).then(|| format!("{} more", count - NAMES_SHOWN));
    in_words(names.take(NAMES_SHOWN).chain(more), "and")
}

/// Of a list in a message.
const NAMES_SHOWN: usize = 7;

/// Reads a `T` from a string, without a copy of the string.
pub(crate) struct Parsed<T>(pub(crate) PhantomData<T>);

impl<T: FromStr<Err = Error>> Visitor<'_> for Parsed<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        text.parse().map_err(|error: Error| E::custom(error.cause()))
    }
}

/// Gives a type with `FromStr<Err = Error>` and `Display` its JSON form and schema, as a string.
macro_rules! text_form {
    ($type:ident, $format:literal, $description:literal) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_str($crate::kube::Parsed(std::marker::PhantomData))
            }
        }

        impl schemars::JsonSchema for $type {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({"type": "string", "format": $format, "description": $description})
            }
        }
    };
}
pub(crate) use text_form;
