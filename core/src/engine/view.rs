//! Typed readings of objects.

use std::ops::Deref;

use serde::de::DeserializeOwned;

use super::Object;
use crate::Result;
use crate::kube::Kind;

/// The fields of one kind that an area reads or writes. All others stay as they are.
///
/// An edit is the difference between two readings, so a field whose zero must be written out is an `Option`.
pub(crate) trait Resource: DeserializeOwned {
    const KIND: Kind<'static>;
}

/// A `T` together with the object that it was read from.
#[derive(Clone, Debug)]
pub(crate) struct View<T> {
    pub(super) object: Object,
    pub(super) value: T,
    pub(super) cluster: Option<String>,
}

impl<T: DeserializeOwned> View<T> {
    pub(super) fn read(object: &Object, cluster: Option<&str>) -> Result<Self> {
        Ok(Self { value: object.decode()?, object: object.clone(), cluster: cluster.map(Into::into) })
    }
}

impl Object {
    /// For an object of the reconciled cluster.
    pub(crate) fn view<T: DeserializeOwned>(&self) -> Result<View<T>> {
        View::read(self, None)
    }
}

impl<T> View<T> {
    pub(crate) fn object(&self) -> &Object {
        &self.object
    }

    pub(crate) fn name(&self) -> &str {
        self.object.name()
    }

    pub(crate) fn namespace(&self) -> &str {
        self.object.namespace()
    }
}

impl<T> Deref for View<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}
