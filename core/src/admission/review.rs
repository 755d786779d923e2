//! `admission.review` and `admission.reads`: which rules run on a request, and what their faults amount to.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::context::Context;
use super::fault::{Fault, Standing};
use super::kinds::{self, Change};
use super::{Finding, Review, ReviewReads, ReviewRequest, Settings, Severity};
use crate::kube::Json;
use crate::kube::error::At;
use crate::plan::Query;
use crate::{Error, Result, limits};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AdmissionRequest {
    operation: Operation,
    kind: GroupKind,
    #[serde(default)]
    sub_resource: String,
    #[serde(default)]
    namespace: String,
    object: Option<Json>,
    old_object: Option<Json>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Operation {
    Create,
    Update,
    Delete,
    Connect,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct GroupKind {
    group: String,
    kind: String,
}

/// Reviews a creation, an update or a deletion.
///
/// ```
/// use reckon_core::admission::{ReviewRequest, review};
///
/// let request = r#"{
///     "operation": "UPDATE",
///     "kind": {"group": "config.openshift.io", "kind": "Node"},
///     "oldObject": {"metadata": {"name": "cluster"}, "spec": {}},
///     "object": {"metadata": {"name": "cluster"}, "spec": {"workerLatencyProfile": "LowUpdateSlowReaction"}}
/// }"#;
/// assert_eq!(review(&ReviewRequest::new(request.parse()?))?.denied, ["latency.extreme-transition"]);
/// # Ok::<(), reckon_core::Error>(())
/// ```
pub fn review(request: &ReviewRequest) -> Result<Review> {
    Ok(run(request, &request.objects)?.0)
}

/// Says which other objects a review looks at. That depends on the objects themselves, so a host runs the queries and
/// asks again until none is new. A query that fails may count as finding nothing: its rules are then silent.
pub fn reads(request: &ReviewRequest) -> Result<ReviewReads> {
    Ok(ReviewReads { queries: run(request, &request.objects)?.1.into_iter().collect() })
}

/// As [`review`], after calling `load` once for each query that [`reads`] would give.
pub fn review_loading(request: &ReviewRequest, mut load: impl FnMut(&Query) -> Vec<Json>) -> Result<Review> {
    let (mut objects, mut asked) = (request.objects.clone(), BTreeSet::new());
    loop {
        let (review, queries) = run(request, &objects)?;
        let known = objects.len();
        objects.extend(queries.difference(&asked).flat_map(&mut load));
        if objects.len() == known {
            return Ok(review);
        }
        asked.extend(queries);
    }
}

/// The queries are the look-ups that the rules made, so the two cannot drift apart.
fn run(request: &ReviewRequest, objects: &[Json]) -> Result<(Review, BTreeSet<Query>)> {
    let settings = &request.settings;
    settings.check().at("settings")?;
    if objects.len() > limits::OBJECTS {
        return Err(Error::over_limit(limits::OBJECTS, "objects").at("objects"));
    }
    let admission: AdmissionRequest = request.request.decode().at("request")?;
    let reviewer = kinds::find(&admission.kind.group, &admission.kind.kind);
    let reviewer = reviewer.filter(|_| admission.sub_resource.is_empty());
    let change = if reviewer.is_some() { admission.change().at("request")? } else { None };
    let Some((reviewer, change)) = reviewer.zip(change) else {
        return Ok((Review::of(Vec::new()), BTreeSet::new()));
    };
    let context = Context::new(request, objects, reviewer.kind, change.subject(), &admission.namespace);
    let faults = (reviewer.run)(change, &context).at("request")?;
    let findings = faults.into_iter().filter_map(|fault| judge(fault, settings)).collect();
    Ok((Review::of(findings), context.into_queries()))
}

impl AdmissionRequest {
    fn change(&self) -> Result<Option<Change<'_>>> {
        let new = || self.object.as_ref().ok_or_else(|| Error::required("object"));
        let old = || self.old_object.as_ref().ok_or_else(|| Error::required("oldObject"));
        Ok(match self.operation {
            Operation::Create => Some(Change::Create(new()?)),
            Operation::Update => Some(Change::Update { new: new()?, old: old()? }),
            Operation::Delete => self.old_object.as_ref().map(Change::Delete),
            Operation::Connect => None,
        })
    }
}

fn judge(fault: Fault, settings: &Settings) -> Option<Finding> {
    let Fault { rule, default, standing, path, message, fix, .. } = fault;
    let severity = match (standing, settings.severity(rule, default)?) {
        (Standing::New, severity) if !settings.warn_only => severity,
        (Standing::Leaving, Severity::Warn) => return None,
        _ => Severity::Warn,
    };
    Some(Finding { rule: rule.id().into(), severity, path, message, fix })
}
