//! `reads`: what a host must load.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::Settings;
use crate::engine::Store;
use crate::kube::{Json, Reference};
use crate::plan::{Query, Target};
use crate::upgrade::{self, MetricsRequest};
use crate::{Error, Result};

/// Asks what one pass of a reconciler needs.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ReadsRequest {
    /// The reconciler, such as `worker.reconcile`.
    pub op: String,
    /// The object to reconcile.
    pub target: Target,
    /// The objects loaded so far.
    #[serde(default)]
    pub objects: Vec<Json>,
    /// The settings of the reconciler's area.
    pub settings: Option<Json>,
}

impl ReadsRequest {
    /// The first question: nothing is loaded yet.
    pub fn new(op: impl Into<String>, target: Target) -> Self {
        Self { op: op.into(), target, objects: Vec::new(), settings: None }
    }
}

/// What to load.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Reads {
    /// Sorted and without repeats. Those that were given before are given again.
    pub queries: Vec<Query>,
}

impl Reads {
    pub(super) fn of(mut queries: Vec<Query>) -> Self {
        // A reference without a name finds nothing, and an API server would refuse to look.
        queries.retain(|query| query.name.as_deref() != Some(""));
        queries.sort();
        queries.dedup();
        Self { queries }
    }
}

/// Says which objects a pass reads. That depends on the objects themselves, so a host runs the queries and
/// asks again until none is new. Secrets go in without their `data`.
///
/// ```
/// use reckon_core::api::{ReadsRequest, reads};
/// use reckon_core::plan::Target;
///
/// let request = ReadsRequest::new("worker.reconcile", Target::new("shoot--shop--prod", "prod"));
/// let kinds: Vec<_> = reads(&request)?.queries.into_iter().map(|query| query.kind).collect();
/// assert_eq!(kinds, ["Worker"]);
/// # Ok::<(), reckon_core::Error>(())
/// ```
pub fn reads(request: &ReadsRequest) -> Result<Reads> {
    let settings = Settings::for_op(Some(&request.op), request.settings.as_ref())?;
    let queries = settings.controller(&request.op)?.reads(&Store::new(&request.objects)?, &request.target)?;
    Ok(Reads::of(queries))
}

/// Loads all that a pass reads: asks [`reads`], has `run` answer each new query, and repeats until none is new. The
/// result is the request's objects and what was found. An object that does not exist is no error for `run`.
///
/// ```
/// use reckon_core::api::{ReadsRequest, load};
/// use reckon_core::kube::Json;
/// use reckon_core::plan::Target;
///
/// let policy = r#"{"apiVersion": "ottoscaler.io/v1alpha1", "kind": "Policy", "metadata": {"name": "safe"}}"#;
/// let policy: Json = policy.parse()?;
/// let request = ReadsRequest::new("hpa.reconcilePolicy", Target::new("", "safe"));
/// let objects = load::<reckon_core::Error>(request, |query| match &*query.kind {
///     "Policy" => Ok(vec![policy.clone()]),
///     _ => Ok(Vec::new()),
/// })?;
/// assert_eq!(objects, [policy]);
/// # Ok::<(), reckon_core::Error>(())
/// ```
pub fn load<E: From<Error>>(
    mut request: ReadsRequest,
    mut run: impl FnMut(&Query) -> Result<Vec<Json>, E>,
) -> Result<Vec<Json>, E> {
    // Two queries may find one object, and in two states. The first counts.
    let key = |object: &Json| Reference::of(object).map(|it| (it.group().to_owned(), it.kind, it.namespace, it.name));
    let mut loaded = request.objects.iter().map(key).collect::<Result<BTreeSet<_>>>()?;
    let mut asked = BTreeSet::new();
    loop {
        let mut queries = reads(&request)?.queries;
        queries.retain(|query| asked.insert(query.clone()));
        if queries.is_empty() {
            return Ok(request.objects);
        }
        for query in &queries {
            for object in run(query)? {
                if loaded.insert(key(&object)?) {
                    request.objects.push(object);
                }
            }
        }
    }
}

/// Says which `objects` [`upgrade::metrics`] looks at. A host runs the queries and asks again until none is new.
pub fn metrics_reads(request: &MetricsRequest) -> Result<Reads> {
    let (outcome, reads) = Store::new(&request.objects)?.traced(|world| upgrade::measure(world, &request.settings));
    outcome.map(|_| Reads::of(reads.into_iter().map(|read| read.query()).collect()))
}
