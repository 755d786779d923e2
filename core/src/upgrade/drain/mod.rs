//! Forced node drains: pods that hold up a drain for too long are deleted, and then deleted by force.

mod nodes;
mod objects;
mod pods;
mod reconcile;
mod watch;

pub use reconcile::reconcile_force_drain;

pub(crate) use nodes::is_draining;
pub(crate) use objects::{NODE_FORCE_DRAIN, NodeForceDrain};

use super::Settings;
use crate::kube::Kind;
use crate::plan::{Controller, Planned, Query};

pub(super) const CONTROLLER: Controller<Settings> = Controller {
    op: "upgrade.reconcileForceDrain",
    reads: |world, target, _| watch::reads(world, target),
    watched: |_| Ok(Query::all_of([NODE_FORCE_DRAIN, Kind::NODE])),
    woken: |change, world, _| watch::woken(change, world),
    planned: Some(Planned {
        kinds: |_| vec![NODE_FORCE_DRAIN],
        pass: |draft, target, settings| reconcile::pass(draft, &target.into(), settings),
    }),
};
