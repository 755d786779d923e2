//! Equality as an API server sees it, which stores neither a null nor an empty list.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::{Raw, Shape};

pub(crate) fn same(a: Option<Raw<'_>>, b: Option<Raw<'_>>) -> bool {
    match (a.filter(is_stored), b.filter(is_stored)) {
        (Some(a), Some(b)) if a.text() == b.text() => true,
        (Some(a), Some(b)) => match (a.shape(), b.shape()) {
            (Shape::Object, Shape::Object) => same_but(Some(a), Some(b), &[]),
            (Shape::List, Shape::List) => {
                a.items().count() == b.items().count() && a.items().zip(b.items()).all(|(a, b)| same(Some(a), Some(b)))
            }
            _ => a == b,
        },
        (a, b) => a.is_none() && b.is_none(),
    }
}

/// Compares two objects without some of their members. An absent one is empty.
pub(crate) fn same_but(a: Option<Raw<'_>>, b: Option<Raw<'_>>, left_out: &[&str]) -> bool {
    let (a, b) = (members(a, left_out), members(b, left_out));
    a.keys().eq(b.keys()) && a.into_values().zip(b.into_values()).all(|(a, b)| same(Some(a), Some(b)))
}

fn members<'a>(object: Option<Raw<'a>>, left_out: &[&str]) -> BTreeMap<Cow<'a, str>, Raw<'a>> {
    let mut members = object.map(Raw::members).unwrap_or_default();
    members.retain(|key, value| is_stored(value) && !left_out.contains(&&**key));
    members
}

pub(super) fn is_stored(value: &Raw<'_>) -> bool {
    match value.shape() {
        Shape::Null => false,
        Shape::List => value.items().next().is_some(),
        _ => true,
    }
}
