//! An autoscaler's scale target.

use serde::Deserialize;

use super::autoscaler::ObjectRef;
use crate::Result;
use crate::engine::{Store, View};
use crate::kube::{Json, LabelSelector};

/// What the scale subresource shows of any workload.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Scale {
    spec: Replicas,
    pub(super) status: Replicas,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Replicas {
    pub(super) replicas: Option<i32>,
    /// Some kinds keep something other than a label selector here.
    selector: Option<Json>,
}

impl Scale {
    pub(super) fn find(world: &Store, namespace: &str, target: &ObjectRef) -> Result<Option<View<Self>>> {
        world.get_as(target.kind(), namespace, &target.name)
    }

    pub(super) fn current(&self) -> i32 {
        self.spec.replicas.unwrap_or(1)
    }

    pub(super) fn selector(&self) -> Option<LabelSelector> {
        let selector: LabelSelector = self.spec.selector.as_ref()?.decode().ok()?;
        (!selector.is_empty() && selector.checked().is_ok()).then_some(selector)
    }
}
