//! Of an object's members with the same key the last counts, as for kubectl. The others are blanked when text comes in,
//! so that no later look-up can meet one.

use std::collections::BTreeMap;
use std::ops::Range;

use super::raw::Cursor;
use super::{Raw, Shape};

/// The text with spaces for the members that are overridden, if there are any. All else stays on its line.
pub(super) fn blanked(raw: Raw<'_>) -> Option<String> {
    let mut overridden = Vec::new();
    collect(&mut Cursor::new(raw), &mut overridden);
    let mut text = overridden.first().map(|_| raw.text().as_bytes().to_vec())?;
    for member in overridden {
        text.get_mut(member)?.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }
    String::from_utf8(text).ok()
}

fn collect(cursor: &mut Cursor<'_>, overridden: &mut Vec<Range<usize>>) {
    let shape = cursor.shape();
    if !matches!(shape, Shape::Object | Shape::List) {
        cursor.value();
        return;
    }
    let mut members = BTreeMap::new();
    cursor.step();
    while cursor.advance() {
        let start = cursor.position();
        let key = (shape == Shape::Object).then(|| cursor.key());
        collect(cursor, overridden);
        // With its comma, which it has if another member follows.
        overridden.extend(key.and_then(|key| members.insert(key, start..cursor.position() + 1)));
    }
}
