//! The world as one pass changes it.

use std::fmt::Display;
use std::ops::Deref;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::journal::{Journal, by_uid, by_version};
use super::server::{self, is_held, is_terminating};
use super::{Area, Deletion, Flow, Object, Rehearsal, Resource, Stop, Store, View, Why};
use crate::kube::json::patch;
use crate::kube::{Duration, Json, Kind, Time};
use crate::plan::{Action, Event, EventType, Plan, Subresource, Table, Verb};
use crate::{Error, ErrorCode, Result};

/// One pass of a controller of the area `A` over a request's objects.
pub(crate) fn reconcile<A: Area>(
    objects: &[Json],
    now: Time,
    pass: impl FnOnce(&mut Draft<'_>) -> Flow,
) -> Result<Plan> {
    Draft::new(&mut Store::new(objects)?, now).run(A::TIMESTAMP_FIELDS, pass)
}

/// Records writes, and carries them out on the store as an API server would, so that later steps see them.
pub(crate) struct Draft<'a> {
    world: &'a mut Store,
    now: Time,
    journal: Journal,
    /// Each object as it was written, and what it replaced.
    undo: Vec<(Object, Option<Object>)>,
    plan: Plan,
    for_people: bool,
}

impl<'a> Draft<'a> {
    pub(crate) fn new(world: &'a mut Store, now: Time) -> Self {
        Self { world, now, journal: Journal::default(), undo: Vec::new(), plan: Plan::default(), for_people: false }
    }

    /// A draft that also keeps tables and notes.
    pub(crate) fn for_people(self) -> Self {
        Self { for_people: true, ..self }
    }

    /// Runs the pass. After an error the store is as it was.
    pub(crate) fn run(mut self, timestamp_fields: &[&str], pass: impl FnOnce(&mut Self) -> Flow) -> Result<Plan> {
        match pass(&mut self) {
            Ok(()) | Err(Stop::Done) => {}
            Err(Stop::Wait(waiting)) => self.plan.waiting = Some(*waiting),
            Err(Stop::Fail(failure)) => self.plan.failure = Some(*failure),
            Err(Stop::Error(error)) => {
                self.roll_back();
                return Err(error);
            }
        }
        Ok(Plan { actions: self.journal.into_actions(timestamp_fields), ..self.plan })
    }

    /// Runs the pass and takes back its writes.
    pub(super) fn rehearse(mut self, on: &Object, pass: impl FnOnce(&mut Self) -> Flow) -> Result<Rehearsal> {
        let outcome = pass(&mut self);
        let after = self.world.stored(on).cloned();
        self.roll_back();
        Ok(Rehearsal { plan: self.run(&[], |_| outcome)?, after })
    }

    pub(crate) fn now(&self) -> Time {
        self.now
    }

    pub(crate) fn create<T: Resource + Serialize>(&mut self, value: &T, why: Why) -> Result<View<T>> {
        View::read(&self.create_as(T::KIND, value, why)?, T::KIND.cluster)
    }

    /// Creates `value` with the kind's `apiVersion` and `kind`, and without its status. The name must be free.
    pub(crate) fn create_as(&mut self, kind: Kind<'_>, value: &impl Serialize, why: Why) -> Result<Object> {
        self.create_in(None, kind, value, why)
    }

