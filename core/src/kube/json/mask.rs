//! A value cut down to some of its fields, so that no fault in the others can keep it from being decoded.

use std::collections::BTreeMap;

use super::stored::is_stored;
use super::{Json, Raw, Shape};

/// Members of an object, or of each object in a list. The names are separated by spaces.
pub(crate) enum FieldMask {
    Whole(&'static str),
    Within(&'static str, &'static [FieldMask]),
}

impl Json {
    /// A value of an unexpected type stays as it is, for decoding to refuse.
    pub(crate) fn masked(&self, fields: &[FieldMask]) -> Self {
        let mut text = String::new();
        write(self.raw(), fields, &mut text);
        Self(text.into())
    }
}

impl<'a> Raw<'a> {
    /// What the masks would cut off, by path. What an API server would not store is left out.
    pub(crate) fn outside(self, masks: &[&[FieldMask]]) -> BTreeMap<String, Self> {
        let mut found = BTreeMap::new();
        find_outside(self, masks, "", &mut found);
        found
    }
}

fn find_outside<'a>(value: Raw<'a>, masks: &[&[FieldMask]], path: &str, found: &mut BTreeMap<String, Raw<'a>>) {
    for (index, item) in value.items().enumerate() {
        find_outside(item, masks, &format!("{path}[{index}]"), found);
    }
    for (key, member) in value.entries().filter(|(_, member)| is_stored(member)) {
        let path = || if path.is_empty() { key.to_string() } else { format!("{path}.{key}") };
        match masks.iter().copied().flatten().find(|field| field.names(&key)) {
            Some(FieldMask::Whole(_)) => {}
            Some(FieldMask::Within(_, inner)) => find_outside(member, &[inner], &path(), found),
            None => drop(found.insert(path(), member)),
        }
    }
}

impl FieldMask {
    fn names(&self, key: &str) -> bool {
        let (Self::Whole(names) | Self::Within(names, _)) = self;
        names.as_bytes().split(|byte| *byte == b' ').any(|name| name == key.as_bytes())
    }
}

fn write(value: Raw<'_>, fields: &[FieldMask], text: &mut String) {
    let comma = |index| if index == 0 { "" } else { "," };
    match value.shape() {
        Shape::Object => {
            text.push('{');
            let kept = value
                .entries()
                .filter_map(|(key, member)| Some((fields.iter().find(|it| it.names(&key))?, key, member)));
            for (index, (keep, key, member)) in kept.enumerate() {
                text.extend([comma(index), "\"", &key, "\":"]);
                match keep {
                    FieldMask::Whole(_) => text.push_str(member.text()),
                    FieldMask::Within(_, inner) => write(member, inner, text),
                }
            }
            text.push('}');
        }
        Shape::List => {
            text.push('[');
            for (index, item) in value.items().enumerate() {
                text.push_str(comma(index));
                write(item, fields, text);
            }
            text.push(']');
        }
        _ => text.push_str(value.text()),
    }
}
