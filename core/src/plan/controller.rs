//! How an area describes its controllers to `triggers`, `reads` and the whole `plan`.

use serde::de::DeserializeOwned;

use super::{Change, Draft, Flow, Object, Query, Snapshot, Target};
use crate::Result;
use crate::kube::{Kind, Reference};

/// One of the systems. It is implemented by the area's settings.
pub(crate) trait Area: Default + DeserializeOwned + 'static {
    /// In the order in which the whole plan runs them.
    const CONTROLLERS: &'static [Controller<Self>];

    /// Every kind that the controllers read, so that the whole plan knows which ones need a namespace.
    const KINDS: &'static [Kind<'static>];

    /// The fields that the controllers rewrite with the time on every pass.
    const STAMPS: &'static [&'static str] = &[];

    /// What the CRDs fill in, of the fields that the controllers read. Only the whole plan applies it.
    const DEFAULTS: &'static [FieldDefault] = &[];

    /// Whether the whole plan runs the area at all. It matters where targets are of common kinds.
    fn is_present(&self, _world: &Snapshot) -> bool {
        true
    }

    /// Where objects of this kind belong when a manifest names no namespace, if the others give it away.
    fn home(&self, _kind: Kind<'_>, _objects: &[Object]) -> Option<String> {
        None
    }
}

/// The text that an API server gives an absent field, if the object that would hold it is there.
pub(crate) struct FieldDefault {
    pub(crate) kind: Kind<'static>,
    /// Keys joined by dots.
    pub(crate) path: &'static str,
    pub(crate) text: &'static str,
}

/// One reconcile operation, apart from its own entry point.
pub(crate) struct Controller<S> {
    pub(crate) op: &'static str,
    /// What a pass over the target may read at any time, judging by the objects loaded so far.
    pub(crate) reads: fn(&Snapshot, &Target, &S) -> Result<Vec<Query>>,
    /// The objects whose changes can wake it.
    pub(crate) watched: fn(&S) -> Result<Vec<Query>>,
    /// The targets that a change wakes, given the world after it. Order and repeats do not matter.
    pub(crate) woken: fn(&Change, &Snapshot, &S) -> Result<Vec<Target>>,
    /// `None` for a controller that only answers events.
    pub(crate) planned: Option<Planned<S>>,
}

/// How the whole plan runs a controller.
pub(crate) struct Planned<S> {
    /// Every object of these kinds is a target.
    pub(crate) kinds: fn(&S) -> Vec<Kind<'_>>,
    /// One pass. It passes over a target that the settings leave out.
    pub(crate) pass: fn(&mut Draft<'_>, &Reference, &S) -> Flow,
}
