//! Rules read only some fields of each kind, which stand beside them. Only a fault in one of these makes an object undecodable.
//!
//! The types are often the controllers' own, which know more fields. To a rule those are always absent.

use serde::de::DeserializeOwned;

use crate::kube::Json;
use crate::kube::json::FieldMask::{self, Whole, Within};
use crate::{Result, limits};

pub(super) trait Masked: DeserializeOwned {
    const FIELDS: &'static [FieldMask];
}

pub(super) fn view<T: Masked>(json: &Json) -> Result<T> {
    json.masked(T::FIELDS).decode()
}

/// A WASM module that runs out of memory traps, so what would be too large once decoded is not decoded.
pub(super) fn is_oversized(object: &Json) -> bool {
    let text = object.raw().text().as_bytes();
    text.len() > limits::REVIEWED_VALUES && memchr::memchr_iter(b',', text).count() > limits::REVIEWED_VALUES
}

pub(super) const NAME: FieldMask = Within("metadata", &[Whole("name")]);
pub(super) const ANNOTATIONS: FieldMask = Within("metadata", &[Whole("annotations")]);
pub(super) const CONDITIONS: FieldMask = Within("status", &[Within("conditions", &[Whole("type status")])]);
/// For a type that has only what the rules read of it.
pub(super) const SPEC: FieldMask = Whole("spec");

#[cfg(test)]
mod tests;
