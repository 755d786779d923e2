//! `explain`: why the objects are as they are.

mod subject;
mod types;

use std::collections::{BTreeMap, BTreeSet};

pub use types::{ExplainRequest, ExplainSummary, ExplainVerdict, Explanations, KindCount};

use self::subject::Subject;
use super::Reads;
use super::whole_plan::as_served;
use crate::Result;
use crate::engine::{Inquiry, Object, Store};
use crate::plan::{Diagnosis, Explanation, Failure, MissingObjects, ObjectState};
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
    let subject = request.subject.as_deref().map(Subject::parse).transpose()?;
    let mut given = Given::of(request)?;
    let chosen = subject.map(|subject| subject.find(&given.named, &given.world, request)).transpose()?;
    let mut inquiry = Inquiry::new(&mut given.world, &given.nameless, request.now, chosen.is_none());
    let mut explanations = examine(&mut inquiry, request, chosen.as_deref());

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
    Ok(Explanations { summary: ExplainSummary::of(&explanations, &well, examined), explanations, well, unseen })
}

/// Says which `objects` [`explain`] looks at, whatever its `subject`. A host runs the queries and asks again until none
/// is new. Secrets go in without their `data`.
///
/// ```
/// use reckon_core::api::{ExplainRequest, explain_reads};
///
/// let reads = explain_reads(&ExplainRequest::new(Vec::new(), "2027-01-06T07:00:00Z".parse()?))?;
/// assert!(reads.queries.iter().any(|query| query.kind == "HorizontalPodAutoscaler"));
/// assert!(reads.queries.iter().all(|query| query.kind != "Pod"));
/// # Ok::<(), reckon_core::Error>(())
/// ```
pub fn explain_reads(request: &ExplainRequest) -> Result<Reads> {
    let Given { mut world, nameless, .. } = Given::of(request)?;
    let (_, reads) =
        world.traced(|world| examine(&mut Inquiry::new(world, &nameless, request.now, false), request, None));
    Ok(Reads::of(reads.iter().map(|read| read.query()).collect()))
}

struct Given {
    world: Store,
    named: Vec<Object>,
    nameless: Vec<Object>,
}

impl Given {
    fn of(request: &ExplainRequest) -> Result<Self> {
        let objects = as_served(&request.objects, request.now, &request.settings, request.namespace.as_deref())?;
        let (nameless, named): (Vec<_>, Vec<_>) = objects.iter().cloned().partition(|object| object.name().is_empty());
        Ok(Self { world: Store::of(objects)?, named, nameless })
    }
}

/// In the order of the areas and their explainers. One malformed object does not stop the others.
fn examine(inquiry: &mut Inquiry<'_>, request: &ExplainRequest, chosen: Option<&[Object]>) -> Vec<Explanation> {
    let chosen: Option<BTreeSet<_>> = chosen.map(|objects| objects.iter().map(Object::reference).collect());
    let mut explanations = Vec::new();
    for area in request.settings.areas() {
        for (explainer, kind) in area.explained() {
            let objects = inquiry.objects(kind, None);
            let objects = objects.filter(|it| chosen.as_ref().is_none_or(|chosen| chosen.contains(it.reference())));
            for object in objects.cloned().collect::<Vec<_>>() {
                let diagnosis = area.explain(explainer, inquiry, &object).unwrap_or_else(|error| {
                    let failure = Diagnosis::of_failure(&Failure::caused_by(Failure::INVALID_OBJECT, &error));
                    Some(Diagnosis { state: ObjectState::Unknown, next: Vec::new(), ..failure })
                });
                let object = object.reference().clone();
                explanations.extend(diagnosis.map(|diagnosis| Explanation { object, diagnosis }));
            }
        }
    }
    explanations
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
