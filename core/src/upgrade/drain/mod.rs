//! Forced node drains.

mod nodes;

pub(crate) use nodes::is_draining;

use super::Settings;
use crate::kube::Kind;
use crate::plan::Controller;

pub(crate) const NODE_FORCE_DRAIN: Kind<'static> =
    Kind::namespaced("managedupgrade.appuio.io/v1beta1", "NodeForceDrain");

pub(super) const CONTROLLER: Controller<Settings> = Controller {
    op: "upgrade.reconcileForceDrain",
    reads: |_, _, _| Ok(Vec::new()),
    woken: |_, _, _| Ok(Vec::new()),
    planned: None,
};
