//! `explain`: why the objects are as they are.

mod subject;
mod types;

use std::collections::{BTreeMap, BTreeSet};
use std::slice;

pub use types::{ExplainRequest, ExplainSummary, ExplainVerdict, Explanations, KindCount};

pub(super) use self::subject::Subject;
use super::Settings;
use super::settings::AnyArea;
use super::whole_plan::{as_served, inventories};
use crate::Result;
use crate::engine::{Inquiry, Object, OneThread, Store, Threads};
use crate::kube::Kind;
use crate::plan::{Diagnosis, Explanation, Failure, Inventory, MissingObjects, ObjectState, Query};
use crate::report::fit_for_people;

/// Says of each object that is not well how it is, why, what happens next and what a person can do.
///
/// Each reconciler is tried once on the objects as they are given. Where it waits or fails, its area looks for the
/// cause in the status of the objects around.
///
/// ```
/// use reckon_core::api::{ExplainRequest, explain};
/// use reckon_core::plan::ObjectState;
///
/// let job = r#"{
///     "apiVersion": "managedupgrade.appuio.io/v1beta1", "kind": "UpgradeJob", "metadata": {"name": "tonight"},
///     "spec": {"startAfter": "2027-01-05T21:00:00Z", "startBefore": "2027-01-05T22:00:00Z"}
/// }"#;
/// let answer = explain(&ExplainRequest::new(vec![job.parse()?], "2027-01-06T07:00:00Z".parse()?))?;
/// let diagnosis = &answer.explanations[0].diagnosis;
/// assert_eq!((diagnosis.state, &*diagnosis.reason), (ObjectState::Stuck, "ControllerSilent"));
/// # Ok::<(), reckon_core::Error>(())
/// ```
pub fn explain(request: &ExplainRequest) -> Result<Explanations> {
    explain_in_parallel(request, &OneThread)
}

/// As [`explain`], on several threads.
pub fn explain_in_parallel(request: &ExplainRequest, threads: &dyn Threads) -> Result<Explanations> {
    let subject = request.subject.as_deref().map(Subject::parse).transpose()?;
    let given = Given::of(request, threads)?;
    let (settings, namespace) = (&request.settings, request.namespace.as_deref());
    let chosen = subject.map(|subject| subject.find(&given.named, &given.world, settings, namespace)).transpose()?;
    let (subjects, inventories) = (subjects(&given.world, settings, chosen.as_deref()), inventories(&given.nameless)?);
    // An inquiry takes its writes back, so no explanation depends on another.
    let (copy, nameless, is_survey) = (given.world.copier(), &given.nameless, chosen.is_none());
    let examined = threads.map(&threads.divide(&subjects), |cases| {
        examine(&mut Inquiry::new(&mut copy(), nameless, request.now, is_survey).knowing(&inventories), cases)
    });
    let mut explanations: Vec<_> = examined.into_iter().flatten().collect();

    let (well, unseen) = (count_well(&explanations), unseen(&explanations));
    let examined = explanations.len() as u32;
    explanations.sort_by_key(|explanation| explanation.diagnosis.state);
    let unseen = if chosen.is_some() {
        Vec::new()
    } else {
        explanations.retain(|explanation| explanation.diagnosis.state != ObjectState::Well);
        tell_each_cause_once(&mut explanations);
        unseen
    };
    explanations.iter_mut().for_each(|explanation| finish(&mut explanation.diagnosis));
    let mut summary = ExplainSummary::of(&explanations, &well, examined);
    if inventories.iter().any(|inventory| !inventory.failed.is_empty()) {
        summary.verdict = ExplainVerdict::Invalid;
    }
    Ok(Explanations { summary, explanations, well, unseen })
}

/// The kinds to load first. A part of something else, such as a Machine, may be of anything that is explained.
pub(super) fn kinds_for<'s>(subject: Option<&Subject<'_>>, settings: &'s Settings) -> Vec<Kind<'s>> {
    let explained = settings.areas().into_iter().flat_map(|area| area.explained()).map(|(_, kind)| kind);
    let (named, others): (Vec<_>, Vec<_>) = explained.partition(|kind| subject.is_none_or(|it| it.is_of(*kind)));
    if !named.is_empty() {
        return named;
    }
    let parts = super::kinds::all().filter(|kind| subject.is_some_and(|it| it.is_of(*kind)));
    others.into_iter().chain(parts.collect::<Vec<_>>()).collect()
}

