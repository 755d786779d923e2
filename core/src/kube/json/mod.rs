//! JSON as Kubernetes reads and writes it.
//!
//! Text is checked once, by [`check`]. From then on it is walked in place, so that the parts that
//! no decision reads are never decoded and never change.

mod check;
mod decode;
mod deferred;
mod encode;
mod mask;
pub(crate) mod patch;
mod raw;
mod repeats;
mod skim;
mod slips;
mod stored;
mod word;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, Deserializer, Visitor};
use serde::{Deserialize, Serialize, Serializer};

pub(crate) use check::{Checked, check};
pub(crate) use deferred::Deferred;
pub(crate) use encode::encode;
pub(crate) use mask::FieldMask;
pub(crate) use raw::{Raw, Shape};
pub(crate) use slips::slips;
pub(crate) use stored::{same, same_but};

use crate::{Error, Result};

/// The fields of an object that its type does not model. With `#[serde(flatten)]` on the elements
/// of a list that we write back, they survive the edit.
pub(crate) type Unknown = BTreeMap<String, Json>;

/// One JSON value, kept as text: a Kubernetes object, a patch, or a part that reckon passes on unread.
///
/// Clones are cheap. Values are equal when they mean the same, and are written as an API server
/// serves them: compact, with sorted keys.
///
/// ```
/// use reckon_core::kube::Json;
///
/// let json: Json = r#"{"b": 1.0, "a": "<"}"#.parse()?;
/// assert_eq!(json.to_string(), r#"{"a":"\u003c","b":1}"#);
/// # Ok::<(), reckon_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Json(Arc<str>);

impl Json {
    /// The JSON form of any value, such as a typed Kubernetes object.
    pub fn from_value(value: &impl Serialize) -> Result<Self> {
        let text = serde_json::to_string(value).map_err(|error| Error::invalid(error.to_string()))?;
        text.parse()
    }

    /// Reads the value as a `T`. A null field counts as absent, and an error names the field.
    pub fn decode<'a, T: Deserialize<'a>>(&'a self) -> Result<T> {
        self.raw().decode()
    }

    /// The text that it was read from, with that white space and order of keys. If an object repeats a key, the last
    /// member counts, and the others have become spaces.
    pub fn as_written(&self) -> &str {
        &self.0
    }

    /// This value with a JSON merge patch (RFC 7386) applied.
    #[must_use]
    pub fn patched(&self, patch: &Self) -> Self {
        patch::apply(self.raw(), patch.raw())
    }

    /// The JSON form of one of our own types.
    pub(crate) fn of(value: &impl Serialize) -> Self {
        Self(encode(value).into())
    }

    pub(crate) fn raw(&self) -> Raw<'_> {
        Raw::checked(&self.0)
    }
}

impl From<Raw<'_>> for Json {
    fn from(raw: Raw<'_>) -> Self {
        Self(raw.text().into())
    }
}

impl FromStr for Json {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        check(text.as_bytes()).map(|checked| checked.raw().into())
    }
}

impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        self.raw() == other.raw()
    }
}

impl Eq for Json {}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&encode(self))
    }
}

impl fmt::Debug for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.raw().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(decode::VERBATIM, Capture)
    }
}

/// Our own decoder hands over the text. Any other goes through a `Value`.
struct Capture;

impl<'de> Visitor<'de> for Capture {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any JSON value")
    }

    fn visit_borrowed_str<E: de::Error>(self, checked: &'de str) -> Result<Json, E> {
        Ok(Json(checked.into()))
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<Json, D::Error> {
        Json::from_value(&serde_json::Value::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

impl JsonSchema for Json {
    fn schema_name() -> Cow<'static, str> {
        "Json".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"description": "Any JSON value, such as a Kubernetes object."})
    }
}

#[cfg(test)]
mod tests;
