//! `triggers`: the controllers' watch predicates and mappers.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Reads, Settings};
use crate::engine::{Change, Object, Store};
use crate::kube::Json;
use crate::kube::error::At;
use crate::plan::Target;
use crate::{Error, Result};

/// One change of one object.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TriggersRequest {
    /// The object before; absent for a creation.
    pub old: Option<Json>,
    /// The object after; absent for a deletion.
    pub new: Option<Json>,
    /// The world after the change.
    pub objects: Vec<Json>,
    /// The only reconciler to ask; absent for all.
    pub op: Option<String>,
    /// With `op`, the settings of its area. Without, settings keyed by area.
    pub settings: Option<Json>,
}

impl TriggersRequest {
    /// Asks all reconcilers, with the default settings and no other objects.
    pub fn new(old: Option<Json>, new: Option<Json>) -> Self {
        Self { old, new, ..Self::default() }
    }
}

/// The passes that a change calls for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Triggers {
    /// Sorted by operation, namespace and name.
    pub reconcile: Vec<Triggered>,
}

/// One reconciler to run on one object.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Triggered {
    /// The reconciler.
    pub op: String,
    /// The object to reconcile, which need not exist.
    pub target: Target,
}

/// Says which reconcilers a change wakes, and for which objects.
///
/// ```
/// use reckon_core::api::{TriggersRequest, triggers};
///
/// let config = r#"{
///     "apiVersion": "managedupgrade.appuio.io/v1beta1", "kind": "UpgradeConfig",
///     "metadata": {"namespace": "ops", "name": "weekly"},
///     "spec": {"schedule": {"cron": "0 22 * * 2", "location": "Europe/Zurich"}}
/// }"#;
/// let woken = triggers(&TriggersRequest::new(None, Some(config.parse()?)))?.reconcile;
/// assert_eq!((&*woken[0].op, &*woken[0].target.name), ("upgrade.reconcileConfig", "weekly"));
/// # Ok::<(), reckon_core::Error>(())
/// ```
pub fn triggers(request: &TriggersRequest) -> Result<Triggers> {
    triggered(request, &Store::new(&request.objects)?)
}

/// Says which `objects` [`triggers`] looks at for this change. As with `reads`, a host runs the queries and asks
/// again until none is new. Most changes need none.
pub fn trigger_reads(request: &TriggersRequest) -> Result<Reads> {
    let (outcome, reads) = Store::new(&request.objects)?.traced(|world| triggered(request, world));
    let mut queries: Vec<_> = reads.into_iter().map(|read| read.query()).collect();
    queries.dedup();
    outcome.map(|_| Reads::of(queries))
}

/// Asks what a host must watch.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct WatchesRequest {
    /// The reconciler, such as `worker.reconcile`.
    pub op: String,
    /// The settings of the reconciler's area.
    pub settings: Option<Json>,
}

impl WatchesRequest {
    /// A request with the default settings.
    pub fn new(op: impl Into<String>) -> Self {
        Self { op: op.into(), settings: None }
    }
}

/// Says which objects a host must watch and pass to [`triggers`]: no change of any other wakes the reconciler.
pub fn watches(request: &WatchesRequest) -> Result<Reads> {
    let settings = Settings::for_op(Some(&request.op), request.settings.as_ref())?;
    let queries = settings.controller(&request.op)?.watched()?;
    Ok(Reads::of(queries))
}

fn triggered(request: &TriggersRequest, world: &Store) -> Result<Triggers> {
    let settings = Settings::for_op(request.op.as_deref(), request.settings.as_ref())?;
    let controllers = match &request.op {
        Some(op) => vec![settings.controller(op)?],
        None => settings.controllers().collect(),
    };
    let change = change(request)?;
    let mut reconcile = Vec::new();
    for controller in controllers {
        let targets = controller.triggers(&change, world)?;
        reconcile.extend(targets.into_iter().map(|target| Triggered { op: controller.op().into(), target }));
    }
    reconcile.sort();
    reconcile.dedup();
    Ok(Triggers { reconcile })
}

fn change(request: &TriggersRequest) -> Result<Change> {
    let side = |json: &Option<Json>, field| json.as_ref().map(Object::new).transpose().at(field);
    match (side(&request.old, "old")?, side(&request.new, "new")?) {
        (None, Some(new)) => Ok(Change::Created(new)),
        (Some(old), Some(new)) => Ok(Change::Updated { old, new }),
        (Some(old), None) => Ok(Change::Deleted(old)),
        (None, None) => Err(Error::invalid("is required where there is no old object").at("new")),
    }
}
