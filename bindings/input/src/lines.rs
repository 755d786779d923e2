//! From a field's path to its line. This is worked out only when there is something to report.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::Spanned;

use super::documents::yaml_options;

/// The shape of a YAML or JSON document: each field or element, and the line that it starts on.
#[derive(Default)]
pub(crate) struct Outline(Vec<Entry>);

struct Entry {
    /// As a path spells it: `name` or `[2]`.
    step: String,
    line: usize,
    inner: Outline,
}

impl Outline {
    pub(crate) fn of(document: &str) -> Self {
        serde_saphyr::from_str_with_options(document, yaml_options()).unwrap_or_default()
    }

    /// Counted from 0. A field that is missing has the line of the nearest parent that is there.
    pub(crate) fn line_of(&self, path: &str) -> usize {
        let (mut outline, mut rest, mut line) = (self, path, self.0.first().map_or(0, |entry| entry.line));
        while let Some((entry, after)) = outline.follow(rest) {
            (outline, rest, line) = (&entry.inner, after.trim_start_matches('.'), entry.line);
        }
        line
    }

    /// A key may have dots in it, as a label's has, so the longest one that fits is taken.
    fn follow<'p>(&self, path: &'p str) -> Option<(&Entry, &'p str)> {
        let index = path.strip_prefix('[').and_then(|rest| rest.split_once(']')?.0.parse::<usize>().ok());
        let entries = index.and_then(|index| self.0.get(index..=index)).unwrap_or(&self.0);
        let fitting = entries.iter().filter_map(|entry| Some((entry, path.strip_prefix(&entry.step)?)));
        let whole = fitting.filter(|(_, after)| after.is_empty() || after.starts_with(['.', '[']));
        whole.filter(|(entry, _)| !entry.step.is_empty()).min_by_key(|(_, after)| after.len())
    }
}

impl<'de> Deserialize<'de> for Outline {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Outline::default())
    }
}

fn line<T>(spanned: &Spanned<T>) -> usize {
    usize::try_from(spanned.referenced.line().saturating_sub(1)).unwrap_or_default()
}

macro_rules! scalars {
    ($($method:ident($($type:ty)?)),*) => {
        $(fn $method<E>(self $(, _: $type)?) -> Result<Self, E> {
            Ok(self)
        })*
    };
}

impl<'de> Visitor<'de> for Outline {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    scalars!(
        visit_unit(),
        visit_none(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(item) = items.next_element::<Spanned<Self>>()? {
            self.0.push(Entry { step: format!("[{}]", self.0.len()), line: line(&item), inner: item.value });
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some((key, inner)) = members.next_entry::<Spanned<String>, Self>()? {
            self.0.push(Entry { line: line(&key), step: key.value, inner });
        }
        Ok(self)
    }
}
