//! Objects that many targets read, decoded once and not in every pass.

use std::any::Any;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ptr;
use std::rc::Rc;

use serde::de::DeserializeOwned;

use super::Object;
use crate::Result;
use crate::kube::{Json, Reference};

/// The last reading of each object, with the text that it was made from.
#[derive(Default)]
pub(super) struct DecodeCache(RefCell<BTreeMap<Reference, Decoded>>);

type Decoded = (Json, Rc<dyn Any>);

impl DecodeCache {
    pub(super) fn of<T: DeserializeOwned + 'static>(&self, object: &Object) -> Result<Rc<T>> {
        let mut decoded = self.0.borrow_mut();
        let is_current = |(json, _): &&Decoded| ptr::eq(json.as_written(), object.json().as_written());
        let known = decoded.get(object.reference()).filter(is_current);
        if let Some(Ok(value)) = known.map(|(_, value)| Rc::clone(value).downcast()) {
            return Ok(value);
        }
        let value = Rc::new(object.decode::<T>()?);
        decoded.insert(object.reference().clone(), (object.json().clone(), value.clone()));
        Ok(value)
    }
}
