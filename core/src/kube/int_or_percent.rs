//! A count or a percentage, as Kubernetes' `intstr.IntOrString`.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, Deserializer, Visitor};
use serde::{Deserialize, Serialize};

use super::quoted;
use crate::{Error, Result};

/// A count, or a text that should be a percentage such as `"25%"`. The text is kept as written.
///
/// It is exhaustive, since Kubernetes has no third form.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum IntOrPercent {
    /// A plain number.
    Int(i32),
    /// A percentage, not yet checked.
    Percent(String),
}

impl IntOrPercent {
    /// The number without its `%`, once it is known to be well-formed and not negative.
    pub(crate) fn amount(&self) -> Result<i32> {
        match self {
            Self::Int(count @ 0..) => Ok(*count),
            Self::Int(count) => Err(Error::invalid(format!("must not be negative, got {count}"))),
            Self::Percent(text) => text
                .strip_suffix('%')
                .filter(|number| !number.starts_with('-'))
                .and_then(|number| number.parse().ok())
                .ok_or_else(|| {
                    Error::invalid(format!(
                        "must be a whole number or a percentage such as \"25%\", got {}",
                        quoted(text)
                    ))
                }),
        }
    }
}

impl Default for IntOrPercent {
    fn default() -> Self {
        Self::Int(0)
    }
}

impl fmt::Display for IntOrPercent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(count) => count.fmt(f),
            Self::Percent(text) => text.fmt(f),
        }
    }
}

impl<'de> Deserialize<'de> for IntOrPercent {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Either)
    }
}

struct Either;

impl Visitor<'_> for Either {
    type Value = IntOrPercent;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a 32-bit whole number or a percentage")
    }

    fn visit_i64<E: de::Error>(self, count: i64) -> Result<IntOrPercent, E> {
        let count = i32::try_from(count).map_err(|_| E::invalid_value(de::Unexpected::Signed(count), &self))?;
        Ok(IntOrPercent::Int(count))
    }

    fn visit_u64<E: de::Error>(self, count: u64) -> Result<IntOrPercent, E> {
        self.visit_i64(i64::try_from(count).unwrap_or(i64::MAX))
    }

    /// An API server serves `3.0` as `3`.
    fn visit_f64<E: de::Error>(self, count: f64) -> Result<IntOrPercent, E> {
        match count as i32 {
            whole if f64::from(whole) == count => Ok(IntOrPercent::Int(whole)),
            _ => Err(E::invalid_value(de::Unexpected::Float(count), &self)),
        }
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<IntOrPercent, E> {
        Ok(IntOrPercent::Percent(text.into()))
    }
}

impl JsonSchema for IntOrPercent {
    fn schema_name() -> Cow<'static, str> {
        "IntOrPercent".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": ["integer", "string"], "description": "A count, or a percentage such as `25%`."})
    }
}
