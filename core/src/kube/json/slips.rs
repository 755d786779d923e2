//! Fields that look like misspelt ones. Our types model only part of each kind, so an unknown field alone proves nothing.

use std::cell::RefCell;

use serde::de::DeserializeOwned;

use super::decode::{Decoder, Fields, OnUnknown};
use super::raw::Cursor;
use super::{Raw, Shape};
use crate::Error;
use crate::kube::quoted;

/// Between shorter names, one letter is often a real difference.
const LEAST_LETTERS: usize = 5;
/// More would bury the answer, and each is placed by a search of the object.
const MOST_SLIPS: usize = 10;

/// Of the fields that a `T` does not have, those that are nearly one of its own.
pub(crate) fn slips<T: DeserializeOwned>(value: Raw<'_>) -> Vec<Error> {
    let found = RefCell::new(Vec::new());
    let note = |key: &str, position, known: Fields| {
        found.borrow_mut().extend(known.iter().find(|field| is_slip(key, field)).map(|meant| (position, *meant)));
    };
    // Whether it can be decoded is for the operations to say.
    drop(T::deserialize(&mut Decoder { cursor: Cursor::new(value), on_unknown: OnUnknown::Tell(&note) }));
    let slip = |(position, meant)| {
        let cause = format!("is not a field, so it is ignored; did you mean {}?", quoted(meant));
        placed(Error::invalid(cause), value, value.text().as_ptr().addr() + position)
    };
    found.take().into_iter().take(MOST_SLIPS).map(slip).collect()
}

fn is_slip(key: &str, field: &str) -> bool {
    let letters = key.bytes().filter(|byte| !b"-_".contains(byte)).map(|byte| byte.to_ascii_lowercase());
    letters.eq(field.bytes().map(|byte| byte.to_ascii_lowercase()))
        || (field.len() >= LEAST_LETTERS
            && key.len().abs_diff(field.len()) <= 1
            && strsim::osa_distance(key, field) == 1)
}

/// At the member of `value` whose own value starts at that address.
fn placed(error: Error, value: Raw<'_>, address: usize) -> Error {
    let holds = |inner: &Raw<'_>| address < inner.text().as_ptr().addr() + inner.text().len();
    let step = match value.shape() {
        _ if value.text().as_ptr().addr() == address => None,
        Shape::List => value.items().enumerate().find(|(_, it)| holds(it)).map(|(at, it)| (format!("[{at}]"), it)),
        _ => value.entries().find(|(_, it)| holds(it)).map(|(key, it)| (key.into_owned(), it)),
    };
    match step {
        Some((step, inner)) => placed(error, inner, address).at(step),
        None => error,
    }
}
