//! JSON merge patches (RFC 7386), on text, so that untouched parts are copied and not rewritten.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::iter;

use super::raw::Cursor;
use super::{Json, Raw, Shape, encode};

/// The text of an object, built member by member.
#[derive(Default)]
struct ObjectText(String);

impl ObjectText {
    fn push(&mut self, key: &str, value: &str) {
        self.0.reserve(key.len() + value.len() + 64);
        if self.0.is_empty() {
            self.0.push('{');
        }
        push_key(&mut self.0, key);
        self.0.push_str(value);
    }

    /// `None` if there is no member.
    fn finish(self) -> Option<String> {
        (!self.0.is_empty()).then(|| self.0 + "}")
    }
}

/// Starts a member of the object that `text` has left open.
fn push_key(text: &mut String, key: &str) {
    if !text.ends_with('{') {
        text.push(',');
    }
    if key.bytes().all(|byte| !matches!(byte, b'"' | b'\\' | ..b' ')) {
        text.push('"');
        text.push_str(key);
        text.push_str("\":");
    } else {
        text.extend([&encode(key), ":"]);
    }
}

/// An object of these members.
pub(crate) fn object_of<'a>(members: impl IntoIterator<Item = (impl AsRef<str>, Raw<'a>)>) -> Json {
    let mut object = ObjectText::default();
    for (key, value) in members {
        object.push(key.as_ref(), value.text());
    }
    Json(object.finish().as_deref().unwrap_or("{}").into())
}

pub(super) fn apply(base: Raw<'_>, patch: Raw<'_>) -> Json {
    let mut merged = String::with_capacity(base.text().len() + patch.text().len());
    merge(&mut merged, &mut Cursor::new(base), patch);
    Json(merged.into())
}

/// Passes over the value at `base` once, however deep the patch reaches.
fn merge(merged: &mut String, base: &mut Cursor<'_>, patch: Raw<'_>) {
    if patch.shape() != Shape::Object {
        base.value();
        return merged.push_str(patch.text());
    } else if base.shape() != Shape::Object {
        base.value();
        return merge(merged, &mut Cursor::new(Raw::EMPTY_OBJECT), patch);
    }
    let changes = patch.sorted_entries();
    let mut is_new = vec![true; changes.len()];
    merged.push('{');
    base.step();
    while base.advance() {
        let key = base.key();
        let position = changes.binary_search_by(|(changed, _)| changed.cmp(&key)).ok();
        if let Some(is_new) = position.and_then(|at| is_new.get_mut(at)) {
            *is_new = false;
        }
        match position.and_then(|at| changes.get(at)) {
            Some((_, change)) if change.is_null() => _ = base.value(),
            Some((_, change)) => {
                push_key(merged, &key);
                merge(merged, base, *change);
            }
            None => {
                push_key(merged, &key);
                merged.push_str(base.value().text());
            }
        }
    }
    for ((key, change), _) in changes.iter().zip(is_new).filter(|((_, change), is_new)| *is_new && !change.is_null()) {
        push_key(merged, key);
        merge(merged, &mut Cursor::new(Raw::NULL), *change);
    }
    merged.push('}');
}

