//! How an area describes its controllers to `triggers`, `reads`, `rbac`, `explain` and the whole `plan`.

use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::{Change, DEFAULT_NAMESPACE, Draft, Explainer, Flow, GivenNamespace, Object, Store};
use crate::Result;
use crate::kube::{Kind, Reference};
use crate::plan::{Plan, Query, Target};

/// One of the systems. It is implemented by the area's settings.
pub(crate) trait Area: Default + DeserializeOwned + Sync + 'static {
    /// In the order in which the whole plan runs them.
    const CONTROLLERS: &'static [Controller<Self>];

    /// In the order in which their explanations are given, among those that are equally bad.
    const EXPLAINERS: &'static [Explainer<Self>] = &[];

    /// Every kind that the area's operations read.
    const KINDS: &'static [Kind<'static>];

    /// Where targets are of common kinds: the kinds of which some object shows that the controllers are installed.
    const SIGNS_OF_PRESENCE: &'static [Kind<'static>] = &[];

    /// The fields that the controllers rewrite with the time on every pass.
    const TIMESTAMP_FIELDS: &'static [&'static str] = &[];

    /// What the CRDs fill in, of the fields that the controllers read. Only the whole plan applies it.
    const DEFAULTS: &'static [FieldDefault] = &[];

    /// The controllers with these settings, as a [`Simulation`](super::Simulation) takes them.
    fn controllers(&self) -> Vec<Box<dyn AnyController + '_>> {
        Self::CONTROLLERS.iter().map(|controller| Box::new(Bound { controller, settings: self }) as _).collect()
    }

    /// Gives the objects of the area's kinds the namespace that applying them would.
    fn with_namespaces(&self, objects: Vec<Object>, given: GivenNamespace<'_>) -> Vec<Object> {
        given.apply(objects, Self::KINDS, |kind, objects| {
            self.default_namespace(kind, objects).or(Some(DEFAULT_NAMESPACE.into()))
        })
    }

    /// False for a target that the settings leave to another controller. Nothing wakes it, and nothing is read for it.
    fn serves(&self, _target: &Target) -> bool {
        true
    }

    /// Whether the whole plan runs the area at all.
    fn is_present(&self, world: &Store) -> bool {
        Self::SIGNS_OF_PRESENCE.is_empty() || Self::SIGNS_OF_PRESENCE.iter().any(|kind| world.has_any(*kind))
    }

    /// The objects whose explanations cover one that has none of its own.
    fn explained_with(_world: &Store, _part: &Object) -> Vec<Object> {
        Vec::new()
    }

    /// Where objects of this kind belong when a manifest names no namespace, if the others give it away.
    fn default_namespace(&self, _kind: Kind<'_>, _objects: &[Object]) -> Option<String> {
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
    pub(crate) reads: fn(&Store, &Target, &S) -> Result<Vec<Query>>,
    /// The objects whose changes can wake it.
    pub(crate) watched: fn(&S) -> Result<Vec<Query>>,
    /// The targets that a change wakes, given the world after it. Order and repeats do not matter.
    pub(crate) triggers: fn(&Change, &Store, &S) -> Result<Vec<Target>>,
    /// All that its passes and triggers may ever ask of an API server, apart from what is `watched`.
    pub(crate) access: fn(&S) -> Result<Vec<Access<'_>>>,
    /// `None` for a controller that only answers events.
    pub(crate) planned: Option<Planned<S>>,
}

/// What a controller does with the objects of one kind.
pub(crate) struct Access<'a> {
    pub(crate) kind: Kind<'a>,
    /// `None` is any.
    pub(crate) namespace: Option<&'a str>,
    pub(crate) needs: &'static [Need],
}

impl<'a> Access<'a> {
    pub(crate) fn to(kind: Kind<'a>, needs: &'static [Need]) -> Self {
        Self::within(None, kind, needs)
    }

    pub(crate) fn within(namespace: Option<&'a str>, kind: Kind<'a>, needs: &'static [Need]) -> Self {
        Self { kind, namespace: namespace.filter(|namespace| kind.namespaced && !namespace.is_empty()), needs }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    Get,
    List,
    /// A list with a field selector, which no cache answers.
    ListByField,
    Create,
    Patch,
    PatchStatus,
    Delete,
    /// It creates objects that block the deletion of such an owner.
    Own,
    /// It records events about such an object.
    Report,
}

/// How the whole plan runs a controller.
pub(crate) struct Planned<S> {
    /// Every object of these kinds is a target.
    pub(crate) kinds: fn(&S) -> Vec<Kind<'_>>,
    /// One pass. It passes over a target that the settings leave out.
    pub(crate) pass: fn(&mut Draft<'_>, &Reference, &S) -> Flow,
}

/// A [`Controller`] together with its settings.
pub(crate) trait AnyController {
    fn op(&self) -> &'static str;
    fn reads(&self, world: &Store, target: &Target) -> Result<Vec<Query>>;
    fn watched(&self) -> Result<Vec<Query>>;
    fn triggers(&self, change: &Change, world: &Store) -> Result<Vec<Target>>;
    fn access(&self) -> Result<Vec<Access<'_>>>;
    /// The kinds that the whole plan runs it on.
    fn kinds(&self) -> Vec<Kind<'_>>;
    fn targets(&self, world: &Store) -> Vec<Arc<Reference>> {
        self.kinds().into_iter().flat_map(|kind| world.objects(kind, None)).map(Object::shared_reference).collect()
    }
    fn pass(&self, draft: Draft<'_>, target: &Reference) -> Result<Plan>;
}

struct Bound<'a, A: 'static> {
    controller: &'static Controller<A>,
    settings: &'a A,
}

impl<A: Area> AnyController for Bound<'_, A> {
    fn op(&self) -> &'static str {
        self.controller.op
    }

    fn reads(&self, world: &Store, target: &Target) -> Result<Vec<Query>> {
        if !self.settings.serves(target) {
            return Ok(Vec::new());
        }
        (self.controller.reads)(world, target, self.settings)
    }

    fn watched(&self) -> Result<Vec<Query>> {
        (self.controller.watched)(self.settings)
    }

    fn triggers(&self, change: &Change, world: &Store) -> Result<Vec<Target>> {
        let mut targets = (self.controller.triggers)(change, world, self.settings)?;
        targets.retain(|target| self.settings.serves(target));
        Ok(targets)
    }

    fn access(&self) -> Result<Vec<Access<'_>>> {
        (self.controller.access)(self.settings)
    }

    fn kinds(&self) -> Vec<Kind<'_>> {
        self.controller.planned.iter().flat_map(|planned| (planned.kinds)(self.settings)).collect()
    }

    fn pass(&self, draft: Draft<'_>, target: &Reference) -> Result<Plan> {
        let Some(planned) = &self.controller.planned else {
            return Ok(Plan::default());
        };
        draft.run(A::TIMESTAMP_FIELDS, |draft| (planned.pass)(draft, target, self.settings))
    }
}
