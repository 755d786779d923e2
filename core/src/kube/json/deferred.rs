//! A field that is decoded only where a decision reads it.

use std::marker::PhantomData;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};

use super::Json;
use crate::Result;

/// Should be a `T`. If it is not, only the decisions that read it fail.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Deferred<T>(Option<Json>, PhantomData<T>);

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
        self.0.as_ref().map(Json::decode).transpose()
    }

    pub(crate) fn is_absent(&self) -> bool {
        self.0.is_none()
    }
}

impl<T> Default for Deferred<T> {
    fn default() -> Self {
        Self(None, PhantomData)
    }
}

impl<T: serde::Serialize> From<&T> for Deferred<T> {
    fn from(value: &T) -> Self {
        Self(Some(Json::of(value)), PhantomData)
    }
}

impl<'de, T> Deserialize<'de> for Deferred<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Option::deserialize(deserializer).map(|json| Self(json, PhantomData))
    }
}
