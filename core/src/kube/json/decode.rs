//! Reads typed values from checked text.
//!
//! It mends what serde's defaults would get wrong for Kubernetes: a null field is absent, a list is
//! never taken for an object, and an error names the field and speaks of JSON, not of Rust.

use std::borrow::Cow;
use std::fmt::Display;

use serde::de::value::{BorrowedStrDeserializer, StringDeserializer};
use serde::de::{
    self, DeserializeSeed, Deserializer, Expected, IntoDeserializer, MapAccess, SeqAccess, Unexpected, Visitor,
};

use super::raw::{Cursor, Raw, Shape};
use crate::kube::quoted;
use crate::{Error, Result, limits};

/// The name of the newtype by which `Json` asks for a value's text.
pub(super) const VERBATIM: &str = "$reckon::Json";

pub(super) type Fields = &'static [&'static str];

pub(super) struct Decoder<'de> {
    pub(super) cursor: Cursor<'de>,
    pub(super) on_unknown: OnUnknown<'de>,
}

/// What becomes of a field that its struct does not have.
#[derive(Clone, Copy)]
pub(super) enum OnUnknown<'a> {
    Ignore,
    /// Also in a struct that accepts it in a Kubernetes object.
    Refuse,
    /// Hears its key, the position of its value, and the fields that the struct has.
    Tell(&'a dyn Fn(&str, usize, Fields)),
}

impl<'de> Decoder<'de> {
    #[inline]
    fn expect(&self, shape: Shape, wanted: &str) -> Result<()> {
        match self.cursor.shape() {
            found if found == shape => Ok(()),
            found => Err(mismatch(wanted, found.describe())),
        }
    }

    fn take(&mut self, shape: Shape) -> Result<Raw<'de>> {
        self.expect(shape, shape.describe())?;
        Ok(self.cursor.value())
    }

    fn string(&mut self) -> Result<Cow<'de, str>> {
        self.expect(Shape::String, Shape::String.describe())?;
        Ok(self.cursor.string())
    }

    fn enter(&mut self, shape: Shape) -> Result<()> {
        self.expect(shape, shape.describe())?;
        self.cursor.step();
        Ok(())
    }

    fn whole_number<T: TryFrom<i64> + Display>(&mut self, least: T, most: T) -> Result<T> {
        self.expect(Shape::Number, "a whole number")?;
        let raw = self.cursor.value();
        // An API server serves `3.0` as `3`.
        let exact_float = || raw.as_f64().filter(|float| float.fract() == 0.0 && float.abs() < 9e15);
        let number = raw.as_i64().or_else(|| exact_float().map(|float| float as i64));
        number
            .and_then(|number| T::try_from(number).ok())
            .ok_or_else(|| mismatch(format_args!("a whole number from {least} to {most}"), raw.text()))
    }

    fn members<V: Visitor<'de>>(&mut self, visitor: V, keep_nulls: bool, known: Option<Fields>) -> Result<V::Value> {
        self.enter(Shape::Object)?;
        visitor.visit_map(Members { decoder: self, key: Cow::Borrowed(""), keep_nulls, known })
    }
}

#[cold]
fn mismatch(wanted: impl Display, found: impl Display) -> Error {
    Error::invalid(format!("must be {wanted}, got {found}"))
}

macro_rules! whole_numbers {
    ($($method:ident => $visit:ident($type:ty)),*) => {
        $(fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            visitor.$visit(self.whole_number(<$type>::MIN, <$type>::MAX)?)
        })*
    };
}

impl<'de> Deserializer<'de> for &mut Decoder<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.cursor.shape() {
            Shape::Null => self.deserialize_ignored_any(visitor),
            Shape::Bool => self.deserialize_bool(visitor),
            Shape::String => self.deserialize_str(visitor),
            Shape::List => self.deserialize_seq(visitor),
            // The value has no type that could say what a null means, so it is kept.
            Shape::Object => self.members(visitor, true, None),
            Shape::Number => {
                let raw = self.cursor.value();
                match raw.as_i64() {
                    Some(number) => visitor.visit_i64(number),
                    None => visitor.visit_f64(raw.as_f64().unwrap_or_default()),
                }
            }
        }
    }

    whole_numbers!(
        deserialize_i32 => visit_i32(i32), deserialize_i64 => visit_i64(i64),
        deserialize_u32 => visit_u32(u32), deserialize_u64 => visit_u64(u64)
    );

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.cursor.short_decimal() {
            Some(number) => visitor.visit_f64(number),
            None => visitor.visit_f64(self.take(Shape::Number)?.as_f64().unwrap_or_default()),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_bool(self.take(Shape::Bool)?.text() == "true")
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.string()? {
            Cow::Borrowed(text) => visitor.visit_borrowed_str(text),
            Cow::Owned(text) => visitor.visit_string(text),
        }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.cursor.shape() == Shape::Null {
            self.cursor.value();
            return visitor.visit_none();
        }
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value> {
        if name == VERBATIM {
            return visitor.visit_borrowed_str(self.cursor.value().text());
        }
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.enter(Shape::List)?;
        let mut items = Items { decoder: self, read: 0, ended: false };
        let value = visitor.visit_seq(&mut items)?;
        if !items.ended && items.decoder.cursor.advance() {
            return Err(Error::invalid(format!("must have {} elements", items.read)));
        }
        Ok(value)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.members(visitor, false, None)
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &'static str, fields: Fields, visitor: V) -> Result<V::Value> {
        self.members(visitor, false, Some(fields).filter(|_| !matches!(self.on_unknown, OnUnknown::Ignore)))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        visitor.visit_enum(self.string()?.into_deserializer())
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.cursor.value();
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        i8 i16 u8 u16 f32 char bytes byte_buf unit unit_struct tuple tuple_struct identifier
    }
}

