//! The one check that text is JSON, and shallow enough to recurse over.

use std::fmt;

use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::{Raw, repeats, skim};
use crate::{Error, ErrorCode, Result, limits};

/// Text that has passed [`check`].
pub(crate) struct Checked<'a> {
    written: Raw<'a>,
    without_repeats: Option<String>,
}

impl Checked<'_> {
    pub(crate) fn raw(&self) -> Raw<'_> {
        self.without_repeats.as_deref().map_or(self.written, Raw::checked)
    }

    /// The objects in a request may repeat a key, but its own fields may not.
    pub(crate) fn decode_request<T: DeserializeOwned>(&self) -> Result<T> {
        let as_written = self.written.decode_strictly();
        if self.without_repeats.is_some() { as_written.and_then(|_| self.raw().decode_strictly()) } else { as_written }
    }
}

/// Checks encoding, syntax, the range of numbers and the depth.
pub(crate) fn check(bytes: &[u8]) -> Result<Checked<'_>> {
    let text = std::str::from_utf8(bytes)
        .map_err(|error| Error::new(ErrorCode::InvalidJson, format!("not UTF-8 at byte {}", error.valid_up_to())))?;
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let written = Raw::checked(text.trim_ascii());
    if skim::passes(text.as_bytes()) {
        return Ok(Checked { written, without_repeats: None });
    }
    check_in_full(text)?;
    Ok(Checked { written, without_repeats: repeats::blanked(written) })
}

pub(super) fn check_in_full(text: &str) -> Result<()> {
    let mut parser = serde_json::Deserializer::from_str(text);
    match Levels(limits::NESTING).deserialize(&mut parser).and_then(|()| parser.end()) {
        Ok(()) => Ok(()),
        Err(error) if error.is_data() => Err(Error::new(ErrorCode::LimitExceeded, error.to_string())),
        Err(error) => Err(Error::new(ErrorCode::InvalidJson, format!("not JSON: {error}"))),
    }
}

/// Accepts any value of at most this many levels.
#[derive(Clone, Copy)]
struct Levels(usize);

impl Levels {
    fn inner<E: de::Error>(self) -> Result<Self, E> {
        let too_deep = || E::custom(format_args!("nested deeper than the limit of {} levels", limits::NESTING));
        self.0.checked_sub(1).map(Self).ok_or_else(too_deep)
    }
}

impl<'de> DeserializeSeed<'de> for Levels {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! accept {
    ($($method:ident($type:ty)),*) => {
        $(fn $method<E: de::Error>(self, _: $type) -> Result<(), E> {
            Ok(())
        })*
    };
}

impl<'de> Visitor<'de> for Levels {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any JSON value")
    }

    accept!(visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let inner = self.inner()?;
        while items.next_element_seed(inner)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let inner = self.inner()?;
        while members.next_entry_seed(inner, inner)?.is_some() {}
        Ok(())
    }
}
