//! Lists in which every pool looks something up.

use serde::{Deserialize, Deserializer};

pub(crate) trait Named {
    fn key(&self) -> &str;
}

macro_rules! named_by {
    ($type:ty, $field:ident) => {
        impl $crate::worker::objects::Named for $type {
            fn key(&self) -> &str {
                &self.$field
            }
        }
    };
}
pub(crate) use named_by;

/// A list sorted by name, so that many pools do not each search all of it.
#[derive(Clone, Debug)]
pub(crate) struct ByName<T>(Vec<T>);

impl<T: Named> ByName<T> {
    /// The entries of this name, in the order in which they were listed.
    pub(crate) fn named(&self, name: &str) -> &[T] {
        let start = self.0.partition_point(|entry| entry.key() < name);
        let end = self.0.partition_point(|entry| entry.key() <= name);
        self.0.get(start..end).unwrap_or_default()
    }

    pub(crate) fn all(&self) -> &[T] {
        &self.0
    }

    pub(crate) fn retain(&mut self, keep: impl FnMut(&T) -> bool) {
        self.0.retain(keep);
    }
}

impl<T> Default for ByName<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Named> From<Vec<T>> for ByName<T> {
    fn from(mut entries: Vec<T>) -> Self {
        entries.sort_by(|a, b| a.key().cmp(b.key()));
        Self(entries)
    }
}

impl<'de, T: Named + Deserialize<'de>> Deserialize<'de> for ByName<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::from)
    }
}
