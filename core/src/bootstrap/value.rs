//! A request once it has been read against its shape. Fields are named by dotted paths.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::mem;

use serde::{Serialize, Serializer};

use crate::kube::Json;

pub(super) type Members = BTreeMap<Cow<'static, str>, Value>;

#[derive(Clone, Debug, Default)]
pub(super) enum Value {
    /// Not written.
    #[default]
    Absent,
    String(String),
    Bool(bool),
    Number(i128),
    List(Vec<Self>),
    Object(Members),
    /// A string or a flag that the machine-controller may also take from a Secret or a ConfigMap.
    Referenced {
        literal: Box<Self>,
        references: Members,
    },
    /// Handed on as it came.
    Unread(Json),
}

impl Value {
    /// An object of one member.
    pub(super) fn object(key: &'static str, value: impl Into<Self>) -> Self {
        Self::Object([(key.into(), value.into())].into())
    }

    pub(super) fn get(&self, path: &str) -> &Self {
        let found = path.split('.').try_fold(self, |parent, key| match parent {
            Self::Object(members) => members.get(key),
            _ => None,
        });
        found.unwrap_or(&Self::Absent)
    }

    /// The field, for writing. The objects on the way to it are made where they are absent.
    pub(super) fn field(&mut self, path: &'static str) -> &mut Self {
        path.split('.').fold(self, |parent, key| parent.member(key))
    }

    /// As [`Self::field`], for one key, which may hold dots.
    pub(super) fn member(&mut self, key: impl Into<Cow<'static, str>>) -> &mut Self {
        match self {
            Self::Object(members) => members.entry(key.into()).or_default(),
            other => {
                *other = Self::Object(Members::new());
                other.member(key.into())
            }
        }
    }

    /// Sets the value. References stay beside it.
    pub(super) fn set(&mut self, value: impl Into<Self>) {
        match self {
            Self::Referenced { literal, .. } => **literal = value.into(),
            other => *other = value.into(),
        }
    }

    pub(super) fn take_items(&mut self) -> Vec<Self> {
        match mem::take(self) {
            Self::List(items) => items,
            _ => Vec::new(),
        }
    }

    fn literal(&self) -> &Self {
        match self {
            Self::Referenced { literal, .. } => literal,
            other => other,
        }
    }

    pub(super) fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    /// Whether a default applies. `false` is a choice, and a reference is not a value.
    pub(super) fn is_empty(&self) -> bool {
        match self.literal() {
            Self::Absent | Self::Number(0) => true,
            Self::String(text) => text.is_empty(),
            Self::List(items) => items.is_empty(),
            Self::Object(members) => members.is_empty(),
            _ => false,
        }
    }

    pub(super) fn has_reference(&self) -> bool {
        matches!(self, Self::Referenced { .. })
    }

    pub(super) fn is_true(&self) -> bool {
        matches!(self.literal(), Self::Bool(true))
    }

    pub(super) fn is_positive(&self) -> bool {
        matches!(self, Self::Number(1..))
    }

    /// Empty for anything but a string.
    pub(super) fn text(&self) -> &str {
        match self.literal() {
            Self::String(text) => text,
            _ => "",
        }
    }

    /// None for anything but a list.
    pub(super) fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    pub(super) fn unread(&self) -> Option<&Json> {
        match self {
            Self::Unread(json) => Some(json),
            _ => None,
        }
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::String(text)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(text.into())
    }
}

impl<T: Into<Self>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Absent => serializer.serialize_unit(),
            Self::String(text) => serializer.serialize_str(text),
            Self::Bool(flag) => serializer.serialize_bool(*flag),
            Self::Number(number) => serializer.serialize_i128(*number),
            Self::List(items) => serializer.collect_seq(items),
            Self::Object(members) => serializer.collect_map(members.iter().filter(|(_, value)| !value.is_absent())),
            Self::Referenced { literal, references } => {
                let literal = (!literal.is_empty()).then_some(("value", &**literal));
                serializer.collect_map(references.iter().map(|(key, value)| (&**key, value)).chain(literal))
            }
            Self::Unread(json) => json.serialize(serializer),
        }
    }
}
