//! A field that is decoded only where a decision reads it.

use std::cell::OnceCell;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};

use super::Json;
use crate::Result;

/// Should be a `T`. If it is not, only the decisions that read it fail.
#[derive(Clone, Debug)]
pub(crate) struct Deferred<T> {
    json: Option<Json>,
    decoded: OnceCell<Box<Result<T>>>,
}

impl<T: DeserializeOwned> Deferred<T> {
    /// `None` if the field is absent.
    pub(crate) fn get(&self) -> Result<Option<T>> {
        self.get_as()
    }

    pub(crate) fn or_default(&self) -> Result<T>
    where
        T: Default,
    {
        self.get().map(Option::unwrap_or_default)
    }

    /// As [`Self::get`], for a reader that asks less of it than a `T`.
    pub(crate) fn get_as<U: DeserializeOwned>(&self) -> Result<Option<U>> {
        self.json.as_ref().map(Json::decode).transpose()
    }

    /// As [`Self::get`], but decoded once and kept.
    pub(crate) fn read(&self) -> Result<Option<&T>> {
        let decoded = self.json.as_ref().map(|json| self.decoded.get_or_init(|| Box::new(json.decode())));
        decoded.map(|decoded| decoded.as_ref().as_ref().map_err(Clone::clone)).transpose()
    }

    /// `None` also if it is malformed: for a reader that has checked it before, or that is not to mind.
    pub(crate) fn valid(&self) -> Option<&T> {
        self.read().ok().flatten()
    }

    pub(crate) fn is_absent(&self) -> bool {
        self.json.is_none()
    }
}

impl<T> Default for Deferred<T> {
    fn default() -> Self {
        Self { json: None, decoded: OnceCell::new() }
    }
}

impl<T> PartialEq for Deferred<T> {
    fn eq(&self, other: &Self) -> bool {
        self.json == other.json
    }
}

impl<T: serde::Serialize> From<&T> for Deferred<T> {
    fn from(value: &T) -> Self {
        Self { json: Some(Json::of(value)), ..Self::default() }
    }
}

impl<'de, T> Deserialize<'de> for Deferred<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Option::deserialize(deserializer).map(|json| Self { json, ..Self::default() })
    }
}
