//! Go types as data, and the one reader for all of them.
//!
//! The machine-controller has a struct for each provider. Here each is a table of [`Fields`], so the thirteen
//! share their reading, their errors and their written form.

use std::borrow::Cow;
use std::collections::btree_map::Entry;

use super::value::{Members, Value};
use crate::kube::error::At;
use crate::kube::json::{Raw, Shape};
use crate::{Error, Result};

/// The fields of an object: each type, with the names that have it separated by white space.
pub(super) type Fields = &'static [(Type, &'static str)];

#[derive(Clone, Copy, Debug)]
pub(super) enum Type {
    /// A `ConfigVarString`: a string, which may come from a Secret or a ConfigMap.
    Text,
    /// A `ConfigVarBool`: the same for true or false.
    Flag,
    Str,
    Bool,
    I32,
    I64,
    U64,
    /// Strings to strings.
    Map,
    Any,
    List(&'static Self),
    Object(Fields),
    /// Not written unless it is given or filled in.
    Optional(&'static Self),
}

/// How the members of objects are matched with their fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reading {
    /// As the machine-controller reads: names in any case, no other member, and zeros for what is missing.
    Strict,
    /// The same, but other members are dropped.
    Lenient,
    /// As an API server reads: exact names. Other members are kept, and nothing is added.
    Preserving,
}

const KEY_REFERENCE: Type =
    Type::Object(&[(Type::Optional(&Type::Str), "namespace name key kind apiVersion uid resourceVersion fieldPath")]);
const REFERENCES: (Type, &str) = (Type::Optional(&KEY_REFERENCE), "secretKeyRef configMapKeyRef");

impl Type {
    pub(super) fn read(self, raw: Raw<'_>, reading: Reading) -> Result<Value> {
        match (self, raw.shape()) {
            (Self::Optional(inner), _) => inner.read(raw, reading),
            (Self::Any, _) => Ok(Value::Unread(raw.into())),
            (_, Shape::Null) => Ok(self.zero(reading)),
            (Self::Text | Self::Str, Shape::String) => Ok(raw.as_str().unwrap_or_default().into_owned().into()),
            (Self::Text, Shape::Number | Shape::Bool) => Ok(raw.text().into()),
            (Self::Text, Shape::Object) => referenced(&[(Self::Str, "value"), REFERENCES], raw),
            (Self::Flag | Self::Bool, Shape::Bool) => raw.decode().map(Value::Bool),
            (Self::Flag, Shape::Object) => referenced(&[(Self::Bool, "value"), REFERENCES], raw),
            (Self::I32, Shape::Number) => whole_number(raw, i32::MIN.into(), i32::MAX.into()),
            (Self::I64, Shape::Number) => whole_number(raw, i64::MIN.into(), i64::MAX.into()),
            (Self::U64, Shape::Number) => whole_number(raw, 0, u64::MAX.into()),
            (Self::List(item), Shape::List) => {
                let read = |(index, raw)| item.read(raw, reading).at(format_args!("[{index}]"));
                raw.items().enumerate().map(read).collect()
            }
            (Self::Map, Shape::Object) => {
                let read = |(key, raw): (Cow<'_, str>, _)| {
                    Self::Str.read(raw, reading).at(&key).map(|value| (key.into_owned().into(), value))
                };
                raw.entries().map(read).collect::<Result<_>>().map(Value::Object)
            }
            (Self::Object(fields), Shape::Object) => members(fields, raw, reading).map(Value::Object),
            // The value itself is not shown, since it may be a credential.
            (_, found) => Err(Error::invalid(format!("must be {}, got {}", self.describe(), found.describe()))),
        }
    }

    /// What is written where nothing is given.
    fn zero(self, reading: Reading) -> Value {
        match self {
            Self::Text | Self::Str => "".into(),
            Self::I32 | Self::I64 | Self::U64 => Value::Number(0),
            Self::Object(fields) => Value::Object(with_zeros(Members::new(), fields, reading)),
            Self::Flag | Self::Bool | Self::Map | Self::Any | Self::List(_) | Self::Optional(_) => Value::Absent,
        }
    }

    fn describe(self) -> &'static str {
        match self {
            Self::Text => "a string, or an object with value, secretKeyRef or configMapKeyRef",
            Self::Flag => "true or false, or an object with value, secretKeyRef or configMapKeyRef",
            Self::Str => "a string",
            Self::Bool => "true or false",
            Self::I32 | Self::I64 | Self::U64 => "a whole number",
            Self::Map | Self::Object(_) => "an object",
            Self::Any => "any value",
            Self::List(_) => "a list",
            Self::Optional(inner) => inner.describe(),
        }
    }
}

pub(super) fn each(fields: Fields) -> impl Iterator<Item = (&'static str, Type)> {
    fields.iter().flat_map(|(r#type, names)| names.split_ascii_whitespace().map(|name| (name, *r#type)))
}

fn members(fields: Fields, raw: Raw<'_>, reading: Reading) -> Result<Members> {
    let mut members = Members::new();
    for (key, raw) in raw.entries() {
        let field = each(fields).find(|(name, _)| match reading {
            Reading::Preserving => *name == key,
            Reading::Strict | Reading::Lenient => name.eq_ignore_ascii_case(&key),
        });
        let (name, value) = match (field, reading) {
            (Some(_), _) if raw.is_null() => continue,
            (Some((name, r#type)), _) => (name.into(), r#type.read(raw, reading).at(&key)?),
            (None, Reading::Preserving) => (key.into_owned().into(), Value::Unread(raw.into())),
            (None, Reading::Lenient) => continue,
            (None, Reading::Strict) => return Err(unknown_field(fields).at(key)),
        };
        members.insert(name, value);
    }
    Ok(with_zeros(members, fields, reading))
}

fn with_zeros(mut members: Members, fields: Fields, reading: Reading) -> Members {
    if reading != Reading::Preserving {
        for (name, r#type) in each(fields) {
            if let Entry::Vacant(missing) = members.entry(name.into())
                && let zero = r#type.zero(reading)
                && !zero.is_absent()
            {
                missing.insert(zero);
            }
        }
    }
    members
}

fn unknown_field(fields: Fields) -> Error {
    let mut known: Vec<_> = each(fields).map(|(name, _)| name).collect();
    known.sort_unstable();
    Error::invalid(format!("is not a known field (known here: {})", known.join(", ")))
}

/// The long form of a text or a flag. It shrinks to the bare value unless a reference points at something.
fn referenced(fields: Fields, raw: Raw<'_>) -> Result<Value> {
    let mut references = members(fields, raw, Reading::Lenient)?;
    let literal = references.remove("value").unwrap_or_default();
    references.retain(|_, reference| {
        if let Value::Object(parts) = reference {
            parts.retain(|_, part| !part.is_empty());
        }
        ["namespace", "name", "key"].iter().any(|part| !reference.get(part).is_absent())
    });
    Ok(if references.is_empty() { literal } else { Value::Referenced { literal: literal.into(), references } })
}

/// Go takes neither `2.0` nor `2e0` for an integer.
fn whole_number(raw: Raw<'_>, least: i128, most: i128) -> Result<Value> {
    let number = raw.text().parse().ok().filter(|number| (least..=most).contains(number));
    let cause = || format!("must be a whole number from {least} to {most}, got {:.40}", raw.text());
    number.map(Value::Number).ok_or_else(|| Error::invalid(cause()))
}