struct Items<'a, 'de> {
    decoder: &'a mut Decoder<'de>,
    read: usize,
    ended: bool,
}

impl Items<'_, '_> {
    /// Moves to the next element, and gives its index.
    #[inline]
    fn advance(&mut self) -> Result<Option<usize>> {
        self.ended = self.ended || !self.decoder.cursor.advance();
        match self.read {
            _ if self.ended => Ok(None),
            limits::LIST_ELEMENTS => Err(Error::over_limit(limits::LIST_ELEMENTS, "elements")),
            index => {
                self.read += 1;
                Ok(Some(index))
            }
        }
    }
}

impl<'de> SeqAccess<'de> for Items<'_, 'de> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        let Some(index) = self.advance()? else {
            return Ok(None);
        };
        seed.deserialize(&mut *self.decoder).map(Some).map_err(|error| at_index(error, index))
    }
}

#[cold]
fn at_index(error: Error, index: usize) -> Error {
    error.at(format_args!("[{index}]"))
}

struct Members<'a, 'de> {
    decoder: &'a mut Decoder<'de>,
    key: Cow<'de, str>,
    keep_nulls: bool,
    known: Option<Fields>,
}

impl Members<'_, '_> {
    /// Moves to the next member that counts. Every struct calls this one copy.
    #[inline(never)]
    fn advance(&mut self) -> Result<bool> {
        let cursor = &mut self.decoder.cursor;
        while cursor.advance() {
            self.key = cursor.key();
            if self.keep_nulls || cursor.shape() != Shape::Null {
                match (self.known.filter(|known| !known.contains(&self.key.as_ref())), self.decoder.on_unknown) {
                    (Some(known), OnUnknown::Refuse) => return Err(de::Error::unknown_field(&self.key, known)),
                    (Some(known), OnUnknown::Tell(hear)) => hear(&self.key, cursor.position(), known),
                    _ => {}
                }
                return Ok(true);
            }
            cursor.value();
        }
        Ok(false)
    }

    #[cold]
    fn place(&self, error: Error) -> Error {
        error.at(&self.key)
    }
}

impl<'de> MapAccess<'de> for Members<'_, 'de> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        if !self.advance()? {
            return Ok(None);
        }
        match &self.key {
            Cow::Borrowed(key) => seed.deserialize(BorrowedStrDeserializer::new(key)).map(Some),
            Cow::Owned(key) => seed.deserialize(StringDeserializer::new(key.clone())).map(Some),
        }
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value> {
        seed.deserialize(&mut *self.decoder).map_err(|error| self.place(error))
    }
}

impl de::Error for Error {
    fn custom<T: Display>(cause: T) -> Self {
        Self::invalid(cause.to_string())
    }

    fn invalid_type(found: Unexpected<'_>, wanted: &dyn Expected) -> Self {
        let found = match found {
            Unexpected::Bool(_) => Shape::Bool,
            Unexpected::Signed(_) | Unexpected::Unsigned(_) | Unexpected::Float(_) => {
                return Self::invalid_value(found, wanted);
            }
            Unexpected::Str(_) | Unexpected::Char(_) => Shape::String,
            Unexpected::Seq => Shape::List,
            Unexpected::Map => Shape::Object,
            _ => Shape::Null,
        };
        mismatch(wanted, found.describe())
    }

    fn invalid_value(found: Unexpected<'_>, wanted: &dyn Expected) -> Self {
        match found {
            Unexpected::Signed(number) => mismatch(wanted, number),
            Unexpected::Float(number) => mismatch(wanted, ryu_js::Buffer::new().format(number)),
            Unexpected::Str(text) => mismatch(wanted, quoted(text)),
            other => mismatch(wanted, other),
        }
    }

    fn unknown_variant(found: &str, known: &'static [&'static str]) -> Self {
        mismatch(format_args!("one of {}", known.join(", ")), quoted(found))
    }

    fn unknown_field(field: &str, known: &'static [&'static str]) -> Self {
        let known = if known.is_empty() { "none".into() } else { known.join(", ") };
        Self::invalid(format!("is not a known field (known here: {known})")).at(field)
    }

    fn missing_field(field: &'static str) -> Self {
        Self::required(field)
    }

    fn duplicate_field(field: &'static str) -> Self {
        Self::invalid("is given twice").at(field)
    }
}