/// The keys of several objects in order, each with what every object has for it.
fn side_by_side<const N: usize>(objects: [Raw<'_>; N]) -> impl Iterator<Item = (Cow<'_, str>, [Option<Raw<'_>>; N])> {
    let mut sides = objects.map(|object| object.sorted_entries().into_iter().peekable());
    iter::from_fn(move || {
        let key = sides.iter_mut().filter_map(|side| side.peek().map(|(key, _)| key)).min()?.clone();
        let values = sides.each_mut().map(|side| side.next_if(|(next, _)| *next == key).map(|(_, value)| value));
        Some((key, values))
    })
}

/// The patch from `before` to `after`; `None` if they mean the same. Null is absent.
///
/// `before` may be a typed reading of `stored` that lacks or respells fields. A patch replaces a list
/// whole, so the elements that did not change are taken from `stored`.
pub(crate) fn diff(before: Raw<'_>, after: Raw<'_>, stored: Raw<'_>) -> Option<Json> {
    change("", before, after, &|| stored).map(|text| Json(text.into()))
}

/// Most changes are to no list, and so need not look for it.
type Stored<'f, 'a> = &'f dyn Fn() -> Raw<'a>;

fn change(key: &str, before: Raw<'_>, after: Raw<'_>, stored: Stored<'_, '_>) -> Option<String> {
    if before.text() == after.text() {
        return None;
    }
    match (before.shape(), after.shape()) {
        (Shape::Object, Shape::Object) => changed_members(before, after, stored),
        // Others write to these maps too, so the last key goes by name and not with the whole map.
        (Shape::Object, Shape::Null) if matches!(key, "labels" | "annotations") => {
            changed_members(before, after, stored)
        }
        _ if before == after => None,
        (Shape::List, Shape::List) => Some(changed_list(before, after, stored())),
        _ => Some(after.text().into()),
    }
}

fn changed_members(before: Raw<'_>, after: Raw<'_>, stored: Stored<'_, '_>) -> Option<String> {
    let mut patch = ObjectText::default();
    for (key, sides) in side_by_side([before, after]) {
        let [before, after] = sides.map(|side| side.unwrap_or(Raw::NULL));
        let member = || stored().get(&key).unwrap_or(Raw::NULL);
        if let Some(text) = change(&key, before, after, &member) {
            patch.push(&key, &text);
        }
    }
    patch.finish()
}

fn changed_list(before: Raw<'_>, after: Raw<'_>, stored: Raw<'_>) -> String {
    // Two elements can read the same and differ in what we do not model, so each is used once, in order.
    let pairs: Vec<_> = before.items().zip(stored.items()).collect();
    let mut originals: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (read, original) in pairs.into_iter().rev() {
        originals.entry(read.text()).or_default().push(original.text());
    }
    let original = |item| originals.get_mut(item).and_then(Vec::pop).unwrap_or(item);
    format!("[{}]", after.items().map(Raw::text).map(original).collect::<Vec<_>>().join(","))
}

/// Whether a patch from [`diff`] plainly changes something else than the members with these keys.
pub(crate) fn sets_other_than(patch: Raw<'_>, keys: &[&str]) -> bool {
    match patch.shape() {
        Shape::Object => patch.entries().any(|(key, it)| !keys.contains(&key.as_ref()) && sets_other_than(it, keys)),
        // Only the old value tells what these change.
        Shape::List | Shape::Null => false,
        _ => true,
    }
}

/// Whether two values mean the same once the members with these keys are left out, at any depth.
pub(crate) fn same_apart_from(a: Raw<'_>, b: Raw<'_>, keys: &[&str]) -> bool {
    match (a.shape(), b.shape()) {
        _ if a.text() == b.text() => true,
        (Shape::Object, Shape::Object) => side_by_side([a, b]).all(|(key, [a, b])| {
            keys.contains(&key.as_ref()) || same_apart_from(a.unwrap_or(Raw::NULL), b.unwrap_or(Raw::NULL), keys)
        }),
        (Shape::List, Shape::List) => {
            a.items().count() == b.items().count() && a.items().zip(b.items()).all(|(a, b)| same_apart_from(a, b, keys))
        }
        _ => a == b,
    }
}

/// The value without its empty members, at any depth; `None` if nothing is left. Go reads empty as absent.
pub(crate) fn pruned(value: &Json) -> Option<Json> {
    prune(value.raw()).map(|text| Json(text.into()))
}

fn prune(value: Raw<'_>) -> Option<String> {
    match value.shape() {
        Shape::Object => {
            let mut kept = ObjectText::default();
            for (key, member) in value.sorted_entries() {
                prune(member).into_iter().for_each(|text| kept.push(&key, &text));
            }
            kept.finish()
        }
        Shape::List => {
            let items: Vec<_> = value.items().map(|item| prune(item).unwrap_or_else(|| "null".into())).collect();
            (!items.is_empty()).then(|| format!("[{}]", items.join(",")))
        }
        _ => (!matches!(value.text(), "null" | "\"\"")).then(|| value.text().into()),
    }
}
