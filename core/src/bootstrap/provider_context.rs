//! Where a deployment is going: what its cluster and its datacenter say about one provider.

use serde::Deserialize;

use super::objects::Cluster;
use crate::kube::error::At;
use crate::kube::json::{Raw, Shape};
use crate::{Error, Result};

pub(super) struct ProviderContext<'a> {
    pub(super) cluster: &'a Cluster,
    /// The provider's section of the cluster's `spec.cloud`.
    pub(super) cloud: Section<'a>,
    /// The provider's section of the datacenter's `spec`, which may be absent.
    pub(super) datacenter: Section<'a>,
    pub(super) operating_system: &'a str,
}

/// A part of the cluster or the datacenter that knows its place. All within an absent one is absent.
pub(super) struct Section<'a> {
    raw: Option<Raw<'a>>,
    place: String,
}

impl<'a> Section<'a> {
    pub(super) fn new(raw: Option<Raw<'a>>, place: &str) -> Self {
        Self { raw, place: place.into() }
    }

    pub(super) fn is_present(&self) -> bool {
        self.raw.is_some()
    }

    /// The member under one key, which may hold dots.
    pub(super) fn member(&self, key: &str) -> Result<Self> {
        self.expect_object()?;
        Ok(Self { raw: self.raw.and_then(|raw| raw.get(key)), place: [&self.place, key].join(".") })
    }

    /// What lies at a dotted path.
    pub(super) fn at(&self, path: &str) -> Result<Self> {
        match path.split_once('.') {
            Some((key, rest)) => self.member(key)?.at(rest),
            None => self.member(path),
        }
    }

    pub(super) fn expect_object(&self) -> Result<()> {
        match self.raw.map(Raw::shape) {
            None | Some(Shape::Object) => Ok(()),
            Some(other) => Err(self.locate_error(format!("must be an object, got {}", other.describe()))),
        }
    }

    pub(super) fn read<T>(&self, read: impl FnOnce(Raw<'a>) -> Result<T>) -> Result<Option<T>> {
        self.raw.map(read).transpose().at(&self.place)
    }

    pub(super) fn get<T: Deserialize<'a>>(&self, path: &str) -> Result<Option<T>> {
        self.at(path)?.read(Raw::decode)
    }

    /// An absent string is empty.
    pub(super) fn text(&self, path: &str) -> Result<String> {
        self.get(path).map(Option::unwrap_or_default)
    }

    pub(super) fn texts(&self, path: &str) -> Result<Vec<String>> {
        let texts = self.get::<Vec<Option<String>>>(path)?.unwrap_or_default();
        Ok(texts.into_iter().map(Option::unwrap_or_default).collect())
    }

    pub(super) fn locate_error(&self, cause: impl Into<String>) -> Error {
        Error::invalid(cause).at(&self.place)
    }
}
