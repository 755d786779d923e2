//! A quantity as it is written.

use serde::{Deserialize, Deserializer, de};

use super::json::Shape;
use super::{Json, Quantity};
use crate::Result;

/// A string or a number, where a quantity belongs. It need not parse, and by default it is absent.
#[derive(Clone, Debug, Default)]
pub(crate) struct Amount(Option<Result<Quantity>>);

impl Amount {
    pub(crate) fn checked(&self) -> Result<Option<&Quantity>> {
        self.0.as_ref().map(|parsed| parsed.as_ref().map_err(Clone::clone)).transpose()
    }

    /// `None` also if it does not parse.
    pub(crate) fn valid(&self) -> Option<&Quantity> {
        self.0.as_ref()?.as_ref().ok()
    }

    pub(crate) fn is_absent(&self) -> bool {
        self.0.is_none()
    }
}

impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let written = Json::deserialize(deserializer)?;
        match written.raw().shape() {
            Shape::String | Shape::Number => Ok(Self(Some(written.decode()))),
            other => Err(de::Error::custom(format_args!("must be a quantity, got {}", other.describe()))),
        }
    }
}
