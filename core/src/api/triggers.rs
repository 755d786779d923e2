//! `triggers`: the controllers' watch predicates and mappers.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::Settings;
use crate::kube::Json;
use crate::kube::error::At;
use crate::plan::{Change, Object, Snapshot, Target};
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
pub fn triggers(request: &TriggersRequest) -> Result<Triggers> {
    let settings = Settings::for_op(request.op.as_deref(), request.settings.as_ref())?;
    let controllers = match &request.op {
        Some(op) => vec![settings.controller(op)?],
        None => settings.controllers().collect(),
    };
    let (change, world) = (change(request)?, Snapshot::new(&request.objects)?);
    let mut reconcile = Vec::new();
    for controller in controllers {
        let targets = controller.woken(&change, &world)?;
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