/// What explaining the objects so far looks at.
pub(super) fn reads(
    world: &mut Store,
    subject: Option<&Subject<'_>>,
    settings: &Settings,
    inventory: &Inventory,
) -> Vec<Query> {
    let of_kinds = kinds_for(subject, settings).into_iter().flat_map(|kind| world.objects(kind, None));
    let candidates: Vec<_> = of_kinds.cloned().collect();
    let chosen = subject.map(|subject| subject.find(&candidates, world, settings, Some(&inventory.namespace)));
    let subjects = subjects(world, settings, chosen.map(Result::unwrap_or_default).as_deref());
    let inquiry = Inquiry::new(world, &[], inventory.read_at, subject.is_none()).knowing(slice::from_ref(inventory));
    inquiry.reads_of(|inquiry| drop(examine(inquiry, &subjects)))
}

struct Given {
    world: Store,
    named: Vec<Object>,
    nameless: Vec<Object>,
}

impl Given {
    fn of(request: &ExplainRequest, threads: &dyn Threads) -> Result<Self> {
        let objects =
            as_served(&request.objects, request.now, &request.settings, request.namespace.as_deref(), threads)?;
        let (nameless, named): (Vec<_>, Vec<_>) = objects.iter().cloned().partition(|object| object.name().is_empty());
        Ok(Self { world: Store::of(objects)?, named, nameless })
    }
}

/// An object, with its area and the number of its explainer there.
type Case<'s> = (&'s dyn AnyArea, usize, Object);

/// In the order of the areas and their explainers.
fn subjects<'s>(world: &Store, settings: &'s Settings, chosen: Option<&[Object]>) -> Vec<Case<'s>> {
    let chosen: Option<BTreeSet<_>> = chosen.map(|objects| objects.iter().map(Object::reference).collect());
    let is_chosen = |object: &&Object| chosen.as_ref().is_none_or(|chosen| chosen.contains(object.reference()));
    let mut cases = Vec::new();
    for area in settings.areas() {
        for (explainer, kind) in area.explained() {
            cases.extend(world.objects(kind, None).filter(is_chosen).map(|object| (area, explainer, object.clone())));
        }
    }
    cases
}

/// One malformed object does not stop the others.
fn examine(inquiry: &mut Inquiry<'_>, cases: &[Case<'_>]) -> Vec<Explanation> {
    let explain = |(area, explainer, object): &Case<'_>| {
        let diagnosis = area.explain(*explainer, inquiry, object).unwrap_or_else(|error| {
            let failure = Diagnosis::of_failure(&Failure::caused_by(Failure::INVALID_OBJECT, &error));
            Some(Diagnosis { state: ObjectState::Unknown, next: Vec::new(), ..failure })
        });
        let mut diagnosis = diagnosis?;
        // It would be no use to fetch these again.
        diagnosis.missing.retain(|missing| !inquiry.has_read(&missing.query));
        Some(Explanation { object: object.reference().clone(), diagnosis })
    };
    cases.iter().filter_map(explain).collect()
}

fn well(explanations: &[Explanation]) -> impl Iterator<Item = &Explanation> {
    explanations.iter().filter(|explanation| explanation.diagnosis.state == ObjectState::Well)
}

fn count_well(explanations: &[Explanation]) -> Vec<KindCount> {
    let mut counts = BTreeMap::<_, u32>::new();
    well(explanations).for_each(|explanation| *counts.entry(&explanation.object.kind).or_default() += 1);
    counts.into_iter().map(|(kind, count)| KindCount { kind: kind.clone(), count }).collect()
}

/// What the objects that are well were judged without, once for each kind.
fn unseen(explanations: &[Explanation]) -> Vec<MissingObjects> {
    let mut by_kind = BTreeMap::<_, MissingObjects>::new();
    for missing in well(explanations).flat_map(|explanation| &explanation.diagnosis.missing) {
        let known = by_kind.entry((&missing.query.kind, &missing.query.api_version)).or_insert_with(|| missing.clone());
        if known.query != missing.query {
            *known = missing.everywhere();
        }
    }
    by_kind.into_values().collect()
}

/// A job, its pool and the ClusterVersion may all point at one field. The first of them, which is the worst, stays.
fn tell_each_cause_once(explanations: &mut Vec<Explanation>) {
    let mut tellers = BTreeMap::new();
    explanations.retain(|Explanation { object, diagnosis }| {
        diagnosis.evidence.as_ref().filter(|_| diagnosis.reason != Failure::INVALID_OBJECT).is_none_or(|evidence| {
            let place = (evidence.object.clone(), evidence.path.clone());
            *tellers.entry(place).or_insert_with(|| object.kind.clone()) == object.kind
        })
    });
}

fn finish(diagnosis: &mut Diagnosis) {
    let mut asked = BTreeSet::new();
    diagnosis.missing.retain(|missing| asked.insert(missing.query.clone()));
    diagnosis.next.sort_by_key(|outlook| outlook.at);
    fit_for_people(diagnosis);
}
