//! Objects that many targets read, decoded once and not in every pass.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ptr;
use std::rc::Rc;

use serde::de::DeserializeOwned;

use super::Object;
use crate::Result;
use crate::kube::{Json, Reference};

#[derive(Default)]
pub(super) struct DecodeCache {
    /// The last reading of each object, with the text that it was made from.
    objects: RefCell<BTreeMap<Reference, Decoded>>,
    /// What was made of a whole kind, with the revision that it was made at.
    derived: RefCell<BTreeMap<TypeId, Derived>>,
}

type Derived = (u64, Rc<dyn Any>);
type Decoded = (Json, Rc<dyn Any>);

impl DecodeCache {
    pub(super) fn derived<T: 'static>(&self, revision: u64, make: impl FnOnce() -> Result<T>) -> Result<Rc<T>> {
        let known = self.derived.borrow().get(&TypeId::of::<T>()).filter(|(made_at, _)| *made_at == revision).cloned();
        if let Some(Ok(value)) = known.map(|(_, value)| value.downcast()) {
            return Ok(value);
        }
        let value = Rc::new(make()?);
        self.derived.borrow_mut().insert(TypeId::of::<T>(), (revision, value.clone()));
        Ok(value)
    }

    pub(super) fn of<T: DeserializeOwned + 'static>(&self, object: &Object) -> Result<Rc<T>> {
        let mut decoded = self.objects.borrow_mut();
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
