//! Objects that can go into a bug report: without the credentials that no answer depends on.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::Value;

use super::InventoryRequest;
use crate::Result;
use crate::admission::{self, CheckRequest};
use crate::api::{ExplainRequest, PlanRequest, explain, plan};
use crate::kube::{Json, in_words};
use crate::report::each_credential;
use crate::worker::{self, AuditRequest, DiffRequest};

/// Also valid as base64, which some of these fields must be.
const PLACEHOLDER: &str = "REDACTED";

/// A kind, and a path without positions.
type Field = (String, String);

/// The first object is the inventory, and stays as it is.
pub(super) fn redacted(objects: Vec<Json>, request: &InventoryRequest, warnings: &mut Vec<String>) -> Vec<Json> {
    let mut holders = BTreeMap::<Field, BTreeSet<usize>>::new();
    for (position, object) in objects.iter().enumerate().skip(1) {
        rewritten(object, |field, _| holders.entry(field).or_default().extend([position]));
    }
    if holders.is_empty() {
        return objects;
    }
    let positions: BTreeSet<_> = holders.values().flatten().collect();
    let originals: Vec<_> = positions.into_iter().filter_map(|at| objects.get(*at).cloned()).collect();
    let answers = answers(&objects, &originals, request);
    let mut trial = Trial { request, originals, answers, objects, holders: &holders, needed: Vec::new() };
    trial.redact(&holders.keys().collect::<Vec<_>>());
    for fields in trial.needed.chunk_by(|a, b| a.0 == b.0) {
        let (kind, paths) = (fields.first().map_or("", |field| &field.0), fields.iter().map(|field| &field.1));
        warnings.push(format!(
            "the objects of kind {kind} may hold credentials, which the answers depend on: {}",
            in_words(paths, "and")
        ));
    }
    trial.objects
}

struct Trial<'a> {
    request: &'a InventoryRequest,
    /// The objects that hold any, as they were.
    originals: Vec<Json>,
    /// With all values in place.
    answers: Vec<Option<Json>>,
    objects: Vec<Json>,
    holders: &'a BTreeMap<Field, BTreeSet<usize>>,
    needed: Vec<&'a Field>,
}

impl<'a> Trial<'a> {
    /// All of them if that changes no answer, and otherwise each half by itself.
    fn redact(&mut self, fields: &[&'a Field]) {
        let positions: BTreeSet<_> = fields.iter().filter_map(|field| self.holders.get(field)).flatten().collect();
        let replace = |field: Field, text: &mut String| {
            if fields.binary_search(&&field).is_ok() {
                *text = PLACEHOLDER.into();
            }
        };
        let without = |(at, object): (_, &Json)| match positions.contains(&at) {
            true => rewritten(object, replace),
            false => object.clone(),
        };
        let objects: Vec<_> = self.objects.iter().enumerate().map(without).collect();
        if answers(&objects, &self.originals, self.request) == self.answers {
            self.objects = objects;
        } else if let [field] = fields {
            self.needed.push(field);
        } else {
            fields.chunks(fields.len().div_ceil(2)).for_each(|half| self.redact(half));
        }
    }
}

fn rewritten(object: &Json, mut edit: impl FnMut(Field, &mut String)) -> Json {
    let mut value: Value = object.decode().unwrap_or_default();
    let kind = value.get("kind").and_then(Value::as_str).unwrap_or_default().to_owned();
    each_credential(&mut value, &mut |path, text| edit((kind.clone(), path.into()), text));
    Json::of(&value)
}

/// Applying the `originals` again must not look like an edit.
fn answers(objects: &[Json], originals: &[Json], request: &InventoryRequest) -> Vec<Option<Json>> {
    fn written(answer: Result<impl Serialize>) -> Option<Json> {
        answer.ok().map(|answer| Json::of(&answer))
    }
    let (now, settings, all) = (request.now, &request.settings, || objects.to_vec());
    vec![
        written(plan(&PlanRequest { settings: settings.clone(), ..PlanRequest::new(all(), now) })),
        written(explain(&ExplainRequest { settings: settings.clone(), ..ExplainRequest::new(all(), now) })),
        written(worker::audit(&AuditRequest { settings: settings.worker.clone(), ..AuditRequest::new(all()) })),
        written(worker::diff(&DiffRequest { no_prune: true, ..DiffRequest::new(all(), originals.to_vec()) })),
        written(admission::check(&CheckRequest { old: all(), ..CheckRequest::new(originals.to_vec()) })),
    ]
}
