//! `reads`: what a host must load.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::Settings;
use crate::Result;
use crate::engine::Store;
use crate::kube::Json;
use crate::plan::{Query, Target};
use crate::upgrade::{self, MetricsRequest};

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

/// Says which `objects` [`upgrade::metrics`] looks at. A host runs the queries and asks again until none is new.
pub fn metrics_reads(request: &MetricsRequest) -> Result<Reads> {
    let (outcome, reads) = Store::new(&request.objects)?.traced(|world| upgrade::measure(world, &request.settings));
    outcome.map(|_| Reads::of(reads.into_iter().map(|read| read.query()).collect()))
}
