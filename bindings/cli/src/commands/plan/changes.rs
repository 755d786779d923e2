//! A plan's steps, regrouped as people read them: by reconciled object, and under it by the object written.

use std::collections::HashMap;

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
    pub(super) object: Reference,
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
        let mut states = HashMap::<Reference, Option<Json>>::new();
        for step in &plan.steps {
            let position = *group_positions.entry(&step.object).or_insert_with(|| {
                groups.push(Group { subject: &step.object, steps: Vec::new(), changes: Vec::new() });
                groups.len() - 1
            });
            let group = &mut groups[position];
            group.steps.push(step);
            for (object, action) in step.plan.actions.iter().filter_map(|action| Some((written(action)?, action))) {
                let given = || manifests.position(&object).map(|position| manifests.objects[position].clone());
                let state = states.entry(object.clone()).or_insert_with(given);
                let change = *change_positions.entry((position, object.clone())).or_insert_with(|| {
                    let before = state.clone().filter(|_| action.verb != Verb::Create);
                    group.changes.push(Change {
                        object,
                        cluster: action.cluster.as_deref(),
                        before,
                        actions: Vec::new(),
                    });
                    group.changes.len() - 1
                });
                group.changes[change].actions.push(action);
                *state = after(state.take(), &[action]);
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

fn written(action: &Action) -> Option<Reference> {
    match &action.target {
        Some(target) => Some(target.reference.clone()),
        None => Reference::of(action.object.as_ref()?).ok(),
    }
}

fn after(before: Option<Json>, actions: &[&Action]) -> Option<Json> {
    actions.iter().fold(before, |object, action| match (&action.object, &action.patch) {
        (Some(created), _) => Some(created.clone()),
        (_, Some(patch)) => object.map(|object| object.patched(patch)),
        _ => object,
    })
}
