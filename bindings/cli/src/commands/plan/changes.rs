//! A plan's steps, regrouped as people read them: by reconciled object, and under it by the object written.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use reckon_core::api::{Step, WholePlan};
use reckon_core::kube::{Json, Reference};
use reckon_core::plan::{Action, Verb};
use serde_json::Value;

use crate::input::Manifests;

pub(super) struct Changes<'a> {
    pub(super) groups: Vec<Group<'a>>,
}

/// All that the controllers do for one object.
pub(super) struct Group<'a> {
    pub(super) subject: &'a Reference,
    pub(super) steps: Vec<&'a Step>,
    pub(super) changes: Vec<Change<'a>>,
}

/// The writes of one group to one object.
pub(super) struct Change<'a> {
    pub(super) object: Cow<'a, Reference>,
    pub(super) cluster: Option<&'a str>,
    /// As the group found it.
    pub(super) before: Option<Json>,
    pub(super) actions: Vec<&'a Action>,
}

/// In the order in which one outweighs another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effect {
    Bookkeeping,
    Update,
    Create,
    Delete,
}

#[derive(Default)]
pub(super) struct Totals {
    pub(super) created: usize,
    pub(super) updated: usize,
    pub(super) deleted: usize,
}

impl Totals {
    pub(super) fn any(&self) -> bool {
        self.created + self.updated + self.deleted > 0
    }
}

impl<'a> Changes<'a> {
    pub(super) fn of(plan: &'a WholePlan, manifests: &Manifests) -> Self {
        let mut groups = Vec::new();
        let (mut group_positions, mut change_positions) = (HashMap::new(), HashMap::new());
        // A tree fits into the gaps that planning has left in the heap, where a large table would add to the peak.
        let mut histories = BTreeMap::new();
        for step in &plan.steps {
            let position = *group_positions.entry(&step.object).or_insert_with(|| {
                groups.push(Group { subject: &step.object, steps: Vec::new(), changes: Vec::new() });
                groups.len() - 1
            });
            let group = &mut groups[position];
            group.steps.push(step);
            for (object, action) in step.plan.actions.iter().filter_map(|action| Some((written(action)?, action))) {
                let number = histories.len();
                let history = histories.entry(object.clone()).or_insert_with(|| History {
                    number,
                    state: manifests.position(&object).map(|position| manifests.objects[position].clone()),
                    pending: Vec::new(),
                });
                let change = *change_positions.entry((position, history.number)).or_insert_with(|| {
                    let before = history.catch_up().filter(|_| action.verb != Verb::Create);
                    let cluster = action.cluster.as_deref();
                    group.changes.push(Change { object, cluster, before, actions: Vec::new() });
                    group.changes.len() - 1
                });
                group.changes[change].actions.push(action);
                history.pending.push(action);
            }
        }
        Self { groups }
    }

    /// An object that several groups write counts once. Each group has another cluster of its own.
    pub(super) fn totals(&self) -> Totals {
        let mut effects = HashMap::new();
        for group in &self.groups {
            for change in &group.changes {
                let effect = effects
                    .entry((&change.object, change.cluster.map(|_| group.subject)))
                    .or_insert(Effect::Bookkeeping);
                *effect = change.effect().max(*effect);
            }
        }
        let count = |wanted| effects.values().filter(|effect| **effect == wanted).count();
        Totals { created: count(Effect::Create), updated: count(Effect::Update), deleted: count(Effect::Delete) }
    }
}

/// What has become of one object. Writes are applied only if a further group comes to it, which few do.
struct History<'a> {
    number: usize,
    state: Option<Json>,
    pending: Vec<&'a Action>,
}

impl History<'_> {
    fn catch_up(&mut self) -> Option<Json> {
        self.state = after(self.state.take(), &std::mem::take(&mut self.pending));
        self.state.clone()
    }
}

impl Change<'_> {
    pub(super) fn effect(&self) -> Effect {
        self.actions.iter().map(|action| effect(action)).max().unwrap_or(Effect::Bookkeeping)
    }

    pub(super) fn after(&self) -> Option<Json> {
        after(self.before.clone(), &self.actions)
    }
}

pub(super) fn effect(action: &Action) -> Effect {
    match action.verb {
        Verb::Create => Effect::Create,
        Verb::Delete => Effect::Delete,
        _ if action.bookkeeping || action.subresource.is_some() || is_only_finalizers(action) => Effect::Bookkeeping,
        _ => Effect::Update,
    }
}

fn is_only_finalizers(action: &Action) -> bool {
    fn sole<'v>(value: &'v Value, field: &str) -> Option<&'v Value> {
        value.as_object().filter(|members| members.len() == 1)?.get(field)
    }
    let patch = action.patch.as_ref().and_then(|patch| patch.decode::<Value>().ok());
    patch.is_some_and(|patch| sole(&patch, "metadata").and_then(|metadata| sole(metadata, "finalizers")).is_some())
}

fn written(action: &Action) -> Option<Cow<'_, Reference>> {
    match &action.target {
        Some(target) => Some(Cow::Borrowed(&target.reference)),
        None => Reference::of(action.object.as_ref()?).ok().map(Cow::Owned),
    }
}

fn after(before: Option<Json>, actions: &[&Action]) -> Option<Json> {
    actions.iter().fold(before, |object, action| match (&action.object, &action.patch) {
        (Some(created), _) => Some(created.clone()),
        (_, Some(patch)) => object.map(|object| object.patched(patch)),
        _ => object,
    })
}
