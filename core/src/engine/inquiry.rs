//! The world as an explanation sees it.

use std::ops::Deref;
use std::rc::Rc;

use super::decode_cache::DecodeCache;
use super::trace::Read;
use super::{Controller, Draft, Object, Store};
use crate::Result;
use crate::kube::{Duration, Kind, Time};
use crate::plan::{Diagnosis, Inventory, MissingObjects, Places, Plan, Query};

/// A controller that is running acts well within this time.
const PATIENCE: Duration = Duration::from_secs(300);

/// How an area explains the objects of some kinds.
pub(crate) struct Explainer<S> {
    pub(crate) kinds: fn(&S) -> Vec<Kind<'_>>,
    /// `None` leaves an object out of a survey.
    pub(crate) explain: fn(&mut Inquiry<'_>, &Object, &S) -> Result<Option<Diagnosis>>,
}

/// The objects as they were given. Reconcilers can be tried on them, and leave no trace.
pub(crate) struct Inquiry<'a> {
    world: &'a mut Store,
    now: Time,
    is_survey: bool,
    nameless: &'a [Object],
    inventories: &'a [Inventory],
    found: DecodeCache,
    /// What the reconcilers that were tried say they read, while someone wants to know.
    rehearsed: Option<Vec<Query>>,
}

/// What one pass would come to.
pub(crate) struct Rehearsal {
    pub(crate) plan: Plan,
    /// The reconciled object afterwards, unless it would be gone.
    pub(crate) after: Option<Object>,
}

impl<'a> Inquiry<'a> {
    pub(crate) fn new(world: &'a mut Store, nameless: &'a [Object], now: Time, is_survey: bool) -> Self {
        Self { world, now, is_survey, nameless, inventories: &[], found: DecodeCache::default(), rehearsed: None }
    }

    /// With the records of what was asked of the cluster.
    pub(crate) fn knowing(self, inventories: &'a [Inventory]) -> Self {
        Self { inventories, ..self }
    }

    /// Says what `ask` reads. A reconciler's own word comes first, since it has selectors where a trace has none.
    pub(crate) fn reads_of(mut self, ask: impl FnOnce(&mut Self)) -> Vec<Query> {
        self.rehearsed = Some(Vec::new());
        self.world.trace.get_mut().start();
        ask(&mut self);
        let traced = self.world.trace.get_mut().finish();
        traced.iter().map(Read::query).chain(self.rehearsed.into_iter().flatten()).collect()
    }

    pub(crate) fn now(&self) -> Time {
        self.now
    }

    /// Whether all objects are asked about, so that those that are history can be left out.
    pub(crate) fn is_survey(&self) -> bool {
        self.is_survey
    }

    /// What has no name, and so no place in a store, such as the items of the metrics APIs.
    pub(crate) fn nameless(&self) -> &'a [Object] {
        self.nameless
    }

    /// Whether a running controller would long have done what fell due at this time.
    pub(crate) fn is_overdue(&self, due: Time) -> bool {
        self.now > due + PATIENCE
    }

    pub(crate) fn rehearse<S>(&mut self, controller: &Controller<S>, on: &Object, settings: &S) -> Result<Rehearsal> {
        self.rehearse_at(self.now, controller, on, settings)
    }

    pub(crate) fn rehearse_at<S>(
        &mut self,
        time: Time,
        controller: &Controller<S>,
        on: &Object,
        settings: &S,
    ) -> Result<Rehearsal> {
        let pass = |world: &mut Store| {
            Draft::new(world, time).for_people().rehearse(on, |draft| {
                controller.planned.as_ref().map_or(Ok(()), |planned| (planned.pass)(draft, on.reference(), settings))
            })
        };
        let Some(queries) = &mut self.rehearsed else {
            return pass(self.world);
        };
        let outer = self.world.trace.take();
        let said = (controller.reads)(self.world, &on.target(), settings).unwrap_or_default();
        let ((rehearsal, traced), places) = (self.world.traced(pass), Places::of(&said));
        let further: Vec<_> = traced.iter().map(Read::query).filter(|query| !places.cover(query)).collect();
        queries.extend(said.into_iter().chain(further).map(|query| query.on_behalf_of(on.reference())));
        self.world.trace.replace(outer);
        rehearsal
    }

    /// Works out what many explanations need, once for all of them.
    pub(crate) fn once<T: 'static>(&self, find: impl FnOnce() -> Result<T>) -> Result<Rc<T>> {
        self.found.derived(0, find)
    }

    /// Whether the cluster was asked, so that what is not among the objects does not exist.
    pub(crate) fn has_read(&self, query: &Query) -> bool {
        self.inventories.iter().any(|inventory| inventory.has_read(query))
    }

    /// Set if no object of the kind is there, and it may have been left out.
    pub(crate) fn missing(&self, kind: Kind<'_>, namespace: Option<&str>, tells: &str) -> Option<MissingObjects> {
        let is_missing =
            self.objects(kind, namespace).next().is_none() && !self.has_read(&Query::list(kind, namespace));
        let missing = is_missing.then(|| MissingObjects::new(Query::list(kind, namespace), tells))?;
        Some(if kind.namespaced && namespace.is_none() { missing.everywhere() } else { missing })
    }
}

impl Deref for Inquiry<'_> {
    type Target = Store;

    fn deref(&self) -> &Store {
        self.world
    }
}