    /// As [`Self::create_as`], in one of several other clusters.
    pub(crate) fn create_in(
        &mut self,
        cluster: Option<&str>,
        kind: Kind<'_>,
        value: &impl Serialize,
        why: Why,
    ) -> Result<Object> {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Header<'a> {
            api_version: &'a str,
            kind: &'a str,
            status: (),
        }
        let json =
            Json::of(value).patched(&Json::of(&Header { api_version: kind.api_version, kind: kind.name, status: () }));
        let object = Object::new(&json)?.in_cluster(cluster);
        if self.world.stored(&object).is_some() {
            return Err(Error::new(ErrorCode::Internal, format!("{} would be created twice", object.reference())));
        }
        self.journal.record(Action { object: Some(json), ..Action::new(Verb::Create, why, kind.cluster) });
        let object = server::created(&object, self.now);
        self.store(object.clone());
        Ok(object)
    }

    /// Changes an object through its view, and says whether anything changed. The part of the change that
    /// is under `status` goes to that subresource, after the rest. An object that is gone is left alone.
    pub(crate) fn edit<T>(&mut self, view: &mut View<T>, why: Why, change: impl FnOnce(&mut T)) -> Result<bool>
    where
        T: Serialize + DeserializeOwned,
    {
        if !self.refresh(view)? {
            return Ok(false);
        }
        let before = Json::of(&view.value);
        change(&mut view.value);
        let after = Json::of(&view.value);
        let Some(whole) = patch::diff(before.raw(), after.raw(), view.object.json().raw()) else {
            return Ok(false);
        };
        let (status, rest): (Vec<_>, Vec<_>) = whole.raw().entries().partition(|(key, _)| key == "status");
        for (subresource, members) in [(None, rest), (Some(Subresource::Status), status)] {
            if !members.is_empty() {
                self.patch(view, subresource, &patch::object_of(members), why.clone());
            }
        }
        self.refresh(view)?;
        Ok(true)
    }

    /// Catches up with writes that went past the view, and says whether the object is still there.
    pub(crate) fn refresh<T: DeserializeOwned>(&self, view: &mut View<T>) -> Result<bool> {
        let Some(stored) = self.world.stored(&view.object) else {
            return Ok(false);
        };
        if !std::ptr::eq(stored.json().raw().text(), view.object.json().raw().text()) {
            *view = View::read(stored, view.cluster.as_deref())?;
        }
        Ok(true)
    }

    fn patch<T>(&mut self, view: &View<T>, subresource: Option<Subresource>, change: &Json, why: Why) {
        let Some(stored) = self.world.stored(&view.object) else {
            return;
        };
        let patched = stored.with_json(stored.json().patched(change));
        self.journal.record_edit(stored, view.cluster.as_deref(), subresource, change, patched.json(), why);
        self.store(server::patched(patched, change));
    }

    /// Deletes the object, unless it is gone or terminating already.
    pub(crate) fn delete(&mut self, object: &Object, why: Why) {
        if self.world.stored(object).is_some_and(|stored| !is_terminating(stored)) {
            self.delete_with(object, Deletion::default(), why);
        }
    }

    /// Deletes the object even if it is terminating. One with finalizers stays until they are removed.
    pub(crate) fn delete_with(&mut self, object: &Object, options: Deletion, why: Why) {
        let Some(stored) = self.world.stored(object) else {
            return;
        };
        self.journal.record(Action {
            target: Some(if stored.is(Kind::POD) { by_uid(stored) } else { by_version(stored) }),
            propagation_policy: options.propagation,
            grace_period_seconds: options.grace_period_seconds,
            ..Action::new(Verb::Delete, why, None)
        });
        // Nothing changes, and the whole plan must not take it for progress.
        if is_terminating(stored) && is_held(stored) {
            return;
        }
        self.store(server::deleted(stored, self.now));
    }

    pub(crate) fn event(&mut self, r#type: EventType, about: &Object, why: Why) {
        self.plan.events.push(Event { r#type, reason: why.reason, message: why.message, target: by_uid(about) });
    }

    /// Asks for another pass. Of several the soonest counts, and one that is not ahead does not count.
    pub(crate) fn requeue_after(&mut self, delay: Duration) {
        if delay > Duration::ZERO {
            self.plan.requeue_after = Some(self.plan.requeue_after.map_or(delay, |other| other.min(delay)));
        }
    }

    pub(crate) fn requeue_at(&mut self, time: Time) {
        self.requeue_after(time - self.now);
    }

    /// Offers an overview. It is built only where people will read it.
    pub(crate) fn show(&mut self, table: impl FnOnce() -> Table) {
        self.plan.tables.extend(self.for_people.then(table).filter(|table| !table.rows.is_empty()));
    }

    /// Tells people of an outcome that no change, wait or failure shows.
    pub(crate) fn note(&mut self, outcome: impl Display) {
        self.plan.notes.extend(self.for_people.then(|| outcome.to_string()));
    }

    /// Says what the plan cannot vouch for, or why pending work is left undone. Unlike an event, it is not written anywhere.
    pub(crate) fn warn(&mut self, warning: impl Display) {
        self.plan.warnings.push(warning.to_string());
    }

    /// As [`Self::warn`], where other objects show that a change is coming which this pass cannot make yet.
    pub(crate) fn contradict(&mut self, warning: impl Display) {
        self.plan.contradicted = true;
        self.warn(warning);
    }

    /// Whether this is a pass of the whole plan.
    pub(crate) fn is_for_people(&self) -> bool {
        self.for_people
    }

    fn store(&mut self, object: Object) {
        let replaced = self.world.replace(&object, server::kept(object.clone()));
        self.undo.push((object, replaced));
    }

    fn roll_back(&mut self) {
        while let Some((written, replaced)) = self.undo.pop() {
            self.world.replace(&written, replaced);
        }
    }
}

impl Deref for Draft<'_> {
    type Target = Store;

    fn deref(&self) -> &Store {
        self.world
    }
}
