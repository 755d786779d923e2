//! A plan's steps, regrouped as people read them: by reconciled object, and under it by the object written.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::fields::{FieldChange, differing};
use crate::engine::{Object, Store};
use crate::kube::{Json, Reference};
use crate::plan::{Action, Effect, EventType, Failure, Step, Table, Verb, Waiting, WholePlan};

/// All that the controllers do for one object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SubjectReport {
    /// The reconciled object.
    pub object: Reference,
    /// Overviews, such as the sizes of a pool's zones.
    pub tables: Vec<Table>,
    /// What is written for it.
    pub changes: Vec<ObjectChange>,
    /// The messages of warning events that repeat no failure and no reason for a deletion, and the steps' own warnings.
    pub warnings: Vec<String>,
    /// The messages of other events, in a verbose report.
    pub events: Vec<String>,
    /// Outcomes that no change, wait or failure shows.
    pub notes: Vec<String>,
    /// The failures of all its steps, each once.
    pub failures: Vec<Failure>,
    /// What each of its controllers is left waiting for.
    pub waiting: Vec<Waiting>,
}

/// The writes to one object, taken together.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ObjectChange {
    /// The object that is written.
    pub object: Reference,
    /// Its cluster, if that is not the reconciled object's.
    pub cluster: Option<String>,
    /// What the writes amount to.
    pub effect: Effect,
    /// Why they are made.
    pub messages: Vec<String>,
    /// In the order of their paths. Empty for a deletion.
    pub fields: Vec<FieldChange>,
}

/// The reconciled objects about which there is something to say, in the order of their first steps. `objects` are
/// those that were planned. A verbose report has bookkeeping and events too, and long values whole.
///
/// Each is worked out only when it is asked for, so a large plan can be printed in little memory.
pub fn subjects<'a>(
    plan: &'a WholePlan,
    objects: &[Json],
    verbose: bool,
) -> impl Iterator<Item = SubjectReport> + use<'a> {
    let reports = grouped(plan, objects).into_iter().map(move |group| group.report(verbose));
    reports.filter(|report| !report.is_empty())
}

struct Group<'a> {
    subject: &'a Reference,
    steps: Vec<&'a Step>,
    writes: Vec<Writes<'a>>,
}

/// Those of one group to one object.
struct Writes<'a> {
    object: Cow<'a, Reference>,
    /// As the group found it.
    before: Option<Json>,
    actions: Vec<&'a Action>,
}

/// What has become of one object. Writes are applied only if a further group comes to it, which few do.
struct History<'a> {
    number: usize,
    state: Option<Json>,
    pending: Vec<&'a Action>,
}

fn grouped<'a>(plan: &'a WholePlan, objects: &[Json]) -> Vec<Group<'a>> {
    let given = Store::lenient(objects.iter().filter_map(|json| Object::new(json).ok()));
    let (mut groups, mut histories, mut positions) = (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
    for step in &plan.steps {
        let number = groups.len();
        let new = || (number, Group { subject: &step.object, steps: Vec::new(), writes: Vec::new() });
        let (number, group) = groups.entry(&step.object).or_insert_with(new);
        group.steps.push(step);
        for (object, action) in step.plan.actions.iter().filter_map(|action| Some((action.subject()?, action))) {
            let known = histories.len();
            let history = histories.entry(object.clone()).or_insert_with(|| History {
                number: known,
                state: given.referenced(&object).map(|it| it.json().clone()),
                pending: Vec::new(),
            });
            let position = *positions.entry((*number, history.number)).or_insert_with(|| {
                history.state = after(history.state.take(), &std::mem::take(&mut history.pending));
                let before = history.state.clone().filter(|_| action.verb != Verb::Create);
                group.writes.push(Writes { object, before, actions: Vec::new() });
                group.writes.len() - 1
            });
            group.writes.get_mut(position).into_iter().for_each(|writes| writes.actions.push(action));
            history.pending.push(action);
        }
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|(number, _)| *number);
    groups.into_iter().map(|(_, group)| group).collect()
}

fn after(before: Option<Json>, actions: &[&Action]) -> Option<Json> {
    actions.iter().fold(before, |object, action| match (&action.object, &action.patch) {
        (Some(created), _) => Some(created.clone()),
        (_, Some(patch)) => object.map(|object| object.patched(patch)),
        _ => object,
    })
}

impl Group<'_> {
    fn report(self, verbose: bool) -> SubjectReport {
        let plans = || self.steps.iter().map(|step| &step.plan);
        let mut seen = BTreeSet::new();
        let failures =
            plans().flat_map(|plan| &plan.failure).flat_map(|first| [first].into_iter().chain(&first.others));
        let failures = failures.filter(|failure| seen.insert(&failure.message));
        let failures: Vec<_> = failures.map(|failure| Failure { others: Vec::new(), ..failure.clone() }).collect();
        let notes: Vec<_> = plans().flat_map(|plan| &plan.notes).cloned().collect();
        let events = |r#type, is_news: &dyn Fn(&String) -> bool| {
            let of_type = plans().flat_map(|plan| &plan.events).filter(|event| event.r#type == r#type);
            without_repeats(of_type.map(|event| &event.message).filter(|message| is_news(message)))
        };
        let changes: Vec<_> = self.writes.iter().filter_map(|writes| writes.report(verbose)).collect();
        // A forced drain also records the reason of each deletion as an event.
        let deletions = changes.iter().filter(|change| change.effect == Effect::Delete);
        let reasons: BTreeSet<_> = deletions.flat_map(|change| &change.messages).collect();
        let mut warnings = events(EventType::Warning, &|text| {
            !reasons.contains(text) && failures.iter().all(|it| !text.ends_with(&it.message))
        });
        warnings.extend(plans().flat_map(|plan| &plan.warnings).cloned());
        // What an earlier step waited for has come about since.
        let is_last = |(at, step): &(usize, &&Step)| self.steps.iter().skip(at + 1).all(|later| later.op != step.op);
        let last_steps = self.steps.iter().enumerate().filter(is_last);
        SubjectReport {
            object: self.subject.clone(),
            tables: plans().flat_map(|plan| &plan.tables).cloned().collect(),
            changes,
            warnings,
            events: events(EventType::Normal, &|text| verbose && !notes.contains(text)),
            waiting: last_steps.filter_map(|(_, step)| step.plan.waiting.clone()).collect(),
            notes,
            failures,
        }
    }
}

impl Writes<'_> {
    fn report(&self, verbose: bool) -> Option<ObjectChange> {
        let shown = || self.actions.iter().filter(|action| verbose || action.effect() != Effect::Bookkeeping);
        let effect = shown().map(|action| action.effect()).max()?;
        let fields = match effect {
            Effect::Delete => Vec::new(),
            _ => differing(self.before.as_ref(), after(self.before.clone(), &self.actions).as_ref(), verbose),
        };
        let (object, cluster) = (self.object.as_ref().clone(), self.actions.first()?.cluster.clone());
        Some(ObjectChange { object, cluster, effect, messages: without_repeats(shown().map(|it| &it.message)), fields })
    }
}

fn without_repeats<'a>(messages: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut messages: Vec<_> = messages.cloned().collect();
    messages.dedup();
    messages
}

impl SubjectReport {
    fn is_empty(&self) -> bool {
        let texts = [&self.warnings, &self.events, &self.notes];
        let others = [self.tables.len(), self.changes.len(), self.failures.len(), self.waiting.len()];
        texts.iter().all(|texts| texts.is_empty()) && others == [0; 4]
    }
}
