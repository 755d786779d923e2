//! What an API server makes of a write.

use super::{Object, Store};
use crate::kube::error::At;
use crate::kube::json::Raw;
use crate::kube::{Json, ObjectMeta, Time};
use crate::plan::{Action, Plan, Write};
use crate::{Error, Result};

impl Plan {
    /// The objects as they are once an API server has taken the actions at `now`, in the order of kind, namespace and
    /// name. An action that it would refuse, such as a patch of an object that is not there, is an error.
    ///
    /// ```
    /// use reckon_core::hpa::reconcile_registration;
    /// use reckon_core::plan::{ReconcileRequest, Target};
    ///
    /// let policy = r#"{"apiVersion": "ottoscaler.io/v1alpha1", "kind": "Policy", "metadata": {"name": "safe"}}"#;
    /// let web = r#"{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"namespace": "shop", "name": "web"}}"#;
    /// let (now, objects) = ("2027-01-05T21:00:00Z".parse()?, vec![policy.parse()?, web.parse()?]);
    /// let mut request = ReconcileRequest::new(Target::new("shop", "web"), now, objects);
    ///
    /// request.objects = reconcile_registration(&request)?.apply_to(&request.objects, now)?;
    /// assert_eq!(request.objects.len(), 3);
    /// assert!(reconcile_registration(&request)?.actions.is_empty());
    /// # Ok::<(), reckon_core::Error>(())
    /// ```
    pub fn apply_to(&self, objects: &[Json], now: Time) -> Result<Vec<Json>> {
        let mut store = Store::new(objects)?;
        for (index, action) in self.actions.iter().enumerate() {
            let written = written(action, &store, now).at(format_args!("actions[{index}]"))?;
            store.replace(&written, kept(written.clone()));
        }
        Ok(store.into_objects().map(|object| object.json().clone()).collect())
    }
}

fn written(action: &Action, store: &Store, now: Time) -> Result<Object> {
    let find =
        |reference| store.referenced(reference).ok_or_else(|| Error::invalid(format!("there is no {reference}")));
    Ok(match action.write()? {
        Write::Create { object } => {
            let object = Object::new(object).at("object")?;
            if store.stored(&object).is_some() {
                return Err(Error::invalid(format!("{} exists already", object.reference())));
            }
            created(&object, now)
        }
        Write::Patch { target, patch, .. } => {
            let stored = find(&target.reference)?;
            patched(stored.with_json(stored.json().patched(patch)), patch)
        }
        Write::Delete { target, .. } => deleted(find(&target.reference)?, now),
    })
}

pub(super) fn created(object: &Object, now: Time) -> Object {
    object.with_metadata(&ObjectMeta { generation: Some(1), ..ObjectMeta::default() }).served(now)
}

/// `object` has the patch already. A change of `spec` raises its generation.
pub(super) fn patched(object: Object, patch: &Json) -> Object {
    if patch.raw().get("spec").is_none() {
        return object;
    }
    let generation = object.meta_field("generation").and_then(Raw::as_i64).unwrap_or(1);
    object.with_metadata(&ObjectMeta { generation: Some(generation.saturating_add(1)), ..ObjectMeta::default() })
}

pub(super) fn deleted(object: &Object, now: Time) -> Object {
    let deletion_timestamp = (!is_terminating(object)).then_some(now);
    object.with_metadata(&ObjectMeta { deletion_timestamp, ..ObjectMeta::default() })
}

/// An object that is being deleted stays until its finalizers are gone.
pub(super) fn kept(object: Object) -> Option<Object> {
    (!is_terminating(&object) || is_held(&object)).then_some(object)
}

pub(super) fn is_terminating(object: &Object) -> bool {
    object.meta_field("deletionTimestamp").is_some()
}

pub(super) fn is_held(object: &Object) -> bool {
    object.meta_field("finalizers").is_some_and(|list| list.items().next().is_some())
}
